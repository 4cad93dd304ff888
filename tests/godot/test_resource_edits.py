"""edit_scene on resources, tile sets, tile maps and animations, and what Godot reads back."""

import io
import re

import pytest
from PIL import Image

from core.engines.godot.api.classes import api_of
from core.engines.godot.scenes.batch import edit_scene
from core.engines.godot.scenes.tool import EditScene
from core.tools import TOOLS, Context
from tests.godot.edits import written
from tests.godot.scenery import scene
from workspace.errors import BadInput

ITEM = "class_name Item\nextends Resource\n@export var price: int\n@export var parts: Array[Item]\n"
TILE_SET = {
    "sources/0": {"type": "TileSetAtlasSource", "texture": "res://sheet.png"},
    "terrain_set_0/mode": 2,
    "terrain_set_0/terrain_0/name": "Grass",
    "custom_data_layer_0/name": "hurts",
    "custom_data_layer_0/type": 1,
}
GRASS = {"peering": ["left_side"], "terrain": 0, "terrain_set": 0, "collision": "full"}
HOP = {"Hero:position": [[2, [8, 0]], [0, [0, 0]]], "Hero:visible": [[0, True]], "loop_mode": 1}
SHEET = {"texture": "res://sheet.png", "size": [16, 16], "speed": 8}
EDITS = {
    "sword.tres": [
        {"op": "add", "type": "Item", "properties": {"parts": [{"type": "Item", "price": 2}]}},
        {"op": "set", "properties": {"price": 7}},
    ],
    "tiles.tres": [
        {"op": "add", "type": "TileSet", "properties": TILE_SET},
        {"op": "tiles", "cells": [[0, 0, 2, 1]], "properties": GRASS},
        {"op": "tiles", "cells": [[1, 0]], "properties": {"custom_data_0": True, "1/flip_h": True}},
        {"op": "tiles", "cells": [[2, 0]], "properties": {"size_in_atlas": [2, 1]}},
    ],
    "menu.tscn": [
        {"op": "add", "name": "Map", "type": "TileMapLayer"},
        {"op": "set", "node": ".", "properties": {"tile_set": "res://tiles.tres"}},
        {"op": "paint", "node": ".", "cells": [[-2, 3, 4, 2]], "tile": [1, 0]},
        {"op": "paint", "node": ".", "cells": [[0, 3]]},
        {"op": "add", "name": "Hero", "type": "AnimatedSprite2D"},
        {
            "op": "animate",
            "node": "Hero",
            "name": "run",
            "cells": [[1, 0, 3, 1]],
            "properties": SHEET,
        },
        {"op": "animate", "node": "Hero", "name": "idle", "properties": {"frames": ["sheet.png"]}},
        {"op": "animate", "node": "Hero", "name": "run", "properties": {"loop": False}},
        {"op": "add", "name": "Player", "type": "AnimationPlayer"},
        {"op": "animate", "node": "Player", "name": "hop", "properties": {".:z_index": [[0, 1]]}},
        {"op": "animate", "node": "Player", "name": "hop", "properties": HOP},
        {"op": "animate", "node": "Player", "name": "hop", "properties": {".:z_index": None}},
        {
            "op": "animate",
            "node": "Player",
            "name": "x/go",
            "properties": {"Hero:play()": [[1, "run"]]},
        },
        {"op": "set", "node": ".", "properties": {"script": "res://menu.gd"}},
    ],
}
CHECKS = """extends TileMapLayer
func _ready():
	var sword: Item = load("res://sword.tres")
	assert(sword.price == 7 and sword.parts[0].price == 2)
	assert(get_used_rect() == Rect2i(-2, 3, 4, 2) and get_used_cells().size() == 7)
	var tile := get_cell_tile_data(Vector2i(-2, 4))
	assert(tile.get_custom_data("hurts") and tile.get_collision_polygon_points(0, 0)[0].x == -8)
	assert(tile.get_terrain_peering_bit(TileSet.CELL_NEIGHBOR_LEFT_SIDE) == 0)
	var atlas: TileSetAtlasSource = tile_set.get_source(0)
	assert(atlas.get_tile_data(Vector2i(1, 0), 1).flip_h)
	assert(atlas.get_tile_size_in_atlas(Vector2i(2, 0)).x == 2)
	var frames: SpriteFrames = $Hero.sprite_frames
	assert(frames.get_frame_texture("run", 2).region == Rect2(48, 0, 16, 16))
	assert(frames.get_animation_speed("run") == 8 and not frames.get_animation_loop("run"))
	assert(frames.get_frame_count("idle") == 1)
	var hop: Animation = $Player.get_animation("hop")
	assert(hop.length == 2 and hop.loop_mode == 1 and hop.get_track_count() == 2)
	assert(hop.value_track_interpolate(0, 1) == Vector2(4, 0))
	assert($Player.get_animation("x/go").method_track_get_params(0, 0) == ["run"])
	push_warning("checked")
"""


@pytest.fixture(scope="module")
def api(verifier, game):
    return verifier.use(game, lambda session, _: api_of(session.sandbox))


