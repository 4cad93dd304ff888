"""What the index needs to know of an engine."""

from typing import Protocol

from core.index.outline import Outline
from workspace.git.tree import Tree


class Reader(Protocol):
    @property
    def suffixes(self) -> tuple[str, ...]: ...

    def outline(self, path: str, content: bytes) -> Outline: ...

    def describe(self, tree: Tree, path: str) -> str | None: ...


class Files(Protocol):
    def is_test(self, path: str) -> bool: ...

    def owner_of(self, path: str) -> str | None: ...


class IndexedEngine(Protocol):
    name: str

    @property
    def reader(self) -> Reader: ...

    @property
    def files(self) -> Files: ...
