"""A verdict for a model, for a CI server and for a terminal."""

import json
import re
import textwrap
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from rich.console import Console
from rich.text import Text

from core.judge.duplicates import told_once
from core.verdict import Case, Check, Finding, Verdict, counted
from workspace import paths
from workspace.messages import say

if TYPE_CHECKING:
    from core.judge.comparison import Comparison
    from workspace.git.tree import Tree

MAX_LINES = 20
LONGEST_LINE = 600
LONGEST_QUOTE = 160
MAX_REPLAYS = 2
LONGEST_REPLAY = 24
SEEMS_LOST = "Seems lost (mend it, or if it is meant, finish and say why; a person then decides)"
STANDINGS = {
    "proven": "The change is proven.",
    "inspected": "The change is only inspected: no playtest shows it by play.",
    "checked": "The change is only checked: it adds no error, and nothing shows that it works.",
}
STYLES = {
    "passed": "green",
    "failed": "red",
    "unverified": "yellow",
    "skipped": "dim",
    "error": "red",
    "warning": "yellow",
}
# A game chooses its own messages. XML cannot hold these characters, and a terminal obeys them.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def as_text(
    verdict: Verdict, comparison: "Comparison | None" = None, tree: "Tree | None" = None
) -> str:
    """Short, with what the reader must act on first. Given the tree, findings quote their line."""
    lines = [f"Verdict: {(comparison or verdict).status}{_extent(verdict)}"]
    added = _added_only(verdict, comparison) if comparison else verdict
    excused = {own.name for own in added.checks if own.status != "failed"}
    lines += [
        f"{check.name}: {check.status}"
        + ", only by what was there before" * (check.status == "failed" and check.name in excused)
        + f". {check.note}".rstrip()
        for check in verdict.checks
        if check.status != "skipped"
    ]
    lines += [f"Known about these errors: {note}" for note in verdict.notes]
    if comparison is None:
        lines += _section("Findings", _described(verdict.findings, tree))
        lines += _section("Red", [_case(case) for case in verdict.cases if not case.passed])
        return "\n".join(lines + _replays(verdict.findings))
    lines += _section("Added by this change", _described(comparison.added, tree))
    lines += _section("Red or no longer run", list(map(_case, comparison.broken)))
    lines += _section("Not checked, as they now depend on a broken file", comparison.masked)
    lines += _replays(comparison.added)
    lines += [f"Not compared in full: {comparison.note}"] * bool(comparison.note)
    lines += _section(
        SEEMS_LOST,
        [found.text for found in comparison.regressions],
    )
    lines += _section(
        "Plays differently", [one.text for one in comparison.differences if not one.regression]
    )
    lines += [
        f"This playtest leads to: {one.text}\n```yaml\n{_shortened(one.replay)}\n```"
        for one in comparison.differences
        if one.kind == "behaviour" and one.replay
    ][:1]
    lines += _section(
        "Changed, but never run by a playtest or by autoplay",
        _unreached(comparison),
    )
    lines += _section("Mended", _described(comparison.mended))
    lines += _section("Turned green", list(map(_case, comparison.turned_green)))
    lines += _section("Existing tests that were changed", comparison.changed_tests)
    broken = set(comparison.broken)
    lines += _section(
        "Still red", [_case(case) for case in verdict.cases if not (case.passed or case in broken)]
    )
    lines += _section(
        "There before this change (does not block)", _described(comparison.inherited, tree)
    )
    lines += _replays(comparison.inherited)
    lines += comparison.gate.lines() if comparison.gate else []
    if comparison.status == "passed":
        lines.append(STANDINGS[comparison.standing])
        doubts = [f"{proof.file}: {proof.doubt}" for proof in comparison.proofs if proof.doubt]
        lines += _section("No proof", doubts)
    return "\n".join(lines)


def as_json(verdict: Verdict, comparison: "Comparison | None" = None) -> str:
    data = verdict.model_dump(mode="json", exclude={"corpus"})
    if comparison:
        data["comparison"] = comparison.model_dump(mode="json")
    return json.dumps(data, indent=2, ensure_ascii=False)


