"""Edits by structure, for files that are easy to break as text."""

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from pydantic import BaseModel

from workspace.git.tree import Tree

if TYPE_CHECKING:
    from core.engines.base import Session


class Edited(NamedTuple):
    files: dict[str, bytes]
    note: str
    """What was done, and what is left for the caller to mend."""


class Editor(BaseModel, extra="forbid"):
    """A subclass is one tool: its docstring describes it, and its fields are the arguments."""

    name: ClassVar[str]

    @abstractmethod
    def apply(self, tree: Tree, session: "Session") -> Edited:
        """Writes nothing. Raises BadInput if any part cannot be done."""
