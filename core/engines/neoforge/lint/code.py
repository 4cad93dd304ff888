"""Java that compiles, and then fails when the game loads it."""

import re

from tree_sitter import Node

from core.engines.neoforge import java
from core.engines.neoforge.java import Source, field, last_name, text
from core.engines.neoforge.lint.report import Report, as_dict, as_list
from core.engines.neoforge.mod import PROPERTIES_NEED_ID
from workspace.messages import say, term

CLIENT_PACKAGES = ("net.minecraft.client.", "com.mojang.blaze3d.")
COMMON_BASES = re.compile(r"\w*(Item|Block|Entity|Menu|Mob|Animal|Monster)")
# Minecraft calls these on a client only.
CLIENT_METHODS = ("appendHoverText", "animateTick", "initializeClient")


def check(report: Report) -> None:
    if report.mod.version >= PROPERTIES_NEED_ID:
        for source in report.sources.mentioning("Properties"):
            if re.search(rb"new [\w.]*Properties\(\)|Properties\s*\.of", source.content):
                _check_ids(report, source)
    needs = as_dict(report.manifest.get("dependencies")).values()
    sides = {
        str(need.get("side")).upper()
        for entries in needs
        for need in map(as_dict, as_list(entries))
        if need.get("modId") in ("minecraft", "neoforge")
    }
    if sides != {"CLIENT"}:
        users = (each for name in CLIENT_PACKAGES for each in report.sources.mentioning(name))
        for source in dict.fromkeys(users):
            _check_sides(report, source)


def _check_ids(report: Report, source: Source) -> None:
    made = [node for node in source.all("new") if _is_properties(source, field(node, "type"))]
    for name in ("of", "ofFullCopy", "ofLegacyCopy"):
        calls = source.calls.get(name, [])
        made += [call for call in calls if _is_properties(source, field(call, "object"))]
    for node in made:
        chain = node
        while chain.parent and chain.parent.child_by_field_name("object") == chain:
            chain = chain.parent
        user = chain.parent.parent if chain.parent else None
        if not user or "setId" in text(chain):
            continue
        if user.type == "object_creation_expression":
            name = last_name(field(user, "type"))
        elif user.type == "explicit_constructor_invocation":
            name = source.superclass
        else:
            continue
        lineage = report.sources.lineage(report.sources.named(name, source))
        base = lineage[-1].superclass if lineage else name
        if base.endswith(("Item", "Block")) and not any(b"setId" in c.content for c in lineage):
            kind = "Item" if base.endswith("Item") else "Block"
            message = say(
                "properties-without-id",
                '{name} is given properties without an id, and fails at load with "{kind} '
                'id not set". Use register{kind}(name, {name}::new) and the properties '
                "that it passes in.",
                name=name,
                kind=kind,
            )
            report.add(source.path, java.line_of(node), message, bool(report.mod.declared_version))


def _is_properties(source: Source, name: str) -> bool:
    if name == "Properties":
        return not {"java.util.Properties", "java.util.*"}.intersection(source.imports)
    return name.endswith(("Item.Properties", "Block.Properties", "BlockBehaviour.Properties"))


def _check_sides(report: Report, source: Source) -> None:
    imports = (path for path in source.imports if path.startswith(CLIENT_PACKAGES))
    client = {last_name(path) for path in imports if ".client.data." not in path}
    entry_points = {java.enclosing(each, java.TYPES) for each in source.annotations.get("Mod", [])}
    base = report.sources.lineage(source)[-1].superclass
    if not (
        entry_points or "EventBusSubscriber" in source.annotations or COMMON_BASES.fullmatch(base)
    ):
        return
    if "/client/" in source.path and not entry_points:
        return
    uses = [(node, field(node, "object")) for node in source.all("call")]
    uses += [(node, field(node, "type")) for node in source.all("new")]
    for node, name in uses:
        is_client = name in client or (name.startswith(CLIENT_PACKAGES) and "(" not in name)
        if not is_client or _is_client_only(node):
            continue
        method = java.enclosing(node, java.METHODS)
        certain = (
            java.enclosing(node, java.TYPES) in entry_points
            and (method is None or method.type == "constructor_declaration")
            and not java.enclosing(node, (*java.BRANCHES, "lambda_expression", "binary_expression"))
            and not (method and re.search(r"\breturn\b", text(method)))
        )
        effect = term("crashes here") if certain else term("crashes if it gets here")
        message = say(
            "client-class-on-server",
            "{name} exists only on a client, and a dedicated server {effect}. Move "
            "this to a class marked with Dist.CLIENT.",
            name=last_name(name),
            effect=effect,
        )
        report.add(source.path, java.line_of(node), message, certain)


def _is_client_only(node: Node) -> bool:
    for parent in java.ancestors(node):
        if parent.type in (*java.TYPES, *java.METHODS):
            marks = "".join(text(child) for child in parent.children if child.type == "modifiers")
            if "CLIENT" in marks and "DEDICATED_SERVER" not in marks:
                return True
            if field(parent, "name") in CLIENT_METHODS or "Client" in field(parent, "interfaces"):
                return True
            if "Client" in field(parent, "parameters"):
                return True
        elif parent.type == "if_statement" and re.search(
            r"Dist\b|isClient\(", field(parent, "condition")
        ):
            return True
    return False
