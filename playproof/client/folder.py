"""A person's game folder: reading it as a tree, and writing a change into it."""

from collections.abc import Callable
from pathlib import Path

from core.engines import detect
from workspace.errors import BadInput
from workspace.git.apply import FileUpdate, apply_to_folder, recover
from workspace.git.folder import HalfWritten, private_snapshot
from workspace.git.objects import blob_id
from workspace.git.tree import Tree


class Folder:
    def __init__(self, given: Path, say: Callable[[str], None], *, to_write: bool = False) -> None:
        """`path` is the game's own folder, which is `root` below the one given."""
        if not given.is_dir():
            raise BadInput(f"{given} is not a folder.")
        try:
            whole = private_snapshot(given, notice=say)
        except HalfWritten as found:
            if not to_write:
                raise
            recover(found.folder)
            say("An earlier write to the folder was cut short, and has been undone.")
            whole = private_snapshot(given, notice=say)
        self.engine, self.root = detect(whole)
        self.path = given.resolve() / self.root
        if to_write:  # One that was cut short before it changed anything left only its staging.
            recover(self.path)

    def snapshot(self) -> Tree:
        return private_snapshot(self.path)

    def write(self, updates: list[FileUpdate]) -> None:
        apply_to_folder(self.path, updates)


def holds(tree: Tree, updates: list[FileUpdate]) -> bool:
    def blob_at(path: str) -> str | None:
        return file.blob if (file := tree.file(path)) else None

    return all(
        blob_at(update.path) == (None if update.new is None else blob_id(update.new))
        for update in updates
    )
