"""Playtests that lean on what the change has made for them: a name to read, or a key to press."""

import re
from dataclasses import replace
from itertools import pairwise

from core.judge.code_change import CodeChange, words_in
from core.judge.differences.behaviour import parting
from core.judge.differences.pairs import Pair
from core.judge.expectations import red_conditions
from core.judge.mends import is_complaint
from core.judge.player import Player
from core.judge.traces import Route
from core.judge.wording import is_named, last_word, stems
from core.play.playtest import Playtest
from core.play.rules.experiments import inputs_of
from core.play.steps import HOST_STEPS, Expect, Remember, Screenshot, Step, Wait
from workspace.messages import say

_DECLARED = re.compile(
    r"\b(?:var|let|const|func|function) +(\w+)|\.(\w+) *=(?!=)|^(\w+) *(?::|\(.*\) *\{)"
)


def unnoticed(player: Player, pair: Pair, change: CodeChange) -> str:
    """It asks only about new names. Then the game itself has to differ, for the same inputs."""
    codes = map(change.new.code, change.added)
    declared = {"".join(names) for code in codes for names in _DECLARED.findall(code)}
    read = [words_in(one) & declared - change.old.vocabulary for one in red_conditions(pair)]
    if not (read and all(read) and (inputs := _inputs_alone(pair))):
        return ""
    sides, route = (pair.base, pair.candidate), Route(inputs)
    before, after = (player.trace(side, route) for side in sides)
    if before.errors or parting(replace(pair, route=route, before=before, after=after)):
        return ""
    [old], [new] = (player.drawn(side, [inputs]) for side in sides)
    if old.unverified or new.unverified or old.screenshots != new.screenshots:
        return ""
    return say(
        "unnoticed",
        "Apart from {name}, the game looks and plays as it did before.",
        name=min(read[0]),
    )


def own_key(pair: Pair, change: CodeChange, request: str) -> str:
    """A fault that a player complains of is not mended by a key that the player does not have."""
    if not is_complaint(request):
        return ""
    before, now = (set(map(last_word, side.inputs)) for side in (change.old, change.new))
    if not before < now:
        return ""
    for key in inputs_of(pair.route.playtest.steps):
        is_asked_for = is_named(key, request) or stems(key) & stems(request)
        if last_word(key) in now - before and not is_asked_for:
            return say("own-key", "It presses {input}, which only this change hears.", input=key)
    return ""


def _inputs_alone(pair: Pair) -> Playtest | None:
    """Each expectation becomes the wait that it was on the candidate, and a picture."""
    steps: list[Step] = []
    for leg, (start, end) in zip(
        pair.route.legs[1:], pairwise(pair.after.checkpoints), strict=False
    ):
        if isinstance(leg[0], HOST_STEPS):
            return None
        if isinstance(leg[0], Expect):
            steps += (
                Wait(wait=round(end.frames - start.frames)),
                Screenshot(screenshot=str(len(steps))),
            )
        elif not isinstance(leg[0], Remember):
            steps += leg
    return pair.route.playtest.with_steps(steps).model_copy(update={"always": ()})
