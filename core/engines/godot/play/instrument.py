"""Rewrites a game's scripts for play: a fixed clock and seeds, and a note of each line that runs.

Text is only ever added to a line or swapped within one, so every line keeps its number. The
rewritten scripts lie in a run's own folder; the project's files are never touched.
"""

import base64
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from core.engines.godot.play.effects import Effects, effects_of
from core.engines.godot.play.statements import statements
from core.engines.godot.runs import HOOKS_FILE
from core.engines.godot.text.document import parse, quote, unquote
from core.engines.godot.text.tokens import blanked

HOOKS = f'preload("res://{HOOKS_FILE}")'
LINES_FILE = ".playproof/lines.tres"
"""A bitmap with a bit for each line. Setting one is a native call, far cheaper than a script's."""
METHODS = {"randomize": r"(?i)(rng|rand)\w*\.$", "is_on_screen": r"(?i)notifier\w*\.$"}
"""Methods of the engine's that are replaced, and how their objects tend to be named."""

_HEADS = re.compile(
    r"(?m)^(?P<indent>[ \t]*)(?:@\w+(?:\([^()\n]*\))?[ \t]+)*(?:static[ \t]+)?"
    r"(?:(?P<kind>func|class)[ \t]+(?P<name>\w+)|while\b)"
)
_PUNCTUATION = re.compile(r"\\\r?\n|[][(){}:\n]")
_CODE = re.compile(r"[^\s\\]")
_CALLS = re.compile(
    r"(?<![\w.])(?:"
    r"(?P<singleton>Time(?=\.get_(?:ticks_[mu]sec|\w+_from_system)\b)(?!\.get_time_zone)"
    r"|OS(?=\.(?:delay_[mu]sec|shell_open|shell_show_in_file_manager|get_cmdline_args)\b)"
    r"|Engine(?=\.get_frames_per_second\b)"
    r"|Input(?=\.(?:[gs]et_)?mouse_mode\b)"
    r"|ResourceLoader(?=\.load_threaded_get_status\b))"
    r"|(?P<generator>RandomNumberGenerator\.new\b)"
    r"|(?P<thread>Thread\.new\b)"
    r"|(?<!func )(?P<reseed>randomize(?=\(\)))"
    r")|(?<=\.)(?P<method>randomize\(\))"
    r"|(?<!func )\b(?P<notifier>is_on_screen\(\))"
)
_REPLACEMENTS = {
    "singleton": HOOKS,
    "generator": f"{HOOKS}.new_generator",
    "thread": f"{HOOKS}.new_thread",
    "reseed": f"{HOOKS}.reseed",
    "method": f"set_seed({HOOKS}.next_seed())",
    "notifier": 'has_meta(&"_on_screen")',
}
_DRAWS = re.compile(
    r"(?<![\w.])(?<!func )(?:self\.)?(draw_texture(?:_rect(?:_region)?)?|draw_set_transform)\("
)
_QUITS = re.compile(r"[\w.()]+\.quit\b|OS\.kill\(")


