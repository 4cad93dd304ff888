"""A project as lint sees it: links followed, scripts with their bases, scenes with their parts."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core.engines.godot import project
from core.engines.godot.text.facts import Link, Node, Resource, Script
from core.index.outline import Outline
from core.index.store import View
from core.verdict import Finding
from workspace.messages import doubt_aside, say

MAX_DEPTH = 64
"""Of inheritance and of instancing. Only a cycle goes deeper."""
MAY_BE_TESTED = say("maybe-tested", "The script may test for it first.")


class Code(NamedTuple):
    """A script file, or a script built into a scene."""

    path: str
    inner: str = ""


class Lineage(NamedTuple):
    scripts: list[Script]
    native: str
    """The engine class under them. Empty if a base could not be read, so anything may be there."""


@dataclass
class Layout:
    nodes: dict[str, Node] = field(default_factory=dict)
    children: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    unique: dict[str, str] = field(default_factory=dict)


class Game:
    def __init__(self, view: View) -> None:
        self.view = view
        self._layouts: dict[str, Layout] = {}
        self._replaced: dict[str, Outline] = {}

    def replace(self, path: str, outline: Outline) -> None:
        """For a scene that is being edited."""
        self._replaced[path] = outline
        self._layouts.pop(path, None)

    def _facts(self, path: str) -> object:
        return (self._replaced.get(path) or self.view.outline(path)).facts

    def resolve(self, link: Link) -> str | None:
        """As Godot does: by the UID if a file has it, else by the path."""
        owners = self.owners(link.uid) if link.uid else []
        if link.path in owners or not owners:
            return link.path if link.path in self.view else None
        return owners[0]

    def owners(self, uid: str) -> list[str]:
        meant = dict.fromkeys(self.view.meanings(uid))
        return [path for path in meant if path in self.view and self.is_scanned(path)]

    def is_scanned(self, path: str) -> bool:
        return project.is_scanned(self.view, path)

    def resource(self, path: str | None) -> Resource | None:
        facts = self._facts(path) if path else None
        return facts if isinstance(facts, Resource) and not facts.broken else None

    def script(self, code: Code) -> Script | None:
        facts = self._facts(code.path)
        if isinstance(facts, Resource):
            facts = facts.scripts.get(code.inner)
        return facts if isinstance(facts, Script) and not facts.broken else None

    def code_of(self, scene: str, node: Node) -> Code | None:
        if isinstance(node.script, Link):
            return Code(self.resolve(node.script) or node.script.path)
        return Code(scene, node.script) if node.script else None

    def lineage(self, code: Code) -> Lineage:
        scripts: list[Script] = []
        while len(scripts) < MAX_DEPTH and (script := self.script(code)):
            scripts.append(script)
            if isinstance(script.base, Link):
                code = Code(self.resolve(script.base) or "")
            elif declared := self.view.meanings(script.base):
                code = Code(next(filter(self.is_scanned, declared), declared[0]))
            else:
                return Lineage(scripts, script.base.strip("."))
        return Lineage(scripts, "")

    def heirs(self, code: Code) -> list[Code]:
        """The script itself, and all that extend it."""
        found = [code]
        for path, inner in found:
            for name in () if inner else self.view.names(path):
                for heir in self.view.meanings(f"extends:{name}"):
                    holder = self.resource(heir)
                    codes = (
                        [Code(heir, inner) for inner in holder.scripts] if holder else [Code(heir)]
                    )
                    found += [one for one in codes if one not in found and self._extends(one, path)]
        return found

    def _extends(self, heir: Code, path: str) -> bool:
        base = self.script(Code(path))
        return any(script is base for script in self.lineage(heir).scripts)

    def with_habit(self, habit: str) -> list[str]:
        return [path for path in self.view.meanings(f"habit:{habit}") if self.is_scanned(path)]

    def scenes_using(self, path: str) -> list[str]:
        users = (user for user in self.view.users(path) if user.endswith(".tscn"))
        return [user for user in users if self.is_scanned(user)]

    def layout(self, scene: str) -> Layout:
        facts = self.resource(scene)
        if scene not in self._layouts:
            layout = self._layouts[scene] = Layout()
            for node in facts.nodes if facts else ():
                layout.nodes[path := node.path] = node
                if node.unique:
                    layout.unique[node.name] = node.path
                while path not in (".", "/"):
                    parent, name = posixpath.split(path)
                    if not name or name in layout.children[path := parent or "."]:
                        break
                    layout.children[path].add(name)
        return self._layouts[scene]

    def scripts_in(self, scene: str) -> Iterator[Script]:
        """Those of its nodes, and of the scenes that it inherits or instances."""
        scenes, seen = [scene], set()
        for path in scenes:
            for node in self.layout(path).nodes.values():
                if (code := self.code_of(path, node)) and code not in seen:
                    seen.add(code)
                    yield from self.lineage(code).scripts
                part = node.instance and self.resolve(node.instance)
                if part and part not in scenes:
                    scenes.append(part)


def finding(path: str, line: int, message: str, doubt: str | bool = False) -> Finding:
    """An error, unless there is a doubt. One given in words is added to the message."""
    severity: Literal["error", "warning"] = "warning" if doubt else "error"
    message += doubt_aside(doubt) if doubt and isinstance(doubt, str) else ""
    return Finding(check="lint", severity=severity, file=path, line=line or None, message=message)


def may_be_added_by(script: str) -> str:
    return say("maybe-added", "{script} may add it.", script=script)
