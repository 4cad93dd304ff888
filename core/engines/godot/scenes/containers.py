"""Arrays and dictionaries in a scene's notation. Their items stay as they were written."""

import re
from collections.abc import Mapping

from core.engines.godot.text.document import STRING, quote, unquote

_MARK = re.compile(rf"{STRING}|[,()\[\]{{}}]", re.DOTALL)
_PAIR = re.compile(rf"(&?{STRING})\s*:\s*(.*)", re.DOTALL)


def items(text: str) -> list[str]:
    inside, found, depth, start = text[1:-1] + ",", [], 0, 0
    for mark in _MARK.finditer(inside):
        depth += (mark[0] in ("(", "[", "{")) - (mark[0] in (")", "]", "}"))
        if mark[0] == "," and not depth:
            found.append(inside[start : mark.start()].strip())
            start = mark.end()
    return [item for item in found if item]


def entries(text: str) -> dict[str, str]:
    return {unquote(pair[1]): pair[2] for pair in map(_PAIR.fullmatch, items(text)) if pair}


def dictionary(values: Mapping[str, str], *, string_names: bool = False) -> str:
    pairs = (f"{'&' * string_names}{quote(key)}: {values[key]}" for key in sorted(values))
    return "{\n" + ",\n".join(pairs) + "\n}"
