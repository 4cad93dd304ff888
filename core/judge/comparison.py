"""Compares two verdicts: what a candidate adds, and what it mends."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from core.config import ProjectConfig
from core.engines import Engine
from core.judge.differences.difference import Difference
from core.judge.gate.report import Report
from core.judge.standings import Proof, Standing, best_of
from core.verdict import Case, Finding, Function, Status, Verdict, worst
from workspace import paths
from workspace.git.tree import Tree
from workspace.messages import Text, Worded


@dataclass(frozen=True)
class SourceLine:
    file: str
    line: int


class Comparison(Worded):
    status: Status
    """`passed`: it adds no error, and no green case turned red or vanished by itself."""
    added: list[Finding] = []
    inherited: list[Finding] = []
    mended: list[Finding] = []
    """Errors of the base that were looked for again, in a file still in use, and not found."""
    turned_green: list[Case] = []
    broken: list[Case] = []
    """Cases that are red and were not before, and green ones that no longer ran."""
    changed_tests: list[str] = []
    """Tests and playtests of the base that the candidate changed or removed."""
    removed_tests: list[str] = []
    """Those of them that it removed."""
    differences: list[Difference] = []
    note: Text = ""
    """Why part of the comparison could not be made."""
    masked: list[str] = []
    """Files that now depend on a broken one, and so could not be checked."""
    unreached: list[Function] = []
    """New and changed functions that no playtest and no autoplay ran."""
    unreached_lines: list[SourceLine] = []
    """New and changed statements that none ran, in functions that did run."""
    proofs: list[Proof] = []
    """For a task: what each green test and mended error shows of its request."""
    proven: bool = False
    gate: Report | None = None
    """For a created game. It is part of `status`."""

    @property
    def standing(self) -> Standing:
        """Of the change as a whole."""
        return best_of(self.proofs) if self.status == "passed" else "unproven"

    @property
    def added_errors(self) -> list[Finding]:
        return [found for found in self.added if found.severity == "error"]

    @property
    def regressions(self) -> list[Difference]:
        return [found for found in self.differences if found.regression]

    def leave_unverified(self, reason: str) -> None:
        self.status, self.note = worst(self.status, "unverified"), self.note or reason

    def under(self, folder: str) -> "Comparison":
        """With the paths as they are seen from above a game that lies in `folder`."""
        data = self.model_dump()
        for name, items in data.items():
            if isinstance(items, list):
                data[name] = [_under(folder, item) for item in items]
        return Comparison.model_validate(data)


def _under(folder: str, item: str | dict[str, Any]) -> str | dict[str, Any]:
    if isinstance(item, str):
        return posixpath.join(folder, item)
    return item | {"file": item["file"] and posixpath.join(folder, item["file"])}


def compare(
    base: Verdict, candidate: Verdict, base_tree: Tree, candidate_tree: Tree, engine: Engine
) -> Comparison:
    changes = candidate_tree.changes_from(base_tree)
    moved = {change.path: base_tree for change in changes if not change.new}
    moved |= {change.path: candidate_tree for change in changes if not change.old}
    inherited, added = _split(candidate.findings, base.findings, moved)
    # An error that became a warning is still there.
    _, gone = _split(base.errors, [_as_error(finding) for finding in candidate.findings], moved)
    gone = [error for error in gone if not ProjectConfig.of(candidate_tree).dismisses(error)]
    looked_for = [error for error in gone if _looked_again(error, candidate)]
    files = {error.file for error in looked_for}
    places = {file: file if file and file in base_tree else None for file in files}
    unseen = {
        place: _put_out_of_sight(place, base_tree, candidate_tree, engine)
        for place in set(places.values())
    }
    mended = [error for error in looked_for if not unseen[places[error.file]]]
    changed_tests = [
        change.path for change in changes if change.old and engine.files.is_test(change.path)
    ]

    green_before, red_before = _cases(base)
    green_now, red_now = _cases(candidate)
    unfinished = {check.name for check in candidate.checks if not check.complete}
    unfinished |= {check.name for check in candidate.checks if check.status == "unverified"}
    newly_red = red_now - red_before
    # A test may be renamed or removed on purpose. That is a changed test, which needs a person.
    vanished = [
        case
        for case in green_before - green_now - newly_red
        if case.check not in unfinished and case.file not in changed_tests
    ]
    red = {_named(case): case for case in candidate.cases if not case.passed}
    broken = [
        red.get(case) or case.model_copy(update={"passed": False})
        for case in (*newly_red, *vanished)
    ]
    flaky = {(case.file, case.name) for case in base.cases if case.flaky}
    turned_green = [
        case
        for case in (red_before - red_now) & (green_now - green_before)
        if case.file not in changed_tests and (case.file, case.name) not in flaky
    ]

    masked = sorted(_masked(candidate) - _masked(base))
    status: Status = "unverified" if unfinished or masked else "passed"
    if broken or any(finding.severity == "error" for finding in added):
        status = "failed"
    return Comparison(
        status=status,
        added=added,
        inherited=inherited,
        mended=mended,
        turned_green=turned_green,
        broken=broken,
        changed_tests=changed_tests,
        removed_tests=[path for path in changed_tests if path not in candidate_tree],
        masked=masked,
        unreached=_unreached(candidate, base_tree, candidate_tree, engine),
    )


def _split(
    findings: list[Finding], others: list[Finding], moved: Mapping[str, Tree]
) -> tuple[list[Finding], list[Finding]]:
    """Those with a match among the others, and those without. Each other matches only once.

    `moved`: the paths that only one side has, with that side. A line takes its old fault along.
    """

    def identity(finding: Finding) -> tuple[str | None, ...]:
        place = finding.file or ""
        if place in moved and finding.line:
            lines = moved[place].text(place).split("\n")[finding.line - 1 : finding.line]
            place = "".join(lines).strip()
        elif place in moved:
            place = posixpath.basename(place)
        return finding.check, finding.severity, place, *finding.fault

    unused = Counter(map(identity, others))
    unmoved = set(others)
    matched: list[Finding] = []
    unmatched: list[Finding] = []
    # Lines do not decide a match, but they tell which of two equal findings is the new one.
    for finding in sorted(findings, key=lambda finding: finding not in unmoved):
        unused[identity(finding)] -= 1
        (matched if unused[identity(finding)] >= 0 else unmatched).append(finding)
    return matched, unmatched


def _as_error(finding: Finding) -> Finding:
    return finding.model_copy(update={"severity": "error"})


def _cases(verdict: Verdict) -> tuple[Counter[Case], Counter[Case]]:
    """The green cases and the red ones, all marked green so that the two can be matched."""
    green: Counter[Case] = Counter()
    red: Counter[Case] = Counter()
    for case in verdict.cases:
        (green if case.passed else red)[_named(case)] += 1
    return green, red


def _named(case: Case) -> Case:
    return Case(check=case.check, name=case.name, file=case.file, passed=True)


def _unreached(verdict: Verdict, base: Tree, candidate: Tree, engine: Engine) -> list[Function]:
    if not verdict.functions:
        return []
    changed = {change.path for change in candidate.changes_from(base)}

    @cache
    def versions(path: str) -> tuple[str, list[str]]:
        before = base.text(path).splitlines() if path in base else []
        return "\n".join([*before, ""]), candidate.text(path).splitlines()

    def is_changed(function: Function) -> bool:
        before, lines = versions(function.file)
        return "\n".join([*lines[function.line - 1 : function.last_line], ""]) not in before

    return [
        function
        for function in engine.reader.functions(paths.visible(candidate))
        if function.file in changed
        and function.name not in verdict.reached.get(function.file, ())
        and is_changed(function)
    ]


def _masked(verdict: Verdict) -> set[str]:
    return {path for check in verdict.checks for path in check.masked}


def _looked_again(error: Finding, verdict: Verdict) -> bool:
    return any(
        check.name == error.check
        and check.status in ("passed", "failed")
        and check.complete
        and error.file not in check.masked
        and (not error.step or error.step in check.steps)
        for check in verdict.checks
    )


def _put_out_of_sight(path: str | None, base: Tree, candidate: Tree, engine: Engine) -> bool:
    if path is None:
        # With no file to watch, whatever was taken away may have been the one at fault.
        changes = candidate.changes_from(base)
        return any(
            change.old and not engine.files.is_checked(candidate, change.path) for change in changes
        )
    rewrote_test = engine.files.is_test(path) and candidate.file(path) != base.file(path)
    return rewrote_test or not engine.files.is_checked(paths.visible(candidate), path)
