"""Reads the records of one run of a test framework: what became of each suite."""

import re
from dataclasses import dataclass, field
from typing import Literal

from core.engines.godot import project
from core.engines.godot.errors import logged
from core.engines.godot.runs import PROBE_FOLDER, Record, Run
from core.engines.godot.suites.frameworks import Framework
from core.verdict import Finding
from workspace.errors import BadInput
from workspace.git.tree import Tree


@dataclass
class Suite:
    path: str
    faults: dict[str, list[Finding]] = field(default_factory=dict)
    """For each test that passed or failed. Under "", those of the file itself."""
    idle: list[str] = field(default_factory=list)
    """Tests that were skipped or pending, or asserted nothing."""
    compiles: bool = True
    stopped: bool = False
    remark: str = ""

    @property
    def red(self) -> int:
        return sum(map(bool, self.faults.values()))

    def add(self, test: str, *faults: Finding) -> None:
        self.faults.setdefault(test, []).extend(faults)


def read_suites(run: Run, tree: Tree, framework: Framework, paths: list[str]) -> dict[str, Suite]:
    """Those that the run got to. Raises BadInput if the framework itself is at fault."""
    suites: dict[str, Suite] = {}
    suite: Suite | None = None
    test, errors = "", list[Finding]()
    for record in run.records:
        kind, path = record["kind"], project.local(record.get("path", ""))
        # Errors of other types are the framework's to judge: a test may expect them.
        if kind == "logged" and record["type"] == "script":
            _refuse_if_unfit(record, framework)
            reading = logged.read([record], tree, "tests")
            errors += (*reading.loading, *reading.running, *reading.blocked.values())
        elif kind == "loading":
            suite, errors = Suite(path), []
        elif suite and kind == "failed":
            suite.compiles, suites[path] = False, suite
            suite.add("", *(errors[:1] or [finding(path, None, "The suite does not compile.")]))
        elif kind == "running":
            suite, errors = None, []
        elif kind == "suite":
            if suite and errors:
                suite.add("", *errors)
                errors = []
            suite = suites.setdefault(path, Suite(path))
        elif kind == "began":
            test = record["name"]
        elif suite and kind == "ended":
            failures = [_failure(suite.path, record["name"], *one) for one in record["failures"]]
            if record["passed"] or errors or failures:
                suite.add(record["name"], *(errors or failures))
            elif record["name"]:
                suite.idle.append(record["name"])
            test, errors = "", []
    ending = (run.last("finished") or {"stopped": "crashed"}).get("stopped")
    if not ending:
        if suite and suite.compiles and errors:
            suite.add("", *errors)
        return {path: Suite(path) for path in paths} | suites
    if suite is None:
        cause = f" {errors[0].place}: {errors[0].message}" if errors else ""
        raise BadInput(f"{framework.title} did not get to the tests: Godot {ending}.{cause}")
    suite.add(test, *errors, finding(suite.path, None, f"Godot {ending} in {test or 'the suite'}."))
    suite.stopped = True
    return suites | {suite.path: suite}


def finding(
    path: str, line: int | None, message: str, severity: Literal["error", "warning"] = "error"
) -> Finding:
    return Finding(
        check="tests",
        severity=severity,
        file=path,
        line=line or None,
        message=message,
        code="failed-test",
    )


def _refuse_if_unfit(record: Record, framework: Framework) -> None:
    file, message = project.local(record["file"]), record["message"]
    if file.startswith(PROBE_FOLDER):
        raise BadInput(f"Playproof cannot run this version of {framework.title}: {message}")
    if file.startswith(framework.folder) and message.startswith("Parse Error"):
        raise BadInput(
            f"{framework.title} does not compile on this Godot ({file}:{record['line']}: {message})"
            " Update it, or name another Godot in playproof.yaml."
        )


def _failure(path: str, test: str, text: str, line: float) -> Finding:
    # The numbers of objects differ from run to run.
    message = " ".join(re.sub(r"(?<=[#:])-?\d{6,}", "", text).split())[:500]
    return finding(path, max(int(line), 0), f"{test or 'Set-up or teardown'}: {message}")
