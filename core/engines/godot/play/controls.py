"""What a game's scripts give away about how it is played."""

import re

from core.engines.godot import project
from core.engines.godot.play.scripts import Scripts
from core.engines.godot.runs import Record
from core.play.steps import PAD_BUTTONS

GESTURES = {
    r"InputEventMouseButton|is_mouse_button_pressed": ("click", "drag"),
    r"mouse_position|InputEventMouseMotion": ("move",),
    r"\.(screen_)?relative\b": ("look",),
    r"InputEventScreenTouch": ("tap",),
    r"InputEventScreenDrag": ("swipe",),
    r"_get_drag_data": ("drag",),
    r"get_joy_axis|InputEventJoypadMotion": ("axis",),
}
ANY_KEY = r"InputEventKey|is_anything_pressed|func _(unhandled_)?(key_)?input"


def controls(scripts: Scripts) -> Record:
    """For probes/observe/, beside the input map that it reads for itself."""
    code = _input_lines(scripts)
    keys = _keys(code)
    keys |= {"key:Space", "key:Enter"} if re.search(ANY_KEY, code) else set()
    buttons = {name.lower() for name in re.findall(r"\bJOY_BUTTON_(?:DPAD_)?(\w+)", code)}
    keys |= {f"pad:{name}" for name in buttons.intersection(PAD_BUTTONS)}
    keys |= {f"mouse:{name.lower()}" for name in re.findall(r"MOUSE_BUTTON_(WHEEL_\w+)", code)}
    gestures = {one for sign, found in GESTURES.items() if re.search(sign, code) for one in found}
    return {
        "keys": sorted(keys),
        "ui_actions": sorted(set(re.findall(r"\bui_\w+", code))),
        "gestures": sorted(gestures),
        "picking": "input_event" in code or "InputEventMouseButton" in code,
        "quitting": {
            project.resource(path): names
            for path, script in scripts.by_path.items()
            if (names := [span.name for span in script.functions if span.quits])
        },
    }


def asked_about(scripts: Scripts) -> set[str]:
    """Keys, and every text that may be an action's name."""
    code = _input_lines(scripts)
    return _keys(code) | set(re.findall(r"""["'](\w+)["']""", code))


def _input_lines(scripts: Scripts) -> str:
    return "\n".join(script.input_lines for script in scripts.by_path.values())


def _keys(code: str) -> set[str]:
    return {f"key:{name.replace('_', ' ').title()}" for name in re.findall(r"\bKEY_(\w+)", code)}
