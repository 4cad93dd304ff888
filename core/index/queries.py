"""Answers from the index, as short text for a model."""

import difflib
import re
from collections.abc import Iterable, Sequence

from core.index.outline import Outline, Symbol
from core.index.store import Index
from core.verdict import counted
from workspace.errors import BadInput
from workspace.key_files import is_key_file
from workspace.messages import aside, say

MAX_DEFINITIONS = 12
MAX_USES = 30
MAX_SYMBOLS = 80
MAX_FILES = 15
LINE_WIDTH = 140


def find(index: Index, query: str) -> str:
    """Where a name (or `Owner.name`) is declared and used. Empty if the project has neither."""
    owner, _, name = query.strip().removesuffix("()").rpartition(".")
    name = name.lstrip("$%")
    outlines = {path: index.outlines[path] for path in index.outlines.mentioning(name) if name}
    declared = [
        (path, symbol)
        for path in outlines
        for symbol in symbols_of(index, path)
        if symbol.name == name
    ]
    declared = [pair for pair in declared if _belongs(index, *pair, owner)] or declared
    places = {(path, symbol.line) for path, symbol in declared}
    uses = [
        (path, line)
        for path, outline in outlines.items()
        for line in sorted(set(outline.references.get(name, ())))
        if (path, line) not in places and not is_key_file(path)
    ]
    lines = []
    if declared:
        shown = [f"{path}:{symbol.line}: {signature(symbol)}" for path, symbol in declared]
        lines += ["Declared:", *cut(shown, MAX_DEFINITIONS)]
    if uses:
        texts = {path: index.tree.text(path).split("\n") for path in dict(uses[:MAX_USES])}
        lines += ["Used:"]
        lines += [
            f"{path}:{line}: {''.join(texts[path][line - 1 : line]).strip()[:LINE_WIDTH]}"
            for path, line in uses[:MAX_USES]
        ]
        if rest := uses[MAX_USES:]:
            lines.append(f"... and {len(rest)} more, in {listed(list(dict(rest)))}")
    elif declared:
        lines.append("No use of it by name was found.")
    return "\n".join(lines)


def summary(index: Index, path: str) -> str:
    """What a file declares, what it needs, and what needs it."""
    if path not in index.files:
        raise BadInput(f"There is no file {path}.{suggestion(path, index.files)}")
    symbols = symbols_of(index, path)
    lines = cut([f"{symbol.line}: {signature(symbol)}" for symbol in symbols], MAX_SYMBOLS)
    if needs := index.dependencies(path):
        lines.append(f"Uses: {listed(list(needs))}")
    users = [f"{user}:{line}" for user, line in index.dependents(path).items()]
    return "\n".join([*lines, f"Used by: {listed(users) or 'nothing that names it'}"])


def symbols_of(index: Index, path: str) -> Sequence[Symbol]:
    """Of a key file only the names, since a signature may hold the value."""
    symbols = index.outlines.get(path, Outline()).symbols
    return [one._replace(signature="") for one in symbols] if is_key_file(path) else symbols


def signature(symbol: Symbol) -> str:
    return (symbol.signature or f"{symbol.kind} {symbol.name}")[:LINE_WIDTH]


def cut(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"... and {len(lines) - most} more"]


def listed(names: Sequence[str], most: int = MAX_FILES) -> str:
    shown = ", ".join(names[:most])
    return (
        say("and-more", "{names} and {count} more", names=shown, count=len(names) - most)
        if names[most:]
        else shown
    )


def nearest(name: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    spellings = {other.lower(): other for other in sorted(names) if other != name}
    close = difflib.get_close_matches(name.lower(), spellings, 1, cutoff)
    return spellings[close[0]] if close else None


def suggestion(name: str, names: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence to add to a message, or nothing."""
    return did_you_mean(f'"{near}"') if (near := nearest(name, names, cutoff)) else ""


def did_you_mean(name: str) -> str:
    return aside(say("did-you-mean", "Did you mean {name}?", name=name))


def missing_file(name: str) -> str:
    return say("missing-file", "{name} does not exist.", name=name)


def files_read(count: int) -> str:
    return say("files-read", "Read {files}.", files=counted(count, "file"))


def _belongs(index: Index, path: str, symbol: Symbol, owner: str) -> bool:
    stem = re.sub(r"^.*/|\.\w+$", "", path)
    return owner in ("", symbol.parent, stem, *index.contents.aliases.get(path, ()))
