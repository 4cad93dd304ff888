"""Which files the build check has to load again, so that an edit costs what it can affect.

A file is passed over only if it last loaded without a word, and nothing that it uses has changed.
"""

from collections.abc import Callable, Iterable

from pydantic import BaseModel

from core.config import CONFIG_FILE
from core.engines.godot import project
from core.engines.godot.runs import Record
from core.engines.godot.warm.imports import LOADED
from core.engines.godot.warm.notes import Notes, changes_since
from core.index.store import Index, View
from workspace.git.tree import Tree


class Loaded(BaseModel):
    tree: str
    noisy: list[str]


def due(notes: Notes, index: Index, files: list[str]) -> list[str]:
    last = notes.get(LOADED, Loaded)
    if not last or (changes := changes_since(last.tree, index.tree)) is None:
        return files
    changed = [change.path for change in changes]
    if CONFIG_FILE in changed:
        return files
    # What a binary resource uses is not known.
    binary = [path for path in files if path.endswith(project.BINARY_RESOURCES)]
    affected = _closure([*changed, *binary], lambda name: _users(index, name))
    # Only the first file to load another hears what is wrong with it.
    affected |= _closure(last.noisy, lambda path: _needs(index, path))
    return [path for path in files if path in affected]


def remember(notes: Notes, tree: Tree, records: list[Record]) -> None:
    """`records` are those of a load that ran to its end."""
    said = (record for record in records if record["kind"] in ("logged", "failed", "not_imported"))
    noisy = {project.local(record.get("path") or record["during"]) for record in said}
    notes.put(LOADED, Loaded(tree=tree.id, noisy=sorted(noisy - {""})))


def _users(index: Index, name: str) -> list[str]:
    """Of a path or an alias: its aliases, and the files that name it."""
    view = View(index)
    aliases = [one for one in view.names(name) if one.isidentifier() or one.startswith("uid://")]
    # The index takes a name in one letter case for a variable or a constant, not for a class.
    unlike_a_class = name.isidentifier() and (name.islower() or name.isupper())
    mentions = index.outlines.mentioning(name) if unlike_a_class else []
    mentions = [path for path in mentions if name in index.outlines[path].references]
    return [*aliases, *view.users(name), *mentions]


def _needs(index: Index, path: str) -> Iterable[str]:
    return index.dependencies(path) if path in index.outlines else ()


def _closure(start: list[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    found, waiting = set(start), list(start)
    while waiting:
        more = set(following(waiting.pop())) - found
        found |= more
        waiting += more
    return found
