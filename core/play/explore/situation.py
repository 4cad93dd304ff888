"""What moves are made from. A move yields its steps in parts, and looks between them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from core.play.explore.board import Board
from core.play.explore.policy import Choice
from core.play.live import Steps
from core.play.observation import Observation, Thing
from core.play.steps import Wait

Parts = Iterator[Steps]
SETTLE = Wait(wait=10)


class Offer(NamedTuple):
    choice: Choice
    play: Callable[[], Parts]


@dataclass
class Situation:
    """The lane keeps it up to date."""

    view: Observation
    player: Thing | None = None
    board: Board = field(default_factory=Board)
    played: float = 0
    """Frames, on all of the lane's routes."""
    stale: float = 0
    """Frames since anything was new."""
    blocked: frozenset[str] = frozenset()
    """The directions that have been held since the player last moved."""
    is_held_up: bool = False
    """As in a dialogue, a battle or a wall."""
    is_still: bool = False
    """The last move changed nothing."""
    may_stage: bool = False
