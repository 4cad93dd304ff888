"""Tells where a route comes back to how the game stood before, so that the shrinker can cut it."""

from collections import Counter
from collections.abc import Hashable
from itertools import pairwise

from core.play.explore.features import screen_of
from core.play.live import LiveGame, Steps
from core.play.observation import Observation

GRID = {2: 16, 3: 0.5}
"""Places within one square count as the same, in pixels and in world units."""


def states_along(live: LiveGame, player: str, steps: Steps) -> list[Hashable]:
    """One before each step, and one at the end. Raises Diverged if a step fails."""
    views = []
    for length in range(len(steps)):
        live.go_to(steps[:length])
        views.append(live.glance())
    changes = Counter(
        name
        for before, view in pairwise(views)
        for name, value in view.values.items()
        if before.values.get(name, value) != value
    )
    # Clocks and speeds never come back, and what is seldom changed is what the route is about.
    counted = sorted(name for name, count in changes.items() if count < len(steps) / 5)
    states = [
        (screen_of(one), _square(one, player), *map(one.values.get, counted)) for one in views
    ]
    return [*states, None]


def _square(view: Observation, player: str) -> Hashable:
    position = next((thing.position for thing in view.things if thing.name == player), ())
    return tuple(round((part or 0) / GRID.get(len(position), 1)) for part in position)