@pytest.fixture(scope="module")
def edited(api, game):
    Image.new("RGB", (64, 16), "green").save(sheet := io.BytesIO(), "PNG")
    tree = written(game, {"item.gd": ITEM, "menu.gd": CHECKS, "menu.tscn": None})
    tree = tree.with_files({"sheet.png": sheet.getvalue()})
    for path, operations in EDITS.items():
        files, _ = edit_scene(tree, api, EditScene(path=path, operations=operations))
        tree = tree.with_files(files)
    return tree


def test_the_engine_loads_what_was_meant(verifier, edited):
    verdict = verifier.verify(edited, only=["lint", "build"])
    assert [finding.message for finding in verdict.findings] == ["checked"]


def test_cells_and_tiles_are_told(api, verifier, edited):
    def note(path, **operation):
        return edit_scene(edited, api, EditScene(path=path, operations=[operation])).note

    described = verifier.engine.reader.describe(edited, "menu.tscn")
    assert "<7 cells in [-2,3,4,2], mostly [1,0] of source 0>" in described
    painted = note("menu.tscn", op="paint", node=".", cells=[[5, 5, 2, 1]], tile=[0, 0])
    assert painted == "Map: painted 2 cells in [5,5,2,1]"
    rare = note("tiles.tres", op="tiles", cells=[[0, 0]], properties={"probability": 0.5})
    assert rare == "resource: sources/0:0:0/0/probability set to 0.5"
    added = note("menu.tscn", op="animate", node="Player", name="a", properties={"length": 3})
    assert "_data[a]:length set to 3.0" in added and "[hop]" not in added


@pytest.mark.parametrize(
    ("path", "operation", "said"),
    [
        ("sword.tres", {"op": "set", "properties": {"prize": 1}}, 'Did you mean "price"?'),
        ("sword.tres", {"op": "remove", "node": "A"}, "takes only add, set"),
        ("sword.tres", {"op": "tiles", "cells": [[0, 0]]}, "cannot be done to a Resource"),
        ("new.tres", {"op": "set", "properties": {"a": 1}}, "Make it with add"),
        ("tiles.tres", {"op": "tiles", "cells": [[0, 0]], "index": 3}, "one of its sources: 0"),
        (
            "tiles.tres",
            {"op": "tiles", "cells": [[0, 0]], "properties": {"terrain_set": 1}},
            "no terrain_set_1",
        ),
        ("menu.tscn", {"op": "tiles", "node": ".", "cells": [[0, 0]]}, "is in tiles.tres"),
        (
            "menu.tscn",
            {"op": "paint", "node": ".", "cells": [[0, 0]], "tile": [5, 5]},
            "It has: [0,0]",
        ),
        ("menu.tscn", {"op": "paint", "node": ".", "cells": [[0, 0, 999, 999]]}, "at most 100,000"),
        ("menu.tscn", {"op": "paint", "node": "Hero", "cells": [[0, 0]]}, "is no TileMapLayer"),
        ("menu.tscn", {"Hero:positon": [[0, 1]]}, 'Did you mean "position"?'),
        ("menu.tscn", {"Hreo:position": [[0, 1]]}, 'no node "Hreo"'),
        ("menu.tscn", {"Hero:position": [0, 1]}, "each [seconds, value]"),
    ],
)
def test_a_wrong_operation_says_why(api, edited, path, operation, said):
    if "op" not in operation:
        operation = {"op": "animate", "node": "Player", "name": "hop", "properties": operation}
    with pytest.raises(BadInput) as refusal:
        edit_scene(edited, api, EditScene(path=path, operations=[operation]))
    assert said in str(refusal.value)


def test_another_agent_gets_the_text_and_what_godot_makes_of_it(verifier, edited):
    def answer(tree, path, *operations):
        tool = TOOLS["edit_scene"](path=path, operations=operations)
        return tool.answer(Context(verifier, tree)).text

    hud = scene(
        "Hud:Control; offset_bottom = 300.0",
        "Bar:ProgressBar; anchor_top = 0.5; offset_right = 90.0",
        "Old:Area2D",
    )
    note, _, text = answer(
        written(edited, {"hud.tscn": hud}),
        "hud.tscn",
        {"op": "set", "node": "Bar", "properties": {"value": 250, "offset_left": 10}},
        {"op": "set", "node": "Bar", "properties": {"anchors_preset": "PRESET_BOTTOM_LEFT"}},
        {"op": "add", "name": "Shape", "type": "CollisionShape2D"},
    ).partition("Write this to hud.tscn:\n")
    *remarks, place = note.strip().partition("As Godot reads it back:\n")[2].split("\n")
    assert remarks == ["Bar: value is written as 250.0, but is 100.0"]
    assert "Shape: A shape must be provided" in note and "Old: This node" not in note
    assert re.fullmatch(r"Bar: lies at \(10, 2\d\d\), with the size \(80, \d+\)", place)
    assert text.startswith("[gd_scene") and "offset_left = 10.0\noffset_right" in text
    sound = answer(
        edited,
        "tiles.tres",
        {"op": "tiles", "cells": [[0, 0]], "properties": GRASS | {"z_index": 1}},
    )
    assert "Godot reads it back as written." in sound
    lost = {"sources/0:0:0/0/physics_layer_4/angular_velocity": 2.0}
    assert "but is null" in answer(edited, "tiles.tres", {"op": "set", "properties": lost})
