"""To fall off and be put back is no way to get somewhere."""

from collections.abc import Iterator

from core.play.live import LiveGame, Steps
from core.play.observation import Observation
from core.play.rules.experiments import thing_named
from core.play.steps import Step, Wait

FASTEST_RISE = {2: -20, 3: 0.4}
"""Along y in a frame, in pixels and in world units. No spring throws a player as fast."""
LOOK_FRAMES = 10


def is_put_back(player: str, before: Observation, after: Observation, frames: float) -> bool:
    old, new = thing_named(before, player), thing_named(after, player)
    if not (old and new and old.grounded is False and before.scene == after.scene):
        return False
    rise = (new.position[1] or 0) - (old.position[1] or 0)
    return rise / FASTEST_RISE[len(old.position)] > max(frames, LOOK_FRAMES)


def respawns_on(live: LiveGame, player: str, steps: Steps) -> bool:
    """Plays them from where the game is."""
    before = live.glance()
    for step in _in_short(steps):
        began = live.here.frames
        if (frames := live.perform([step]).frames - began) > 0:
            if is_put_back(player, before, view := live.glance(), frames):
                return True
            before = view
    return False


def _in_short(steps: Steps) -> Iterator[Step]:
    for step in steps:
        if isinstance(step, Wait):
            starts = range(0, step.wait, LOOK_FRAMES)
            yield from (Wait(wait=min(LOOK_FRAMES, step.wait - start)) for start in starts)
        else:
            yield step
