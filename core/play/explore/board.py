"""Plays games on a grid, whose pieces have a place only in the game's variables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from random import Random

from core.play import names
from core.play.explore.controls import Vector
from core.play.explore.features import Feature, unnumbered
from core.play.live import Steps
from core.play.observation import Observation
from core.play.steps import Press, Wait

MAX_SIDE = 100
MAX_STRIDE = 16
NEARBY = 4
_ACROSS = re.compile(r"(.*[._])(x|col|column)")
_DOWN = {"x": "y", "col": "row", "column": "row"}
_is_no_place = names.any_of("dir|direction|facing|vel|velocity|size|offset|scale|last|prev|mouse")


class Board:
    def __init__(self) -> None:
        self._moves: dict[str, Counter[tuple[str, Vector]]] = defaultdict(Counter)
        """For each piece: how often each input has moved it one square, and which way."""
        self._own = ""

    def learn(self, before: Observation, view: Observation, held: tuple[str, ...]) -> None:
        if len(held) != 1:
            return
        old = _pieces(before)
        for piece, square in _pieces(view).items():
            if abs(way := square - old.get(piece, square)) == 1:
                self._moves[piece][held[0], way] += 1
                # The others move at each turn too, but not as the inputs say.
                self._own = max(self._moves, key=lambda one: _obedience(self._moves[one]))

    def standing(self, view: Observation) -> Feature | None:
        square = _pieces(view).get(self._own) if self._own else None
        return None if square is None else Feature("place", self._own, (view.scene, square))

    def walk(self, view: Observation, random: Random) -> Iterator[Steps]:
        """Makes for another piece, or for some square nearby, with a press for each square."""
        pieces = _pieces(view)
        own = pieces[self._own]
        others = [square for square in pieces.values() if square != own]
        way = complex(random.randint(-NEARBY, NEARBY), random.randint(-NEARBY, NEARBY))
        way = random.choice(others) - own if others and random.random() < 0.3 else way
        legs = [leg for leg in (complex(way.real, 0), complex(0, way.imag)) if leg] or [1 + 0j]
        for leg in random.sample(legs, len(legs)):
            press = Press(press=(self._input_for(leg / abs(leg), view, random),))
            yield (press, Wait(wait=2)) * min(int(abs(leg)), MAX_STRIDE)

    def _input_for(self, way: Vector, view: Observation, random: Random) -> str:
        known = [name for (name, went), _ in self._moves[self._own].most_common() if went == way]
        named = [name for name in view.inputs if names.heading(name) == way]
        return known[0] if known else random.choice(named or view.inputs)


def _obedience(moves: Counter[tuple[str, Vector]]) -> int:
    """Moves that went their input's usual way, less those that did not."""
    usual = {name: count for (name, _), count in reversed(moves.most_common())}
    return 2 * sum(usual.values()) - moves.total()


def _pieces(view: Observation) -> dict[str, Vector]:
    found = {}
    for name, value in view.values.items():
        if down := _partner(name):
            match value, view.values.get(down):
                case float(x), float(y) if _is_index(x) and _is_index(y):
                    found[unnumbered(name)] = complex(x, y)
    return found


def _is_index(number: float) -> bool:
    return number.is_integer() and 0 <= number < MAX_SIDE


@lru_cache(4096)
def _partner(name: str) -> str:
    """The variable that holds the other coordinate."""
    found = _ACROSS.fullmatch(name)
    return found[1] + _DOWN[found[2]] if found and not _is_no_place(found[1]) else ""
