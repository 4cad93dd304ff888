"""What a session knows of the state of its sandbox, so that it need not do work again.

A copy lies in the sandbox for the next session, since its files may be kept or restored. A game
can write that copy, so it is read once, before any game has run.
"""

from functools import cached_property
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from core.version import verifier_version
from sandbox.isolation import Sandbox
from workspace.git.tree import Change, Tree

NOTES = ".godot/playproof"
Note = TypeVar("Note", bound=BaseModel)


class Notes:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    def get(self, name: str, kind: type[Note]) -> Note | None:
        try:
            return kind.model_validate_json(self._texts.get(_path(name), b""))
        except ValidationError:
            return None

    def put(self, name: str, note: BaseModel) -> None:
        self._texts[_path(name)] = text = note.model_dump_json().encode()
        self._sandbox.put({_path(name): text})

    def drop(self, name: str) -> None:
        self._texts.pop(_path(name), None)

    def read_again(self) -> None:
        """After the copies were restored from the host's cache."""
        del self._texts

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        return self._sandbox.get([NOTES])


def changes_since(noted: str, tree: Tree) -> list[Change] | None:
    """None if the repository has dropped a part of either: nothing but a note may name a tree."""
    try:
        changes = tree.changes_from(Tree(tree.git, noted))
    except KeyError:
        return None
    files = (file for change in changes for file in (change.old, change.new) if file)
    return changes if all(file.blob in tree.git for file in files) else None


def _path(name: str) -> str:
    return f"{NOTES}/{name}-{verifier_version()}.json"
