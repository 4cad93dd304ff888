"""Folds warnings: those in one addon, which are not the team's to tidy, and those of one cause."""

from collections import defaultdict
from collections.abc import Hashable

from core.verdict import Finding
from workspace.messages import aside, say

MAX_ALIKE = 3
"""Up to so many warnings of one cause are each given at their own place."""


def folded(findings: list[Finding]) -> list[Finding]:
    groups: dict[Hashable, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[_group_of(finding)].append(finding)
    return [one for group in groups.values() for one in _as_few(group)]


def _group_of(finding: Finding) -> Hashable:
    if finding.severity == "error":
        return finding
    if finding.code == "unimportable-file":  # It is a warning only where the cause is known.
        return finding.code
    return _addon_of(finding) or (finding.message if "res://" in finding.message else finding)


def _addon_of(finding: Finding) -> str:
    folders = (finding.file or "").split("/")
    return f"addons/{folders[1]}" if folders[0] == "addons" and folders[2:] else ""


def _as_few(group: list[Finding]) -> list[Finding]:
    first = min(group, key=lambda one: (one.file or "", one.line or 0))
    count = sum(one.count for one in group)
    addon = _addon_of(first)
    if first.severity == "error" or len(group) <= (1 if addon else MAX_ALIKE):
        return group
    if not addon:
        return [first.model_copy(update={"count": count})]
    example = say("first-warning", "The first is at {place}:", place=first.place)
    message = say("addon-warnings", "This addon has warnings.") + aside(
        example + " " + first.message
    )
    return [
        Finding(check=first.check, severity="warning", file=addon, message=message, count=count)
    ]
