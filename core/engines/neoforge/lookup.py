"""Searches and reads the sources of Minecraft, NeoForge and a mod's other dependencies."""

import json
import re
from typing import Any

from core.engines.neoforge import fetch_step, java
from core.engines.neoforge.fetch_step import GUEST, MODULES
from core.engines.neoforge.outline import symbols
from core.index.outline import Symbol
from sandbox.isolation import Sandbox
from workspace.errors import BadInput

LONGEST_ANSWER = 12_000
LONGEST_QUERY = 200
MAX_ANCESTORS = 8
TYPES = ("class", "interface", "enum", "record", "annotation")
# Minecraft as NeoForge patched it comes first.
FOLDERS = (".", f"{MODULES}/files-2.1")
NAME = re.compile(r"(?P<package>(?:[a-z]\w*\.)*)(?P<owner>[A-Z]\w*)(?P<members>(?:\.\w+)*)")


def look_up(sandbox: Sandbox, query: str) -> str:
    """`Item`, `Item.Properties#food`, `world.item.Item:120` (from that line), or any text."""
    query = " ".join(query.replace("\0", " ").split())
    if not 0 < len(query) <= LONGEST_QUERY:
        raise BadInput(f"Give a class, Class#member or text of up to {LONGEST_QUERY} characters.")
    sandbox.put({f"{GUEST}/sources.py": fetch_step.guest_files()[f"{GUEST}/sources.py"]})
    answer = _by_name(sandbox, query) or _by_text(sandbox, query)
    cut = "\n[cut: ask for one member, or for Class:line]"
    return answer if len(answer) <= LONGEST_ANSWER else answer[:LONGEST_ANSWER] + cut


def _search(sandbox: Sandbox, mode: str, wanted: str) -> dict[str, Any]:
    result = sandbox.run(
        ["python3", "-I", f"{GUEST}/sources.py", mode, wanted, *FOLDERS], timeout=120
    )
    if result.exit_code or result.truncated:
        raise BadInput("The sources could not be searched for that. Ask for something narrower.")
    return dict(json.loads(result.stdout))


def _by_name(sandbox: Sandbox, query: str) -> str:
    dotted = re.sub(r"#|::|\$|/", ".", query.partition("(")[0]).replace(".java", "")
    name, _, line = dotted.partition(":")
    if not (found := NAME.fullmatch(name)):
        return ""
    wanted = (found["package"] + found["owner"]).replace(".", "/")
    files = _search(sandbox, "class", wanted)["files"]
    if not files:
        return ""
    path, *others = sorted(files, key=lambda each: not each.startswith("net/"))
    also = f"\nOthers of that name: {', '.join(others)}" if others else ""
    if line.isdigit():
        return _excerpt(path, files[path], int(line), int(line) + 150) + also
    owner, member = found["owner"], ""
    declared = symbols(java.parse(files[path].encode()))
    for part in found["members"].split(".")[1:]:
        if any(each.name == part and each.kind in TYPES for each in declared):
            owner = part
        else:
            member = part
    if member:
        return _member(sandbox, path, files[path], owner, member) + also
    return _members(path, declared, owner) + also


def _members(path: str, declared: list[Symbol], owner: str) -> str:
    own = (each for each in declared if each.parent == owner or each.name == owner)
    lines = [f"{each.line}: {each.signature}" for each in own if "private " not in each.signature]
    return "\n".join([path, *lines])


def _member(sandbox: Sandbox, path: str, text: str, owner: str, member: str) -> str:
    """In the class, or else in what it extends and implements."""
    waiting, asked = [(path, text, owner)], {owner}
    for where, source, holder in waiting:
        declared = symbols(java.parse(source.encode()))
        if found := [each for each in declared if (each.parent, each.name) == (holder, member)]:
            return "\n\n".join(_excerpt(where, source, each.line, each.end) for each in found)
        head = next((each.signature for each in declared if each.name == holder), "")
        bases = re.findall(r"\b[A-Z]\w+", re.sub(r"<[^>]*>", "", head).partition(holder)[2])
        for base in (base for base in bases if base not in asked and len(asked) <= MAX_ANCESTORS):
            asked.add(base)
            waiting += [(*file, base) for file in _search(sandbox, "class", base)["files"].items()]
    listing = _members(path, symbols(java.parse(text.encode())), owner)
    return f"{owner} has no member {member}. It has:\n{listing}"


def _excerpt(path: str, text: str, first: int, last: int) -> str:
    lines = text.splitlines()
    first = min(max(first, 1), len(lines))
    while first > 1 and lines[first - 2].lstrip().startswith(("*", "/**")):
        first -= 1
    return "\n".join([f"{path}:{first}", *lines[first - 1 : last]])


def _by_text(sandbox: Sandbox, query: str) -> str:
    found = _search(sandbox, "text", query)
    if not found["count"]:
        return "None of this project's dependencies came with sources."
    similar = [f"Classes with that in their name: {', '.join(found['similar'])}"] * bool(
        found["similar"]
    )
    nothing = f"Nothing in the dependencies' {found['count']} source files matches {query}."
    return "\n".join([*similar, *found["lines"]]) or nothing
