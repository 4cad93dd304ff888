"""The shortcuts that a tester takes with a debug console, to get past what needs skill or patience.

They give health, money and counters a value that a player could get to, or put the player at a
trigger. That is likely and not certain, so what is met after one is only a warning.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache

from core.play import names
from core.play.explore.policy import Choice
from core.play.explore.thresholds import Thresholds, last_name
from core.play.live import Steps
from core.play.observation import Observation, Thing
from core.play.steps import Do, Step, Wait

Placing = Callable[[str, str], str]
PLENTY = 5000
MAX_SET = 8
NEAR = 0.1
"""A share of a variable's range. A clock is seldom seen just as it runs out."""
_VARIABLE = re.compile(
    r'(?i)(?P<holder>.*?(?:^|\.|\["))_?(?:(?:cur|curr|current|total|player|enemy|boss)_?)*'
    r"(?:(?P<health>health|hp|hit_?points|hull|life|lives)"
    r"|(?P<stock>gold|money|cash|credits|coins|gems|energy|mana|xp|exp|experience|score))"
    r'(?:"\])?'
)
_is_players = names.any_of("player|hero|character|char|lives")


class Staging:
    def __init__(self, thresholds: Thresholds, placing: Placing) -> None:
        self._thresholds, self._placing = thresholds, placing
        self._ranges: dict[str, tuple[float, float]] = {}
        """The least and the most that play alone has brought each variable to."""
        self._fullest: dict[str, float] = {}
        """The most that each health has been seen to be."""

    def note(self, view: Observation) -> None:
        """Of play that was not staged."""
        for expression, value in view.values.items():
            if isinstance(value, float):
                least, most = self._ranges.get(name := last_name(expression), (value, value))
                self._ranges[name] = min(least, value), max(most, value)

    def shortcuts(self, view: Observation, player: Thing | None) -> list[tuple[Choice, Steps]]:
        return [*self._for_fights_and_prices(view, player), *self._for_counters(view)]

    def warp(self, player: Thing, target: Thing) -> Steps:
        """No steps if the engine cannot do it."""
        statement = self._placing(player.name, target.name)
        return (Do(do=statement), Wait(wait=10)) if statement else ()

    def _for_counters(self, view: Observation) -> Iterator[tuple[Choice, Steps]]:
        """To the nearest brink that play has stayed far from. The game's own code takes it over."""
        brinks: dict[str, float] = {}
        for expression, value, brink in self._thresholds.brinks(view.values):
            least, most = self._ranges.get(last_name(expression), (value, value))
            margin = NEAR * (most - least)
            is_nearer = abs(brink - value) < abs(brinks.get(expression, math.inf) - value)
            if is_nearer and abs(brink - value) >= 1 and not least - margin < brink < most + margin:
                brinks[expression] = brink
        for expression, brink in brinks.items():
            choice = Choice(f"set {last_name(expression)} to {brink:g}", 20, 1, wears=2)
            yield choice, _setting({expression: brink})

    def _for_fights_and_prices(
        self, view: Observation, player: Thing | None
    ) -> Iterator[tuple[Choice, Steps]]:
        own: dict[str, float] = {}
        others: dict[str, float] = {}
        stocks: dict[str, float] = {}
        for name, value in view.values.items():
            if not isinstance(value, float):
                continue
            if not (found := _parsed(name)):
                if last_name(name) in self._thresholds.spent and value < PLENTY / 2:
                    stocks[name] = PLENTY
            elif found["stock"]:
                if value < (most := _limit(found, view)) / 2:
                    stocks[name] = most
            elif value > 1:
                is_own = _is_players(name) or (player and f'("{player.name}' in name)
                (own if is_own else others)[name] = value
                self._fullest[name] = max(value, self._fullest.get(name, 0))
        hurt = {name: self._fullest[name] for name in own if own[name] < 0.7 * self._fullest[name]}
        for choice, values in (
            (Choice("weaken the others", 30, 2), dict.fromkeys(others, 1.0)),
            (Choice("weaken the player", 3, 0.2, wears=1), dict.fromkeys(own, 1.0)),
            (Choice("heal", 10, 1), hurt),
            (Choice("enrich", 10, 0.5, wears=1), stocks),
        ):
            if values:
                yield choice, _setting(values)


def statements(steps: Iterable[Step]) -> set[str]:
    return {step.do for step in steps if isinstance(step, Do)}


@lru_cache(4096)
def _parsed(name: str) -> re.Match[str] | None:
    return _VARIABLE.fullmatch(name)


def _limit(stock: re.Match[str], view: Observation) -> float:
    """What a variable beside it, such as `max_mana`, says that it can hold."""
    for name, value in view.values.items():
        rest = name.removeprefix(stock["holder"]).lower()
        is_limit = "." not in rest and "max" in rest and stock["stock"].lower() in rest
        if is_limit and isinstance(value, float):
            return value
    return PLENTY


def _setting(values: Mapping[str, float]) -> Steps:
    first = list(values.items())[:MAX_SET]
    return *(Do(do=f"{name} = {value:g}") for name, value in first), Wait(wait=2)
