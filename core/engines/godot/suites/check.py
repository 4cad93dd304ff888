"""The `tests` check."""

from collections.abc import Collection

from core.engines.godot import ENGINE, project
from core.engines.godot.errors.gaps import allow_for, find_gaps
from core.engines.godot.runs import Record, run_probe
from core.engines.godot.suites.frameworks import (
    FRAMEWORKS,
    GUT_CONFIG,
    Framework,
    heirs,
    not_installed,
    suites_of,
    tests_in,
)
from core.engines.godot.suites.log import Suite, finding, read_suites
from core.engines.godot.warm.stages import Stages, without_arguments
from core.index.store import Index, index_of
from core.outcome import Outcome
from core.verdict import Case, counted, share_passed
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import joined, say

HUNG_SECONDS = 30.0
"""Of processor time, in one test."""
LONGEST_RUN = 1800
MAX_STOPS = 3
REAL_TIME = ("--fixed-fps", "-1", "--max-fps", "60")


def has_suites(tree: Tree) -> bool:
    return any(heirs(index_of(ENGINE, tree), framework) for framework in FRAMEWORKS)


def run_suites(stages: Stages, tree: Tree, only: Collection[str] | None = None) -> Outcome:
    index, outcome = index_of(ENGINE, tree), Outcome()
    for framework in FRAMEWORKS:
        try:
            paths = [path for path in suites_of(index, framework) if only is None or path in only]
            if paths and framework.base_file not in tree:
                raise BadInput(not_installed(framework))
            suites, settings = _results(stages, tree, framework, paths)
        except BadInput as error:
            outcome.unverified = str(error)
            continue
        for suite in suites:
            _report(suite, index, outcome)
        if len(suites) < len(paths):
            outcome.unverified = say(
                "suites-not-run",
                "{suites} did not get to run.",
                suites=counted(len(paths) - len(suites), "suite"),
            )
        if any(suite.red for suite in suites):
            _allow_for_gaps(outcome, tree, settings)
    green = sum(case.passed for case in outcome.cases)
    outcome.note = share_passed(green, counted(len(outcome.cases), "test")) if outcome.cases else ""
    if not outcome.cases and not outcome.unverified:
        hint = f" Does {GUT_CONFIG} name their folder?" * (not outcome.findings)
        outcome.unverified = f"The project has test suites, but no test ran.{hint}"
    return outcome


def try_suites(stages: Stages, tree: Tree, paths: Collection[str]) -> list[Case]:
    index = index_of(ENGINE, tree)
    tried = [path for one in FRAMEWORKS for path in heirs(index, one) if path in paths]
    if not (tried := [path for path in tried if tests_in(index, path)]):
        return []
    outcome = run_suites(stages, tree, tried)
    if outcome.unverified or set(tried) - {case.file for case in outcome.cases}:
        reason = outcome.unverified or f"Each needs an assertion, and a place in {GUT_CONFIG}."
        raise BadInput(f"{', '.join(tried)} cannot be run. {reason}")
    return outcome.cases


def _results(
    stages: Stages, tree: Tree, framework: Framework, paths: list[str]
) -> tuple[list[Suite], Record]:
    """First as fast as the frames come. A red suite may only need the real clock, or a screen."""
    suites, settings = _run_all(stages, tree, framework, paths, as_at_a_desk=False)
    doubtful = [one.path for one in suites.values() if one.red and one.compiles and not one.stopped]
    for path, again in _run_all(stages, tree, framework, doubtful, as_at_a_desk=True)[0].items():
        # The first run is the repeatable one, so it stands unless the second did better.
        ran_as_much = suites[path].faults.keys() <= {"", *again.faults}
        if ran_as_much and again.red < suites[path].red:
            again.remark = say(
                "passed-in-real-time",
                "A test failed at full speed, then passed in real time on a screen.",
            )
            suites[path] = again
    return list(suites.values()), settings


def _run_all(
    stages: Stages, tree: Tree, framework: Framework, paths: list[str], *, as_at_a_desk: bool
) -> tuple[dict[str, Suite], Record]:
    """A suite that stops the engine is reported, and a new run takes those after it."""
    suites: dict[str, Suite] = {}
    settings: Record = {}
    while left := [path for path in paths if path not in suites]:
        if sum(suite.stopped for suite in suites.values()) >= MAX_STOPS:
            break
        job = {"driver": framework.driver, "patience": HUNG_SECONDS}
        with stages.set_with(without_arguments(tree)) as folder:
            run = run_probe(
                stages.sandbox,
                "suites.gd",
                job | {"suites": [project.resource(path) for path in left]},
                timeout=LONGEST_RUN,
                options=REAL_TIME if as_at_a_desk else (),
                cwd=folder,
                screen=as_at_a_desk,
            )
        settings = run.last("settings") or settings
        if lack := run.result.ran_out_of:
            raise BadInput(f"The tests ran out of the sandbox's {lack}.")
        if run.result.timed_out:
            raise BadInput(f"The tests did not end within {LONGEST_RUN // 60} minutes.")
        suites |= read_suites(run, tree, framework, left)
    return suites, settings


def _report(suite: Suite, index: Index, outcome: Outcome) -> None:
    path, lines = suite.path, tests_in(index, suite.path)
    own = suite.faults.get("", [])
    tests = {test: faults for test, faults in suite.faults.items() if test}
    if not (own or tests or suite.idle or lines):
        own = [finding(path, None, say("empty-suite", "This suite has no test."))]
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
        said = say("tests-skipped", "Skipped, pending or with no assertion: {names}", names=names)
        found += [finding(path, lines.get(idle[0]), said, "warning")] * (not suite.red)
    found += [finding(path, None, suite.remark, "warning")] * bool(suite.remark)
    outcome.findings += dict.fromkeys(found)
    outcome.steps += [path] * (suite.compiles and not suite.stopped and not idle)


def _allow_for_gaps(outcome: Outcome, tree: Tree, settings: Record) -> None:
    """With part of the game missing, a red test shows nothing."""
    if gaps := find_gaps(tree, settings, outcome.findings):
        outcome.findings = [allow_for(gaps, found) for found in outcome.findings]
        outcome.cases = [case for case in outcome.cases if case.passed]
        outcome.unverified = joined(gap.reason for gap in gaps)
