"""Java sources through tree-sitter. A file is parsed only once a question needs it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

import pygit2
import tree_sitter_java
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from core.engines.neoforge.mod import Mod

LANGUAGE = Language(tree_sitter_java.language())
TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
METHODS = ("method_declaration", "constructor_declaration")
BRANCHES = (
    *("if_statement", "switch_expression", "ternary_expression", "try_statement"),
    *("for_statement", "enhanced_for_statement", "while_statement"),
)
PARTS = Query(
    LANGUAGE,
    """
    (method_invocation) @call
    (object_creation_expression) @new
    (variable_declarator) @variable
    (class_declaration) @class
    [(annotation) (marker_annotation)] @annotation
    """,
)


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def last_name(qualified: str) -> str:
    return qualified.partition("<")[0].rpartition(".")[2].strip()


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def arguments(node: Node, name: str = "arguments") -> list[Node]:
    holder = node.child_by_field_name(name)
    return [child for child in holder.named_children if not child.is_extra] if holder else []


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def enclosing(node: Node, kinds: tuple[str, ...]) -> Node | None:
    return next((parent for parent in ancestors(node) if parent.type in kinds), None)


def annotation_values(annotation: Node) -> dict[str, Node]:
    values = {}
    for argument in arguments(annotation):
        value = argument.child_by_field_name("value")
        is_pair = argument.type == "element_value_pair" and value
        values[field(argument, "key") or "value"] = value if is_pair and value else argument
    return values


@lru_cache(maxsize=16)
def parse(content: bytes) -> Node:
    return Parser(LANGUAGE).parse(content.removeprefix(b"\xef\xbb\xbf")).root_node


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.content = path, content
        self.name = posixpath.basename(path).removesuffix(".java")

    @cached_property
    def root(self) -> Node:
        return parse(self.content)

    @cached_property
    def _parts(self) -> dict[str, list[Node]]:
        return QueryCursor(PARTS).captures(self.root)

    def all(self, part: str) -> list[Node]:
        return sorted(self._parts.get(part, []), key=lambda node: node.start_byte)

    @cached_property
    def calls(self) -> dict[str, list[Node]]:
        return self._by_name("call")

    @cached_property
    def variables(self) -> dict[str, list[Node]]:
        return self._by_name("variable")

    @cached_property
    def annotations(self) -> dict[str, list[Node]]:
        return self._by_name("annotation")

    @cached_property
    def package(self) -> str:
        return next(iter(self._named_by("package_declaration")), "")

    @cached_property
    def imports(self) -> list[str]:
        return self._named_by("import_declaration")

    @cached_property
    def imported(self) -> dict[str, str]:
        return {last_name(path): path for path in self.imports}

    @cached_property
    def body(self) -> str:
        """Without the imports, which mention much that the code need not do."""
        return self.content.rpartition(b"\nimport ")[2].decode(errors="replace")

    @cached_property
    def superclass(self) -> str:
        own = (node for node in self.root.children if field(node, "name") == self.name)
        return next((last_name(field(node, "superclass")[len("extends") :]) for node in own), "")

    def _by_name(self, part: str) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.all(part):
            found[last_name(field(node, "name"))].append(node)
        return dict(found)

    def _named_by(self, kind: str) -> list[str]:
        statements = (node for node in self.root.children if node.type == kind)
        return [text(node).rstrip("; \t").split()[-1] for node in statements]


@lru_cache(maxsize=4096)
def _source(git: pygit2.Repository, path: str, blob: str) -> Source:
    return Source(path, git[blob].read_raw())


class Sources:
    def __init__(self, mod: Mod) -> None:
        files = mod.tree.files
        self.all = [_source(mod.tree.git, path, files[path].blob) for path in mod.java_paths]
        self._by_name: dict[str, list[Source]] = defaultdict(list)
        self._mentions: dict[str, list[Source]] = {}
        for source in self.all:
            self._by_name[source.name].append(source)

    def mentioning(self, word: str) -> list[Source]:
        if word not in self._mentions:
            wanted = word.encode()
            self._mentions[word] = [source for source in self.all if wanted in source.content]
        return self._mentions[word]

    def named(self, name: str, seen_from: Source) -> Source | None:
        """The project's class that a simple name stands for in a file."""
        choices = self._by_name.get(name, [])
        if choices and (imported := seen_from.imported.get(name)):
            ending = f"/{imported.replace('.', '/')}.java"
            choices = [source for source in choices if source.path.endswith(ending)]
        elif len(choices) > 1:
            choices = [source for source in choices if source.package == seen_from.package]
        return choices[0] if len(choices) == 1 else None

    def lineage(self, source: Source | None) -> list[Source]:
        """A class and those of the project that it extends."""
        found: list[Source] = []
        while source and source not in found:
            found.append(source)
            source = self.named(source.superclass, source)
        return found


@lru_cache(maxsize=4)
def sources_of(mod: Mod) -> Sources:
    return Sources(mod)
