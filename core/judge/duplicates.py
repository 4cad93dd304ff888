"""Lint and the build often meet the same fault. It is reported once."""

from collections import defaultdict

from core.verdict import Finding
from workspace.messages import params_of


def without_repeats(findings: list[Finding]) -> list[Finding]:
    """Lint's words are kept, as they name the cause, unless only the build is sure of it."""
    built: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.check == "build":
            built[finding.place].append(finding)
    repeats = set()
    for linted in findings:
        # One line can hold two faults, so the name at fault must match as well.
        if linted.check == "lint":
            name = params_of(linted.message).get("name")
            for other in built[linted.place]:
                if other.fault == linted.fault or (name and name in other.message):
                    is_surer = (linted.severity, other.severity) == ("warning", "error")
                    repeats.add(linted if is_surer else other)
    return [finding for finding in findings if finding not in repeats]
