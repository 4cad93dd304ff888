"""A person's inputs, as they come from a page, turned into the steps of a playtest."""

from collections import deque
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from core.play.steps import Axis, Fingers, Hold, Inputs, Look, Move, Release, Step

MAX_WAITING = 200
LOOK_FRAMES = 2
Coordinate = Annotated[int, Field(ge=-100_000, le=100_000)]


class Button(BaseModel, extra="forbid"):
    input: Annotated[Inputs, Field(max_length=1)]
    down: bool


class Pointer(BaseModel, extra="forbid"):
    pointer: Literal["move", "look"]
    """To a point of the game, or by an amount while the game has captured the mouse."""
    x: Coordinate
    y: Coordinate


Event = Button | Pointer | Axis | Fingers
EVENTS: TypeAdapter[list[Event]] = TypeAdapter(list[Event])


class Hands:
    def __init__(self) -> None:
        self._waiting: deque[Event] = deque()

    def add(self, event: Event) -> None:
        """A game that is far behind loses the oldest."""
        last = self._waiting[-1] if self._waiting else None
        if last and (both := _as_one(last, event)):
            self._waiting[-1] = both
        else:
            self._waiting.append(event)
        if len(self._waiting) > MAX_WAITING:
            self._waiting.popleft()

    def take(self) -> list[Step]:
        """The steps for one picture. What would undo one of them waits, so the game sees both."""
        steps: list[Step] = []
        changed: set[str] = set()
        while self._waiting:
            part = _part_of(event := self._waiting[0])
            is_button_first = part == "pointer" and any(one.startswith("mouse:") for one in changed)
            if part in changed or is_button_first:
                break
            changed.add(part)
            steps.append(_step_for(event))
            self._waiting.popleft()
        return steps


def _as_one(first: Event, second: Event) -> Event | None:
    match first, second:
        case Pointer(pointer="move"), Pointer(pointer="move"):
            return second
        case Pointer(pointer="look", x=x, y=y), Pointer(pointer="look") as more:
            return more.model_copy(update={"x": x + more.x, "y": y + more.y})
        case Axis(axis=earlier), Axis(axis=later):
            return Axis(axis=earlier | later)
        case Fingers(fingers=earlier), Fingers(fingers=later):
            only_slid = list(map(bool, earlier)) == list(map(bool, later))
            return second if only_slid else None
    return None


def _part_of(event: Event) -> str:
    if isinstance(event, Button):
        return event.input[0]
    return "pointer" if isinstance(event, Pointer) else event.verb


def _step_for(event: Event) -> Step:
    match event:
        case Button(input=names, down=down):
            return Hold(hold=names) if down else Release(release=names)
        case Pointer(pointer="move", x=x, y=y):
            return Move(move=(x, y))
        case Pointer(x=x, y=y):
            return Look(look=(x, y), frames=LOOK_FRAMES)
        case Axis():
            return Axis(axis=event.axis)
    return event
