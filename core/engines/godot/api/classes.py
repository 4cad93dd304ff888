"""Godot's own description of its classes: dumped once for each toolchain, then read from disk."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from core.engines.godot.binary.versions import BUILD
from core.engines.godot.runs import GODOT, scratch
from sandbox.isolation import Sandbox
from workspace.atomic_write import write_whole
from workspace.cache import cache_folder, prune
from workspace.errors import Unavailable

GLOBAL = "@GlobalScope"
DUMP_SECONDS = 120
Entry = dict[str, Any]


class Member(NamedTuple):
    name: str
    kind: str
    type: str
    signature: str
    description: str


class Class(NamedTuple):
    name: str
    base: str
    brief: str
    description: str
    concrete: bool
    members: list[Member]


@dataclass(frozen=True)
class Api:
    version: str
    classes: dict[str, Class]

    def ancestry(self, name: str) -> list[str]:
        """The class itself, then its bases. Empty for a name that is no class."""
        found = self.classes.get(name)
        return [name, *self.ancestry(found.base)] if found else []

    def members(self, name: str, kind: str) -> dict[str, Member]:
        """Inherited ones too."""
        owners = (self.classes[owner] for owner in reversed(self.ancestry(name)))
        return {one.name: one for owner in owners for one in owner.members if one.kind == kind}


def api_of(sandbox: Sandbox) -> Api:
    # The file holds what this module makes of the dump, so it lasts only as long as the module.
    maker = (
        f"{sandbox.toolchain}{sandbox.environment.get(BUILD, '')}".encode()
        + Path(__file__).read_bytes()
    )
    key = hashlib.sha256(maker).hexdigest()[:20]
    file = cache_folder("godot-api") / f"{key}.json"
    with suppress(OSError, ValueError):
        return _read(file)
    prune(file.parent, days=30)
    write_whole(file, json.dumps(_condensed(_dump(sandbox))).encode())
    return _read(file)


@lru_cache(maxsize=2)
def _read(file: Path) -> Api:
    version, classes = json.loads(file.read_bytes())
    return Api(
        version,
        {one[0]: Class._make((*one[:-1], [*map(Member._make, one[-1])])) for one in classes},
    )


def _dump(sandbox: Sandbox) -> Entry:
    """In an empty folder, where no project has a say in it."""
    argv = [GODOT[0], "--headless", "--dump-extension-api-with-docs"]
    with scratch(sandbox) as folder:
        result = sandbox.run(argv, cwd=folder, env={"HOME": folder}, timeout=DUMP_SECONDS)
        dumped = b"".join(sandbox.get([f"{folder}/extension_api.json"]).values())
    try:
        return json.loads(dumped)
    except ValueError as error:
        raise Unavailable(f"Godot did not describe its API: {result.stderr[-200:]}") from error


def _condensed(dump: Entry) -> tuple[str, list[Class]]:
    scope = {
        "name": GLOBAL,
        "methods": dump["utility_functions"],
        "enums": dump["global_enums"],
        "constants": dump["global_constants"],
    }
    classes = [
        Class(
            entry["name"],
            entry.get("inherits", ""),
            _plain(entry.get("brief_description", "")),
            _plain(entry.get("description", "")),
            entry.get("is_instantiable", False),
            list(_members(entry)),
        )
        for entry in (scope, *dump["builtin_classes"], *dump["classes"])
    ]
    return "{version_major}.{version_minor}.{version_patch}".format(**dump["header"]), classes


def _members(entry: Entry) -> Iterator[Member]:
    def member(item: Entry, kind: str, signature: str, type_: str = "") -> Member:
        return Member(item["name"], kind, type_, signature, _plain(item.get("description", "")))

    properties = (*entry.get("properties", ()), *entry.get("members", ()))
    # The dump calls an enum's property an int. Its getter has the enum's name.
    results = {one["name"]: one.get("return_value", {}) for one in entry.get("methods", ())}
    for item in properties:
        type_, result = _type(item["type"]), results.get(item.get("getter"), {}).get("type", "")
        shown = _type(result) if result.startswith(("enum::", "bitfield::")) else type_
        yield member(item, "property", f"var {item['name']}: {shown}", type_)
    accessors = {item.get(role) for item in properties for role in ("getter", "setter")}
    for item in entry.get("constructors", ()):
        yield member(
            item | {"name": entry["name"]}, "constructor", entry["name"] + _arguments(item)
        )
    for item in entry.get("methods", ()):
        result = _type(item.get("return_type") or item.get("return_value", {}).get("type", "void"))
        signature = (
            f"{'static ' * item.get('is_static', False)}func {item['name']}{_arguments(item)}"
        )
        kind = "accessor" if item["name"] in accessors and not item.get("description") else "method"
        yield member(item, kind, f"{signature} -> {result}")
    for item in entry.get("signals", ()):
        yield member(item, "signal", f"signal {item['name']}{_arguments(item)}")
    for enum in entry.get("enums", ()):
        values = ", ".join(f"{item['name']} = {item['value']}" for item in enum["values"])
        yield member(enum, "enum", f"enum {enum['name']} {{{values}}}")
        for item in enum["values"]:
            yield member(
                item, "enum value", f"const {item['name']}: {enum['name']} = {item['value']}"
            )
    for item in entry.get("constants", ()):
        yield member(item, "constant", f"const {item['name']} = {item['value']}")


def _arguments(item: Entry) -> str:
    listed = [
        f"{one['name']}: {_type(one['type'])}"
        + (f" = {one['default_value']}" if "default_value" in one else "")
        for one in item.get("arguments", ())
    ]
    return f"({', '.join(listed + ['...'] * item.get('is_vararg', False))})"


def _type(name: str) -> str:
    kind, _, inner = name.rpartition("::")
    return f"Array[{inner.rpartition(':')[2]}]" if kind == "typedarray" else inner


def _plain(text: str) -> str:
    """Without Godot's markup, or its examples in C#."""
    text = re.sub(r"(?s)\[csharp\].*?\[/csharp\]", "", text)
    text = re.sub(r"\[/?code(?: [^\]]*)?\]", "`", text)
    text = re.sub(
        r"\[/?(?:[biu]|kbd|br|codeblocks?|gdscript|url|center)(?:[ =][^\]]*)?\]", "", text
    )
    kinds = "method|member|signal|constant|enum|param|theme_item|annotation|constructor|operator"
    text = re.sub(
        rf"\[(?:{kinds}) ([^\]]+)\]|(?<!\w)\[(@?[A-Z]\w+|int|float|bool)\]", r"\1\2", text
    )
    return re.sub(r"\n{2,}", "\n", text).strip()
