"""What lint remembers of each file."""

import posixpath
from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Link(NamedTuple):
    """A file named by another, by path, by UID or by both."""

    path: str
    uid: str = ""
    line: int = 0
    need: Literal["load", "call", "mention"] = "load"
    """When it is read: with the file that names it, when a line runs, or perhaps never."""


def link(text: str, source: str, line: int, need: str = "load", uid: str = "") -> Link | None:
    """None for what lies outside the project, such as user://."""
    text = text.partition("::")[0].replace("\\", "/")
    if text.startswith("uid://"):
        return Link("", text, line, need)  # type: ignore[arg-type]
    if text.startswith("res://"):
        path = text.removeprefix("res://").lstrip("/")
    elif not text or ":" in text or text.startswith("/"):
        return None
    else:
        path = posixpath.join(posixpath.dirname(source), text)
    return Link(posixpath.normpath(path), uid, line, need)  # type: ignore[arg-type]


class Use(NamedTuple):
    """A name that a script expects to exist."""

    name: str
    line: int
    receiver: str = ""
    """What it is asked of: a node path for an animation, `Input` or another name for an action,
    a type or an autoload for a member."""
    on_ready: bool = False


class Truncation(NamedTuple):
    """A product of `delta` that is cut to a whole number."""

    product: str
    line: int
    rate: float
    """What `delta` is multiplied by."""
    is_fixed_step: bool
    """It is added to something, and its factors are constants."""


@dataclass
class Script:
    base: Link | str = "RefCounted"
    name: str = ""
    methods: set[str] = field(default_factory=set)
    signals: dict[str, int] = field(default_factory=dict)
    """Each with its line."""
    parameters: dict[str, int] = field(default_factory=dict)
    """How many each method and signal has."""
    emits: list[str] = field(default_factory=list)
    """A signal's name for each place that emits it."""
    relays: dict[str, str] = field(default_factory=dict)
    """Methods that do nothing but emit a signal, with that signal."""
    truncations: list[Truncation] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    """Each with its declared type, if it has one."""
    declared: set[str] = field(default_factory=set)
    """The names of all its members, those of its inner classes too."""
    asked: list[Use] = field(default_factory=list)
    """The members that it asks of other objects."""
    links: list[Link] = field(default_factory=list)
    nodes: list[Use] = field(default_factory=list)
    actions: list[Use] = field(default_factory=list)
    animations: list[Use] = field(default_factory=list)
    callables: list[Use] = field(default_factory=list)
    bound: dict[str, str] = field(default_factory=dict)
    """Members that hold one node for good, with its path."""
    guarded: set[str] = field(default_factory=set)
    """Names and paths whose absence the script tests for. `*` is one that it computes."""
    habits: set[str] = field(default_factory=set)
    """What it does as it runs that can make a name exist: see `gdscript.HABITS`."""
    computed_names: set[str] = field(default_factory=set)
    """How the names begin that it computes for nodes."""
    strings: set[str] = field(default_factory=set)
    """Only kept for a script that adds actions by computed names."""
    broken: bool = False


Animations = tuple[str, ...] | Link | None
"""Their names, the file that has them, or None if they cannot be known."""


@dataclass
class Node:
    """What one scene says of a node. An instance or a base scene may say more."""

    path: str
    name: str
    line: int
    type: str = ""
    instance: Link | None = None
    script: Link | str | None = None
    """A string is the id of a built-in script, or is empty where the script is taken off."""
    unique: bool | None = None
    placeholder: bool = False
    libraries: dict[str, Animations] = field(default_factory=dict)
    exported: dict[str, Use] = field(default_factory=dict)
    """Properties that hold a node, each with its path."""
    autoplay: Use | None = None
    groups_line: int = 0
    """Of a property `groups`, which is not where Godot reads a node's groups."""
    filled: frozenset[str] = frozenset()
    """The properties that hold a resource, a polygon or a path."""
    scale: tuple[float, ...] = ()
    """Of a body or a collision shape, if the scene gives it one."""


class Connection(NamedTuple):
    signal: str
    source: str
    target: str
    method: str
    line: int


@dataclass
class Resource:
    """A scene, a resource, a shader or the project's settings."""

    uid: Use | None = None
    links: list[Link] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    connections: list[Connection] = field(default_factory=list)
    scripts: dict[str, Script] = field(default_factory=dict)
    animations: Animations = None
    actions: list[str] = field(default_factory=list)
    autoloads: dict[str, Link] = field(default_factory=dict)
    has_bom: bool = False
    broken: bool = False
