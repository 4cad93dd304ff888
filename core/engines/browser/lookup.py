"""Answers a model's question from the type declarations of the game's installed packages."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from core.engines.browser import syntax
from core.index.queries import cut, listed, suggestion
from sandbox.isolation import Sandbox

MAX_FILES = 200
MAX_BASES = 12
MAX_MATCHES = 8
MAX_CHARACTERS = 4000
LONGEST_SIGNATURE, LONGEST_DESCRIPTION = 400, 600
_WRAPPERS = ("export_statement", "ambient_declaration", "expression_statement")
_VARIABLES = ("lexical_declaration", "variable_declaration")
# pnpm links each package's folder, and files are only taken from the sandbox by their real paths.
_FIND = """grep -RlwFs --include='*.d.ts' --include='*.d.mts' --exclude-dir=node_modules \
-e "$0" -- "$@" | xargs -rd '\\n' realpath --relative-to=."""


class Declaration(NamedTuple):
    path: tuple[str, ...]
    """Its namespaces or class, then its name."""
    signature: str
    comment: str
    bases: tuple[str, ...]
    members: list["Declaration"]


Find = Callable[[str], list[Declaration]]
"""All the declarations of a name."""


def look_up(sandbox: Sandbox, packages: Iterable[str], query: str) -> str:
    packages = sorted(name for name in packages if re.fullmatch(r"(@\w[\w.-]*/)?\w[\w.-]*", name))
    if not packages:
        return "The game has no packages to look in. The browser's own API is not covered."
    names = re.findall(r"[\w$]+", query.partition("(")[0])

    @cache
    def declared_in(path: str) -> list[Declaration]:
        source = b"".join(sandbox.get([path]).values())
        return list(_all(_declarations(syntax.parse(source, "types.ts"), ())))

    @cache
    def find(name: str) -> list[Declaration]:
        folders = (f"node_modules/{package}/" for package in packages)
        paths = sandbox.run(["sh", "-c", _FIND, name, *folders], timeout=120).stdout.splitlines()
        likeliest = sorted(set(paths), key=lambda path: (f"/{name}.d." not in path, path))
        found = (one for path in likeliest[:MAX_FILES] for one in declared_in(path))
        return [one for one in found if one.path[-1] == name]

    answer = names and _answer(find, names)
    return answer or (
        f"No .d.ts file of {listed(packages)} declares {query}. "
        "A package that ships none has its types in @types/NAME, if package.json lists that."
    )


def _answer(find: Find, names: list[str]) -> str:
    *outer, name = names
    owners = [one for one in _best(find, outer) if one.members] if outer else []
    if not owners:
        return _described(_best(find, names))
    members = [member for owner in _lineage(find, owners) for member in owner.members]
    if found := [one for one in members if one.path[-1] == name]:
        return _described([one for one in found if one.path == found[0].path])
    hint = suggestion(name, {one.path[-1] for one in members})
    elsewhere = [".".join(one.path) for one in find(name)]
    others = f" Others do: {listed(list(dict.fromkeys(elsewhere)))}." if elsewhere else ""
    return f"{'.'.join(owners[0].path)} declares no {name}.{hint}{others}"


def _best(find: Find, names: list[str]) -> list[Declaration]:
    """Those whose paths end most like this. An import's name, such as THREE, is in none."""

    def likeness(one: Declaration) -> tuple[int, bool]:
        ends = range(1, len(names) + 1)
        return sum(one.path[-end:] == tuple(names[-end:]) for end in ends), bool(one.members)

    found = find(names[-1])
    best = max(map(likeness, found), default=None)
    return [one for one in found if likeness(one) == best]


def _lineage(find: Find, owners: list[Declaration]) -> list[Declaration]:
    found = owners[:MAX_BASES]
    for owner in found:
        for base in owner.bases:
            fresh = [one for one in _best(find, base.split(".")) if one not in found]
            found += fresh[: MAX_BASES - len(found)]
    return found


def _described(found: list[Declaration]) -> str:
    if not found:
        return ""
    first, *others = found
    members = [member for one in found if one.path == first.path for member in one.members]
    inside = [f"  {one.signature}" for one in members]
    if sum(map(len, inside)) > MAX_CHARACTERS:
        inside = [f"  {listed(list(dict.fromkeys(one.path[-1] for one in members)), 200)}"]
    about = " ".join(re.sub(r"(?m)^\s*/?\*+/?|\*/$", "", first.comment).split())
    rest = cut(list(dict.fromkeys(map(_line, others))), MAX_MATCHES)
    return "\n".join(
        filter(None, [_line(first), _shortened(about, LONGEST_DESCRIPTION), *inside, *rest])
    )


def _line(one: Declaration) -> str:
    return f"{'.'.join(one.path[:-1])}: {one.signature}".removeprefix(": ")


def _declarations(block: Node, outer: tuple[str, ...]) -> list[Declaration]:
    found, comment = [], ""
    for node in block.named_children:
        if node.type == "comment":
            comment = syntax.text(node)
            continue
        while node.type in (*_WRAPPERS, *_VARIABLES) and node.named_children:
            node = node.named_children[0]
        name = node if node.type == "property_identifier" else node.child_by_field_name("name")
        body, source = _body_of(node), node.text or b""
        head = source[: body.start_byte - node.start_byte] if body else source
        signature = " ".join(re.sub(r"(?s)/\*.*?\*/", "", head.decode(errors="replace")).split())
        if name and name.type == "string" and body:  # declare module "name"
            found += _declarations(body, outer)
        elif name and not signature.startswith("private "):
            path = (*outer, *syntax.text(name).split("."))
            members = _declarations(body, path) if body else []
            shown = _shortened(signature, LONGEST_SIGNATURE)
            found.append(
                Declaration(path, shown, comment, _bases(signature) if body else (), members)
            )
        comment = ""
    return found


def _body_of(node: Node) -> Node | None:
    value = node.child_by_field_name("value")  # type Config = { ... }
    return value if value and value.type == "object_type" else node.child_by_field_name("body")


def _bases(signature: str) -> tuple[str, ...]:
    count = 1
    while count:  # Type parameters have an `extends` of their own.
        signature, count = re.subn(r"<[^<>]*>", "", signature)
    found = re.search(r" extends ([\w$.]+(?:, [\w$.]+)*)", signature)
    return tuple(found[1].split(", ")) if found else ()


def _all(declarations: list[Declaration]) -> Iterator[Declaration]:
    for one in declarations:
        yield one
        yield from _all(one.members)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]} ..."
