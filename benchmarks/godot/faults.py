"""Plants faults in a Godot game by plain text search, so that Playproof's parsers have no say."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from workspace.git.tree import Tree

CODE = r"(?m)^[^#\n]*?"
"""What precedes a match that is not in a comment."""
MISSPELLINGS = {
    "node path": (".gd", rf'{CODE}(?:\$"?|get_node\(\^?")(?P<name>[A-Za-z]\w+)'),
    "action": (".gd", rf'{CODE}\b(?:is_action\w*|get_axis|get_vector)\(&?"(?P<name>\w+)"'),
    "animation": (".gd", rf'{CODE}(?:\.play\(|\.animation = )&?"(?P<name>\w+)"'),
    "signal method": (".tscn", r'(?m)^\[connection .* method="(?P<name>\w+)"'),
}
KINDS = ("undeclared name", "null", *MISSPELLINGS, "missing resource")


class Fault(NamedTuple):
    kind: str
    path: str
    line: int
    text: str
    """The whole file, with the fault in it."""


def planted(tree: Tree, seed: str) -> list[Fault]:
    """One of each kind that the game has a place for."""
    paths = sorted(path for path in tree.files if path.endswith((".gd", ".tscn")))
    texts = {path: tree.text(path) for path in paths if not path.startswith("addons/")}
    faults = []
    for kind in KINDS:
        places = [(path, *edit) for path in texts for edit in _edits(kind, path, texts[path])]
        if places:
            path, start, end, new = random.Random(f"{seed} {kind}").choice(places)
            before, after = texts[path][:start], texts[path][end:]
            faults.append(Fault(kind, path, before.count("\n") + 1, before + new + after))
    return faults


def _edits(kind: str, path: str, text: str) -> Iterator[tuple[int, int, str]]:
    if kind in MISSPELLINGS:
        suffix, pattern = MISSPELLINGS[kind]
        for match in re.finditer(pattern, text) if path.endswith(suffix) else ():
            yield *match.span("name"), f"{match['name']}x"
    elif kind == "missing resource":
        # Without its UID, or the engine would still find the file.
        for match in re.finditer(r'(?: uid="[^"]*")? path="(res://[^"]+)(\.\w+)" id=', text):
            yield *match.span(), f' path="{match[1]}_gone{match[2]}" id='
        for match in re.finditer(rf'{CODE}load\("res://[^"]+?()\.\w+"\)', text):
            yield *match.span(1), "_gone"
    elif kind == "null" and path.endswith(".gd"):
        # In any function, whether or not a player could get there.
        for match in re.finditer(r"(?m)^func .*:\r?\n(?=(\t+| +)\S)", text):
            lines = f"{match[1]}var planted: Node = null\n{match[1]}planted.get_name()\n"
            yield match.end(), match.end(), lines
    elif kind == "undeclared name" and path.endswith(".gd"):
        for name in sorted(set(re.findall(r"\bvar (\w+)", text))):
            use = rf"(?m)^[\t ]+[^#\"'\n]*?(?<![\w.$/%])(?<!var )(?<!for )({name})\b(?! *[:=]|\()"
            for match in re.finditer(use, text):
                yield *match.span(1), f"{name}_xq"
