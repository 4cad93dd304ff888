"""What one script or page declares, uses and loads."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

from tree_sitter import Node

from core.engines.browser import ENGINE, project, syntax
from core.engines.browser.driver.site import LIBRARY
from core.engines.browser.syntax import line, text
from core.index.outline import Dependency, Outline, Symbol
from core.index.store import index_of
from workspace.git.tree import Tree

LARGEST = 1 << 20
LONGEST_LINE = 5000
LONGEST_MEAN_LINE = 250
FUNCTIONS = ("function_expression", "arrow_function", "generator_function")
DECLARATIONS = {
    **dict.fromkeys(("function_declaration", "generator_function_declaration"), "function"),
    **dict.fromkeys(("class_declaration", "abstract_class_declaration"), "class"),
    **{"method_definition": "method", "interface_declaration": "interface"},
    **{"type_alias_declaration": "type", "enum_declaration": "enum"},
}
# Where each kind of node keeps the name that it gives to its value.
BINDINGS = {
    "variable_declarator": ("name", "value"),
    "assignment_expression": ("left", "right"),
    "pair": ("key", "value"),
    "field_definition": ("property", "value"),
    "public_field_definition": ("name", "value"),
}
STATEMENT = re.compile(
    r"(expression|if|for|for_in|while|do|switch|return|throw|break|continue)_statement"
    r"|(lexical|variable)_declaration"
)
DECLARING = re.compile(r"parameter|_pattern$|^import_|^namespace_|^export_specifier|^jsx_")
NAMES = re.compile(r"identifier(_pattern)?$")
ASSET = re.compile(
    r"(?i)[\w./ @%()-]*\w\."
    r"(png|jpe?g|gif|webp|svg|mp3|ogg|wav|m4a|json|glb|gltf|ttf|woff2?|mp4|webm|xml)"
)
ELSEWHERE = re.compile(r"(?i)^([a-z][a-z0-9+.-]*:|//|#|$)|[{<%$]\D\D")


@dataclass
class Facts:
    imports: list[tuple[str, int]] = field(default_factory=list)
    assets: list[tuple[str, int]] = field(default_factory=list)
    """Strings that look like the path of a picture, a sound or data."""
    syntax_errors: list[int] = field(default_factory=list)
    read: dict[str, int] = field(default_factory=dict)
    """Each variable that is read, with the first line where it is."""
    declared: set[str] = field(default_factory=set)
    """In any scope. Also what is assigned to, or asked about with `typeof`."""
    called: dict[str, int] = field(default_factory=dict)
    """Each method that is called, with the first line where it is."""
    members: set[str] = field(default_factory=set)
    """Every other name of a property, and every string that could be one."""
    constants: set[str] = field(default_factory=set)
    """The top-level names that stand for a number or a string for good."""
    statements: list[tuple[int, int]] = field(default_factory=list)
    """The line of each that does something, and its column as V8 counts it."""


def outlines_of(tree: Tree, paths: Iterable[str]) -> dict[str, Outline]:
    known = index_of(ENGINE, tree).outlines
    return {path: known.get(path) or Outline() for path in paths}


def facts_of(found: Outline | None) -> Facts:
    return found.facts if found and isinstance(found.facts, Facts) else Facts()


def outline(path: str, content: bytes) -> Outline:
    is_page = path.lower().endswith(project.PAGES)
    if len(content) > LARGEST or LIBRARY.search(path) or (not is_page and _is_minified(content)):
        return Outline()
    reader = _Reader()
    source = content.decode("utf-8-sig", errors="replace")
    loads: list[tuple[str, int]] = []
    if is_page:
        # The parser gives up on a few malformed declarations.
        with suppress(AssertionError):
            markup = syntax.Markup(source)
            loads = [(tag.attributes.get("src", ""), tag.line) for tag in markup.tags]
            for script in markup.scripts:
                reader.read(script)
    else:
        reader.read(source.encode(), path)
    loads += [found for found in reader.facts.imports if found[0].startswith((".", "/"))]
    dependencies = [
        Dependency(module_paths(target), at)
        for name, at in loads
        if (target := resolved(path, name))
    ]
    dependencies += [
        Dependency((name.lstrip("./"), f"public/{name.lstrip('./')}"), at)
        for name, at in reader.facts.assets
    ]
    entry = path == project.INDEX
    return Outline(reader.symbols, dict(reader.references), dependencies, {}, entry, reader.facts)


def _is_minified(script: bytes) -> bool:
    """Some minifiers wrap their lines at about 500 characters."""
    lengths = [len(line) for line in script.split(b"\n")]
    is_dense = len(script) > max(LONGEST_LINE, LONGEST_MEAN_LINE * len(lengths))
    return is_dense or max(lengths) > LONGEST_LINE


def resolved(source: str, address: str, root: str = "") -> str | None:
    """The path that an address in this file stands for. None if it is not the project's."""
    if ELSEWHERE.search(address := address.strip()):
        return None
    if not (name := unquote(re.split("[?#]", address)[0]).replace("\\", "/")):
        return None
    start = posixpath.join("/", root if name.startswith("/") else posixpath.dirname(source))
    return posixpath.normpath(posixpath.join(start, name.lstrip("/"))).lstrip("/")


