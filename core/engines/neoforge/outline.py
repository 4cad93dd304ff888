"""A Java file's symbols, references and dependencies, for the index."""

from collections import defaultdict

from tree_sitter import Node, Query, QueryCursor

from core.engines.neoforge import java
from core.engines.neoforge.java import Source, field, line_of, text
from core.index.outline import Dependency, Outline, Symbol

KINDS = {
    **{kind: kind.removesuffix("_declaration") for kind in (*java.TYPES, *java.METHODS)},
    "annotation_type_declaration": "annotation",
    "enum_constant": "constant",
}
CONTAINERS = ("class_body", "interface_body", "enum_body", "enum_body_declarations")
NAMES = Query(java.LANGUAGE, "[(identifier) (type_identifier)] @name")
LONGEST_SIGNATURE = 240


def outline(path: str, content: bytes) -> Outline:
    source = Source(path, content)
    references = defaultdict(set)
    for node in QueryCursor(NAMES).captures(source.root).get("name", []):
        references[text(node)].add(line_of(node))
    prefix = f"{source.package}." if source.package else ""
    packages = [prefix, *(name[:-1] for name in source.imports if name.endswith(".*"))]
    dependencies = [
        Dependency((name, name.rpartition(".")[0]), min(references.get(java.last_name(name), [1])))
        for name in source.imports
    ]
    dependencies += [
        Dependency(tuple(package + name for package in packages), min(lines))
        for name, lines in sorted(references.items())
        if name[:1].isupper() and not name.isupper() and name not in (*source.imported, source.name)
    ]
    return Outline(
        symbols=symbols(source.root),
        references={name: sorted(lines) for name, lines in references.items()},
        dependencies=dependencies,
        aliases={prefix + source.name: path},
        entry="Mod" in source.annotations,
    )


def symbols(root: Node) -> list[Symbol]:
    found = []
    waiting = [(node, "") for node in root.named_children]
    for node, parent in waiting:
        if node.type in (*CONTAINERS, "ERROR"):
            waiting += [(child, parent) for child in node.named_children]
        elif node.type in ("field_declaration", "constant_declaration"):
            for variable in node.children_by_field_name("declarator"):
                found.append(_symbol(node, variable, "field", "value", parent))
        elif node.type in KINDS:
            found.append(_symbol(node, node, KINDS[node.type], "body", parent))
            if node.type in java.TYPES and (body := node.child_by_field_name("body")):
                waiting.append((body, field(node, "name")))
    return sorted(found, key=lambda symbol: symbol.line)


def _symbol(node: Node, named: Node, kind: str, rest: str, parent: str) -> Symbol:
    body = named.child_by_field_name(rest)
    head = (node.text or b"")[: body.start_byte - node.start_byte if body else None]
    signature = " ".join(head.decode(errors="replace").split()).rstrip(" =;")
    end = node.end_point[0] + 1
    return Symbol(
        field(named, "name"), kind, line_of(node), end, signature[:LONGEST_SIGNATURE], parent
    )
