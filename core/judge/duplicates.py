"""Lint and the running game often meet the same fault. It is reported once."""

from collections import defaultdict

from core.verdict import Finding
from workspace.messages import params_of

MISSING_MEMBERS = ("missing-member", "unknown-method")


def without_repeats(findings: list[Finding]) -> list[Finding]:
    """Lint's words are kept, as they name the cause, unless only the build is sure of it."""
    built: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.check == "build":
            built[finding.place].append(finding)
    placed = {(one.severity, one.message) for one in findings if one.file}
    repeats = {one for one in findings if not one.file and (one.severity, one.message) in placed}
    for linted in findings:
        if linted.check == "lint":
            for other in built[linted.place]:
                if _is_same(linted, other):
                    is_surer = (linted.severity, other.severity) == ("warning", "error")
                    repeats.add(linted if is_surer else other)
    return [finding for finding in findings if finding not in repeats]


def told_once(findings: list[Finding]) -> list[Finding]:
    """For a reader: an error of lint's that play met too stands for both, and has the replay.

    A verdict keeps each, since only what play raised can be shown to be mended by play.
    """
    played: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.check in ("playtests", "autoplay") and finding.line:
            played[finding.place].append(finding)
    told, echoes = [], set()
    for finding in findings:
        there = played[finding.place]
        is_certain = (finding.check, finding.severity) == ("lint", "error")
        is_guess = finding.severity == "warning" and finding.code in MISSING_MEMBERS
        if is_certain and any(_is_same(finding, other) for other in there):
            echoes.update(there)  # A missing node is followed by an error about null.
            replay = next((other.replay for other in there if other.replay), "")
            finding = finding.model_copy(update={"replay": replay})
        elif is_guess and any(_is_same(finding, other) for other in there):
            continue
        told.append(finding)
    return [finding for finding in told if finding not in echoes]


def _is_same(linted: Finding, other: Finding) -> bool:
    """One line can hold two faults, so the name at fault must match as well."""
    name = params_of(linted.message).get("name")
    return other.fault == linted.fault or bool(name and name in other.message)
