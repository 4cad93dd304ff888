"""A person's game folder: reading it as a tree, and writing a change into it."""

from collections.abc import Callable
from pathlib import Path

from core.engines import detect
from workspace.errors import BadInput
from workspace.git.apply import FileUpdate, apply_to_folder, recover
from workspace.git.folder import private_snapshot
from workspace.git.objects import blob_id
from workspace.git.tree import Tree


class Folder:
    def __init__(self, given: Path, say: Callable[[str], None]) -> None:
        """`path` is the game's own folder, which is `root` below the one given."""
        if not given.is_dir():
            raise BadInput(f"{given} is not a folder.")
        self._say = say
        self.engine, self.root = detect(private_snapshot(given, notice=say))
        self.path = given.resolve() / self.root

    def snapshot(self) -> Tree:
        return private_snapshot(self.path)

    def recover(self) -> None:
        if recover(self.path):
            self._say("An earlier write to the folder was cut short, and has been undone.")

    def write(self, updates: list[FileUpdate]) -> None:
        apply_to_folder(self.path, updates)


def holds(tree: Tree, updates: list[FileUpdate]) -> bool:
    def blob_at(path: str) -> str | None:
        return file.blob if (file := tree.file(path)) else None

    return all(
        blob_at(update.path) == (None if update.new is None else blob_id(update.new))
        for update in updates
    )
