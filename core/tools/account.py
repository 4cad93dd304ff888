"""Tells a model in few words how a game stands, or what has changed. Every cut is said."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from core.play.observation import Observation, Thing, Widget

BUDGETS = {"texts": 450, "widgets": 450, "inputs": 200, "things": 450, "values": 400, "log": 400}
"""Characters for each list, which come to about 2 kB."""
WHOLE_BUDGET = 8000
LONGEST_ITEM = 160


def describe(before: Observation | None, now: Observation, whole: Sequence[str] = ()) -> list[str]:
    """All of it if there is no `before`. The lists named in `whole` are given in full."""
    lines = []
    for name, title, items in _LISTS:
        new, old = items(now), items(before) if before and name not in whole else {}
        changed = [text for key, text in new.items() if old.get(key) != text]
        lines += listed(title, changed, name, name in whole)
        if name in ("texts", "widgets", "things"):
            gone = [_short(key) for key in old if key not in new]
            lines += listed(f"No longer {_GONE[name]}", gone, "inputs")
    if now.omitted and not before:
        lines.append(f"The game has {now.omitted} more things, texts or values than can be listed.")
    return lines or ["Nothing that can be seen has changed."]


def listed(title: str, items: Sequence[str], kind: str, whole: bool = False) -> list[str]:
    room = WHOLE_BUDGET if whole else BUDGETS[kind]
    shown: list[str] = []
    for item in items:
        item = " ".join(item.split())
        item = item if whole or len(item) <= LONGEST_ITEM else f"{item[:LONGEST_ITEM]}…"
        if (room := room - len(item) - 2) < 0 and shown:
            break
        shown.append(item)
    if more := len(items) - len(shown):
        can_ask = not (whole or kind == "inputs")
        shown.append(f"and {more} more" + f" (show: [{kind}])" * can_ask)
    return [f"{title}: {'; '.join(shown)}"] if items else []


def _texts(seen: Observation) -> dict[str, str]:
    labels = {widget.label for widget in seen.widgets}
    texts = [text for text in seen.texts if text.text not in labels]
    names = [text.name for text in texts]
    return {
        text.name if text.name and names.count(text.name) == 1 else text.text: (
            f'{_short(text.name)} "{text.text}"{" (cut off)" * text.clipped}'.strip()
        )
        for text in texts
    }


def _widgets(seen: Observation) -> dict[str, str]:
    """One with no words that cannot be clicked is of no interest."""
    widgets = sorted(seen.widgets, key=lambda widget: bool(widget.obstacle))
    return {one.name: _widget(one) for one in widgets if one.label or not one.obstacle}


def _widget(widget: Widget) -> str:
    target = widget.target
    place = f'"{target}"' if isinstance(target, str) else _numbers(target)
    notes = [widget.label * (widget.label != target), widget.value, widget.obstacle]
    notes += ["field" * (widget.kind == "field"), "focused" * widget.focused]
    return place + f" ({', '.join(filter(None, notes))})" * any(notes)


def _things(seen: Observation) -> dict[str, str]:
    places = {thing.name: thing.position for thing in seen.things}

    def is_part(thing: Thing) -> bool:
        owners = PurePosixPath(thing.name).parents
        return any(places.get(str(owner)) == thing.position for owner in owners)

    def rank(thing: Thing) -> tuple[bool, bool, bool]:
        return not thing.on_screen, thing.kind != "body", not thing.file

    return {
        thing.name: f"{_short(thing.name)} {_numbers(thing.position)}"
        + " grounded" * bool(thing.grounded)
        + " unseen" * (not thing.on_screen)
        for thing in sorted(seen.things, key=rank)
        if thing.kind == "body" or not is_part(thing)
    }


def _values(seen: Observation) -> dict[str, str]:
    return {name: f"{name} = {_number(value)}" for name, value in seen.values.items()}


def _short(name: str) -> str:
    return "/".join(name.split("/")[-2:])


def _numbers(numbers: Sequence[float | None]) -> str:
    return f"[{', '.join(map(_number, numbers))}]"


def _number(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:.2f}".rstrip("0").rstrip(".")
    return "not finite" if value is None else f'"{value}"'


_LISTS = (
    ("texts", "Text", _texts),
    ("widgets", "Can click", _widgets),
    ("inputs", "Can press", lambda seen: {name: name for name in seen.inputs}),
    ("things", "Places", _things),
    ("values", "Values", _values),
)
_GONE = {"texts": "shown", "widgets": "clickable", "things": "there"}
