"""Each registered item, block and sound against the resources it needs."""

import re

from core.engines.neoforge.lint.registrations import Entry
from core.engines.neoforge.lint.report import KINDS, Report, as_dict, invalid_id
from core.engines.neoforge.mod import CLIENT_ITEMS, PROPERTIES_NEED_ID
from workspace.messages import say, term

OWN_NAME = re.compile(r"getDescriptionId|overrideDescription|ITEM_NAME|Component getName\(")
OWN_MODEL = re.compile("ITEM_MODEL")
OWN_DROPS = re.compile(r"noLootTable|overrideLootTable|dropsLike|lootFrom|getDrops|Liquid")
# Properties that are made elsewhere may have been given anything.
SHARED_PROPERTIES = ("noLootTable", "overrideLootTable", "dropsLike", "lootFrom")


def check(report: Report) -> None:
    for kind, registry in report.registries.items():
        for entry in registry.repeated:
            message = say(
                "registered-twice",
                "The {kind} {name} is registered twice, which stops the game at start.",
                kind=KINDS[kind],
                name=entry.id,
            )
            report.add(entry.source.path, entry.line, message)
        for entry in registry.entries.values():
            if not entry.id.is_valid:
                message = invalid_id(str(entry.id))
                report.add(entry.source.path, entry.line, message, entry.certain)
            elif kind in CHECKS:
                CHECKS[kind](report, entry, _code_of(report, entry))


def _check_item(report: Report, item: Entry, code: str) -> None:
    folder = "items" if report.mod.version >= CLIENT_ITEMS else "models/item"
    certain = bool(report.mod.declared_version) and not OWN_MODEL.search(code)
    _needs(
        report, item, "item", item.id.resource("assets", folder), term("it has no model"), certain
    )
    own, block = _key("item", item), _key("block", item)
    is_old = report.mod.version < PROPERTIES_NEED_ID
    if is_old and "Block" in code:
        return  # It is named after its block, which is checked for itself.
    may_borrow = report.sources.mentioning("useBlockDescriptionPrefix")
    if "registerSimpleBlockItem" in code or "useBlockDescriptionPrefix" in code:
        keys = [block]
    elif "Block" not in code or not may_borrow:
        keys = [own]
    else:
        keys = [own, block]
    if keys[-1] != block or item.id not in report.registries["block"].entries:
        _needs_name(report, item, "item", keys, not OWN_NAME.search(code))


def _check_block(report: Report, block: Entry, code: str) -> None:
    has_item = block.id in report.registries["item"].entries
    states = block.id.resource("assets", "blockstates")
    is_drawn = not re.search("INVISIBLE|Liquid|AirBlock|ENTITYBLOCK_ANIMATED", code)
    _needs(report, block, "block", states, term("it has no model"), is_drawn)
    if has_item:
        # Before 1.21.2 a block's item could carry a name of its own in several ways.
        named = _key("item", block) in _names(report, block)
        certain = not OWN_NAME.search(code) and not named
        item_code = report.registries["item"].entries[block.id].code
        if not named or re.search("registerSimpleBlockItem|useBlockDescriptionPrefix", item_code):
            _needs_name(report, block, "block", [_key("block", block)], certain)
    if not OWN_DROPS.search(code) or "super.getDrops" in code:
        loot = block.id.resource("data", "loot_table/blocks")
        shared = any(map(report.sources.mentioning, SHARED_PROPERTIES))
        certain = has_item and not shared and not re.search("ofFullCopy|getDrops", code)
        _needs(report, block, "block", loot, term("it drops nothing"), certain)


def _check_sound(report: Report, sound: Entry, code: str) -> None:
    name = f"assets/{sound.id.namespace}/sounds.json"
    path = report.mod.resources.get(name)
    events = report.mod.json(path) if path else {}
    if isinstance(events, dict) and sound.id.path not in events:
        # The event's own id, which is what is looked up, may differ from the registered name.
        literals = set(re.findall(r'"([^"]*)"', sound.code))
        message = say(
            "silent-sound",
            'The sound {name} is silent: {file} has no "{event}".',
            name=sound.id,
            file=name,
            event=sound.id.path,
        )
        certain = sound.certain and literals == {sound.id.path}
        if literals.isdisjoint(events):
            report.missing(sound.source.path, sound.line, message, certain)


CHECKS = {"item": _check_item, "block": _check_block, "sound": _check_sound}


def _code_of(report: Report, entry: Entry) -> str:
    """With the project's classes that it constructs, which may override what is checked."""
    classes = (report.sources.named(name, entry.source) for name in entry.constructed)
    lineages = (source for each in classes for source in report.sources.lineage(each))
    return "\n".join([entry.code, *(source.body for source in lineages)])


def _needs(report: Report, entry: Entry, kind: str, name: str, effect: str, certain: bool) -> None:
    if name not in report.mod.resources:
        message = say(
            "entry-without-resource",
            "The {kind} {name} needs {file}. Without it, {effect}.",
            kind=KINDS[kind],
            name=entry.id,
            file=name,
            effect=effect,
        )
        report.missing(entry.source.path, entry.line, message, certain and entry.certain)


def _key(prefix: str, entry: Entry) -> str:
    return f"{prefix}.{entry.id.namespace}.{entry.id.path.replace('/', '.')}"


def _names(report: Report, entry: Entry) -> dict[str, str]:
    path = report.mod.resources.get(f"assets/{entry.id.namespace}/lang/en_us.json")
    return as_dict(report.mod.json(path)) if path else {}


def _needs_name(report: Report, entry: Entry, kind: str, keys: list[str], certain: bool) -> None:
    name = f"assets/{entry.id.namespace}/lang/en_us.json"
    path = report.mod.resources.get(name)
    if (path and report.mod.json(path) is None) or any(
        key in _names(report, entry) for key in keys
    ):
        return
    # Translations are one table, whichever namespace they come from.
    tables = (data for found, _, data in report.mod.each("assets", "lang") if found.path == "en_us")
    if not any(key in table for table in tables for key in keys):
        message = say(
            "unnamed-entry",
            'The {kind} {name} has no name: {file} lacks "{key}".',
            kind=KINDS[kind],
            name=entry.id,
            file=name,
            key=keys[-1],
        )
        report.missing(entry.source.path, entry.line, message, certain and entry.certain)
