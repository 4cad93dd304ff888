"""What a tool is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from pydantic import BaseModel

from core.judge.verifier import Verifier
from workspace.git.tree import Tree


@dataclass(frozen=True)
class Context:
    verifier: Verifier
    tree: Tree
    memory: dict[str, Any] = field(default_factory=dict)
    """JSON that a tool may change, and gets back at the same caller's next call.

    That call may come in another process and sandbox, and on another tree.
    """
    attached: Callable[[str], bytes | None] = lambda reference: None
    """The file that a reference such as `attachment:NAME` stands for, if it is one."""
    base: Tree | None = None
    """What the caller's edits started from."""


class Answer(NamedTuple):
    text: str
    screenshots: Sequence[bytes] = ()
    """PNG files."""


class GameTool(BaseModel, use_attribute_docstrings=True):
    name: ClassVar[str]
    needs_play: ClassVar[bool] = False
    """Whether it is of no use with an engine whose games cannot be played."""

    def answer(self, context: Context) -> Answer:
        """Raises BadInput with what the model should hear."""
        raise NotImplementedError
