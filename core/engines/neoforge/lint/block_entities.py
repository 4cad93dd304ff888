"""A block that makes a block entity whose type does not list it, which throws when it is placed."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from core.engines.neoforge import java
from core.engines.neoforge.java import Source, arguments, field, last_name, text
from core.engines.neoforge.lint.registrations import Entry
from core.engines.neoforge.lint.report import Report
from core.engines.neoforge.lint.values import Evaluator, Site
from core.engines.neoforge.mod import VALIDATED_BLOCK_ENTITIES
from workspace.messages import say

ADDS_BLOCKS = ("BlockEntityTypeAddBlocksEvent", "validBlocks")
OWN_CHECK = re.compile(r"isValidBlockState|BlockEntityType\S* getType\(")
MAX_BASES = 16


def check(report: Report) -> None:
    sources = report.sources
    if not sources.mentioning("newBlockEntity") or any(map(sources.mentioning, ADDS_BLOCKS)):
        return
    reader = _Reader(report)
    blocks = report.registries["block"].entries.values()
    holders = {block.holder for block in blocks}
    for block in blocks:
        kind = block.holder and reader.type_made_by(block)
        listed = reader.blocks_of(kind) if kind else None
        # Whatever is not a registered block may stand for any number of them.
        if kind and listed is not None and listed <= holders and block.holder not in listed:
            message = say(
                "block-not-in-entity-type",
                "The block {name} makes a block entity of the type {type}, which does not list "
                "it, and since 1.21.1 that makes placing it fail. Add it to that type's blocks.",
                name=block.id,
                type=field(kind.node, "name"),
            )
            certain = block.certain and report.mod.version >= VALIDATED_BLOCK_ENTITIES
            report.add(block.source.path, block.line, message, certain)


class _Reader:
    def __init__(self, report: Report) -> None:
        self.sources, self.evaluator = report.sources, Evaluator(report.sources)

    def type_made_by(self, block: Entry) -> Site | None:
        """The field that holds the type of the block's entity, where there is no doubt of it."""
        classes = (self._class(name, block.source) for name in sorted(block.constructed))
        methods = [found for each in classes if (found := self._factory_of(each))]
        if len(methods) != 1 or "newBlockEntity" in block.code:
            return None
        source, method = methods[0]
        body = arguments(method, "body")
        if len(body) != 1 or body[0].type != "return_statement":
            return None
        made = body[0].named_children[0]
        if made.type == "method_invocation" and field(made, "name") == "create":
            return self._holder(source, made.child_by_field_name("object"))
        entity = self._class(last_name(field(made, "type")), source)
        if made.type != "object_creation_expression" or not entity:
            return None
        given = [
            arguments(call)[:1]
            for constructor in _members(entity.node, "constructor_declaration")
            if len(arguments(constructor, "parameters")) == len(arguments(made))
            for call in arguments(constructor, "body")
            if call.type == "explicit_constructor_invocation"
        ]
        return self._holder(entity.source, given[0][0]) if len(given) == 1 and given[0] else None

    def blocks_of(self, kind: Site) -> set[Site | None] | None:
        """The fields that a type's declaration lists. None if that cannot be read."""
        source = kind.source
        makers = [
            node
            for node in (*source.calls.get("of", []), *source.all("new"))
            if re.search(
                r"\bBlockEntityType\b|^Builder$", field(node, "object") or field(node, "type")
            )
            and kind.node in java.ancestors(node)
        ]
        if len(makers) != 1 or makers[0].named_children[-1].type == "class_body":
            return None
        entities = [
            self.sources.named(name, source) for name in re.findall(r"(\w+)::new", text(makers[0]))
        ]
        lineages = (each for entity in entities for each in self.sources.lineage(entity or source))
        if any(OWN_CHECK.search(each.body) for each in lineages):
            return None
        given = [
            node for node in arguments(makers[0])[1:] if text(node) not in ("true", "false", "null")
        ]
        if len(given) == 1 and re.match(r"\w*Set\.of\(", text(given[0])):
            given = arguments(given[0])
        listed = {self._holder(source, node) for node in given}
        return None if None in listed else listed

    def _holder(self, source: Source, node: Node | None) -> Site | None:
        """The field in `FIELD.get()`."""
        owner = node.child_by_field_name("object") if node else None
        if not node or not owner or field(node, "name") not in ("get", "value"):
            return None
        return self.evaluator.declaration(Site(source, owner))

    def _factory_of(self, block: Site | None) -> Site | None:
        """`newBlockEntity`, in the class or in the nearest of its bases."""
        for _ in range(MAX_BASES):
            if block is None:
                break
            for method in _members(block.node, "method_declaration"):
                if field(method, "name") == "newBlockEntity":
                    return Site(block.source, method)
            base = field(block.node, "superclass").removeprefix("extends")
            block = self._class(last_name(base), block.source)
        return None

    def _class(self, name: str, seen_from: Source) -> Site | None:
        for source in filter(None, (seen_from, self.sources.named(name, seen_from))):
            named = [node for node in source.all("class") if field(node, "name") == name]
            if len(named) == 1:
                return Site(source, named[0])
        return None


def _members(owner: Node, kind: str) -> Iterator[Node]:
    return (member for member in arguments(owner, "body") if member.type == kind)
