"""What a moment of play shows, as features that can be told apart from those seen before."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from core.play.explore.controls import Controls, place_of
from core.play.observation import Observation, Widget

Kind = Literal[
    "line", "scene", "screen", "place", "text", "value", "again", "time", "nearer", "anew"
]
Screen = tuple[str, bool, tuple[str, ...]]
"""The scene, whether it is paused, and the widgets that can be clicked."""
Plain = bool | float | str | None
Change = tuple[str, Plain, Plain]
"""A variable, what it was, and what it is."""
Tally = Mapping[str, int]
"""How many times each event has happened on a route."""

MAX_VISITS = 4
MAX_FALLS = 12
LINEAR_CELLS = 64
"""Further from the origin cells grow, or an empty plain would be new for ever."""


class Feature(NamedTuple):
    kind: Kind
    family: str
    """Each further feature of one family is worth less: a clock soon stops being news."""
    detail: object


def screen_of(view: Observation) -> Screen:
    names = {unnumbered(widget.name) for widget in view.widgets if not widget.obstacle}
    return view.scene, view.paused, tuple(sorted(names))


def called(widget: Widget) -> str:
    """One that was made with no name goes by its words, since its number shifts with the others."""
    is_nameless = "#" in widget.name.rpartition("/")[2] and widget.label
    return unnumbered(f"{widget.name} {widget.label[:24]}") if is_nameless else widget.name


@lru_cache(8192)
def unnumbered(text: str) -> str:
    return re.sub(r"\d+", "#", text)


def shown(view: Observation, changed: Iterable[Change]) -> Iterator[Feature]:
    yield Feature("scene", "", view.scene)
    yield Feature("screen", view.scene, screen_of(view))
    for text in view.texts:
        yield Feature("text", unnumbered(text.name), unnumbered(text.text)[:32])
    for name, _, value in changed:
        if not isinstance(value, float) or value.is_integer():
            yield Feature("value", unnumbered(name), _bucket(value))


def standing(
    before: Observation, view: Observation, frames: float, controls: Controls
) -> Feature | None:
    """The player's cell. A jump or a fall passes through many that lead nowhere."""
    player = controls.player(view)
    if not player or controls.is_airborne(player):
        return None
    old = next((place_of(one) for one in before.things if one.name == player.name), None)
    if old is not None and abs((place_of(player) or 0) - old) > 3 * controls.speed(player) * frames:
        return None
    size = controls.cell_size(player)
    cell = tuple(_compressed(math.floor((part or 0) / size)) for part in player.position)
    return Feature("place", view.scene, cell)


def repeated(
    before: Screen, screen: Screen, changed: Iterable[Change], tally: Tally
) -> tuple[Tally, list[Feature]]:
    """Many faults need a third death or a ninth purchase, which runs no new code."""
    events = {}
    if screen != before:
        events[repr(screen)] = MAX_VISITS
    for name, old, value in changed:
        match old, value:
            case float(high), float(low) if low < high and low.is_integer() and high.is_integer():
                events[unnumbered(name)] = MAX_FALLS
    counted = {one: tally.get(one, 0) + 1 for one in events if tally.get(one, 0) < events[one]}
    features = [Feature("again", event, count) for event, count in counted.items() if count > 1]
    return {**tally, **counted} if counted else tally, features


def is_still(before: Observation, view: Observation) -> bool:
    """As a game is that is paused or over, even one that has no way of saying so."""
    return len(view.values.items() - before.values.items()) <= 1 and before.things == view.things


def changes(before: Observation, view: Observation) -> list[Change]:
    earlier, now = _values(before), _values(view).items()
    return [(name, earlier[name], one) for name, one in now if earlier.get(name, one) != one]


def _values(view: Observation) -> dict[str, Plain]:
    """With the numbers on the screen, since a game's variables may be out of sight."""
    numbers = ((text, re.search(r"-?\d{1,15}", text.text)) for text in view.texts)
    return view.values | {
        f"{text.name} {text.text[:24]}".translate(_NO_DIGITS): float(found[0])
        for text, found in numbers
        if found
    }


_NO_DIGITS = str.maketrans("", "", "-0123456789")


def _bucket(value: Plain) -> object:
    if isinstance(value, str):
        return unnumbered(value)[:32]
    if isinstance(value, float) and abs(value) > 16:
        return math.copysign(round(4 * math.log2(abs(value))), value) + 0.5
    return value


def _compressed(index: int) -> int:
    if abs(index) <= LINEAR_CELLS:
        return index
    return round(math.copysign(LINEAR_CELLS * (1 + math.log(abs(index) / LINEAR_CELLS)), index))