def module_paths(path: str) -> tuple[str, ...]:
    """What a bundler tries for an import."""
    stem = re.sub(r"\.[cm]?jsx?$", "", path)
    endings = (*project.SCRIPTS, ".json", ".d.ts")
    return (path, *(stem + end for end in endings), *(f"{path}/index{end}" for end in endings))


def qualified(symbol: Symbol) -> str:
    return f"{symbol.parent}.{symbol.name}" if symbol.parent else symbol.name


class _Reader:
    def __init__(self) -> None:
        self.symbols: list[Symbol] = []
        self.references: dict[str, list[int]] = defaultdict(list)
        self.facts = Facts()
        self._around: list[tuple[int, str]] = []

    def read(self, source: bytes, path: str = "") -> None:
        root = syntax.parse(source, path)
        self._around, broken = [], root.is_error
        if broken:
            self.facts.syntax_errors.append(root.end_point[0] + 1)
        for node, parent, place in syntax.walk(root):
            kind = node.type
            if not broken and (broken := node.is_error or node.is_missing):
                self.facts.syntax_errors.append(line(node))
            if _does_something(node, parent, place):
                before = source[node.start_byte - node.start_point[1] : node.start_byte].decode()
                self.facts.statements.append((line(node), syntax.width(before)))
            if NAMES.search(kind):
                self._name(node, parent, place)
            elif kind == "string":
                self._string(node, parent, place)
            elif kind in DECLARATIONS:
                self._declare(
                    node, text(node.child_by_field_name("name")), DECLARATIONS[kind], node
                )
            elif kind in BINDINGS:
                self._bind(node, parent)

    def _name(self, node: Node, parent: Node, place: str | None) -> None:
        name, lines = text(node), self.references[text(node)]
        if line(node) not in lines[-1:]:
            lines.append(line(node))
        assigned = place == "left" and parent.type in ("assignment_expression", "for_in_statement")
        asked = parent.type == "unary_expression" and text(parent).startswith("typeof")
        is_global = place == "property" and text(parent).startswith(
            ("window.", "globalThis.", "self.")
        )
        after = parent.next_sibling if place == "property" else None
        if after and after.type == "arguments" and not parent.prev_sibling:
            self.facts.called.setdefault(name, line(node))
            return
        if "property" in node.type:
            self.facts.members.add(name)
        declares = place in ("name", "parameter") or DECLARING.search(parent.type)
        if declares or assigned or asked or is_global:
            self.facts.declared.add(name)
        elif node.type in ("identifier", "shorthand_property_identifier"):
            self.facts.read.setdefault(name, line(node))

    def _string(self, node: Node, parent: Node, place: str | None) -> None:
        value = text(node)[1:-1]
        call = parent.prev_sibling if parent.type == "arguments" else None
        if place == "source" or (call and call.type == "import"):
            self.facts.imports.append((value, line(node)))
        elif value.isidentifier():
            self.facts.members.add(value)
        elif len(value) < 200 and ASSET.fullmatch(value) and parent.type != "binary_expression":
            self.facts.assets.append((value, line(node)))

    def _bind(self, node: Node, parent: Node) -> None:
        name, value = map(node.child_by_field_name, BINDINGS[node.type])
        if not name or not re.fullmatch(r"[\w$.#]+", label := text(name).strip("'\"")):
            return
        if value and value.type in FUNCTIONS:
            self._declare(node, label, "function", value)
        elif node.type == "variable_declarator" and _is_top_level(parent):
            if value and value.type in ("number", "string") and text(parent.child(0)) == "const":
                self.facts.constants.add(label)
            self._declare(
                node, label, "class" if value and value.type == "class" else "variable", value
            )

    def _declare(self, node: Node, label: str, kind: str, value: Node | None) -> None:
        self._around = [outer for outer in self._around if outer[0] > node.start_byte]
        *owners, name = [
            part for part in label.split(".") if part not in ("this", "prototype")
        ] or [label]
        parent = owners[-1] if owners else self._around[-1][1] if self._around else ""
        body = value and value.child_by_field_name("body")
        head = (node.text or b"")[: body.start_byte - node.start_byte if body else 100]
        signature = " ".join(head.decode(errors="replace").split())[:160]
        self.symbols.append(
            Symbol(name, kind, line(node), node.end_point[0] + 1, signature, parent)
        )
        self._around.append((node.end_byte, name))


def _does_something(node: Node, parent: Node, place: str | None) -> bool:
    """Naming a function does not: its line would count as reached though it never ran."""
    if parent.type == "arrow_function":
        return place == "body" and node.type != "statement_block"
    if not STATEMENT.fullmatch(node.type) or parent.type == "ambient_declaration":
        return False
    first = node.named_child(0) if node.named_child_count else None
    if first and first.type in ("variable_declarator", "assignment_expression"):
        value = first.child_by_field_name(BINDINGS[first.type][1])
        return bool(value and value.type not in FUNCTIONS)
    return not (node.type == "expression_statement" and first and first.type == "string")


def _is_top_level(declaration: Node) -> bool:
    return bool(declaration.parent and declaration.parent.type in ("program", "export_statement"))
