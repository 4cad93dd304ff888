"""Whether a fault that play once met is still there on another version."""

from typing import Literal

from core.dismissals import gist
from core.play.explore.confirmation import AFTERMATH
from core.play.playtest import parse
from core.play.playtests import play
from core.play.results import Played
from core.play.session import PlaySession
from core.play.steps import RuleOut
from core.verdict import Finding
from workspace.git.tree import Tree

Answer = Literal["shown", "gone", "unclear"]
MAX_FILMED_FRAMES = 5 * 60 * 60
"""Drawing is slow, and the clip of a longer replay would show too little of it."""


def cause_of(finding: Finding) -> tuple[str, str, str]:
    """Equal for one fault on every version, wherever its line has moved to."""
    return finding.file or "", finding.code, gist(finding.message)


def replayed(session: PlaySession, tree: Tree, finding: Finding) -> Played:
    return play(session, tree, parse(finding.replay, "The replay"))


def filmed(session: PlaySession, tree: Tree, finding: Finding) -> Played:
    """Without a rule's experiment, whose minutes of tries would be slow to draw and dull to see."""
    replay = parse(finding.replay, "The replay")
    *route, last = replay.steps
    if isinstance(last, RuleOut):
        replay = replay.with_steps([*route, *last.steps, AFTERMATH])
    if replay.longest > MAX_FILMED_FRAMES:
        return Played()
    return play(session, tree, replay, pictures=True)


def answer_of(played: Played, finding: Finding) -> Answer:
    """Only a replay that ran to its end can show it gone, and not past an error in its file."""
    if played.fault and played.fault == finding.code:
        return "shown"
    if cause_of(finding) in map(cause_of, played.findings):
        return "shown"
    masked = any(error.file == finding.file for error in played.errors)
    return "unclear" if played.failure or played.unverified or masked else "gone"
