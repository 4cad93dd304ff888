"""A finding on one line, for whoever has to judge whether it is the right one."""

from core.play.playtest import parse
from core.verdict import Finding


def described(finding: Finding) -> str:
    steps = f" ({len(parse(finding.replay, 'The replay').steps)} steps)" if finding.replay else ""
    parts = finding.check, finding.severity, finding.code, finding.place, finding.message[:200]
    return " ".join(" ".join(parts).split()) + steps
