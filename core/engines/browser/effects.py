"""Whether an expression only reads, judged by its source and that of the functions it calls.

A call is known by its name alone. Whatever is not known to read is taken to write.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from tree_sitter import Node

from core.engines.browser import project, syntax
from core.engines.browser.outline import BINDINGS, FUNCTIONS
from core.engines.browser.syntax import text
from core.index.outline import Outline
from workspace.git.tree import Tree

HELPERS = "$ $$ text shows visible scene phaser module"
TAKE_CALLBACKS = "some every filter map flatMap find findIndex findLast findLastIndex reduce"
BUILT_IN = """
    Array Boolean Date Error Map Number RegExp Set String parseInt parseFloat stringify parse now
    at concat flat from includes indexOf lastIndexOf join slice keys values entries fromEntries
    charAt charCodeAt endsWith startsWith match matchAll padEnd padStart repeat replace replaceAll
    search split substr substring test trim trimEnd trimStart localeCompare valueOf
    checkVisibility closest contains elementFromPoint item matches querySelector querySelectorAll
"""
OF_LIBRARIES = """
    angleTo center clone dist distance dot dt equals exists height len length lengthSq overlaps time
    vec2 width worldPos screenPos curAnim hp Vector Vector2 Vector3 Between
"""
READERS = frozenset(f"{HELPERS} {TAKE_CALLBACKS} {BUILT_IN} {OF_LIBRARIES}".split())
READS_BY_CUSTOM = re.compile(r"(get|is|has|can|count|find|distance|intersects|to)($|[A-Z])")
REARRANGERS = ("push", "pop", "shift", "unshift", "splice", "sort", "reverse", "add", "set")
FRESH = ("array", "object", "new_expression")
TARGETS = {
    "assignment_expression": "left",
    "augmented_assignment_expression": "left",
    "update_expression": "argument",
}


class Effects:
    def __init__(self, tree: Tree, outlines: Mapping[str, Outline]) -> None:
        self._tree, self._outlines = tree, outlines
        self._functions_in = cache(self._read_functions)
        self.may_write = cache(self._may_write)

    def _may_write(self, expression: str) -> bool:
        return self._writes(syntax.parse(f"({expression}\n)".encode()), set())

    def _writes(self, code: Node, followed: set[str]) -> bool:
        nodes = [node for node, _, _ in syntax.walk(code)]
        local = dict(_locals(code))

        def is_fresh(node: Node | None) -> bool:
            """Made by this very code, so that changing it changes nothing of the game's."""
            node = local.get(text(node)) or node
            copies = _callee(node) in ("filter", "map", "slice", "split", "from", "keys", "values")
            return bool(node and node.type in FRESH) or copies

        for node in nodes:
            if node.type in TARGETS or text(node.child_by_field_name("operator")) == "delete":
                target = node.child_by_field_name(TARGETS.get(node.type, "argument"))
                owner = target and target.child_by_field_name("object")
                if not (is_fresh(owner) if owner else text(target) in local):
                    return True
            elif name := _callee(node):
                called = node.child_by_field_name("function")
                owner = called and called.child_by_field_name("object")
                is_harmless = (text(owner) == "Math" and name != "random") or (
                    name in REARRANGERS and is_fresh(owner)
                )
                names = [] if is_harmless else [name, *_callbacks(node, name)]
                if any(self._call_writes(one, followed) for one in names):
                    return True
        return False

    def _call_writes(self, name: str, followed: set[str]) -> bool:
        if name in followed:
            return False
        followed.add(name)
        is_helper = name in HELPERS.split()
        files = (
            path
            for path, outline in self._outlines.items()
            # A method that happens to be named like a helper is not what an expression calls.
            if any(one.name == name and not (one.parent and is_helper) for one in outline.symbols)
        )
        if own := [code for path in files for code in self._functions_in(path).get(name, ())]:
            return any(self._writes(code, followed) for code in own)
        return not (name in READERS or READS_BY_CUSTOM.match(name))

    def _read_functions(self, path: str) -> dict[str, list[Node]]:
        source = self._tree.text(path)
        is_page = path.lower().endswith(project.PAGES)
        found: dict[str, list[Node]] = {}
        for script in syntax.Markup(source).scripts if is_page else [source.encode()]:
            for node, parent, _ in syntax.walk(syntax.parse(script, path)):
                if node.type in ("function_declaration", "method_definition"):
                    name = node.child_by_field_name("name")
                elif node.type in FUNCTIONS and parent.type in BINDINGS:
                    name = parent.child_by_field_name(BINDINGS[parent.type][0])
                else:
                    continue
                found.setdefault(text(name).strip("'\"").rpartition(".")[2], []).append(node)
        return found


def _last_name(node: Node) -> str:
    return text(node.child_by_field_name("property") or node)


def _callee(node: Node | None) -> str:
    called = node and (
        node.child_by_field_name("function") or node.child_by_field_name("constructor")
    )
    return _last_name(called) if called else ""


def _callbacks(call: Node, name: str) -> list[str]:
    """A function that is passed by name. One that is written in place is read where it stands."""
    arguments = call.child_by_field_name("arguments")
    given = arguments.named_children[:1] if arguments and name in TAKE_CALLBACKS.split() else []
    return [_last_name(one) for one in given if one.type in ("identifier", "member_expression")]


def _locals(code: Node) -> Iterator[tuple[str, Node | None]]:
    """The variables and parameters that it declares, each with its first value."""
    for node, parent, place in syntax.walk(code):
        if node.type != "identifier":
            continue
        if parent.type == "variable_declarator" and place == "name":
            yield text(node), parent.child_by_field_name("value")
        elif place == "parameter" or "parameter" in parent.type:
            yield text(node), None
