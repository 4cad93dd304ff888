"""Chooses the next move, by what each has led to on this screen."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from core.play.explore.controls import Motion
from core.play.explore.features import Screen, unnumbered
from core.play.game import Ending

Context = tuple[Screen, bool]
"""A screen, and whether the game stood still on it."""


class Lesson(NamedTuple):
    """What came of one part of a move. Lanes learn from each other's."""

    key: str
    first: bool
    context: Context
    led_to: Context
    frames: float
    worth: float
    ended: Ending
    held: tuple[str, ...]
    motions: list[Motion]


class Choice(NamedTuple):
    key: str
    untried: float
    """Its weight until it has been tried."""
    usual: float
    wears: float = 0
    """How fast its weight falls with each try on one screen."""


@dataclass
class _Record:
    tries: int = 0
    gain: float = 0
    endings: int = 0
    hung: bool = False
    led_to: deque[Context] = field(default_factory=lambda: deque(maxlen=4))


class Policy:
    def __init__(self) -> None:
        self._anywhere: dict[str, _Record] = defaultdict(_Record)
        self._here: dict[tuple[Context, str], _Record] = defaultdict(_Record)
        self._barren: Counter[str] = Counter()
        """How many of a list's entries have been tried in a row for nothing."""
        self._worth: dict[Context, float] = defaultdict(float)
        self._frames: dict[Context, float] = defaultdict(float)
        self.pauses: list[str] = []
        """The inputs that have paused the game."""

    def learn(self, lesson: Lesson) -> None:
        anywhere = self._anywhere[lesson.key]
        if not anywhere.tries:
            kin = unnumbered(lesson.key)
            self._barren[kin] = 0 if lesson.worth >= 1 else self._barren[kin] + 1
        for record in (anywhere, self._here[lesson.context, lesson.key]):
            record.tries += lesson.first
            record.gain = record.gain * 0.7 + min(lesson.worth, 3) * 0.3
            record.endings += bool(lesson.ended)
            record.hung |= lesson.ended == "hung"
            record.led_to.append(lesson.led_to)
        self._worth[lesson.led_to] += lesson.worth
        self._frames[lesson.context] += lesson.frames
        paused = lesson.led_to[0][1] and not lesson.context[0][1]
        if paused and lesson.held == (lesson.key,) and lesson.key not in self.pauses:
            self.pauses.append(lesson.key)

    def tries(self, key: str) -> int:
        return self._anywhere[key].tries

    def gain(self, key: str) -> float:
        return self._anywhere[key].gain

    def is_safe(self, name: str) -> bool:
        """Only such an input is held together with others, so that the blame is clear."""
        record = self._anywhere[name]
        return record.tries > 4 * record.endings and not record.hung and name not in self.pauses

    def choose(
        self, random: Random, context: Context, choices: Sequence[Choice], made: Sequence[str] = ()
    ) -> int:
        """`made`: the moves that have been made from this very state before."""
        weights = [
            self._weight(context, one) * 0.1 ** min(made.count(one.key), 3) for one in choices
        ]
        return random.choices(range(len(choices)), weights)[0]

    def _weight(self, context: Context, choice: Choice) -> float:
        anywhere = self._anywhere[choice.key]
        if not anywhere.tries:
            return choice.untried / (1 + self._barren[unnumbered(choice.key)] ** 3)
        survival = 0 if anywhere.hung else max(0, 1 - anywhere.endings / anywhere.tries)
        if not (here := self._here.get((context, choice.key))):
            return choice.usual * (2 + anywhere.gain) * survival**3 + 1e-6
        promise = sum(map(self._promise, here.led_to)) / len(here.led_to) / self._promise(context)
        weight = choice.usual * (1 + 2 * here.gain) / (1 + here.tries * choice.wears) ** 0.5
        if context[1] and here.gain < 0.05 and set(here.led_to) == {context}:
            weight *= 0.25  # It changed nothing.
        return float(weight * min(max(promise, 0.1), 10) * survival**3 + 1e-6)

    def _promise(self, context: Context) -> float:
        """Evening this out gives each screen time in proportion to what was found there."""
        (_, paused, _), still = context
        rate = (self._worth[context] + 1) / (self._frames[context] + 300)
        return rate * (0.3 if paused else 1) * (0.4 if still else 1)
