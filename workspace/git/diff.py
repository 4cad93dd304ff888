"""What changed between two trees, for a page, a model or `git apply`."""

from dataclasses import dataclass
from typing import Literal, cast

import pygit2
from pygit2.enums import DiffOption

from workspace.git.objects import is_binary
from workspace.git.tree import Change, Tree

MAX_DIFF_BYTES = 8 << 20


@dataclass(frozen=True)
class Line:
    kind: Literal["context", "added", "removed"]
    old: int | None
    new: int | None
    text: str


@dataclass(frozen=True)
class Hunk:
    header: str
    lines: list[Line]


@dataclass(frozen=True)
class FileDiff:
    path: str
    status: Literal["added", "modified", "deleted"]
    binary: bool
    """Also true of text too large to compare line by line."""
    added: int
    removed: int
    hunks: list[Hunk]


def file_diffs(base: Tree, tree: Tree) -> list[FileDiff]:
    return [file_diff(base, tree, change) for change in tree.changes_from(base)]


def patch(base: Tree, tree: Tree, *, binary: bool = False, context: int = 3) -> str:
    """A unified diff. With `binary` it also carries the content of binary files."""
    old, new = (cast(pygit2.Tree, tree.git[side.id]) for side in (base, tree))
    flags = DiffOption.SHOW_BINARY if binary else DiffOption.NORMAL
    parts = (part.data for part in old.diff_to_tree(new, flags, context) if part)
    return b"".join(parts).decode(errors="replace")


def file_diff(base: Tree, tree: Tree, change: Change) -> FileDiff:
    status: Literal["added", "modified", "deleted"] = (
        "added" if not change.old else "modified" if change.new else "deleted"
    )
    if any(tree.size(file) > MAX_DIFF_BYTES for file in (change.old, change.new) if file):
        return FileDiff(change.path, status, True, 0, 0, [])
    old = base.blob(change.old.blob) if change.old else b""
    new = tree.blob(change.new.blob) if change.new else b""
    if is_binary(old) or is_binary(new):
        return FileDiff(change.path, status, True, 0, 0, [])
    found = pygit2.Patch.create_from(old, new, flag=DiffOption.FORCE_TEXT)
    _, added, removed = found.line_stats
    return FileDiff(change.path, status, False, added, removed, [_hunk(h) for h in found.hunks])


def _hunk(hunk: pygit2.DiffHunk) -> Hunk:
    return Hunk(
        f"@@ -{hunk.old_start},{hunk.old_lines} +{hunk.new_start},{hunk.new_lines} @@",
        [
            Line(
                "added" if line.origin == "+" else "removed" if line.origin == "-" else "context",
                line.old_lineno if line.old_lineno > 0 else None,
                line.new_lineno if line.new_lineno > 0 else None,
                line.raw_content.decode("utf-8-sig", errors="replace").rstrip("\r\n"),
            )
            for line in hunk.lines
            if line.origin in " +-"
        ],
    )
