"""What the rules' experiments share: what a player sees, what is on offer, and what has effect."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache

from core.play import names
from core.play.live import LiveGame, Steps
from core.play.observation import Observation, Thing, Widget
from core.play.steps import Axis, Click, Drag, Hold, Press, Step, Tap, Wait

Key = tuple[str, str]
View = dict[Key, Hashable]
MAX_OFFERS = 60
USUAL_KEYS = ("key:Enter", "key:Space", "key:Escape", "key:R")
LONGEST_CUTSCENE = 60 * 60
"""A game may stand still for this many frames, and then go on by itself."""


def view(seen: Observation) -> View:
    """All that a player could notice, and the game's variables."""
    return {
        ("screen", "scene"): seen.scene,
        ("screen", "paused"): seen.paused,
        ("screen", "shown"): seen.counts.get("shown"),
        ("screen", "texts"): tuple(text.text for text in seen.texts),
        ("screen", "widgets"): tuple((w.name, w.label, w.value, w.obstacle) for w in seen.widgets),
        ("screen", "things"): len(seen.things),
        **{("thing", thing.name): _rounded(thing.position) for thing in seen.things},
        **{("value", name): value for name, value in seen.values.items()},
    }


def changes(before: Observation, after: Observation) -> set[Key]:
    old, new = view(before), view(after)
    return {key for key in old.keys() & new.keys() if old[key] != new[key]}


def visible(keys: Iterable[Key]) -> set[Key]:
    return {key for key in keys if key[0] != "value"}


def words(seen: Observation) -> frozenset[str]:
    """The texts without their numbers, which change all the time."""
    texts = (without_numbers(text.text) for text in seen.texts)
    return frozenset(text for text in texts if re.search(r"[^\W\d]", text))


@lru_cache(4096)
def without_numbers(text: str) -> str:
    return re.sub(r"-?\d[\d.,:]*", "#", text).strip()


def screen(seen: Observation) -> Hashable:
    """Equal while a player would say that they are on the same screen."""
    return seen.scene, seen.paused, frozenset(widget.name for widget in usable(seen))


def usable(seen: Observation) -> list[Widget]:
    return [widget for widget in seen.widgets if not widget.obstacle]


def thing_named(seen: Observation, name: str) -> Thing | None:
    return next((thing for thing in seen.things if thing.name == name), None)


def inputs_of(steps: Iterable[Step]) -> list[str]:
    pressed = (step for step in steps if isinstance(step, Press | Hold))
    return [name for step in pressed for name in getattr(step, step.verb)]


def key_offers(seen: Observation) -> list[Steps]:
    """Those that pause come last, since they hide what the others do."""
    keys = sorted({*seen.inputs, *USUAL_KEYS}, key=lambda name: (names.pauses(name), name))
    return [(Hold(hold=(name,), frames=12), Wait(wait=8)) for name in keys[:MAX_OFFERS]]


def offers(seen: Observation) -> list[Steps]:
    """All that a player could try here."""
    width, height = seen.window
    centre, aside = (width // 2, height // 2), (width // 4, height // 3)
    gestures: dict[str, list[Step]] = {
        "click": [Click(click=centre), Click(click=aside), Click(click=aside, button="right")],
        "tap": [Tap(tap=centre)],
        "drag": [Drag(drag=(centre, aside))],
        "swipe": [Drag(drag=(centre, aside), touch=True)],
        "axis": [Axis(axis={"left_x": 1, "left_y": 1}, frames=12)],
    }
    clicks = [Click(click=one.target, within=0) for one in usable(seen) if not one.quits]
    others = [step for kind in ("click", *seen.gestures) for step in gestures.pop(kind, [])]
    return [
        *((step, Wait(wait=20)) for step in clicks[:MAX_OFFERS]),
        *key_offers(seen),
        *((step, Wait(wait=10)) for step in others),
    ]


def after(live: LiveGame, *steps: Step) -> Observation | None:
    """None if the steps could not all be played, or the game has ended."""
    progress = live.perform(steps)
    return None if progress.failure or progress.ended or progress.unverified else live.observe()


def wait(live: LiveGame, frames: float) -> Observation | None:
    return after(live, Wait(wait=round(frames)))


def each_tried(live: LiveGame, moves: Sequence[Steps]) -> Iterator[Observation | None]:
    """Plays them one after another. None, and no more, if one ends the game."""
    for move in moves:
        seen = after(live, *move)
        if live.here.ended:
            yield None
            return
        if seen:
            yield seen


def has_effect(live: LiveGame, moves: Sequence[Steps]) -> bool:
    """Whether any of them changes what waiting alone would not. It leaves the game anywhere."""
    first = live.observe()
    if not (before := wait(live, 20)):
        return True
    restless, start, last = changes(first, before), live.mark(), before
    for seen in each_tried(live, moves):
        if not seen or changes(before, seen) - restless:
            return True
        last = seen
    if not restless:
        return False
    frames = live.mark().frames - start.frames
    live.back_to(start)
    idle = wait(live, frames)
    return not idle or bool(changes(idle, last))


def history(live: LiveGame, steps: Steps, last: int) -> list[Observation]:
    """How the game stood before each of the last steps of a route, and at its end."""
    begin = max(0, len(steps) - last)
    seen = []
    for length in range(begin, len(steps) + 1):
        live.go_to(steps[:length])
        seen.append(live.observe())
    return seen


def _rounded(position: Iterable[float | None]) -> Hashable:
    return tuple(number and round(number, 2) for number in position)
