"""Runs a project's `npm test`, and reads each test's result where the runner can list them."""

import json
import re
from collections.abc import Iterator

from core.engines import junit
from core.engines.browser import diagnostics
from core.engines.browser.builds import SCRIPT_ENVIRONMENT, TOOLS, ran_out
from core.outcome import Outcome
from core.verdict import Case, Finding, counted, share_passed
from sandbox.isolation import Sandbox
from sandbox.isolation.guest.wire import PROJECT
from workspace.git.tree import Tree
from workspace.messages import say

SECONDS = 600
REPORT = f"{TOOLS}/tests.report"
PLACEHOLDER = re.compile(r"""(\s*(echo\b("[^"]*"|'[^']*'|[^&;|])*|exit \d+|true|:)\s*(&&|;|$))*""")
NEEDS_ITS_OWN_BROWSER = re.compile(r"\b(playwright|cypress|karma|wdio|testcafe)\b")
# npm hands further arguments to the last command of the script.
ARGUMENTS = {
    "vitest": ["--run", "--reporter=junit", "--reporter=default", f"--outputFile.junit={REPORT}"],
    "jest": ["--json", f"--outputFile={REPORT}", "--watchAll=false"],
    "mocha": ["--reporter=xunit", f"--reporter-option=output={REPORT}"],
}
NODE_REPORTER = f"--test-reporter=junit --test-reporter-destination={REPORT}"
PLACE = re.compile(rf"(?:{PROJECT}/|❯ )([^\s:()]+):(\d+):\d+")


def script_of(scripts: dict[str, str]) -> str:
    """Empty if there is none, or only one that tests nothing, as `npm init` writes."""
    script = _aliases(scripts)[-1]
    return "" if PLACEHOLDER.fullmatch(script.strip()) else script


def _aliases(scripts: dict[str, str]) -> list[str]:
    """The test script, then each script that the one before does nothing but run."""
    chain = [scripts.get("test", "")]
    while alias := re.fullmatch(r"\s*npm run(?:-script)? (\S+)\s*", chain[-1]):
        if scripts.get(alias[1], chain[0]) in chain:
            break
        chain.append(scripts[alias[1]])
    return chain


def run(sandbox: Sandbox, tree: Tree, scripts: dict[str, str]) -> Outcome:
    script = script_of(scripts)
    if runner := NEEDS_ITS_OWN_BROWSER.search(script):
        reason = say(
            "test-browser-missing",
            "`npm test` uses {runner}, whose browser is not in the sandbox.",
            runner=runner[0],
        )
        return Outcome(unverified=reason)
    last = re.split("&&|;", script)[-1]
    known = next((name for name in ARGUMENTS if re.search(rf"\b{name}\b", last)), None)
    by_node = bool(re.search(r"--test(\s|$)", script)) and "--test-reporter" not in script
    sandbox.put({REPORT: b""})
    result = sandbox.run(
        ["npm", "test", *["--"] * len(_aliases(scripts)), *ARGUMENTS.get(known or "", [])],
        timeout=SECONDS,
        env=SCRIPT_ENVIRONMENT | ({"NODE_OPTIONS": NODE_REPORTER} if by_node else {}),
    )
    if cause := ran_out(result, "`npm test`"):
        return Outcome([_error(cause)]) if result.timed_out else Outcome(unverified=cause)
    output = f"{result.stdout}\n{result.stderr}"
    try:
        cases = list(_cases(sandbox.get([REPORT]).get(REPORT, b""), tree))
    except (ValueError, LookupError, TypeError):
        cases = []
    if not (known or by_node):
        # All that is known of such a script is how it ended.
        message = f"It failed: {diagnostics.ending(output)}" * bool(result.exit_code)
        cases = [_case("npm test", None, message)]
        if re.search(r"(?im)^\W*(tests 0|0 (passing|specs|tests))\b", output):
            cases = []
    findings = []
    if result.exit_code and all(case.passed for case in cases):
        findings = [
            error.model_copy(update={"check": "tests"})
            for error in diagnostics.errors_in(output, tree)
        ]
        findings = findings or [_error(f"`npm test` failed: {diagnostics.ending(output)}")]
    elif not cases:
        findings = [_error(say("no-test-ran", "`npm test` ran no test."))]
    green = sum(case.passed for case in cases)
    return Outcome(findings, cases, note=share_passed(green, counted(len(cases), "test")))


def _cases(report: bytes, tree: Tree) -> Iterator[Case]:
    def own(*paths: str) -> str | None:
        return next(
            (name for path in paths if (name := path.removeprefix(f"{PROJECT}/")) in tree), None
        )

    if report.startswith(b"{"):
        for suite in json.loads(report)["testResults"]:
            file = own(suite["name"])
            if suite["status"] == "failed" and not suite["assertionResults"]:
                yield _case(file or "A suite", file, suite["message"] or "It failed.")
            for test in suite["assertionResults"]:
                if test["status"] == "passed":
                    yield _case(test["fullName"], file, "")
                elif test["status"] == "failed":
                    why = "\n".join(test["failureMessages"]) or "It failed."
                    yield _case(test["fullName"], file, why)
    for name, owner, file, failure, trace in junit.tests_in(report):
        why = f"{failure}\n{trace.removeprefix(failure)}".strip()
        yield _case(name.removeprefix(f"{PROJECT}/"), own(file, owner), why)


def _case(name: str, file: str | None, why: str) -> Case:
    why = diagnostics.COLOUR.sub("", why)
    places = [f"{path}:{line}: " for path, line in PLACE.findall(why) if "node_modules" not in path]
    message = "".join(places[:1]) + " ".join(re.split(r"\n\s*(?:at|❯) ", why)[0].split())[:400]
    return Case(check="tests", name=name, file=file, passed=not why, message=message)


def _error(message: str) -> Finding:
    return Finding(
        check="tests",
        severity="error",
        file="package.json",
        message=message,
        code="failed-test-script",
    )
