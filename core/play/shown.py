"""The files that a run drew and played. Each is known by the SHA-256 of its content."""

from typing import NamedTuple

from pydantic import BaseModel


class Frame(NamedTuple):
    """A part of a picture, in its pixels."""

    file: str
    x: int
    y: int
    width: int
    height: int


class Turn(NamedTuple):
    """One frame took the place of another, which had been there for so many seconds."""

    before: Frame
    after: Frame
    held: float


class ClipRun(NamedTuple):
    """How far a model's clip advanced while the model was on the screen, in seconds."""

    file: str
    name: str
    seconds: float


class Shown(BaseModel):
    drawn: set[str] = set()
    heard: set[str] = set()
    turns: list[Turn] = []
    clips: list[ClipRun] = []

    def add(self, other: "Shown") -> None:
        self.drawn |= other.drawn
        self.heard |= other.heard
        self.turns += other.turns
        self.clips += other.clips
