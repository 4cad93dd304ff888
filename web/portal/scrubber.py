"""A filmed playtest, step by step, with both sides of the change at each step."""

from typing import NamedTuple

from services.tasks.review.footage import Footage, Still, Take
from web.portal.player_words import step_text, value_name, value_text


class Side(NamedTuple):
    name: str
    still: Still
    behind: bool
    """This side never got to the step, and is shown where it stopped."""


class Reading(NamedTuple):
    name: str
    values: list[str]
    """One for each side."""
    differs: bool


class Stop(NamedTuple):
    number: int
    text: str
    sides: list[Side]
    readings: list[Reading]
    failed: bool
    first_shown: bool


def stops_of(filmed: Footage) -> list[Stop]:
    """It opens on the first step that went wrong, or else on the last."""
    takes = [take for take in filmed.takes if take.stills]
    stills = [still for take in takes for still in take.stills]
    steps = {still.number: still.step for still in stills}
    failed = {still.number for still in stills if still.problem}
    first_shown = min(failed, default=max(steps, default=0))
    stops = []
    for number, step in sorted(steps.items()):
        sides = [_side_at(take, number) for take in takes]
        readings = _readings(sides)
        stops.append(
            Stop(number, step_text(step), sides, readings, number in failed, number == first_shown)
        )
    return stops


def _side_at(take: Take, number: int) -> Side:
    still = [still for still in take.stills if still.number <= number][-1]
    return Side(take.side, still, take.stills[-1].number < number)


def _readings(sides: list[Side]) -> list[Reading]:
    readings = []
    for name in dict.fromkeys(name for side in sides for name in side.still.values):
        read = [side.still.values.get(name) for side in sides]
        if any(value is not None for value in read):
            values = list(map(value_text, read))
            readings.append(Reading(value_name(name), values, len(set(values)) > 1))
    return readings
