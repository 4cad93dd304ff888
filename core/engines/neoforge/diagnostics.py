"""Findings from what Gradle, javac and JUnit report."""

import re
from collections.abc import Iterator, Mapping

from core.engines import junit
from core.verdict import Case, CheckName, Finding
from sandbox.isolation.guest.wire import PROJECT
from workspace.git.tree import Tree

# At the start of a line only: Gradle repeats them, indented, in its summary. Warnings are left
# out, as one shows only when its file happens to be compiled, and a warm run would differ.
JAVAC = re.compile(rf"{PROJECT}/(?P<file>.+\.java):(?P<line>\d{{1,9}}): error: (?P<text>.*)")
DETAIL = re.compile(r"\s+((?:symbol|location|required|found|reason):.*)")
SCRIPT = re.compile(rf"(?:file|[Ss]cript) '{PROJECT}/([^']+)'(?: line: (\d{{1,9}}))?")
WENT_WRONG = re.compile(r"^\* What went wrong:\n(.*?)(?:\n\n?\* Try:|\Z)", re.MULTILINE | re.DOTALL)
# The sandbox is at fault, or what was fetched falls short.
NOT_THE_PROJECT = re.compile(
    r"for offline mode|in offline mode|UnknownHostException|Network is unreachable"
    r"|java\.net\.ConnectException|UnresolvedAddressException"
    r"|Cannot find a Java installation|Unsupported class file major version"
    r"|OutOfMemoryError|daemon disappeared|exit value 137|disk corruption"
)
LONGEST_MESSAGE = 600


def compiler_findings(output: str, check: CheckName, tree: Tree) -> list[Finding]:
    lines = output.splitlines()
    findings = []
    for number, line in enumerate(lines):
        if not (found := JAVAC.fullmatch(line)):
            continue
        following = lines[number + 1 : number + 9]
        end = next((n for n, each in enumerate(following) if JAVAC.match(each)), len(following))
        details = (DETAIL.fullmatch(each) for each in following[:end])
        parts = [found["text"], *(" ".join(each[1].split()) for each in details if each)]
        if found["text"].startswith("method does not override") and found["file"] in tree:
            # javac points at the annotation, and does not name the method.
            below = tree.text(found["file"]).split("\n")[int(found["line"]) - 1 :][:4]
            parts += re.findall(r"(?<![@\w])(\w+)\(", " ".join(below))[:1]
        findings.append(
            Finding(
                check=check,
                severity="error",
                file=found["file"],
                line=int(found["line"]),
                message="; ".join(dict.fromkeys(filter(None, parts)))[:LONGEST_MESSAGE],
                code="compile-error",
            )
        )
    return list(dict.fromkeys(findings))


def gradle_failure(output: str, check: CheckName, tree: Tree) -> Finding:
    """For a failure that no compiler or test explains."""
    reasons = WENT_WRONG.findall(output) or [output.strip()[-LONGEST_MESSAGE:]]
    place = SCRIPT.search(output)
    scripts = (name for name in ("build.gradle", "build.gradle.kts") if name in tree)
    return Finding(
        check=check,
        severity="error",
        file=place[1] if place else next(scripts, None),
        line=int(place[2]) if place and place[2] else None,
        message=" ".join(reasons[0].replace(f"{PROJECT}/", "").split())[:LONGEST_MESSAGE],
        code="gradle-failure",
    )


def junit_results(
    tree: Tree, reports: Mapping[str, bytes]
) -> Iterator[tuple[Case, Finding | None]]:
    sources = {path.rpartition("/java/")[2]: path for path in tree.files if path.endswith(".java")}
    for test in (test for path in sorted(reports) for test in junit.tests_in(reports[path])):
        outer, reason = test.owner.partition("$")[0], test.failure[:LONGEST_MESSAGE]
        file = sources.get(f"{outer.replace('.', '/')}.java")
        name = f"{test.owner.rpartition('.')[2]}.{test.name.removesuffix('()')}"
        case = Case(check="tests", name=name, file=file, passed=not reason, message=reason)
        frame = re.search(rf"{re.escape(outer)}[\w$.<>]*\(\w+\.java:(\d{{1,9}})\)", test.trace)
        finding = Finding(
            check="tests",
            severity="error",
            file=file,
            line=int(frame[1]) if frame else None,
            # An object's identity hash differs from run to run.
            message=f"{name} failed: {re.sub(r'@[0-9a-f]{5,}', '', reason)}",
            code="failed-test",
        )
        yield case, finding if reason else None
