"""The keys of a US keyboard, by every name that a playtest may give them."""

from string import ascii_lowercase
from typing import NamedTuple


class Key(NamedTuple):
    code: str
    key: str
    number: int
    shifted: str = ""


_NAMED = {
    **{"Backspace": 8, "Tab": 9, "Enter": 13, "Pause": 19, "CapsLock": 20, "Escape": 27},
    **{"PageUp": 33, "PageDown": 34, "End": 35, "Home": 36, "Insert": 45, "Delete": 46},
    **{"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40},
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
_MODIFIERS = {"Shift": 16, "Control": 17, "Alt": 18, "Meta": 91}
_SIGNS = {
    **{"Semicolon": (";:", 186), "Equal": ("=+", 187), "Comma": (",<", 188), "Minus": ("-_", 189)},
    **{
        "Period": (".>", 190),
        "Slash": ("/?", 191),
        "Backquote": ("`~", 192),
        "Quote": ("'\"", 222),
    },
    **{"BracketLeft": ("[{", 219), "Backslash": ("\\|", 220), "BracketRight": ("]}", 221)},
}
ALL = (
    Key("Space", " ", 32),
    *(Key(name, name, number) for name, number in _NAMED.items()),
    *(
        Key(name + side, name, number)
        for name, number in _MODIFIERS.items()
        for side in ("Left", "Right")
    ),
    *(
        Key(f"Key{letter.upper()}", letter, ord(letter.upper()), letter.upper())
        for letter in ascii_lowercase
    ),
    *(Key(f"Digit{digit}", str(digit), 48 + digit, ")!@#$%^&*("[digit]) for digit in range(10)),
    *(Key(f"Numpad{digit}", str(digit), 96 + digit) for digit in range(10)),
    *(Key(code, signs[0], number, signs[1]) for code, (signs, number) in _SIGNS.items()),
    Key("NumpadEnter", "Enter", 13),
    Key("NumpadAdd", "+", 107),
    Key("NumpadSubtract", "-", 109),
)
_ALIASES = {
    "esc": "escape",
    "return": "enter",
    "ctrl": "control",
    "spacebar": "space",
    "\n": "enter",
}
_ALIASES |= {side: f"arrow{side}" for side in ("left", "right", "up", "down")}
# Reversed, so that a name means the first key that has it.
BY_NAME = {
    name.lower(): key for key in ALL[::-1] for name in (key.shifted, key.key, key.code) if name
}
BY_NAME |= {alias: BY_NAME[name] for alias, name in _ALIASES.items()}
BY_NUMBER = {key.number: key for key in ALL[::-1]}
