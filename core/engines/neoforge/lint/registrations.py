"""The items, blocks, sounds and test functions that a mod's code registers."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from core.engines.neoforge import java
from core.engines.neoforge.java import Source, arguments, last_name, sources_of, text
from core.engines.neoforge.lint.values import Evaluator, Site, Value
from core.engines.neoforge.mod import Id, Mod

REGISTRIES = {"ITEM": "item", "BLOCK": "block", "SOUND_EVENT": "sound", "TEST_FUNCTION": "test"}
FACTORIES = {"createItems": "item", "createBlocks": "block"}
# What comes before a registry's name where code registers without a DeferredRegister.
DIRECT = r"(?:(?i:register\w*|getRegistry\w*|equals)\(|==)"
METHODS = (
    *("register", "registerItem", "registerSimpleItem", "registerSimpleBlockItem"),
    *("registerBlock", "registerSimpleBlock"),
)


@dataclass(frozen=True)
class Entry:
    id: Id
    source: Source
    line: int
    code: str
    """The registering call and the helper calls that lead to it."""
    certain: bool
    """False when it lies in a branch, and so may never happen."""
    holder: Site | None
    """The field that it is kept in."""

    @property
    def constructed(self) -> set[str]:
        """The names of the classes that its code constructs."""
        return {"".join(pair) for pair in re.findall(r"new (\w+)|(\w+)::new", self.code)}


@dataclass
class Registry:
    entries: dict[Id, Entry] = field(default_factory=dict)
    repeated: list[Entry] = field(default_factory=list)
    namespaces: set[str] = field(default_factory=set)
    dynamic: bool = False
    """The code may register more than could be read from it."""

    def lacks(self, wanted: Id) -> bool:
        """Whether this id certainly does not exist."""
        known = wanted.namespace in self.namespaces and wanted.namespace != "minecraft"
        return known and not self.dynamic and wanted not in self.entries


@lru_cache(maxsize=4)
def registries_of(mod: Mod) -> dict[str, Registry]:
    return _Reader(mod).registries


class _Reader:
    def __init__(self, mod: Mod) -> None:
        self.sources = sources_of(mod)
        self.evaluator = Evaluator(self.sources)
        self.registries = {kind: Registry() for kind in REGISTRIES.values()}
        for source in self.sources.mentioning("DeferredRegister"):
            for name in ("create", *FACTORIES):
                for call in source.calls.get(name, []):
                    if last_name(java.field(call, "object")) == "DeferredRegister":
                        self._read_register(Site(source, call))
        helpers = map(self.sources.mentioning, ("Registrate", "extends DeferredRegister"))
        is_hidden = mod.has_other_languages or any(helpers)
        for constant, kind in REGISTRIES.items():
            direct = re.compile(rf"{DIRECT}\s*\w*Registries\.{constant}\b".encode())
            users = self.sources.mentioning(f"Registries.{constant}")
            if is_hidden or any(direct.search(each.content) for each in users):
                self.registries[kind].dynamic = True

    def _read_register(self, creation: Site) -> None:
        given = arguments(creation.node)
        kind = FACTORIES.get(java.field(creation.node, "name"))
        if not kind and given:
            key = last_name(text(given[0]).removesuffix(".key()"))
            kind = REGISTRIES.get(key)
            if not kind and not key.isupper():
                # A helper that makes registers of any kind.
                for registry in self.registries.values():
                    registry.dynamic = True
        if not kind or not given:
            return
        registry, variable = self.registries[kind], creation.node.parent
        namespace = self.evaluator.constant(Site(creation.source, given[-1]))
        if not namespace or not variable or variable.type != "variable_declarator":
            registry.dynamic = True
            return
        registry.namespaces.add(namespace)
        name, register = java.field(variable, "name"), Site(creation.source, variable)
        handed_on = re.compile(rf"(?:[(,=]|return)\s*(?:\w+\.)?{name}\s*[,);]|\b{name}::".encode())
        for source in self.sources.mentioning(name):
            if (
                source is not creation.source
                and creation.source.name.encode() not in source.content
            ):
                continue
            registry.dynamic |= bool(handed_on.search(source.content) or source.root.has_error)
            for call in (call for method in METHODS for call in source.calls.get(method, [])):
                receiver = call.child_by_field_name("object")
                if receiver and last_name(text(receiver)) == name:
                    meant = self.evaluator.declaration(Site(source, receiver))
                    registry.dynamic |= meant is None
                    if meant == register:
                        self._read_call(registry, namespace, Site(source, call))

    def _read_call(self, registry: Registry, namespace: str, call: Site) -> None:
        given, method = arguments(call.node), java.field(call.node, "name")
        if not given or (method == "register" and len(given) == 1):
            return
        name = Site(call.source, given[0])
        if method == "registerSimpleBlockItem":
            name = self._name_of_block(name) or name
        for value in self.evaluator.values(name):
            if value.text is None:
                registry.dynamic = True
                continue
            entry = _entry(Id(namespace, value.text), call, value)
            first = registry.entries.setdefault(entry.id, entry)
            if first is not entry and first.certain and entry.certain:
                registry.repeated.append(entry)

    def _name_of_block(self, holder: Site) -> Site | None:
        """For `registerSimpleBlockItem(BLOCK)`, where the item takes the block's name."""
        variable = self.evaluator.declaration(holder)
        call = variable.node.child_by_field_name("value") if variable else None
        if variable and call and call.child_by_field_name("object") and arguments(call):
            is_direct = java.field(call, "name") in METHODS and java.field(call, "object").isupper()
            return Site(variable.source, arguments(call)[0]) if is_direct else None
        return None


def _entry(entry_id: Id, call: Site, value: Value) -> Entry:
    sites = (call, *value.callers)
    in_branch = any(java.enclosing(site.node, java.BRANCHES) for site in sites)
    helpers = (java.enclosing(site.node, java.METHODS) for site in sites)
    in_branch |= any(
        re.search(r"\bif\b.*\breturn\b", text(helper), re.DOTALL) for helper in helpers
    )
    variable = sites[-1].node.parent
    is_held = variable and variable.parent and variable.parent.type == "field_declaration"
    return Entry(
        id=entry_id,
        source=sites[-1].source,
        line=java.line_of(sites[-1].node),
        code="\n".join(text(site.node) for site in sites),
        certain=not (in_branch or value.ambiguous),
        holder=Site(sites[-1].source, variable) if variable and is_held else None,
    )
