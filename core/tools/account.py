"""Tells a model in few words how a game stands, or what has changed. Every cut is said."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from core.play.observation import Observation, Text, Thing, Widget
from core.play.tracing import Tracing

BUDGETS = {"texts": 450, "widgets": 450, "inputs": 200, "things": 450, "values": 400, "log": 400}
"""Characters for each list, which come to about 2 kB."""
WHOLE_BUDGET = 8000
LONGEST_ITEM = 160
MAX_COSTS = 10
_PATH = re.compile(r"[\w #@-]*(/[\w #@-]+)+")


def describe(before: Observation | None, now: Observation, whole: Sequence[str] = ()) -> list[str]:
    """All of it if there is no `before`. The lists named in `whole` are given in full."""
    lines, words = [], _Words([now, before] if before else [now], whole)
    for name, title, items in (
        ("texts", "Text", words.texts),
        ("widgets", "Can click", words.widgets),
        ("inputs", "Can press", lambda seen: {one: one for one in seen.inputs}),
        ("things", "Places", words.things),
        ("values", "Values", words.values),
    ):
        new, old = items(now), items(before) if before and name not in whole else {}
        changed = [key for key in new if old.get(key) != new[key]]
        if name == "values":  # One that has just appeared says less than one that has changed.
            changed.sort(key=lambda key: key not in old)
        notes = words.unseen(now) if name == "things" else {}
        lines += listed(
            title, [new[key] + notes.get(key, "") for key in changed], name, name in whole
        )
        if name in _GONE:
            gone = [words.gone(key, before) for key in old if key not in new]
            lines += listed(f"No longer {_GONE[name]}", list(filter(None, gone)), "inputs")
    is_cut = any("(show: [" in line for line in lines)
    if now.omitted and (BUDGETS.keys() & whole or not (before or is_cut)):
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


def signals(tracing: Tracing) -> list[str]:
    items = []
    for one in tracing.signals:
        moments = [f"{frame:.0f}" + f" ({given})" * bool(given) for frame, given in one.first]
        more = f" and {one.count - len(moments)} more" * (one.count > len(moments))
        items.append(f"{one.name} {'at ' + ', '.join(moments) + more if one.count else 'never'}")
    return listed("Signals, by frame", items, "log", True) or ["No signal was sent."]


def costs(tracing: Tracing, frames: float) -> list[str]:
    ranked = sorted(tracing.costs, key=lambda one: -one.milliseconds)
    lines = [
        f"  {one.milliseconds / max(frames, 1):.3f} {one.name or 'a function'} "
        f"({one.file}:{one.line}{f', {one.calls} calls' * bool(one.calls)})"
        for one in ranked[:MAX_COSTS]
    ]
    lines += [f"  and {len(ranked) - MAX_COSTS} cheaper ones"] * (len(ranked) > MAX_COSTS)
    title = f"Milliseconds a frame in each function itself, over {frames:.0f} frames:"
    return [title, *lines] if lines else ["None of the game's functions took any time."]


class _Words:
    """Each list as {key: words}. A path is cut to the shortest end that no other in sight has."""

    def __init__(self, views: Sequence[Observation], whole: Sequence[str]) -> None:
        self._whole = whole
        paths = {thing.name for view in views for thing in view.things}
        paths |= {text.name for view in views for text in view.texts}
        paths |= {widget.name for view in views for widget in view.widgets}
        paths |= {found[0] for view in views for key in view.values if (found := _PATH.search(key))}
        self._ends = Counter(end for path in paths for end in _ends_of(path))

    def texts(self, seen: Observation) -> dict[str, str]:
        labels = {self._label(widget, seen.texts) for widget in seen.widgets}
        texts = [text for text in seen.texts if text.text not in labels]
        names = Counter(text.name for text in texts)
        return {
            text.name if text.name and names[text.name] == 1 else f'"{text.text}"': (
                f'{self._short(text.name)} "{text.text}"{" (cut off)" * text.clipped}'.strip()
            )
            for text in texts
        }

    def widgets(self, seen: Observation) -> dict[str, str]:
        """One with no words that cannot be clicked is of no interest."""
        found = {}
        for one in sorted(seen.widgets, key=lambda widget: bool(widget.obstacle)):
            target, label = one.target, self._label(one, seen.texts)
            if isinstance(target, str):
                place = f'"{self._short(target) if target == one.name else target}"'
            else:
                place = _numbers(target)
            notes = [label * (label != target), one.value, one.obstacle]
            notes += ["field" * (one.kind == "field"), "focused" * one.focused]
            if label or not one.obstacle:
                found[one.name] = place + f" ({', '.join(filter(None, notes))})" * any(notes)
        return found

    def things(self, seen: Observation) -> dict[str, str]:
        """Without the parts of what is listed, and what only holds other things at the origin."""
        actors = {one.name for one in seen.things if one.kind != "other" or any(one.position)}

        def matters(thing: Thing) -> bool:
            is_part = any(str(owner) in actors for owner in PurePosixPath(thing.name).parents)
            if "things" in self._whole or thing.kind == "body":
                return True
            return thing.name in actors and not (
                is_part and not (thing.file and thing.kind == "trigger")
            )

        def rank(thing: Thing) -> tuple[bool, bool, bool, bool]:
            return not thing.on_screen, thing.kind != "body", thing.kind == "camera", not thing.file

        return {
            thing.name: f"{self._short(thing.name)} {_numbers(thing.position)}"
            + " grounded" * bool(thing.grounded)
            for thing in sorted(filter(matters, seen.things), key=rank)
        }

    def unseen(self, seen: Observation) -> dict[str, str]:
        """Going out of view is no news by itself."""
        return {thing.name: " unseen" for thing in seen.things if not thing.on_screen}

    def values(self, seen: Observation) -> dict[str, str]:
        """Public and shallow ones come first. The parts of a vector are given together."""
        found = {}
        for name in sorted(
            seen.values, key=lambda one: ("._" in one, one.count(".") + one.count("/"))
        ):
            stem, _, axis = name.rpartition(".")
            axes = [seen.values[key] for part in "xyz" if (key := f"{stem}.{part}") in seen.values]
            is_vector = axis in ("x", "y", "z") and {f"{stem}.x", f"{stem}.y"} <= seen.values.keys()
            key, value = (stem, _numbers(axes)) if is_vector else (name, _number(seen.values[name]))
            short = _PATH.sub(lambda path: self._short(path[0]), key, count=1)
            found[key] = f"{short if self._is_whole_path(key) else key} = {value}"
        return found

    def gone(self, key: str, before: Observation | None) -> str:
        """Scenery drops out of a list that is too long, without having gone."""
        things = before.things if before and before.omitted else ()
        is_scenery = any(one.name == key and one.kind == "other" for one in things)
        return "" if is_scenery else self._short(key)

    def _is_whole_path(self, expression: str) -> bool:
        found = _PATH.search(expression)
        return bool(found and expression[: found.start()].endswith('("'))

    def _short(self, path: str) -> str:
        if not _PATH.fullmatch(path):
            return path
        return next((end for end in _ends_of(path) if self._ends[end] == 1), path)

    def _label(self, widget: Widget, texts: Iterable[Text]) -> str:
        """A button's words may be in a label of their own."""
        inner = [one.text for one in texts if one.name.startswith(f"{widget.name}/")]
        return widget.label or (inner[0] if widget.kind == "button" and len(inner) == 1 else "")


def _ends_of(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[-length:]) for length in range(1, len(parts) + 1))


def _numbers(numbers: Sequence[object]) -> str:
    return f"[{', '.join(map(_number, numbers))}]"


def _number(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{round(value, 2) + 0:.2f}".rstrip("0").rstrip(".")
    return "not finite" if value is None else f'"{value}"'


_GONE = {"texts": "shown", "widgets": "clickable", "things": "there"}
