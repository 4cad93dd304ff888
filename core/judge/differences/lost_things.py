"""What a player had on the base and has no more: things to see, things that move, and inputs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from core.index.queries import listed
from core.judge.code_change import CodeChange
from core.judge.differences.behaviour import parting
from core.judge.differences.difference import Difference, difference
from core.judge.differences.lost_code import MAX_NAMED
from core.judge.differences.pairs import Pair
from core.judge.expectations import Expected
from core.judge.traces import Checkpoint, Trace
from core.judge.wording import is_named
from core.play.observation import Observation
from core.play.steps import is_input
from workspace.messages import say

Place = tuple[float | None, ...] | None


def no_longer_visible(pairs: Sequence[Pair], expected: Expected) -> Iterator[Difference]:
    """It counts if it was there before play parted, or on most of a scene that both sides show."""
    now = [point.seen for pair in pairs for point in pair.after.checkpoints if point.seen]
    if not now or any(seen.omitted for seen in now):
        return
    still, scenes = {name for seen in now for name in _visible(seen)}, {seen.scene for seen in now}
    before = [point.seen for pair in pairs for point in pair.base_checkpoints if point.seen]
    known = {name for seen in before for name in _visible(seen)}
    new_places = {at for seen in now for name, at in _visible(seen).items() if name not in known}
    # One that was only renamed or reworded has left another in its place.
    still |= {
        name for seen in before for name, at in _visible(seen).items() if at and at in new_places
    }
    shown = Counter(seen.scene for seen in before)
    often = Counter((seen.scene, name) for seen in before for name in _visible(seen))
    lost = {
        name
        for (scene, name), times in often.items()
        if scene in scenes and times > 0.8 * shown[scene]
    }
    for pair in pairs:
        first = parting(pair)
        for old, new in pair.checkpoints[: first.checkpoint + 1 if first else None]:
            if old.seen and new.seen and old.seen.scene == new.seen.scene:
                lost.update(_visible(old.seen))
    lost -= still
    meant = {name for name in lost if expected.hides(name)}
    inside = tuple(f"{name}/" for name in lost)
    if names := sorted((name for name in lost - meant if not name.startswith(inside)), key=len):
        text = say(
            "no-longer-visible", "No longer visible: {names}.", names=listed(names, MAX_NAMED)
        )
        yield difference("behaviour", text, regression=True)


def no_longer_moving(pairs: Sequence[Pair], expected: Expected) -> Iterator[Difference]:
    """It counts if that is where play parted, or if it moved on several of the base's routes."""
    moved = Counter(name for pair in pairs for name in _movers(pair.base_checkpoints))
    moving = {name for pair in pairs for name in _movers(pair.after.checkpoints)}
    there = Counter(name for pair in pairs for name in _lasting(pair.after))
    partings = filter(None, map(parting, pairs))
    parted = {fact.subject[1] for first in partings for fact in first.facts} & there.keys()
    stopped = {name for name in moved if name in parted or min(moved[name], there[name]) > 1}
    stopped -= moving
    # A playtest may ask a thing that moves by itself to stand still.
    drifting = {name for pair in pairs for name in _movers(_before_any_input(pair))}
    meant = set(filter(expected.names, drifting))
    inside = tuple(f"{name}/" for name in stopped)
    if names := sorted(name for name in stopped - meant if not name.startswith(inside)):
        text = say("no-longer-moving", "No longer moving: {names}.", names=listed(names, MAX_NAMED))
        yield difference("behaviour", text, regression=True)


def no_longer_heard(
    change: CodeChange, pairs: Sequence[Pair], request: str
) -> Iterator[Difference]:
    """An input that the code has stopped asking about, though the request does not name it."""
    views = (point.seen for pair in pairs for point in pair.before.checkpoints if point.seen)
    offered = {name for seen in views for name in seen.inputs}
    lost = offered & change.old.inputs - change.new.inputs if change.dropped else set()

    def is_quoted(name: str) -> bool:
        """A game may ask in a loop, or by a constant."""
        return any(f'"{name}"' in use for use in change.new.uses(name))

    unnamed = (one for one in lost if not (is_named(one, request) or is_quoted(one)))
    if names := sorted(unnamed):
        text = say(
            "no-longer-heard",
            "No code asks about {names} any more.",
            names=listed(names, MAX_NAMED),
        )
        yield difference("behaviour", text, regression=True)


def _visible(seen: Observation) -> dict[str, Place]:
    """Numbers that end a word are masked, since they count spawned things and scores."""
    things: dict[str, Place] = {
        thing.name: thing.position
        for thing in seen.things
        if thing.on_screen and thing.kind != "camera"
    }
    texts = {text.name or f'"{text.text[:40]}"': text.box and text.box[:2] for text in seen.texts}
    widgets = {
        widget.name: widget.box and widget.box[:2]
        for widget in seen.widgets
        if widget.obstacle != "off-screen"
    }
    return {re.sub(r"\d+\b", "#", name): at for name, at in (things | texts | widgets).items()}


def _movers(checkpoints: Sequence[Checkpoint]) -> set[str]:
    things = [thing for point in checkpoints if point.seen for thing in point.seen.things]
    places = {(thing.name, thing.position) for thing in things if thing.file}
    return {name for name, count in Counter(name for name, _ in places).items() if count > 1}


def _before_any_input(pair: Pair) -> list[Checkpoint]:
    idle = takewhile(lambda leg: not any(map(is_input, leg)), pair.route.legs)
    return pair.before.checkpoints[: len(list(idle))]


def _lasting(trace: Trace) -> set[str]:
    names = (thing.name for point in trace.checkpoints if point.seen for thing in point.seen.things)
    return {name for name, count in Counter(names).items() if count > 2}
