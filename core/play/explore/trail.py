"""Where the player has stood, for a map."""

from dataclasses import dataclass, field

from core.play.explore.controls import Controls
from core.play.explore.features import Feature
from core.play.explore.lane import Guide
from core.play.live import LiveGame
from core.play.observation import Observation

Point = tuple[float, float]
Trail = dict[str, set[Point]]
"""By scene. A game in three dimensions is seen from above."""
GRID = 80


@dataclass(frozen=True, kw_only=True)
class Tracker(Guide):
    trail: Trail = field(default_factory=dict)

    def sense(self, live: LiveGame, view: Observation, controls: Controls) -> list[Feature]:
        points = self.trail.setdefault(view.scene, set())
        if (player := controls.player(view)) and not controls.is_airborne(player):
            across, *_, down = player.position
            if across is not None and down is not None:
                points.add((round(across, 1), round(down, 1)))
        return []


def cells(points: set[Point]) -> dict[tuple[int, int], Point]:
    """One point for each square that holds any, on a grid of `GRID` squares along its long side."""
    if not points:
        return {}
    across, down = zip(*points, strict=True)
    left, top = min(across), min(down)
    size = max(max(across) - left, max(down) - top) / (GRID - 1) or 1
    return {(round((x - left) / size), round((y - top) / size)): (x, y) for x, y in sorted(points)}
