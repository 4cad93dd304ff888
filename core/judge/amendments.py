"""Whether a new version of a frozen playtest asks less of the game."""

from core.play.playtest import Playtest
from core.play.steps import Expect, Release, Screenshot, Step, Wait, is_input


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
    frames = 0
    for step in playtest.steps:
        if is_input(step) or isinstance(step, Wait | Release | Screenshot):
            frames += getattr(step, "frames", 0) or getattr(step, "wait", 0)
        else:
            demands.append((step, frames))
            frames = 0
    return demands


def _asks_as_much(old: Step, new: Step) -> bool:
    if isinstance(old, Expect) and isinstance(new, Expect):
        return old.expect == new.expect and new.within <= old.within and new.during >= old.during
    return old == new
