"""The `tests` check: the project's own GUT and gdUnit4 suites."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from sandbox.engines.base import Outcome
from sandbox.engines.godot import ENGINE, logged, project
from sandbox.engines.godot.frameworks import (
    FRAMEWORKS,
    GUT_CONFIG,
    Framework,
    heirs,
    not_installed,
    suites_of,
    tests_in,
)
from sandbox.engines.godot.gaps import allow_for, find_gaps
from sandbox.engines.godot.runs import Record, Run, exhausted, run_staged
from sandbox.errors import BadInput
from sandbox.git.tree import Tree
from sandbox.index.store import Index, index_of
from sandbox.isolation import Sandbox
from sandbox.verdict import Case, Finding, counted

HUNG_SECONDS = 30.0
"""Of processor time, in one test."""
LONGEST_RUN = 1800
MOST_STOPS = 3
REAL_TIME = ("--fixed-fps", "-1", "--max-fps", "60")


@dataclass
class Suite:
    """What one run showed of one file."""

    path: str
    faults: dict[str, list[Finding]] = field(default_factory=dict)
    """For each test that passed or failed. Under "", those of the file itself."""
    idle: list[str] = field(default_factory=list)
    """Tests that were skipped or pending, or asserted nothing."""
    compiles: bool = True
    stopped: bool = False
    remark: str = ""

    @property
    def red(self) -> bool:
        return any(self.faults.values())

    def add(self, test: str, *faults: Finding) -> None:
        self.faults.setdefault(test, []).extend(faults)


def has_suites(tree: Tree) -> bool:
    return any(heirs(index_of(ENGINE, tree), framework) for framework in FRAMEWORKS)


def run_suites(sandbox: Sandbox, tree: Tree, only: Collection[str] | None = None) -> Outcome:
    index, outcome = index_of(ENGINE, tree), Outcome()
    for framework in FRAMEWORKS:
        try:
            paths = [path for path in suites_of(index, framework) if only is None or path in only]
            if paths and framework.base_file not in tree:
                raise BadInput(not_installed(framework))
            suites, settings = _results(sandbox, tree, framework, paths)
        except BadInput as error:
            outcome.unverified = str(error)
            continue
        for suite in suites:
            _report(suite, index, outcome)
        if suites and (outcome.findings or not all(case.passed for case in outcome.cases)):
            _allow_for_gaps(outcome, tree, settings)
    green = sum(case.passed for case in outcome.cases)
    outcome.note = f"{green} of {counted(len(outcome.cases), 'test')} passed." * bool(outcome.cases)
    if not outcome.cases and not outcome.unverified:
        hint = f" Does {GUT_CONFIG} name their folder?" * (not outcome.findings)
        outcome.unverified = f"The project has test suites, but no test ran.{hint}"
    return outcome


def try_suites(sandbox: Sandbox, tree: Tree, paths: Collection[str]) -> list[Case]:
    index = index_of(ENGINE, tree)
    tried = [path for one in FRAMEWORKS for path in heirs(index, one) if path in paths]
    if not (tried := [path for path in tried if tests_in(index, path)]):
        return []
    outcome = run_suites(sandbox, tree, tried)
    if outcome.unverified or set(tried) - {case.file for case in outcome.cases}:
        reason = outcome.unverified or f"Each needs an assertion, and a place in {GUT_CONFIG}."
        raise BadInput(f"{', '.join(tried)} cannot be run. {reason}")
    return outcome.cases


def _results(
    sandbox: Sandbox, tree: Tree, framework: Framework, paths: list[str]
) -> tuple[list[Suite], Record]:
    """First as fast as the frames come. A red suite may only need the real clock, or a screen."""
    suites, settings = _run_all(sandbox, tree, framework, paths, as_at_a_desk=False)
    doubtful = [one.path for one in suites.values() if one.red and one.compiles and not one.stopped]
    for path, again in _run_all(sandbox, tree, framework, doubtful, as_at_a_desk=True)[0].items():
        if not again.red and again.faults:
            again.remark = "This suite failed at full speed, then passed in real time on a screen."
        # The first run is the repeatable one, so it stands unless the second did better.
        if sum(map(bool, again.faults.values())) < sum(map(bool, suites[path].faults.values())):
            suites[path] = again
    return list(suites.values()), settings


def _run_all(
    sandbox: Sandbox, tree: Tree, framework: Framework, paths: list[str], *, as_at_a_desk: bool
) -> tuple[dict[str, Suite], Record]:
    """A suite that stops the engine is reported, and a new run takes those after it."""
    suites: dict[str, Suite] = {}
    settings: Record = {}
    while left := [path for path in paths if path not in suites]:
        if sum(suite.stopped for suite in suites.values()) >= MOST_STOPS:
            break
        job = {"driver": framework.driver, "patience": HUNG_SECONDS}
        run = run_staged(
            sandbox,
            "suites.gd",
            job | {"suites": [project.resource(path) for path in left]},
            timeout=LONGEST_RUN,
            options=REAL_TIME if as_at_a_desk else (),
            screen=as_at_a_desk,
        )
        settings = run.last("settings") or settings
        suites |= _read(run, tree, framework, left)
    return suites, settings


def _read(run: Run, tree: Tree, framework: Framework, paths: list[str]) -> dict[str, Suite]:
    if lack := exhausted(run.result):
        raise BadInput(f"The tests ran out of the sandbox's {lack}.")
    if run.result.timed_out:
        raise BadInput(f"The tests did not end within {LONGEST_RUN // 60} minutes.")
    suites: dict[str, Suite] = {}
    suite, test, errors = None, "", list[Finding]()
    for record in run.records:
        kind, path = record["kind"], project.local(record.get("path", ""))
        if kind == "logged" and record["type"] == "script":
            # Other errors are the framework's to judge: a test may expect them.
            reading = logged.read([record], tree, "tests")
            errors += (*reading.loading, *reading.running, *reading.blocked.values())
            if record["file"].startswith("/tmp/probe/"):
                raise BadInput(f"This {framework.title} cannot be driven: {record['message']}")
        elif kind in ("loading", "suite", "loaded", "running"):
            if suite and kind == "suite" and errors:
                suite.add("", *errors)
            suite, errors = Suite(path) if path in paths else None, []
            if suite and kind == "suite":
                suite = suites.setdefault(path, suite)
            suite = None if kind == "loaded" else suite
        elif suite and kind == "failed":
            suite.compiles, suites[path] = False, suite
            suite.add("", *(errors[:1] or [_finding(path, None, "The suite does not compile.")]))
            suite, errors = None, []
        elif suite and kind == "began":
            test = record["name"]
        elif suite and kind == "ended":
            failures = [_failure(suite.path, record["name"], *one) for one in record["failures"]]
            if record["passed"] or errors or failures:
                suite.add(record["name"], *(errors or failures))
            elif record["name"]:
                suite.idle.append(record["name"])
            test, errors = "", []
    end = run.last("finished")
    if end and not end.get("hung") and run.last("loading"):
        if suite and errors:
            suite.add("", *errors)
        return {path: suites.get(path) or Suite(path) for path in paths}
    ending = "hung" if end else "crashed" if run.result.exit_code > 128 else "quit"
    if suite is None:
        cause = f" {errors[0].place}: {errors[0].message}" if errors else ""
        raise BadInput(f"{framework.title} did not get to the tests: Godot {ending}.{cause}")
    suite.add(
        test, *errors, _finding(suite.path, None, f"Godot {ending} in {test or 'this suite'}.")
    )
    suite.stopped = True
    return suites | {suite.path: suite}


def _report(suite: Suite, index: Index, outcome: Outcome) -> None:
    path, lines = suite.path, tests_in(index, suite.path)
    own = suite.faults.get("", [])
    tests = {test: faults for test, faults in suite.faults.items() if test}
    if not (own or tests or suite.idle or lines):
        own = [_finding(path, None, "This suite has no test.")]
    # What goes wrong around the tests leaves none of them a pass.
    for test, faults in (tests or dict.fromkeys(lines or [path] if own else [], own)).items():
        why = " ".join(f"{one.place}: {one.message}" for one in (faults or own)[:3])
        outcome.cases.append(Case(check="tests", name=test, file=path, passed=not why, message=why))
    found = [
        fault.model_copy(update={"step": path, "line": fault.line or lines.get(test)})
        if fault.file == path
        else fault.model_copy(update={"step": path})
        for test, faults in (("", own), *tests.items())
        for fault in faults
    ]
    if idle := [test for test in dict.fromkeys(suite.idle or lines) if test not in tests]:
        names = ", ".join([*idle[:5], *["..."] * (len(idle) > 5)])
        said = f"Skipped, pending or with no assertion: {names}"
        found += [_finding(path, lines.get(idle[0]), said, "warning")] * (not suite.red)
    found += [_finding(path, None, suite.remark, "warning")] * bool(suite.remark)
    outcome.findings += dict.fromkeys(found)
    outcome.steps += [path] * (suite.compiles and not suite.stopped and not idle)


def _allow_for_gaps(outcome: Outcome, tree: Tree, settings: Record) -> None:
    """With part of the game missing, a red test shows nothing."""
    red = not all(case.passed for case in outcome.cases)
    if red and (gaps := find_gaps(tree, project.scanned(tree), settings, outcome.findings)):
        outcome.findings = [allow_for(gaps, finding) for finding in outcome.findings]
        outcome.cases = [case for case in outcome.cases if case.passed]
        outcome.unverified = " ".join(gap.reason for gap in gaps)


def _failure(path: str, test: str, text: str, line: float) -> Finding:
    message = " ".join(re.sub(r"(?<=[#:])-?\d{6,}", "", text).split())[:500]
    return _finding(path, max(int(line), 0), f"{test or 'Set-up or teardown'}: {message}")


def _finding(
    path: str, line: int | None, message: str, severity: Literal["error", "warning"] = "error"
) -> Finding:
    return Finding(check="tests", severity=severity, file=path, line=line or None, message=message)