def junit(verdict: Verdict, comparison: "Comparison | None" = None) -> str:
    """One suite for each check, holding the check itself and each of its cases."""
    verdict = _added_only(verdict, comparison) if comparison else verdict
    root = ElementTree.Element("testsuites", name="playproof")
    for check in verdict.checks:
        seconds = str(check.seconds)
        suite = ElementTree.SubElement(root, "testsuite", name=check.name, time=seconds)
        whole = ElementTree.SubElement(
            suite, "testcase", classname=verdict.engine, name=check.name, time=seconds
        )
        lines = _described([found for found in verdict.findings if found.check == check.name])
        tag = {"failed": "failure", "unverified": "error", "skipped": "skipped"}.get(check.status)
        if tag:
            summary = lines[0] if lines and tag == "failure" else check.note
            ElementTree.SubElement(whole, tag, message=summary).text = "\n".join(lines)
        elif lines:
            ElementTree.SubElement(whole, "system-out").text = "\n".join(lines)
        for case in verdict.cases:
            if case.check == check.name:
                element = ElementTree.SubElement(
                    suite, "testcase", classname=case.file or check.name, name=case.name
                )
                if not case.passed:
                    ElementTree.SubElement(element, "failure", message=case.message or "It failed.")
        _count(suite)
    _count(root)
    ElementTree.indent(root)
    xml = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{_printable(xml)}\n'


def print_verdict(console: Console, verdict: Verdict) -> None:
    show = partial(_show, console)
    _print_checks(console, verdict)
    errors, warnings = len(told_once(verdict.errors)), len(verdict.findings) - len(verdict.errors)
    counts = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"
    if red := sum(not case.passed for case in verdict.cases):
        counts = f"{counted(red, 'failed test')}, {counts}"
    if not verdict.ran:
        counts = say("nothing-checked", "Nothing was checked.")
    show(
        (f"\n{verdict.status.capitalize()}", f"bold {STYLES[verdict.status]}"),
        (f": {counts}{_extent(verdict)}", ""),
        (_how_much_was_played(verdict), "dim"),
    )


def print_comparison(console: Console, verdict: Verdict, comparison: "Comparison") -> None:
    """Only what the change did. The base's own findings are counted."""
    show, added = partial(_show, console), _added_only(verdict, comparison)
    _print_checks(console, added)
    sections = {
        "Seems lost": [found.text for found in comparison.regressions],
        "Differs": [found.text for found in comparison.differences if not found.regression],
        "Mended": _described(comparison.mended),
        "Turned green": list(map(_case, comparison.turned_green)),
        "Tests that were changed or removed": comparison.changed_tests,
        "Not checked, as they now depend on a broken file": comparison.masked,
        "Changed, but never run": _unreached(comparison),
        "Not compared in full": [comparison.note] * bool(comparison.note),
    }
    for title, lines in sections.items():
        for at, line in enumerate(_section(title, lines)):
            show((f"  {line}", "") if at else (f"\n{line}", "bold"))
    for path in dict.fromkeys(case.file for case in comparison.broken):
        if path in comparison.changed_tests:
            show((f"\nIf the change to {path} is meant, pass --waive {path}", "cyan"))
    counts = [
        counted(len(told_once(added.errors)), "new error"),
        counted(len(comparison.broken), "broken test"),
        counted(len(comparison.differences), "difference"),
    ]
    old = len(comparison.inherited)
    show(
        (f"\n{comparison.status.capitalize()}", f"bold {STYLES[comparison.status]}"),
        (f": {', '.join(counts)}", ""),
        (f" ({counted(old, 'finding')} that the base has too)" * bool(old), "dim"),
        (_how_much_was_played(verdict), "dim"),
    )


def _added_only(verdict: Verdict, comparison: "Comparison") -> Verdict:
    """The verdict without what the base is to blame for."""
    failing = {one.check for one in comparison.added_errors} | {
        one.check for one in comparison.broken
    }

    def status(check: Check) -> str:
        if check.name in failing:
            return "failed"
        if check.status == "failed":
            return "passed" if check.complete else "unverified"
        return check.status

    return verdict.model_copy(
        update={
            "checks": [one.model_copy(update={"status": status(one)}) for one in verdict.checks],
            "findings": comparison.added,
            "cases": [case for case in verdict.cases if case.passed] + comparison.broken,
        }
    )


def _unreached(comparison: "Comparison") -> list[str]:
    by_file = groupby(comparison.unreached_lines, lambda one: one.file)
    return [
        *(f"{found.file}:{found.line}: {found.name}" for found in comparison.unreached),
        *(f"{file}:{', '.join(str(one.line) for one in lines)}" for file, lines in by_file),
    ]


