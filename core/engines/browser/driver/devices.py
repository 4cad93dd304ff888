"""Keyboard, mouse, finger and gamepad. The page sees all but the last as real devices."""

from difflib import get_close_matches

from .keys import ALL, BY_NAME, Key
from .page import Page

MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
WHEEL = {"wheel_up": -100, "wheel_down": 100}
# In the order of the standard gamepad mapping.
AXES = ("left_x", "left_y", "right_x", "right_y")
PAD = (
    *("a", "b", "x", "y", "left_shoulder", "right_shoulder", "left_trigger", "right_trigger"),
    *("back", "start", "left_stick", "right_stick", "up", "down", "left", "right", "guide"),
)


class Failed(Exception):
    """A step could not be done, or what it expected was not so."""


class Devices:
    def __init__(self, page: Page) -> None:
        self._page = page
        self.x = self.y = 0.0
        self._modifiers = self._buttons = 0
        self._fingers: dict[int, list[float]] = {}

    def set(self, name: str, down: bool) -> None:
        device, _, button = name.partition(":")
        if device == "pad" and button:
            self.tilt(button, int(down))
        elif device == "mouse" and button in WHEEL:
            if down:
                self._mouse("mouseWheel", deltaX=0, deltaY=WHEEL[button])
        elif device == "mouse" and button:
            self._buttons = _with_bit(self._buttons, BUTTON_BITS[button], down)
            self._mouse("mousePressed" if down else "mouseReleased", button=button, clickCount=1)
        elif key := BY_NAME.get(name.lower()):
            self._modifiers = _with_bit(self._modifiers, MODIFIER_BITS.get(key.key, 0), down)
            shifted = self._modifiers & MODIFIER_BITS["Shift"] or (
                name == key.shifted and not name.isalpha()
            )
            self._key(key, key.shifted if shifted and key.shifted else key.key, down)
        else:
            close = get_close_matches(name, [key.code for key in ALL], n=1)
            advice = (
                f"Did you mean {close[0]}?" if close else "Name one like ArrowLeft, Space or A."
            )
            raise Failed(f'There is no key "{name}". {advice}')

    def type(self, letter: str, down: bool) -> None:
        self._key(
            BY_NAME.get(letter.lower(), Key("", letter, 0)),
            "Enter" if letter == "\n" else letter,
            down,
        )

    def tilt(self, axis: str, value: float) -> None:
        place = ("axis", AXES.index(axis)) if axis in AXES else ("button", PAD.index(axis))
        self._page.has_news = True
        self._page.command("gamepad", *place, value)

    def move(self, x: float, y: float) -> None:
        self.x, self.y = x, y
        pressed = [name for name, bit in BUTTON_BITS.items() if self._buttons & bit]
        self._mouse("mouseMoved", button=[*pressed, "none"][0])

    def touch(self, phase: str, x: float = 0, y: float = 0) -> None:
        points = [] if phase == "End" else [{"x": x, "y": y}]
        self._send("Touch", type=f"touch{phase}", touchPoints=points)

    def place_fingers(self, fingers: dict[int, list[float]]) -> None:
        before, self._fingers = self._fingers, fingers
        phases = {
            "End": {finger: at for finger, at in before.items() if finger not in fingers},
            "Move": {one: at for one, at in fingers.items() if before.get(one, at) != at},
            "Start": {finger: at for finger, at in fingers.items() if finger not in before},
        }
        for phase, which in phases.items():
            if points := [{"id": finger, "x": x, "y": y} for finger, (x, y) in which.items()]:
                self._send("Touch", type=f"touch{phase}", touchPoints=points)

    def _mouse(self, kind: str, **more: object) -> None:
        state = {"x": self.x, "y": self.y, "buttons": self._buttons, "modifiers": self._modifiers}
        self._send("Mouse", type=kind, **state, **more)

    def _key(self, key: Key, meaning: str, down: bool) -> None:
        text = "\r" if meaning == "Enter" else meaning if len(meaning) == 1 else ""
        types = down and text and not self._modifiers & ~MODIFIER_BITS["Shift"]
        self._send(
            "Key",
            type="keyDown" if types else "rawKeyDown" if down else "keyUp",
            text=text if types else "",
            key=meaning,
            code=key.code,
            windowsVirtualKeyCode=key.number,
            modifiers=self._modifiers,
        )

    def _send(self, device: str, **event: object) -> None:
        self._page.has_news = True
        self._page.call(f"Input.dispatch{device}Event", **event)


def _with_bit(bits: int, bit: int, on: bool) -> int:
    return bits | bit if on else bits & ~bit
