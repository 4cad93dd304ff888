"""Joins two changes to one game."""

from contextlib import suppress
from typing import NamedTuple

from core.engines import Engine
from workspace.git.repository import merge
from workspace.git.tree import Tree


class Merged(NamedTuple):
    tree: Tree
    independent: bool
    """The two changed different files, or different properties of a scene."""


def merge_changes(engine: Engine, base: Tree, ours: Tree, theirs: Tree) -> Merged:
    """By its parts where the engine knows a file's structure, else by lines. Raises Conflict."""
    changed = {change.path for change in theirs.changes_from(base)}
    shared = [change.path for change in ours.changes_from(base) if change.path in changed]
    joined = {}
    for path in shared:
        if all(path in side for side in (base, ours, theirs)):
            with suppress(UnicodeDecodeError):
                texts = [side.read(path).decode() for side in (base, ours, theirs)]
                if (text := engine.reader.merge(path, *texts)) is not None:
                    joined[path] = text.encode()
    tree = merge(base, ours.with_files(joined), theirs.with_files(joined))
    return Merged(tree, len(joined) == len(shared))
