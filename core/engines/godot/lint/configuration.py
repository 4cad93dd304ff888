"""The warnings with which Godot's editor marks a node, in its own words.

The engine tells them to no script, and starting its editor would add seconds to every verdict. So
those that a scene's text settles are worked out here, and a test holds them to the editor's.
"""

import math
import re
from collections.abc import Iterator

from core.engines.godot.lint.game import Game, finding
from core.engines.godot.lint.spots import Spot
from core.engines.godot.text.facts import Resource
from core.verdict import Finding
from workspace.messages import say

_BODY = "(Area|(Static|Animatable|Rigid|Character|Vehicle)Body|PhysicalBone){D}"
NEEDS = {
    "AnimatedSprite": (
        "sprite_frames",
        'A SpriteFrames resource must be created or set in the "Sprite Frames" property in order '
        "for {type} to display frames.",
    ),
    "AnimationTree": ("tree_root", "No root AnimationNode for the graph is set."),
    "CollisionPolygon": ("polygon", "An empty {type} has no effect on collision."),
    "CollisionShape": ("shape", "A shape must be provided for {type} to function."),
    "CPUParticles3D": ("mesh", "Nothing is visible because no mesh has been assigned."),
    "GPUParticles": (
        "process_material",
        "A material to process the particles is not assigned, so no behavior is imprinted.",
    ),
    "LightOccluder": (
        "occluder",
        "An occluder polygon must be set (or drawn) for this occluder to take effect.",
    ),
    "NavigationRegion2D": (
        "navigation_polygon",
        "A NavigationPolygon resource must be set or created for this node to work.",
    ),
    "NavigationRegion3D": (
        "navigation_mesh",
        "A NavigationMesh resource must be set or created for this node to work.",
    ),
    "PointLight": (
        "texture",
        'A texture with the shape of the light must be supplied to the "Texture" property.',
    ),
    "RemoteTransform2D": (
        "remote_path",
        "Path property must point to a valid Node2D node to work.",
    ),
    "ShapeCast": (
        "shape",
        "This node cannot interact with other objects unless a Shape{D} is assigned.",
    ),
}
"""By class, with or without its 2D or 3D: a property, and what is said if it is not set."""
_MISPLACED = "{type} only serves to provide a collision shape to a CollisionObject{D} derived node."
PARENTS = {
    "CollisionPolygon": (_BODY, _MISPLACED),
    "CollisionShape": (_BODY, _MISPLACED),
    "ParallaxLayer": (
        "ParallaxBackground",
        "ParallaxLayer node only works when set as child of a ParallaxBackground node.",
    ),
    "PathFollow": ("Path{D}", "{type} only works when set as a child of a Path{D} node."),
    "VehicleWheel": (
        "VehicleBody3D",
        "VehicleWheel3D serves to provide a wheel system to a VehicleBody3D.",
    ),
}
NO_SHAPE = "This node has no shape, so it can't collide or interact with other objects."
UNEVEN_BODY = "With a non-uniform scale this node will probably not function as expected."
UNEVEN_SHAPE = "A non-uniformly scaled {type} node will probably not function as expected."
SCALED = {
    "RigidBody2D": "Size changes to {type} will be overridden by the physics engine when running.",
    "RigidBody3D": "Scale changes to {type} will be overridden by the physics engine when running.",
}
SHAPES = re.compile("Collision(Shape|Polygon)[23]D")


def check_configuration(game: Game, scene: str, facts: Resource) -> Iterator[Finding]:
    for node in facts.nodes:
        if not isinstance(spot := Spot.at(game, scene, node.path), Spot):
            continue
        words = {"type": spot.type, "D": spot.type[-2:]}
        # What an instance lacks in itself is said in its own scene.
        warnings = [
            *(_lacking(spot) if node.type else ()),
            *(_misplaced(spot) if node.type or node.instance else ()),
            *_scaled(spot.type, node.scale),
        ]
        for warning in warnings:
            message = say(
                "node-configuration",
                "{node}: {warning}",
                node=node.name,
                warning=warning.format(**words),
            )
            yield finding(scene, node.line, message, True)


def _lacking(spot: Spot) -> Iterator[str]:
    if needs := _entry(NEEDS, spot.type):
        is_set = any(needs[0] in node.filled for _, node in spot.nodes())
        if not (is_set or _scripts_name(spot, needs[0])):
            yield needs[1]
    if re.fullmatch(_BODY.format(D="[23]D"), spot.type):
        children = [spot.find(name) for name in spot.children()]
        kinds = [child.type if isinstance(child, Spot) else "" for child in children]
        has_shape = "" in kinds or any(map(SHAPES.fullmatch, kinds))
        makers = ("CollisionShape", "CollisionPolygon")
        names = (*(maker + spot.type[-2:] for maker in makers), "create_shape_owner")
        if not (has_shape or _scripts_name(spot, *names) or _is_base(spot)):
            yield NO_SHAPE


def _misplaced(spot: Spot) -> Iterator[str]:
    wanted, parent = _entry(PARENTS, spot.type), spot.parent.type if spot.parent else ""
    if wanted and parent and not re.fullmatch(wanted[0].format(D=spot.type[-2:]), parent):
        yield wanted[1]


def _scaled(kind: str, scale: tuple[float, ...]) -> Iterator[str]:
    if kind in SCALED and any(abs(abs(part) - 1) > 0.05 for part in scale):
        yield SCALED[kind]
    if len(scale) == 3 and not math.isclose(min(scale), max(scale), abs_tol=1e-3):
        if SHAPES.fullmatch(kind):
            yield UNEVEN_SHAPE
        elif re.fullmatch(_BODY.format(D="3D"), kind):
            yield UNEVEN_BODY


def _entry(table: dict[str, tuple[str, str]], kind: str) -> tuple[str, str] | None:
    return table.get(kind) or table.get(re.sub("[23]D$", "", kind))


def _scripts_name(spot: Spot, *names: str) -> bool:
    """The editor marks a node even if its scene mends it as it runs. Here that would be noise."""
    game = spot.game
    codes = (game.code_of(spot.scene, node) for node in game.layout(spot.scene).nodes.values())
    used = (game.view.outline(code.path).references for code in codes if code)
    return any(
        name in references or f"set_{name}" in references for references in used for name in names
    )


def _is_base(spot: Spot) -> bool:
    """A scene's root may be given its shape wherever the scene is used."""
    return spot.path == "." and bool(spot.game.scenes_using(spot.scene))
