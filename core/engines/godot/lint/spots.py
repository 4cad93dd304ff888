"""Walks a scene as it would be once instanced, without ever building the whole of it."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from core.engines.godot.lint.game import MAX_DEPTH, Code, Game
from core.engines.godot.text.facts import Node

MAX_PLACES = 500
"""Of those where one script is used. Past it, lint says nothing of the script's paths."""


class Miss(NamedTuple):
    """What was looked for and is not there."""

    name: str
    choices: set[str]
    spot: "Spot"


@dataclass(eq=False)
class Spot:
    """One node. Each scene that says something of it is a layer, the outermost first."""

    game: Game
    layers: list[tuple[str, str]]
    parent: "Spot | None" = None
    opaque: bool = False
    """It is, or lies in, something that lint cannot read, such as an imported model."""

    def __post_init__(self) -> None:
        for scene, path in self.layers:
            node = self.game.layout(scene).nodes.get(path)
            self.opaque |= bool(node and node.placeholder)
            if node and node.instance:
                part = self.game.resolve(node.instance)
                if part and self.game.resource(part) and len(self.layers) < MAX_DEPTH:
                    self.layers.append((part, "."))
                else:
                    self.opaque = True

    @classmethod
    def at(cls, game: Game, scene: str, path: str) -> "Spot | Miss | None":
        return cls(game, [(scene, ".")]).find(path)

    @property
    def scene(self) -> str:
        return self.layers[0][0]

    @property
    def path(self) -> str:
        return self.layers[0][1]

    @property
    def name(self) -> str:
        return next((node.name for _, node in self.nodes()), posixpath.basename(self.path))

    @property
    def type(self) -> str:
        return next((node.type for _, node in self.nodes() if node.type), "")

    def nodes(self) -> Iterator[tuple[str, Node]]:
        for scene, path in self.layers:
            if node := self.game.layout(scene).nodes.get(path):
                yield scene, node

    def code(self) -> Code | None:
        scripted = ((scene, node) for scene, node in self.nodes() if node.script is not None)
        return next((self.game.code_of(scene, node) for scene, node in scripted), None)

    def children(self) -> set[str]:
        layouts = ((self.game.layout(scene), path) for scene, path in self.layers)
        return {name for layout, path in layouts for name in layout.children.get(path, ())}

    def find(self, path: str) -> "Spot | Miss | None":
        """None if it cannot be known, as when the path leads out of the scene."""
        spot: Spot | Miss | None = self
        for name in path.partition(":")[0].split("/"):
            if isinstance(spot, Spot) and name not in ("", "."):
                spot = spot.parent if name == ".." else spot._step(name)
        return spot

    def _step(self, name: str) -> "Spot | Miss | None":
        if name.startswith("%"):
            return self._unique(name[1:])
        layers = [
            (scene, name if path == "." else f"{path}/{name}")
            for scene, path in self.layers
            if name in self.game.layout(scene).children.get(path, ())
        ]
        if layers:
            # The outermost scene stays first even if it says nothing of this node.
            outermost = (self.scene, name if self.path == "." else f"{self.path}/{name}")
            return Spot(self.game, list(dict.fromkeys([outermost, *layers])), self, self.opaque)
        # The engine's own children have such names.
        if self.opaque or name.startswith(("@", "_")):
            return None
        return Miss(name, self.children(), self)

    def _unique(self, name: str) -> "Spot | Miss | None":
        """Among the nodes that this one owns, then among those of its owner."""
        roots = [self._above(path) for _, path in reversed(self.layers)]
        choices: set[str] = set()
        for root in roots:
            for scene, path in root.layers:
                unique = self.game.layout(scene).unique if path == "." else {}
                if name in unique:
                    return root.find(unique[name])
                choices.update(f"%{other}" for other in unique)
        return None if any(root.opaque for root in roots) else Miss(f"%{name}", choices, self)

    def _above(self, path: str) -> "Spot":
        spot = self
        for _ in range(0 if path == "." else path.count("/") + 1):
            spot = spot.parent or spot
        return spot


class Places:
    """The nodes that run a script."""

    def __init__(self, game: Game, code: Code) -> None:
        self.game, self.codes = game, game.heirs(code)
        self.direct = [
            spot
            for heir in self.codes
            for scene in ([heir.path] if heir.inner else game.scenes_using(heir.path))
            for node in game.layout(scene).nodes.values()
            if node.script and game.code_of(scene, node) == heir
            if isinstance(spot := Spot.at(game, scene, node.path), Spot)
        ]

    def misses(self, look: Callable[[Spot], object]) -> tuple[list[Miss], bool]:
        """What `look` misses everywhere, and whether it could tell in every place."""
        results = []
        for result in map(look, around(self.game, self.direct)):
            if result is not None and not isinstance(result, Miss):
                return [], True
            results.append(result)
        if len(results) > MAX_PLACES:
            return [], False
        return [miss for miss in results if miss], None not in results


def around(game: Game, spots: list[Spot]) -> Iterator[Spot]:
    """The spots, then the same nodes in each scene that instances or inherits theirs."""
    queue = list(spots)
    yield from spots
    for spot in queue:
        for outer in game.scenes_using(spot.scene):
            for node in game.layout(outer).nodes.values():
                if len(queue) > MAX_PLACES:
                    return
                if node.instance and game.resolve(node.instance) == spot.scene:
                    same = Spot.at(game, outer, f"{node.path}/{spot.path}")
                    if isinstance(same, Spot):
                        queue.append(same)
                        yield same
