"""Whether a fault that play once met is still there on another version."""

from typing import Literal

from core.dismissals import gist
from core.play.playtest import parse
from core.play.playtests import play
from core.play.results import Played
from core.play.session import PlaySession
from core.verdict import Finding
from workspace.git.tree import Tree

Answer = Literal["shown", "gone", "unclear"]


def cause_of(finding: Finding) -> tuple[str, str, str]:
    """Equal for one fault on every version, wherever its line has moved to."""
    return finding.file or "", finding.code, gist(finding.message)


def replayed(session: PlaySession, tree: Tree, finding: Finding, **options: object) -> Played:
    return play(session, tree, parse(finding.replay, "The replay"), **options)


def answer_of(played: Played, finding: Finding) -> Answer:
    """Only a replay that ran to its end can show it gone, and not past an error in its file."""
    if played.fault and played.fault == finding.code:
        return "shown"
    if cause_of(finding) in map(cause_of, played.findings):
        return "shown"
    masked = any(error.file == finding.file for error in played.errors)
    return "unclear" if played.failure or played.unverified or masked else "gone"
