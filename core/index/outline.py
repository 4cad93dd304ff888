"""What an engine tells the index about one file. It follows from the path and the bytes alone."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Symbol(NamedTuple):
    name: str
    kind: str
    """One word, in the language's own terms: class, func, signal, node..."""
    line: int
    end: int
    signature: str = ""
    """The declaration on one line, as a model should see it."""
    parent: str = ""
    """The name of the symbol that it lies in."""


class Dependency(NamedTuple):
    targets: tuple[str, ...]
    """Paths from the root, or aliases. The first that the project has is meant; none need be."""
    line: int


class Outline(NamedTuple):
    symbols: Sequence[Symbol] = ()
    references: Mapping[str, Sequence[int]] = {}
    """The lines on which each name is used."""
    dependencies: Sequence[Dependency] = ()
    aliases: Mapping[str, str] = {}
    """Other names for files, such as a qualified class name, each with the path it stands for."""
    entry: bool = False
    """The game starts here, so the file matters to any request."""
    facts: object = None
    """Whatever else the engine's own lint wants remembered. It is pickled."""
