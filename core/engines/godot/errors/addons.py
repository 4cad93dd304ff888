"""Folds the warnings in each addon into one. They are not the team's to tidy."""

from collections import defaultdict

from core.verdict import Finding
from workspace.messages import aside, say


def with_addons_folded(findings: list[Finding]) -> list[Finding]:
    own, by_addon = [], defaultdict(list)
    for finding in findings:
        folders = (finding.file or "").split("/")
        if finding.severity == "warning" and folders[0] == "addons" and folders[2:]:
            by_addon[f"addons/{folders[1]}"].append(finding)
        else:
            own.append(finding)
    return own + [_folded(addon, warnings) for addon, warnings in by_addon.items()]


def _folded(addon: str, warnings: list[Finding]) -> Finding:
    first = warnings[0]
    if not warnings[1:]:
        return first
    example = say("first-warning", "The first is at {place}:", place=first.place)
    return Finding(
        check=first.check,
        severity="warning",
        file=addon,
        message=say("addon-warnings", "This addon has warnings.")
        + aside(example + " " + first.message),
        count=sum(warning.count for warning in warnings),
    )
