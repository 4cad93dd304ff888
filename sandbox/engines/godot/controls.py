"""What a game's scripts give away about how it is played."""

import re
from functools import lru_cache

from sandbox.engines.godot import project
from sandbox.engines.godot.instrument import Instrumented
from sandbox.engines.godot.runs import Record
from sandbox.play.steps import PAD_BUTTONS

WAYS = {
    r"InputEventMouseButton|is_mouse_button_pressed": ("click", "drag"),
    r"mouse_position|InputEventMouseMotion": ("move",),
    r"\.(screen_)?relative\b": ("look",),
    r"InputEventScreenTouch": ("tap",),
    r"InputEventScreenDrag": ("swipe",),
    r"_get_drag_data": ("drag",),
    r"get_joy_axis|InputEventJoypadMotion": ("axis",),
}
ANY_KEY = r"InputEventKey|is_anything_pressed|func _(unhandled_)?(key_)?input"
TELLING = re.compile(r"Input|input|KEY_|BUTTON_|ui_|mouse_|relative|_get_drag|joy_axis|anything_")
"""A part of everything that is looked for here."""


@lru_cache(maxsize=8192)
def _telling_lines(source: str) -> str:
    """Most scripts of a large game have none, and are then searched only this once."""
    return "\n".join(filter(TELLING.search, source.split("\n"))) if TELLING.search(source) else ""


def controls(game: Instrumented) -> Record:
    """For the explorer's job, beside the input map that it reads for itself."""
    telling = {path: _telling_lines(source) for path, source in game.sources.items()}
    code = "\n".join(filter(None, telling.values()))
    keys = {f"key:{name.replace('_', ' ').title()}" for name in re.findall(r"\bKEY_(\w+)", code)}
    keys |= {"key:Space", "key:Enter"} if re.search(ANY_KEY, code) else set()
    buttons = {name.lower() for name in re.findall(r"\bJOY_BUTTON_(?:DPAD_)?(\w+)", code)}
    keys |= {f"pad:{name}" for name in buttons.intersection(PAD_BUTTONS)}
    keys |= {f"mouse:{name.lower()}" for name in re.findall(r"MOUSE_BUTTON_(WHEEL_\w+)", code)}
    ways = {way for sign, found in WAYS.items() if re.search(sign, code) for way in found}
    numbers: dict[str, dict[str, int]] = {}
    for number, function in enumerate(game.functions):
        numbers.setdefault(function.file, {})[function.name] = number
    return {
        "keys": sorted(keys),
        "ui_actions": sorted(set(re.findall(r"\bui_\w+", code))),
        "ways": sorted(ways),
        "players": [
            project.resource(path)
            for path, source in telling.items()
            if re.search(r"Input\.(is_action|get_axis|get_vector|get_action|is_\w*key)", source)
        ],
        "picking": "input_event" in code or "InputEventMouseButton" in code,
        "numbers": {project.resource(path): own for path, own in numbers.items()},
        "quitting": game.quitting,
    }
