"""Finds where statements begin in GDScript, so that something can be put before each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["class", "property", "match", "code"]

_TOKENS = re.compile(r"\\\s+|(?:\A|\n)\s*|[][(){},]|:(?!=)|\bfunc\b")
_LINE_END = re.compile(r"[ \t\r]*(\n|\Z)")
_HEADERS: dict[Kind, re.Pattern[str]] = {
    "class": re.compile(r"(@\w+(\([^()\n]*\))?[ \t]+)*(static[ \t]+)?func\b"),
    "property": re.compile(r"[gs]et\b"),
    "match": re.compile(r"[^,)\]}]"),
    "code": re.compile(r"(elif|else)\b"),
}
_BLANK = re.compile(r"[\s\\]*")


@dataclass
class _Block:
    kind: Kind
    depth: int
    """Of brackets. Only the body of a lambda can lie inside any."""
    indent: int
    start: int = 0
    """Of its current line."""
    awaits_body: bool = False
    """That line is no statement itself, as `else:` is none, but one may follow its colon."""


def statements(code: str) -> Iterator[int]:
    """The first on each line that runs in a function. `code` has its strings and comments blanked.

    Nothing is given where the text is not understood.
    """
    blocks, depth = [_Block("class", 0, 0)], 0
    opening: Kind | None = None
    functions: set[int] = set()  # The depths at which a `func` has not had its colon yet.
    for token in _TOKENS.finditer(code):
        text, end = token[0], token.end()
        if not text.strip():
            indent = len(text.rpartition("\n")[2])
            if opening:
                blocks.append(_Block(opening, depth, indent))
            while blocks[1:] and blocks[-1].depth == depth and indent < blocks[-1].indent:
                blocks.pop()
            opening, block = None, blocks[-1]
            if block.depth == depth and end < len(code):
                functions.discard(depth)
                block.start, block.awaits_body = end, bool(_HEADERS[block.kind].match(code, end))
                if block.kind == "code" and not block.awaits_body and code[end] not in "@,)]}":
                    yield end
        elif text == "func":
            functions.add(depth)
        elif text == ":":
            block, is_function = blocks[-1], depth in functions
            functions.discard(depth)
            if _LINE_END.match(code, end):
                if is_function or block.depth == depth:
                    opening = "code" if is_function else _opened(block, code[block.start : end])
            elif block.depth == depth and block.awaits_body:
                block.awaits_body = False
                if blank := _BLANK.match(code, end):
                    yield blank.end()
        elif text in "([{":
            depth += 1
        elif text in ")]}":
            depth = max(0, depth - 1)
            while blocks[-1].depth > depth:
                blocks.pop()
        elif text == "," and depth and blocks[-1].kind != "match":
            while blocks[-1].depth == depth:
                blocks.pop()


def _opened(outer: _Block, header: str) -> Kind:
    if outer.kind == "class":
        return "class" if re.search(r"\bclass\b", header) else "property"
    return "match" if re.search(r"(^|[:;)])\s*(?<!\.)match\b(?!\s*:)", header) else "code"
