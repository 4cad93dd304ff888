"""What a rule is."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from core.play.live import LiveGame, Steps
from core.play.moment import Moment
from core.play.steps import RuleCode, RuleOut


class Suspicion(NamedTuple):
    at: int
    """The moment after which to experiment."""
    key: Hashable
    """Equal for suspicions of one cause."""
    about: str = ""
    steps: Steps = ()


class Fault(NamedTuple):
    message: str
    severity: Literal["error", "warning"] = "warning"
    file: str | None = None


class Rule(ABC):
    code: RuleCode
    tries = 3
    """How many causes one verdict experiments on."""

    @abstractmethod
    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        """From one unbroken stretch of play. It must be cheap, and may well be wrong."""

    @abstractmethod
    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        """Experiments from where the game is. With a fault, it leaves the game showing it."""
