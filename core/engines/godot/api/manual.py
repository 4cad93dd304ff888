"""Answers a model's question about the API: a class, a member, or words to search for."""

import re
from collections.abc import Iterator

from core.engines.godot.api import history
from core.engines.godot.api.classes import GLOBAL, Api, Class, Member
from core.engines.godot.scenes.manual import MANUAL
from core.index.queries import cut, listed, nearest, suggestion

MAX_CHARACTERS = 4000
MAX_DESCRIPTION = 1200
MAX_MATCHES = 12
# The language's own functions, of which the engine's dump says nothing.
GDSCRIPT = {
    "load": "load(path: String) -> Resource",
    "preload": "preload(path: String) -> Resource, with a constant path, when the script is parsed",
    "range": "range(end) or range(start, end, step = 1) -> Array",
    "len": "len(value: Variant) -> int",
    "assert": 'assert(condition: bool, message: String = "")',
    "is_instance_of": "is_instance_of(value: Variant, type: Variant) -> bool",
}
GODOT_3 = {
    "KinematicBody2D": "CharacterBody2D",
    "KinematicBody": "CharacterBody3D",
    "Spatial": "Node3D",
    "Reference": "RefCounted",
    "File": "FileAccess",
    "Directory": "DirAccess",
    "Position2D": "Marker2D",
    "rand_range": "randf_range",
    **history.RENAMED,
    "instance": "PackedScene.instantiate",
}


def look_up_as_of(api: Api, query: str, version: str) -> str:
    """For a project that is made for this version, which may be older than the API's."""
    if not version or history.numbers(version)[:2] >= history.numbers(api.version)[:2]:
        return look_up(api, query)
    if name := next(iter(_later_names(query, version)), ""):
        return f"{history.came_later(name, version)} Do not use it."
    answer = look_up(api, query)
    later = ", ".join(_later_names(answer, version))
    caution = f"The project is made for Godot {version}. It may lack some of this"
    return f"{answer}\n{caution}{f', and does lack {later}' * bool(later)}."


def _later_names(text: str, version: str) -> list[str]:
    names = dict.fromkeys(re.findall(r"@?\w+", text))
    return [name for name in names if history.is_later(name, version)]


def look_up(api: Api, query: str) -> str:
    query = re.sub(r"\(.*", "", query[:200]).strip()
    if query == "edit_scene":
        return MANUAL
    if query in GDSCRIPT:
        return f"{GDSCRIPT[query]} (built into GDScript)"
    if query in GODOT_3:
        return f"{query} is from Godot 3. In its place:\n{look_up(api, GODOT_3[query])}"
    owner, *rest = re.split(r"\s*(?:\.|::|\s)\s*", query, maxsplit=1)
    spellings = {name.lower(): name for name in api.classes}
    is_words = " " in query and owner not in api.classes
    if not is_words and (name := spellings.get(owner.lower())):
        return _member(api, name, rest[0]) if rest else _class(api, api.classes[name])
    if rest and not is_words:
        return f"Godot {api.version} has no class {owner}.{suggestion(owner, api.classes)}"
    exact = [pair for pair in _members(api, list(api.classes)) if pair[1].name == query]
    if exact:
        return _in_full(api, exact[:2]) + "".join(f"\n{line}" for line in _in_brief(exact[2:]))
    near = nearest(query, api.classes, 0.8)
    heading = f"Godot {api.version} has nothing named {query}." + (
        f' Did you mean "{near}"?' if near else ""
    )
    found = _search(api, list(api.classes), query)
    return "\n".join(found if found and " " in query else [heading, *found])


def _class(api: Api, found: Class) -> str:
    lines = [f"{' < '.join(api.ancestry(found.name))} (Godot {api.version})", found.brief]
    lines.append(_shortened(found.description, MAX_DESCRIPTION // 3))
    members = [one for one in found.members if one.kind not in ("accessor", "enum value")]
    signatures = [_shortened(one.signature, 200) for one in members]
    if sum(map(len, signatures)) > MAX_CHARACTERS:
        kinds = dict.fromkeys(one.kind for one in members)
        signatures = [
            f"{kind}: {listed([one.name for one in members if one.kind == kind], 110)}"
            for kind in kinds
        ]
    advice = f"Look up {found.name}.NAME for one member; inherited ones are found too."
    return "\n".join([*filter(None, lines), *signatures, advice])


def _member(api: Api, owner: str, name: str) -> str:
    members = _members(api, api.ancestry(owner))
    if exact := [pair for pair in members if pair[1].name == name]:
        return _in_full(api, [pair for pair in exact if pair[0] == exact[0][0]])
    if name == "new" and api.classes[owner].concrete:
        return f"{owner}.new() -> {owner}"
    hint = suggestion(name, (one.name for _, one in members))
    heading = f"{owner} has no member {name} in Godot {api.version}.{hint}"
    return "\n".join([heading, *_search(api, api.ancestry(owner), name)])


def _members(api: Api, owners: list[str]) -> list[tuple[str, Member]]:
    return [(owner, member) for owner in owners for member in api.classes[owner].members]


def _search(api: Api, owners: list[str], query: str) -> list[str]:
    """All the words must be there. Those in a name count most."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}|\d[dD]", query)]
    classes = [
        (GLOBAL, Member(name, "class", "", f"class {name}", api.classes[name].brief))
        for name in owners
    ]
    ranked = []
    for owner, one in (*classes, *_members(api, owners)):
        name, about = one.name.lower(), f"{owner} {one.description[:300]}".lower()
        if (
            words
            and one.kind != "accessor"
            and all(word in name or word in about for word in words)
        ):
            score = sum(2 * (word in name) + (word in owner.lower()) for word in words)
            ranked.append((-score - (one.kind == "class"), len(name), owner, one))
    return _in_brief([(owner, one) for _, _, owner, one in sorted(ranked)])


def _in_full(api: Api, members: list[tuple[str, Member]]) -> str:
    lines = []
    for owner, one in members:
        lines += [_line(owner, one), _shortened(one.description, MAX_DESCRIPTION)]
        if one.kind in ("property", "method", "accessor"):
            lines += [_shortened(enum, MAX_DESCRIPTION) for enum in _enums(api, one)]
    return _shortened("\n".join(filter(None, lines)), MAX_CHARACTERS)


def _enums(api: Api, member: Member) -> Iterator[str]:
    """Those that it takes or gives, with their values."""
    for owner, name in dict.fromkeys(re.findall(r"(?:: |-> )(?:(\w+)\.)?(\w+)", member.signature)):
        if enum := api.members(owner or GLOBAL, "enum").get(name):
            yield _line(owner or GLOBAL, enum)


def _in_brief(members: list[tuple[str, Member]]) -> list[str]:
    lines = []
    for owner, one in members:
        sentence = one.description.partition("\n")[0].partition(". ")[0]
        lines.append(_shortened(f"{_line(owner, one)}  # {sentence}".removesuffix("  # "), 220))
    return cut(lines, MAX_MATCHES)


def _line(owner: str, member: Member) -> str:
    return member.signature if owner == GLOBAL else f"{owner}: {member.signature}"


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most].rpartition(' ')[0]} ..."
