"""What a moment of play shows, as features that can be told apart from those seen before."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from core.play.explore.controls import Controls, place_of
from core.play.observation import Observation

Kind = Literal["line", "scene", "screen", "place", "text", "value", "again", "time", "nearer"]
Screen = tuple[str, bool, tuple[str, ...]]
"""The scene, whether it is paused, and the widgets that can be clicked."""
Tally = Mapping[str, int]
"""How many times each event has happened on a route."""

MAX_AGAIN = 12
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


def unnumbered(text: str) -> str:
    return re.sub(r"\d+", "#", text)


def shown(view: Observation) -> Iterator[Feature]:
    yield Feature("scene", "", view.scene)
    yield Feature("screen", view.scene, screen_of(view))
    for text in view.texts:
        yield Feature("text", unnumbered(text.name), unnumbered(text.text)[:32])
    for name, value in _values(view).items():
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


def repeated(before: Observation, view: Observation, tally: Tally) -> tuple[Tally, list[Feature]]:
    """Many faults need a third death or a ninth purchase, which runs no new code."""
    earlier, events = _values(before), set()
    if (screen := screen_of(view)) != screen_of(before):
        events.add(repr(screen))
    for name, value in _values(view).items():
        old = earlier.get(name)
        counts = isinstance(value, float) and isinstance(old, float)
        if counts and value < old and value.is_integer() and old.is_integer():  # type: ignore[operator, union-attr]
            events.add(unnumbered(name))
    counted = {
        event: tally.get(event, 0) + 1
        for event in sorted(events)
        if tally.get(event, 0) < MAX_AGAIN
    }
    features = [Feature("again", event, count) for event, count in counted.items() if count > 1]
    return {**tally, **counted} if counted else tally, features


def is_still(before: Observation, view: Observation) -> bool:
    """As a game is that is paused or over, even one that has no way of saying so."""
    changed = sum(before.values.get(name) != value for name, value in view.values.items())
    return changed <= 1 and before.things == view.things


def _values(view: Observation) -> dict[str, bool | float | str | None]:
    """With the numbers on the screen, since a game's variables may be out of sight."""
    numbers = ((text, re.search(r"-?\d{1,15}", text.text)) for text in view.texts)
    return view.values | {
        f"{text.name} {text.text[:24]}".translate(_NO_DIGITS): float(found[0])
        for text, found in numbers
        if found
    }


_NO_DIGITS = str.maketrans("", "", "-0123456789")


def _bucket(value: bool | float | str | None) -> object:
    if isinstance(value, str):
        return unnumbered(value)[:32]
    if isinstance(value, float) and abs(value) > 16:
        return math.copysign(round(4 * math.log2(abs(value))), value) + 0.5
    return value


def _compressed(index: int) -> int:
    if abs(index) <= LINEAR_CELLS:
        return index
    return round(math.copysign(LINEAR_CELLS * (1 + math.log(abs(index) / LINEAR_CELLS)), index))
