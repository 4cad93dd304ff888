"""Tools, steps and numbers as a player would say them."""

import re
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

TOOLS = {
    "read": gettext_lazy("Reads"),
    "search": gettext_lazy("Searches for"),
    "lookup": gettext_lazy("Looks up"),
    "edit": gettext_lazy("Edits"),
    "edit_scene": gettext_lazy("Edits"),
    "write": gettext_lazy("Writes"),
    "delete": gettext_lazy("Deletes"),
    "run": gettext_lazy("Runs a command"),
    "verify": gettext_lazy("Checks the game"),
    "play": gettext_lazy("Plays the game"),
    "game": gettext_lazy("Plays the game"),
    "make_asset": gettext_lazy("Makes an asset"),
    "propose_plan": gettext_lazy("Proposes a plan"),
    "amend_plan": gettext_lazy("Amends the plan"),
    "change_nothing": gettext_lazy("Finds nothing to change"),
    "finish": gettext_lazy("Hands in the change"),
    "submit_review": gettext_lazy("Gives its review"),
}
LONG_NUMBER = re.compile(r"(?<![\w.])\d+\.\d{5,}(?!\w|\.\d)")


def tool_title(name: str) -> str:
    return str(TOOLS.get(name, name.replace("_", " ")))


def number(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 1 else f"{value:.2f}".rstrip("0").rstrip(".")


def rounded(text: str) -> str:
    """Unless that would hide the difference between two of its numbers."""
    exact = set(re.findall(r"\d+(?:\.\d+)?", text))
    if len({number(float(one)) for one in exact}) < len(set(map(float, exact))):
        return text
    return LONG_NUMBER.sub(lambda found: number(float(found[0])), text)


def value_name(expression: str) -> str:
    return re.sub(r'node\("([^"]*)"\)', r"\1", expression)


def value_text(value: object) -> str:
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if isinstance(value, list):
        return ", ".join(map(value_text, value))
    return number(value) if isinstance(value, float) else "—" if value is None else str(value)


def step_text(step: dict[str, Any]) -> str:
    """Takes `Step.plain()`, or nothing for the game's start."""
    if not step:
        return _("The game starts")
    verb = step["verb"]
    subject = step[verb]
    frames = subject if verb == "wait" else step.get("frames")
    timed_hold = _("Hold %(what)s for %(seconds)s s")
    sentences = {
        "press": _("Press %(what)s"),
        "hold": timed_hold if frames else _("Hold %(what)s"),
        "release": _("Let go of %(what)s"),
        "click": _("Click %(what)s"),
        "tap": _("Tap %(what)s"),
        "move": _("Point at %(what)s"),
        "type": _("Type “%(what)s”"),
        "drag": _("Drag %(what)s"),
        "look": _("Look around"),
        "axis": _("Move %(what)s"),
        "fingers": _("Touch %(what)s") if subject else _("Lift all fingers"),
        "wait": _("Wait %(seconds)s s"),
        "expect": _("Check that %(what)s"),
        "remember": _("Note %(what)s"),
        "do": _("Set up: %(what)s"),
        "reach": _("Get to %(what)s"),
        "repeat": _("Repeat until %(until)s"),
        "restart": _("Close the game and start it again"),
        "screenshot": _("Take a picture: %(what)s"),
        "rule_out": _("Look for the fault “%(what)s”"),
    }
    return sentences.get(verb, f"{verb} %(what)s") % {
        "what": value_text(list(subject) if isinstance(subject, dict) else subject),
        "seconds": number(round((frames or 0) / 60, 2)),
        "until": step.get("until"),
    }
