"""Refuses a tree from a remote that is too large, or has names that no folder could hold."""

import re
from typing import NamedTuple, cast

import pygit2

from workspace.errors import BadInput
from workspace.git.objects import MAX_FILES, check_size, check_totals
from workspace.git.tree import FILE_MODES
from workspace.messages import say
from workspace.paths import MAX_PATH_DEPTH, is_git_name, refuse_case_clashes

WHAT = "The repository"


class _Weight(NamedTuple):
    files: int = 0
    folders: int = 0
    size: int = 0
    depth: int = 0


class FileCheck:
    """Opens each folder once, so the next commit costs only what it changed.

    That also disarms trees that repeat one another, so that a few kilobytes hold billions of files.
    """

    def __init__(self, git: pygit2.Repository) -> None:
        self._git = git
        self._weights: dict[pygit2.Oid, _Weight] = {}

    def check(self, tree_id: str | pygit2.Oid) -> None:
        self._weigh(cast(pygit2.Tree, self._git[tree_id]), "")

    def _weigh(self, folder: pygit2.Tree, prefix: str) -> _Weight:
        known = self._weights.get(folder.id)
        if prefix.count("/") + (known.depth if known else 0) >= MAX_PATH_DEPTH:
            raise _too_many()
        if known is None:
            self._weights[folder.id] = known = self._open(folder, prefix)
        return known

    def _open(self, folder: pygit2.Tree, prefix: str) -> _Weight:
        sizes: dict[str, int] = {}
        below: dict[str, _Weight] = {}
        files = folders = 0
        for entry in folder:
            path = prefix + _safe_name(entry, prefix)
            if isinstance(entry, pygit2.Tree):
                below[path] = inner = self._weigh(entry, f"{path}/")
                files, folders = files + inner.files, folders + inner.folders + 1
            elif entry.filemode in FILE_MODES:
                sizes[path], files = self._git.odb.read_header(entry.id)[1], files + 1
            if files + folders > 2 * MAX_FILES:
                raise _too_many()
        check_size(sizes.items(), WHAT)
        size = sum(sizes.values()) + sum(inner.size for inner in below.values())
        check_totals(files, size, WHAT)
        refuse_case_clashes([*sizes, *(path for path in below if below[path].files)])
        depth = max((inner.depth + 1 for inner in below.values()), default=0)
        return _Weight(files, folders, size, depth)


def _safe_name(entry: pygit2.Object, prefix: str) -> str:
    name = (entry.raw_name or b"").decode(errors="replace")
    if name in (".", "..") or re.search(r"[/\\\ufffd]", name) or is_git_name(name):
        raise BadInput(
            say(
                "git-unsafe-name",
                "The repository holds {name}, which is not a safe name.",
                name=repr(prefix + name),
            )
        )
    return name


def _too_many() -> BadInput:
    return BadInput(
        say(
            "git-too-many-files", "The repository holds too many files, or folders nested too deep."
        )
    )
