"""The numbers that a game's code waits for its counters to get to: a tenth wave, an empty tank."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from core.play.explore.features import Feature, Plain

LONGEST_LINE = 300
"""A longer one is minified, and its names mean nothing."""
MILESTONES = 4

_NAME = r"""(?<![\w$])([^\W\d]\w{2,})(?:["']\])?"""
_COMPARED = re.compile(rf"{_NAME} *([<>]=?|[=!]==?|%) *([\w.]++(?:\(\))?+)(?! *[-+*/(\[])")
_STEPPED = re.compile(rf"{_NAME} *(?:([-+])(?:=|\2)|=(?!=).*?\b\1\b\W{{0,3}}?([-+]))")
_SPENT = re.compile(rf"{_NAME} *-=.*(?i:cost|price)")
_CONSTANT = re.compile(rf"{_NAME} *(?::(?: *\w+ *)?=|[:=]) *(\d+(?:\.\d+)?) *(?:[,;#/]|$)")


class Comparison(NamedTuple):
    operator: str
    bound: str
    """A number, or a name."""


class Brink(NamedTuple):
    """The last value that a counter has before a comparison turns."""

    expression: str
    value: float
    brink: float


class Thresholds:
    def __init__(self, texts: Iterable[str]) -> None:
        self._comparisons: dict[str, dict[Comparison, None]] = defaultdict(dict)
        self._ways: dict[str, set[int]] = defaultdict(set)
        """Whether the code counts it up, down or both."""
        self._constants: dict[str, float] = {}
        self.spent: set[str] = set()
        """What prices are paid in, be it wood or souls."""
        lines = dict.fromkeys(line.strip() for text in texts for line in text.split("\n"))
        for line in (line for line in lines if len(line) <= LONGEST_LINE):
            if not line.startswith(("for", "while", "#", "//")):
                for name, *comparison in _COMPARED.findall(line):
                    self._comparisons[name][Comparison(*comparison)] = None
                for name, *signs in _STEPPED.findall(line):
                    self._ways[name].add(-1 if "-" in signs else 1)
                self.spent.update(_SPENT.findall(line))
                for name, number in _CONSTANT.findall(line):
                    self._constants.setdefault(name, float(number))

    def brinks(self, values: Mapping[str, Plain]) -> Iterator[Brink]:
        for expression, value in values.items():
            if (name := last_name(expression)) in self._ways and isinstance(value, float):
                for operator, bound in self._comparisons.get(name, ()):
                    if (limit := self._number(bound, values)) is not None:
                        way = 1 if limit > value or (limit == value and operator == ">") else -1
                        turns_later = operator in ((">", "<=") if way > 0 else ("<", ">="))
                        brink = limit if turns_later else limit - way
                        if way in self._ways[name] and (brink - value) * way >= 0:
                            yield Brink(expression, value, brink)

    def milestones(self, values: Mapping[str, Plain]) -> Iterator[Feature]:
        """How far each counter has climbed towards what waits for it."""
        for expression, value, brink in self.brinks(values):
            if 0 < value <= brink:
                yield Feature("nearer", last_name(expression), (brink, MILESTONES * value // brink))

    def _number(self, bound: str, values: Mapping[str, Plain]) -> float | None:
        if re.fullmatch(r"\d+(\.\d*)?", bound):
            return float(bound)
        name = last_name(bound)
        held = (value for expression, value in values.items() if last_name(expression) == name)
        return next((one for one in held if isinstance(one, float)), self._constants.get(name))


@lru_cache(4096)
def last_name(expression: str) -> str:
    """`gold` of `Save.bag["gold"]`, and `levels.size()` of `Game.levels.size()`."""
    found = re.search(r"(\w+(?:\.size\(\)|\.length)?)\W*$", expression)
    return found[1] if found else ""