def _show(console: Console, *parts: tuple[str, str]) -> None:
    styled = [(_printable(text), style) for text, style in parts]
    console.print(Text.assemble(*styled), soft_wrap=True)


def _print_checks(console: Console, verdict: Verdict) -> None:
    show = partial(_show, console)
    said = ""
    for check in verdict.checks:
        seconds = f"{check.seconds:.1f} s" if check.seconds else ""
        repeated = check.status == "unverified" and check.note == said
        note = "" if _has_played(check) else check.note  # That ends the last line.
        show(
            (f"{check.name:<10} ", "bold"),
            (f"{check.status:<10} ", STYLES[check.status]),
            (f"{seconds:>7}  {'For the same reason.' if repeated else note}".rstrip(), "dim"),
        )
        said = check.note
        for finding in _errors_first(verdict.findings):
            if finding.check == check.name:
                show(
                    (f"  {finding.place}: " if finding.place else "  ", "bold"),
                    (finding.severity, STYLES[finding.severity]),
                    (f": {_message(finding)}", ""),
                )
                if finding.replay:
                    show((textwrap.indent(_shortened(finding.replay), "      "), "dim"))
        for case in verdict.cases:
            if case.check == check.name and not case.passed:
                show(("  failed", STYLES["failed"]), (f": {_case(case)}", ""))
    for note in verdict.notes:
        show((f"\n{note}", "cyan"))
    if verdict.functions:
        reached = sum(map(len, verdict.reached.values()))
        show((f"\nPlay reached {reached} of {counted(verdict.functions, 'function')}.", "dim"))


def _extent(verdict: Verdict) -> str:
    return f" (got as far as: {verdict.extent})" if verdict.extent else ""


def _count(element: ElementTree.Element) -> None:
    totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in totals.items():
        element.set(attribute, str(len(list(element.iter(tag)))))


def _printable(text: str) -> str:
    return CONTROLS.sub("\ufffd", text)


def _errors_first(findings: list[Finding]) -> list[Finding]:
    return sorted(told_once(findings), key=lambda finding: finding.severity != "error")


def _message(finding: Finding) -> str:
    return finding.message + f" ({finding.count:,} times)" * (finding.count > 1)


def _has_played(check: Check) -> bool:
    return check.name == "autoplay" and check.complete and check.status != "skipped"


def _how_much_was_played(verdict: Verdict) -> str:
    return "".join(
        f". {check.note}" for check in verdict.checks if _has_played(check) and check.note
    )


def _described(findings: list[Finding], tree: "Tree | None" = None) -> list[str]:
    return [
        f"{finding.place or finding.check}: {finding.severity}: {_message(finding)}"
        + (_quoted(finding, tree) if tree and at < MAX_LINES else "")
        for at, finding in enumerate(_errors_first(findings))
    ]


def _quoted(finding: Finding, tree: "Tree") -> str:
    # A game can name any file in an error, a secret one too.
    shown = paths.visible(tree)
    if not (finding.file and finding.line and finding.file in shown):
        return ""
    line = "".join(shown.text(finding.file).split("\n")[finding.line - 1 : finding.line]).strip()
    return f"\n  {finding.line}|{line[:LONGEST_QUOTE]}" if line else ""


def _case(case: Case) -> str:
    name = f"{case.name} ({case.file})" if case.file else case.name
    return f"{name}: {case.message}" if case.message else name


def _replays(findings: list[Finding]) -> list[str]:
    return [
        f"This playtest replays {found.place or 'the error'}:\n"
        f"```yaml\n{_shortened(found.replay)}\n```"
        for found in findings
        if found.replay
    ][:MAX_REPLAYS]


def _shortened(replay: str) -> str:
    lines = [line[:LONGEST_LINE] for line in replay.splitlines()]
    if (more := len(lines) - LONGEST_REPLAY) > 0:
        half = LONGEST_REPLAY // 2
        lines[half:-half] = [f"  # {counted(more, 'line')} left out"]
    return "\n".join(lines)


def _section(title: str, lines: list[str]) -> list[str]:
    shown = [f"- {line[:LONGEST_LINE]}" for line in lines[:MAX_LINES]]
    if len(lines) > MAX_LINES:
        shown.append(f"- and {len(lines) - MAX_LINES} more")
    return [f"{title}:", *shown] if lines else []
