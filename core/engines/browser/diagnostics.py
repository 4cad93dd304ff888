"""Finds the errors in what a build script printed."""

import re

from core.verdict import Finding
from sandbox.isolation.guest.wire import PROJECT
from workspace.git.tree import Tree
from workspace.messages import quoted

MAX_FINDINGS = 50
COLOUR = re.compile(r"\x1b\[[\d;]*m")
FILE = r"(?P<file>[^\s:\"'\[(][^\n:\"'\[(]*?\.\w+)"
PATTERNS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # TypeScript, plain and with --pretty.
        rf"^{FILE}[(:](?P<line>\d+)[,:]\d+\)?(?::| -) error (?P<message>TS\d+: .*)",
        # Rolldown, in Vite 8.
        rf"^(?:\[[\w :-]+\] )?(?:Error: )?(?P<message>\S.*)\n╭─\[ ?{FILE}:(?P<line>\d+):\d+",
        # esbuild, in Vite and by itself.
        rf"^{FILE}:(?P<line>\d+):\d+: ERROR: (?P<message>.*)",
        rf"\[ERROR\] (?P<message>.*)\n+{FILE}:(?P<line>\d+):\d+:",
        # Rollup.
        rf"^(?:\w*Error: |\[[\w :-]+\] )*{FILE} \((?P<line>\d+):\d+\): (?P<message>.*)",
        rf'(?P<message>(?:Could not|failed to) resolve (?:import )?"[^"]+") from "{FILE}"',
        rf"^(?P<message>\S.*)\nfile: {FILE}:(?P<line>\d+):\d+",
        # webpack.
        rf"^ERROR(?:\[\w+\])? in (?:\./)?{FILE}(?: (?P<line>\d+):\S+)?\n(?P<message>.*)",
    )
]


def errors_in(output: str, tree: Tree) -> list[Finding]:
    output = "\n".join(line[:500].strip() for line in _lines(output)[:5000])
    found: dict[tuple[str, int | None], Finding] = {}
    for pattern in PATTERNS:
        for match in pattern.finditer(output):
            file, number = match["file"].removeprefix("./"), match.groupdict().get("line")
            if file in tree:
                line = int(number) if number else None
                finding = Finding(
                    check="build",
                    severity="error",
                    file=file,
                    line=line,
                    message=quoted(match["message"]),
                    code="compile-error",
                )
                found.setdefault((file, line), finding)
    return list(found.values())[:MAX_FINDINGS]


def ending(output: str) -> str:
    """The last words of a failed command, without what differs from one run to the next."""
    noise = re.compile(r"^\s*(at |npm (error|ERR!|notice)|> |$)|\d ?m?s\b")
    return " ".join([line.strip() for line in _lines(output) if not noise.search(line)][-6:])[-600:]


def _lines(output: str) -> list[str]:
    return COLOUR.sub("", output).replace(f"{PROJECT}/", "").splitlines()
