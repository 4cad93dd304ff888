"""GDScript as tokens and statements. The published grammar has no wheel for Linux on arm64."""

import re
from collections import defaultdict
from typing import NamedTuple

from core.engines.godot.text.document import unescape

_TOKEN = re.compile(
    r"""[^\S\n]*+(
        \n[ \t]*+
      | [r&^]?(?: \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")?
                | '''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
                | "(?:[^"\\]++|\\.)*+"? | '(?:[^'\\]++|\\.)*+'? )
      | @?\w++ | \#[^\n]*+ | \\\r?\n | [-+*/%:=!<>]= | -> | \S | \Z
    )""",
    re.VERBOSE | re.DOTALL,
)
_TEXT = re.compile(
    r'#[^\n]*|"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\''
    r"|\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'",
    re.DOTALL,
)
_KEYWORDS = """and as assert await break breakpoint class class_name const continue elif else enum
extends false for func if in is match not null or pass return self signal static super true var
void when while"""
KEYWORDS = frozenset(_KEYWORDS.split())
NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def blanked(text: str) -> str:
    """Its comments are spaces and its strings are quotes, so that neither is taken for code."""
    return _TEXT.sub(lambda found: (" " if found[0][0] == "#" else '"') * len(found[0]), text)


class Statement(NamedTuple):
    start: int
    end: int
    indent: int


class Tokens:
    """Comments and line breaks are left out. Empty tokens pad the end, so looking about is safe."""

    def __init__(self, source: str, first_line: int = 1) -> None:
        self.texts: list[str] = []
        self.lines: list[int] = []
        self.names: dict[str, list[int]] = defaultdict(list)
        """The positions of each identifier, and of `$` and `%`."""
        self.strings: list[int] = []
        self.closers: dict[int, int] = {}
        """Where each bracket is closed."""
        self.statements: list[Statement] = []
        self.broken = False
        texts, lines, names = self.texts, self.lines, self.names
        line, start, indent = first_line - 1, 0, 0
        opened: list[int] = []
        for token in _TOKEN.findall(f"\n{source}\n"):
            first = token[:1]
            if first == "\n":
                line += 1
                if not opened:
                    if len(texts) > start:
                        self.statements.append(Statement(start, len(texts), indent))
                    start, indent = len(texts), len(token) - 1
                continue
            if token.isidentifier() or token == "$" or token == "%":
                names[token].append(len(texts))
            elif step := NESTING.get(token):
                if step > 0:
                    opened.append(len(texts))
                elif opened:
                    self.closers[opened.pop()] = len(texts)
                else:
                    self.broken = True
            elif first in "#\\":
                line += token.endswith("\n")
                continue
            elif is_string(token):
                self.strings.append(len(texts))
                texts.append(token)
                lines.append(line)
                line += token.count("\n")
                continue
            texts.append(token)
            lines.append(line)
        if len(texts) > start:  # A bracket or a string was left open.
            self.broken = True
            self.statements.append(Statement(start, len(texts), indent))
        texts += [""] * 8
        lines += [line] * 8

    def arguments(self, opening: int) -> list[tuple[int, int]]:
        """The span of each argument in the brackets that open here."""
        spans: list[tuple[int, int]] = []
        start = position = opening + 1
        end = self.closers.get(opening, start)
        while position < end:
            if self.texts[position] == ",":
                spans.append((start, position))
                start = position + 1
            position = self.closers.get(position, position) + 1
        return [*spans, (start, end)] if start < end else spans


def is_string(token: str) -> bool:
    return '"' in token[:2] or "'" in token[:2]


def string_value(token: str) -> str:
    body = token.lstrip("r&^")
    size = 3 if body[:3] in ('"""', "'''") else 1
    return body[size:-size] if token[0] == "r" else unescape(body[size:-size])
