"""One move of a play, and how the game stood after it."""

from typing import NamedTuple

from core.play.game import Progress
from core.play.observation import Observation
from core.play.steps import Step


class Moment(NamedTuple):
    steps: tuple[Step, ...]
    """Those of this move that are part of the route."""
    progress: Progress
    observation: Observation
    held_up: str = ""
    """The thing that the inputs used to move, if it has not answered any of the latest."""
