"""Keys and buttons that did something on the base, and do nothing now. Each is tried on both."""

import re
from collections.abc import Iterator, Sequence

from core.index.queries import listed
from core.judge.code_change import CodeChange
from core.judge.differences.difference import Difference, difference
from core.judge.differences.lost_code import MAX_NAMED
from core.judge.differences.pairs import Pair
from core.judge.player import MAX_SECONDS, Player
from core.judge.traces import Route
from core.judge.wording import is_named, last_word, stems
from core.play.observation import Observation
from core.play.playtest import Playtest
from core.play.rules import experiments as lab
from core.play.steps import Click, Hold, Step, Wait, is_input
from workspace.git.tree import Tree
from workspace.messages import say

MAX_TRIED = 16
FRAMES = 26
"""That each try takes, so that all can be held against one wait."""
WAITING = (Wait(wait=FRAMES),)
_ABOUT_INPUT = re.compile(
    r"(?i)input|key|which|mouse|pointer|click|press|listener|disabled|pickable"
)


def dead_inputs(
    player: Player, pair: Pair, change: CodeChange, request: str
) -> Iterator[Difference]:
    """From just before the input that the playtest is about, where both sides still stand alike."""
    if not _ABOUT_INPUT.search(" ".join(change.code)):
        return
    steps = pair.route.up_to(len(pair.checkpoints) - 1).steps
    last_input = max((at for at, step in enumerate(steps) if is_input(step)), default=0)
    start = pair.route.playtest.with_steps(steps[:last_input])
    waited = player.trace(pair.base, _route(start, WAITING))
    if not (waited.ran_through and (seen := waited.checkpoints[-1].seen)):
        return
    tries = dict(list(_tries(seen, request, pair.route.playtest.steps))[:MAX_TRIED])
    idle = [name for name, acts in _acts(player, pair.candidate, start, tries) if not acts]
    before = _acts(player, pair.base, start, {name: tries[name] for name in idle})
    if names := [name for name, acts in before if acts]:
        text = say(
            "input-dead", "No longer doing anything: {names}.", names=listed(names, MAX_NAMED)
        )
        yield difference("behaviour", text, regression=True, replay=start)


def _tries(
    seen: Observation, request: str, own: Sequence[Step]
) -> Iterator[tuple[str, tuple[Step, ...]]]:
    """Not what the request or its playtest is about."""
    pressed = set(map(last_word, lab.inputs_of(own)))
    clicked = [step.click for step in own if isinstance(step, Click)]
    for key in seen.inputs:
        if not (is_named(key, request) or last_word(key) in pressed):
            yield key, _pressing(key)
    for widget in lab.usable(seen):
        name = widget.label or widget.name
        is_meant = stems(name) & stems(request) or {widget.target, name}.intersection(clicked)
        if not (widget.quits or is_meant):
            yield name, (Click(click=widget.target, within=0), Wait(wait=FRAMES - 6))


def _acts(
    player: Player, tree: Tree, start: Playtest, tries: dict[str, tuple[Step, ...]]
) -> Iterator[tuple[str, bool]]:
    """Whether each does more than a key that means nothing, which a game may still take note of."""
    endings = [WAITING, _pressing("F10"), *tries.values()] if tries else []
    routes = [(_route(start, ending), MAX_SECONDS) for ending in endings]
    ends = [trace.checkpoints[-1] for trace in player.traces(tree, routes) if trace.checkpoints]
    if len(ends) == len(endings) > 0 and (waited := ends[0].seen):
        noted = lab.changes(waited, ends[1].seen or waited)
        for name, end in zip(tries, ends[2:], strict=True):
            yield name, not (end.failure or (end.seen and lab.changes(waited, end.seen) <= noted))


def _pressing(key: str) -> tuple[Step, ...]:
    return Hold(hold=(key,), frames=4), Wait(wait=FRAMES - 4)


def _route(start: Playtest, ending: Sequence[Step]) -> Route:
    return Route(start.with_steps([*start.steps, *ending]))
