"""What a player could see and do in a stopped game. Looking changes nothing in the game."""

import math
from typing import Literal

from pydantic import BaseModel

Box = tuple[float, float, float, float]
"""Left, top, width and height, in the coordinates that a click takes."""
JITTER = {2: 0.5, 3: 0.02}
"""In pixels and in world units."""


class Seen(BaseModel, frozen=True):
    """It comes out of the sandbox, so it is validated."""


class Text(Seen):
    text: str
    name: str = ""
    """Of the node or element that holds it."""
    box: Box | None = None
    clipped: bool = False
    """Part of it is cut off by its own box or by the window."""


class Widget(Seen):
    """A control that the game means to show: a button, a field, a slider, a list."""

    name: str
    """The same in every run, and as far as possible after an edit."""
    target: str | tuple[float, float]
    """What a `click` step takes to hit it. Words where they are unambiguous."""
    kind: Literal["button", "field", "other"] = "button"
    label: str = ""
    value: str = ""
    """What a field holds, or the state of a toggle or slider."""
    box: Box | None = None
    obstacle: Literal["", "disabled", "paused", "covered", "off-screen"] = ""
    """Why it cannot be clicked just now."""
    unseen_cover: str = ""
    """What covers it, where that is invisible and listens to nothing."""
    focused: bool = False
    handled: bool = True
    """False only where it is sure that nothing listens to it."""
    quits: bool = False
    """Its handler is known to end the game."""


class Thing(Seen):
    """Something with a place in the game's world."""

    name: str
    """The same in every run."""
    position: tuple[float | None, ...]
    """Two numbers in pixels, or three in world units. None for one that is not finite."""
    kind: Literal["body", "trigger", "camera", "other"] = "other"
    """A body moves and collides. A trigger notices bodies, as a coin or a door does."""
    file: str = ""
    """The script that drives it."""
    grounded: bool | None = None
    """Whether it stands on something, where the engine knows."""
    on_screen: bool = True
    box: Box | None = None
    """Where it is in the window, if that is known. Its size may be zero."""

    def stands_at(self, other: "Thing") -> bool:
        """A body that is wedged somewhere is still pushed about a little."""
        here, there = ([number or 0 for number in one.position] for one in (self, other))
        return len(here) == len(there) and math.dist(here, there) <= JITTER.get(len(here), 0)


class Observation(Seen):
    scene: str = ""
    """The current scene or page."""
    window: tuple[int, int] = (0, 0)
    stage: Box | None = None
    """The part of the window that the game is drawn in, where that is not all of it."""
    paused: bool = False
    texts: tuple[Text, ...] = ()
    widgets: tuple[Widget, ...] = ()
    inputs: tuple[str, ...] = ()
    """The actions and keys that the game listens to, as `press` takes them."""
    gestures: tuple[Literal["click", "tap", "move", "drag", "swipe", "look", "axis"], ...] = ()
    """What it listens to apart from its widgets."""
    things: tuple[Thing, ...] = ()
    values: dict[str, bool | float | str | None] = {}
    """The game's own plain variables, by an expression that reads each. None if not finite."""
    counts: dict[str, int] = {}
    """What could leak: `nodes`, `orphans`, `listeners`, `timers`, `loops`."""
    omitted: int = 0
    """How many entries were left out of these lists for their length."""
