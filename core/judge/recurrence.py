"""Whether a fault that play once met is still there on another version."""

from collections.abc import Iterable

from core.dismissals import gist
from core.play.explore.confirmation import AFTERMATH
from core.play.playtest import parse
from core.play.playtests import play
from core.play.results import Played
from core.play.session import PlaySession
from core.play.steps import RuleOut
from core.verdict import Finding
from workspace.git.tree import Tree

MAX_FILMED_FRAMES = 5 * 60 * 60
"""Drawing is slow, and the clip of a longer replay would show too little of it."""


def cause_of(finding: Finding) -> tuple[str, str, str]:
    """Equal for one fault on every version, wherever its line has moved to."""
    return finding.file or "", finding.code, gist(finding.message)


def met_again(finding: Finding, found: Iterable[Finding], broken_rule: str = "") -> Finding | None:
    """It, on the line where another run has it. `broken_rule` is what a `rule_out` step found."""
    if broken_rule and broken_rule == finding.code:
        return finding
    same = (one for one in found if cause_of(one) == cause_of(finding))
    return next((finding.model_copy(update={"line": one.line}) for one in same), None)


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


def would_have_shown(played: Played, finding: Finding) -> bool:
    """Only a replay that ran to its end can show it gone, and not past an error in its file."""
    masked = any(error.file == finding.file for error in played.errors)
    return not (played.failure or played.unverified or masked)
