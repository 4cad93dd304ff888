"""Whether a new version of a frozen playtest asks less of the game."""

from core.judge.traces import PRESS_FRAMES
from core.play.playtest import Playtest
from core.play.steps import Click, Expect, Release, Screenshot, Step, Wait, is_input

USUAL_PATIENCE: int = Click.model_fields["within"].default
FREE_PRESSES = 5
"""More than these before an expectation are a way to pass the time."""


def weakens(old: Playtest, new: Playtest) -> bool:
    """Its name, seed and inputs are free, so long as they give the game no more time."""
    if any(getattr(old, name) != getattr(new, name) for name in ("start", "files", "locale")):
        return True
    before, now = _demands(old), _demands(new)
    if len(before) != len(now) or not set(old.always) <= set(new.always):
        return True
    return any(
        later > time or not _asks_as_much(was, step)
        for (was, time), (step, later) in zip(before, now, strict=True)
    )


def _demands(playtest: Playtest) -> list[tuple[Step, int]]:
    """Each step that expects, remembers or stages, with the frames since the one before."""
    demands: list[tuple[Step, int]] = []
    frames = quick = 0
    for step in playtest.steps:
        if is_input(step) or isinstance(step, Wait | Release | Screenshot):
            frames += getattr(step, "frames", 0) or getattr(step, "wait", 0)
            frames += max(0, getattr(step, "within", 0) - USUAL_PATIENCE)
            quick += is_input(step) and not getattr(step, "frames", 0)
        else:
            demands.append((step, frames + PRESS_FRAMES * max(0, quick - FREE_PRESSES)))
            frames = quick = 0
    return demands


def _asks_as_much(old: Step, new: Step) -> bool:
    if isinstance(old, Expect) and isinstance(new, Expect):
        return old.expect == new.expect and new.within <= old.within and new.during >= old.during
    return old == new
