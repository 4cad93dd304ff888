"""What a report says, whatever its format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from core.judge.comparison import Comparison
from core.judge.differences.difference import Difference
from core.verdict import Case, Finding, Verdict, counted
from workspace.messages import joined, say, term

Level = Literal["error", "warning", "note"]
HEADLINES = {"passed": term("Passed"), "failed": term("Failed"), "unverified": term("Unverified")}


@dataclass(frozen=True)
class Item:
    text: str
    file: str | None = None
    line: int | None = None
    level: Level | None = None
    """For what the change is to answer for. Such an item is marked in the code."""
    code: str = ""
    replay: str = ""
    pictures: Mapping[str, str] = field(default_factory=dict)

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""


@dataclass(frozen=True)
class Section:
    title: str
    items: list[Item]
    folded: bool = False


@dataclass(frozen=True)
class Report:
    status: str
    summary: str
    """Counts alone: none of the game's own text."""
    sections: list[Section]

    @property
    def headline(self) -> str:
        return HEADLINES[self.status]

    @property
    def marked(self) -> list[Item]:
        return [item for section in self.sections for item in section.items if item.level]


def report_of(verdict: Verdict, comparison: Comparison) -> Report:
    """`verdict` is the candidate's."""
    errors = [one for one in comparison.added if one.severity == "error"]
    lost = {(one.file, one.text) for one in comparison.regressions}
    warnings = [
        one for one in comparison.added if one not in errors and (one.file, one.message) not in lost
    ]
    differing = [_difference(one) for one in comparison.differences if not one.regression]
    broken = [_case(one, "error") for one in comparison.broken]
    sections = [
        Section(term("New errors"), [_finding(one, "error") for one in errors]),
        Section(term("Tests that turned red"), broken),
        Section(term("Not checked"), _unchecked(verdict, comparison)),
        Section(term("Seems lost"), [_difference(one) for one in comparison.regressions]),
        Section(term("Plays differently"), differing),
        Section(term("New warnings"), [_finding(one, "warning") for one in warnings]),
        Section(term("Changed tests"), _changed_tests(comparison)),
        Section(term("Changed, but never run"), _unreached(comparison)),
        Section(term("Mended"), [_finding(one) for one in comparison.mended]),
        Section(term("Turned green"), [_case(one) for one in comparison.turned_green]),
        Section(term("The base has these too"), list(map(_finding, comparison.inherited)), True),
        Section(term("What ran"), _ran(verdict), True),
    ]
    counts = [
        counted(len(errors), "new error"),
        counted(len(broken), "broken test"),
        counted(len(comparison.differences), "difference"),
    ]
    return Report(comparison.status, joined(counts, ", "), [one for one in sections if one.items])


def _finding(found: Finding, level: Level | None = None) -> Item:
    code = found.code or found.check
    return Item(found.message, found.file, found.line, level, code, found.replay)


def _difference(found: Difference) -> Item:
    level: Level = "warning" if found.regression else "note"
    code = found.code or found.kind
    return Item(found.text, found.file, found.line, level, code, found.replay, found.pictures)


def _case(case: Case, level: Level | None = None) -> Item:
    why = case.message or ("" if case.passed else say("no-longer-runs", "It no longer runs."))
    return Item(joined([case.name, why], ": "), case.file, None, level, "broken-test")


def _unchecked(verdict: Verdict, comparison: Comparison) -> list[Item]:
    reasons = [check.note for check in verdict.checks if not check.complete] + [comparison.note]
    masked = say("masked-now", "It now depends on a broken file.")
    return [
        *(Item(reason) for reason in dict.fromkeys(reasons) if reason),
        *(Item(masked, path) for path in comparison.masked),
    ]


def _changed_tests(comparison: Comparison) -> list[Item]:
    return [
        Item(term("Deleted") if path in comparison.removed_tests else term("Modified"), path)
        for path in comparison.changed_tests
    ]


def _unreached(comparison: Comparison) -> list[Item]:
    items = [Item(f"{one.name}()", one.file, one.line) for one in comparison.unreached]
    for file, lines in groupby(comparison.unreached_lines, lambda one: one.file):
        numbers = ", ".join(str(one.line) for one in lines)
        items.append(Item(say("lines-unreached", "Lines: {numbers}", numbers=numbers), file))
    return items


def _ran(verdict: Verdict) -> list[Item]:
    ran = (check for check in verdict.checks if check.status != "skipped" and check.complete)
    return [Item(joined([check.name, check.note], ": ")) for check in ran]
