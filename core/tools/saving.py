"""Turns live play into a short playtest that still works after small changes to the game."""

from collections.abc import Sequence
from itertools import groupby

from core.play.game import Options
from core.play.live import LiveGame, Steps
from core.play.observation import Observation
from core.play.playtest import Playtest
from core.play.runner import play
from core.play.steps import Click, Expect, Hold, Press, Screenshot, Step, Wait

MAX_TRIALS = 12


def by_name(step: Step, seen: Observation) -> Step:
    """A click on a button's place becomes a click on the button, which may move."""
    if not isinstance(step, Click) or isinstance(step.click, str):
        return step
    x, y = step.click
    hit = [
        widget.target
        for widget in seen.widgets
        if widget.kind == "button" and not widget.obstacle and (box := widget.box)
        if 0 <= x - box[0] <= box[2] and 0 <= y - box[1] <= box[3]
    ]
    is_named = len(hit) == 1 and isinstance(hit[0], str)
    return step.model_copy(update={"click": hit[0]}) if is_named else step


def tidied(live: LiveGame, steps: Steps, *, red: bool) -> Playtest:
    """A red one keeps all its inputs: without them it would be red too, for no reason."""
    steps = _merged([step for step in steps if not isinstance(step, Screenshot)])

    def passes(candidate: Sequence[Step]) -> bool:
        return play(live.session, live.tree, live.start.with_steps(candidate), Options()).passed

    checks = [step for step in steps if not isinstance(step, Click | Hold | Press | Wait)]
    if not red and any(isinstance(step, Expect) for step in checks) and not passes(checks):
        runs = [tuple(run) for _, run in groupby(steps)]
        spare = [at for at, run in enumerate(runs) if run[0] not in checks]
        for at in reversed(spare[-MAX_TRIALS:]):
            if passes(fewer := [step for run in runs[:at] + runs[at + 1 :] for step in run]):
                steps, runs[at] = _merged(fewer), ()
    return live.start.with_steps(steps)


def _merged(steps: Sequence[Step]) -> Steps:
    merged: list[Step] = []
    for waits, group in groupby(steps, lambda step: isinstance(step, Wait)):
        run = list(group)
        merged += [Wait(wait=sum(step.longest for step in run))] if waits else run
    return tuple(merged)
