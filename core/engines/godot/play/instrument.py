"""Rewrites a game's scripts for play: a fixed clock and seeds, and a note of each function run.

Text is only ever added to a line or swapped within one, so every line keeps its number. The
rewritten scripts lie in a run's own folder; the project's files are never touched.
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from core.engines.godot import project
from core.engines.godot.runs import HOOKS_FILE
from core.engines.godot.text.document import parse, quote, unquote

HOOKS = f'preload("res://{HOOKS_FILE}")'
METHODS = {"randomize": r"(?i)(rng|rand)\w*\.$", "is_on_screen": r"(?i)notifier\w*\.$"}
"""Methods of the engine's that are replaced, and how their objects tend to be named."""

_TEXT = re.compile(
    r'#[^\n]*|"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\''
    r"|\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'",
    re.DOTALL,
)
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
_QUITS = re.compile(r"\.quit\(|OS\.kill\(")


class Span(NamedTuple):
    """A function."""

    name: str
    line: int
    last_line: int
    quits: bool


class Rewritten(NamedTuple):
    text: str
    functions: tuple[Span, ...]


@lru_cache(maxsize=8192)
def rewritten(text: str, counted_as: str, own_methods: tuple[str, ...]) -> Rewritten:
    """`counted_as`: the script's path, if its functions are to be noted.

    `own_methods`: those of METHODS that the game also has, so that a call may mean either.
    """
    code = _TEXT.sub(lambda found: (" " if found[0][0] == "#" else '"') * len(found[0]), text)
    edits = []
    for call in _CALLS.finditer(code):
        receiver = code[max(0, call.start() - 40) : call.start()]
        name = call[0].removesuffix("()")
        if name == call[0] or name not in own_methods or re.search(METHODS[name], receiver):
            edits.append((call.start(), call.end(), _REPLACEMENTS[call.lastgroup or ""]))
    edits += [
        (call.start(), call.end(), f"{HOOKS}.{call[1]}(self, ")
        for call in _DRAWS.finditer(code)
        if "func _draw(" in code and f"func {call[1]}(" not in code
    ]
    functions: list[Span] = []
    script, line, counted = json.dumps(project.resource(counted_as), ensure_ascii=False), 1, 0
    for name, start, body, end in _blocks(code):
        if not name:
            edits.append((body, body, f"{HOOKS}.spin(); "))
        elif counted_as:
            edits.append((body, body, f"{HOOKS}.hit(&{script}, {len(functions)}); "))
            line, counted = line + text.count("\n", counted, start), start
            quits = bool(_QUITS.search(code, body, end))
            functions.append(Span(name, line, line + text.count("\n", start, end), quits))
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    return Rewritten("".join([*pieces, text[position:]]), tuple(functions))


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
            source.value = quote(rewritten(text, "", own_methods).text)
    return str(document)
