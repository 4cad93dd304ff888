"""A person's game folder: reading it as a tree, and writing a change into it."""

from pathlib import Path

import pygit2
from sandbox.git.apply import FileUpdate, apply_to_folder, recover
from sandbox.git.folder import private_repository, snapshot

from sandbox import paths
from sandbox.engines import detect
from sandbox.errors import BadInput
from sandbox.git.tree import Tree


class Folder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise BadInput(f"{path} is not a folder.")
        self.path = path.resolve()
        tree = self._read()
        _, root = detect(tree)
        if root:
            self.path /= root
            tree = self._read()
        self.game = _without_secrets(tree)
        """As it was found."""

    def snapshot(self) -> Tree:
        return _without_secrets(self._read())

    def write(self, updates: list[FileUpdate]) -> None:
        apply_to_folder(self.path, updates)

    def _read(self) -> Tree:
        recover(self.path)
        return snapshot(self.path, private_repository(self.path))


def holds(tree: Tree, updates: list[FileUpdate]) -> bool:
    def blob_at(path: str) -> str | None:
        return file.blob if (file := tree.file(path)) else None

    return all(
        blob_at(update.path) == (None if update.new is None else str(pygit2.hash(update.new)))
        for update in updates
    )


def _without_secrets(tree: Tree) -> Tree:
    """The server would show these to no model and no sandbox, so they need not travel."""
    withheld = paths.visible(tree).changes_from(tree)
    return tree.with_files({change.path: None for change in withheld if change.new is None})
