"""What a game did inside itself during some steps: the signals that it sent, and its costs."""

from core.play.observation import Seen


class Signal(Seen):
    name: str
    count: int
    first: tuple[tuple[float, str], ...] = ()
    """The frame and the arguments of each of its first few emissions."""


class Cost(Seen):
    """One of the game's own functions. Its calls of the engine count, but not of the others."""

    file: str
    line: int
    name: str
    milliseconds: float
    calls: int | None = None


class Tracing(Seen):
    signals: tuple[Signal, ...] = ()
    costs: tuple[Cost, ...] = ()
