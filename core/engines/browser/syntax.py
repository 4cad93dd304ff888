"""Parses scripts with tree-sitter, and pages with the standard library."""

from collections.abc import Iterator
from functools import cache
from html.parser import HTMLParser
from typing import NamedTuple

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from core.engines.browser.project import TYPESCRIPT

SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
MAX_PARTS = 6


@cache
def _language(kind: str) -> Language:
    grammars = {
        "js": tree_sitter_javascript.language,
        "ts": tree_sitter_typescript.language_typescript,
        "tsx": tree_sitter_typescript.language_tsx,
    }
    return Language(grammars[kind]())


def parse(source: bytes, path: str = "") -> Node:
    kind = "tsx" if path.endswith(".tsx") else "ts" if path.endswith(TYPESCRIPT) else "js"
    return Parser(_language(kind)).parse(source).root_node


def walk(root: Node) -> Iterator[tuple[Node, Node, str | None]]:
    """Each node below the root in source order, with its parent and its field there."""
    cursor, parents = root.walk(), [root]
    if not cursor.goto_first_child():
        return
    while node := cursor.node:
        yield node, parents[-1], cursor.field_name
        if cursor.goto_first_child():
            parents.append(node)
            continue
        while not cursor.goto_next_sibling():
            parents.pop()
            if not parents:
                return
            cursor.goto_parent()


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def width(text: str) -> int:
    """In UTF-16 units, as V8 counts columns."""
    return len(text.encode("utf-16-le", errors="replace")) // 2


def operands(expression: str) -> list[str]:
    """The values that an expectation compares, for the message when it fails."""
    found, waiting = [], [parse(f"({expression}\n)".encode())]
    joints = ("program", "expression_statement", "parenthesized_expression")
    while waiting:
        node = waiting.pop()
        if node.type in (*joints, "binary_expression", "unary_expression"):
            waiting += reversed(node.named_children)
            continue
        if node.type in (
            "identifier",
            "member_expression",
            "subscript_expression",
            "call_expression",
        ):
            found.append(text(node))
        # Of `text("#score").includes("8")`, the text says more than "false" does.
        called = node.child_by_field_name("function")
        if called and text(called).endswith((".includes", ".startsWith", ".endsWith")):
            found[-1] = text(called.child_by_field_name("object"))
    return list(dict.fromkeys(found))[:MAX_PARTS]


class Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    line: int


class Markup(HTMLParser):
    """A page's tags, and the scripts and styles inside it. Those keep their places."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.tags: list[Tag] = []
        self.scripts: list[bytes] = []
        self.styles: list[str] = []
        self._inside: Tag | None = None
        self._lines = source.split("\n")
        self.feed(source)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._inside = Tag(tag, {name: value or "" for name, value in attrs}, self.getpos()[0])
        self.tags.append(self._inside)

    def handle_endtag(self, tag: str) -> None:
        self._inside = None

    def handle_data(self, data: str) -> None:
        match self._inside:
            case Tag("style", _, _):
                self.styles.append("\n" * (self.getpos()[0] - 1) + data)
            case Tag("script", attributes, _) if "src" not in attributes:
                if attributes.get("type", "").lower() in SCRIPT_TYPES:
                    row, column = self.getpos()
                    indent = " " * width(self._lines[row - 1][:column])
                    self.scripts.append(("\n" * (row - 1) + indent + data).encode())
