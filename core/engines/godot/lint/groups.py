"""Groups that are written as a property of a node, where Godot passes over them."""

from collections.abc import Iterator

from core.engines.godot.lint.game import Game, finding
from core.engines.godot.lint.spots import Spot
from core.engines.godot.text.facts import Resource
from core.verdict import Finding
from workspace.messages import say


def check_groups(game: Game, scene: str, facts: Resource) -> Iterator[Finding]:
    for node in facts.nodes:
        spot = Spot.at(game, scene, node.path) if node.groups_line else None
        if isinstance(spot, Spot) and not _may_have_property(spot):
            message = say(
                "ineffective-groups",
                "This line puts {node} in no group. Groups belong in the node's header: "
                '[node name="{node}" ... groups=["NAME"]].',
                node=node.name,
            )
            yield finding(scene, node.groups_line, message, True)


def _may_have_property(spot: Spot) -> bool:
    if not (code := spot.code()):
        return spot.opaque
    scripts, native = spot.game.lineage(code)
    return not native or any("groups" in one.variables or "_set" in one.methods for one in scripts)
