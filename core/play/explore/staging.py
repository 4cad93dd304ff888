"""The shortcuts that a tester takes with a debug console, to get past what needs skill or patience.

They set health and money to what a player could have. That is likely and not certain, so what is
met after one is only a warning.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from core.play import names
from core.play.explore.policy import Choice
from core.play.live import Steps
from core.play.observation import Observation, Thing
from core.play.steps import Do, Step, Wait

PLENTY = 5000
MAX_SET = 8
_VARIABLE = re.compile(
    r'(?i)(?P<holder>.*?(?:^|\.|\["))_?(?:(?:cur|curr|current|total|player|enemy|boss)_?)*'
    r"(?:(?P<health>health|hp|hit_?points|hull|life|lives)"
    r"|(?P<stock>gold|money|cash|credits|coins|gems|energy|mana|xp|exp|experience|score))"
    r'(?:"\])?'
)
_is_players = names.any_of("player|hero|character|char|lives")


class Staging:
    def __init__(self) -> None:
        self._fullest: dict[str, float] = {}
        """The most that each health has been seen to be."""

    def shortcuts(self, view: Observation, player: Thing | None) -> Iterator[tuple[Choice, Steps]]:
        own: dict[str, float] = {}
        others: dict[str, float] = {}
        stocks: dict[str, float] = {}
        for name, value in view.values.items():
            if not isinstance(value, float) or not (found := _parsed(name)):
                continue
            if found["stock"]:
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
