"""Which files the build check has to load again, so that an edit costs what it can affect.

A file is passed over only if it last loaded without a word, and nothing that it uses has changed.
The record lies beside the import's, and goes whenever the project is imported again.
"""

from collections.abc import Callable, Iterable

from pydantic import BaseModel

from sandbox.config import CONFIG_FILE
from sandbox.engines.godot import project
from sandbox.engines.godot.imports import LOADED_RECORD
from sandbox.engines.godot.runs import Record
from sandbox.git.tree import Tree
from sandbox.index.store import Index, View
from sandbox.isolation import Sandbox

READ_BY_THE_INDEX = (*project.SCRIPTS, *project.SHADERS, *project.TEXT_RESOURCES)


class Loaded(BaseModel):
    tree: str
    noisy: list[str]


def due(sandbox: Sandbox, index: Index, files: list[str]) -> list[str]:
    try:
        last = Loaded.model_validate_json(sandbox.get([LOADED_RECORD]).get(LOADED_RECORD, b""))
        changed = [one.path for one in index.tree.changes_from(Tree(index.tree.git, last.tree))]
    except (ValueError, KeyError):
        return files
    if CONFIG_FILE in changed:
        return files
    # What a binary resource uses is not known.
    binary = [p for p in files if p.endswith(project.LOADED) and not p.endswith(READ_BY_THE_INDEX)]
    affected = _closure([*changed, *binary], lambda name: _users(index, name))
    # Only the first file to load another hears what is wrong with it.
    affected |= _closure(last.noisy, lambda path: _needs(index, path))
    return [path for path in files if path in affected]


def remember(sandbox: Sandbox, tree: Tree, records: list[Record]) -> None:
    """`records` are those of a load that ran to its end."""
    said = (record for record in records if record["kind"] in ("logged", "failed", "not_imported"))
    noisy = {project.local(record.get("path") or record["during"]) for record in said}
    loaded = Loaded(tree=tree.id, noisy=sorted(noisy - {""}))
    sandbox.put({LOADED_RECORD: loaded.model_dump_json().encode()})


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