class Span(NamedTuple):
    """A function."""

    name: str
    line: int
    last_line: int
    quits: bool
    """It ends the game whenever it runs."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Reading(NamedTuple):
    edits: tuple[Edit, ...]
    functions: tuple[Span, ...]
    lines: dict[int, int]
    """For each line on which a statement begins, where in the text that is."""


@lru_cache(maxsize=8192)
def read(text: str, own_methods: tuple[str, ...]) -> Reading:
    """`own_methods`: those of METHODS that the game also has, so that a call may mean either."""
    code, edits = blanked(text), []
    for call in _CALLS.finditer(code):
        receiver = code[max(0, call.start() - 40) : call.start()]
        name = call[0].removesuffix("()")
        if name == call[0] or name not in own_methods or re.search(METHODS[name], receiver):
            edits.append(Edit(call.start(), call.end(), _REPLACEMENTS[call.lastgroup or ""]))
    edits += [
        Edit(call.start(), call.end(), f"{HOOKS}.{call[1]}(self, ")
        for call in _DRAWS.finditer(code)
        if "func _draw(" in code and f"func {call[1]}(" not in code
    ]
    breaks = [found.start() for found in re.finditer("\n", text)]
    functions = []
    for name, start, body, end in _blocks(code):
        if name:
            first, last = (bisect_left(breaks, position) + 1 for position in (start, end))
            functions.append(Span(name, first, last, _quits(code, body, end)))
        else:
            edits.append(Edit(body, body, f"{HOOKS}.spin(); "))
    lines = {bisect_left(breaks, position) + 1: position for position in statements(code)}
    return Reading(tuple(edits), tuple(functions), lines)


def rewritten(text: str, own_methods: tuple[str, ...], first_bit: int | None = None) -> str:
    """With `first_bit`, each line that runs sets the bit that lies its number after that one."""
    reading = read(text, own_methods)
    edits = list(reading.edits)
    if first_bit is not None:
        # A script inherits constants, so each has a name of its own for the bitmap.
        bits = f"_playproof_{first_bit}"
        edits += [
            Edit(position, position, f"{bits}.set_bit({first_bit + line},0,true); ")
            for line, position in reading.lines.items()
        ]
        edits.append(Edit(len(text), len(text), f'\nconst {bits} = preload("res://{LINES_FILE}")'))
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])


def bitmap(bits: int) -> str:
    """The text of LINES_FILE."""
    data = f'PackedByteArray("{base64.b64encode(bytes(bits // 8)).decode()}")'
    fields = f'"data": {data}, "size": Vector2i({bits}, 1)'
    return f'[gd_resource type="BitMap" format=4]\n[resource]\ndata = {{{fields}}}\n'


def effects(text: str) -> Iterator[tuple[str, Effects]]:
    """Of each function, by the name that it is called by."""
    code = blanked(text)
    for name, start, body, end in _blocks(code):
        if name:
            yield name.rpartition(".")[2], effects_of(code[start:body], code[body:end])


def _quits(code: str, body: int, end: int) -> bool:
    indent = code[code.rfind("\n", 0, body) + 1 : body]
    lines = (indent + code[body:end]).split("\n")
    return any(_QUITS.match(line.removeprefix(indent)) for line in lines)


def _blocks(code: str) -> Iterator[tuple[str, int, int, int]]:
    """Each function, and each while loop with no name: where it starts, its body does, it ends."""
    classes: list[tuple[int, str]] = []
    for head in _HEADS.finditer(code):
        depth = len(head["indent"])
        classes = [outer for outer in classes if outer[0] < depth]
        if head["kind"] == "class":
            classes.append((depth, head["name"]))
        elif (colon := _colon(code, head.end())) and (body := _CODE.search(code, colon)):
            after = re.compile(rf"\n[ \t]{{0,{depth}}}[^\s)\]}}]").search(code, colon)
            end = colon + len(code[colon : after.start() if after else None].rstrip())
            name = head["name"] and ".".join([*(name for _, name in classes), head["name"]])
            if body.start() < end:
                yield name or "", head.start(), body.start(), end


def _colon(code: str, position: int) -> int | None:
    """Just after the colon that ends a header. An abstract function has none."""
    depth = 0
    for mark in _PUNCTUATION.finditer(code, position):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth == 0 and mark[0] in ":\n":
            return mark.end() if mark[0] == ":" else None
    return None


def with_embedded(scene: str, own_methods: tuple[str, ...]) -> str:
    document = parse(scene)
    for section in document.all("sub_resource"):
        source = section.get("script/source")
        # Text that is not escaped as the editor does it could come back on other lines.
        if source and quote(text := unquote(source.value)) == source.value:
            source.value = quote(rewritten(text, own_methods))
    return str(document)
