import difflib
import re
from itertools import count
from types import SimpleNamespace

import pytest

from core.engines import ENGINES
from core.engines.godot.api.classes import api_of
from core.engines.godot.scenes.batch import edit_scene
from core.engines.godot.scenes.tool import EditScene
from tests.godot.edits import written
from tests.godot.scenery import project, scene, script, wire
from workspace.errors import BadInput

GODOT = ENGINES["godot"]
MENU = scene(
    '[sub_resource type="Animation" id="fade"]; tracks/0/type = "value"; '
    'tracks/0/path = NodePath("Box/StartButton:modulate")',
    '[sub_resource type="AnimationLibrary" id="all"]; _data = {\n&"fade": SubResource("fade")\n}',
    "Menu:Control; script = @menu.gd",
    "Box:VBoxContainer",
    'Box/StartButton:Button; text = "Start"; disabled = true; focus_next = NodePath("../Quit")',
    'Box/Quit:Button; focus_next = NodePath("../StartButton")',
    'Player:AnimationPlayer; libraries/ = SubResource("all")',
    wire("pressed", "Box/StartButton", ".", "run"),
).replace("[node", "; a comment\n[node", 1)
FILES = {
    "menu.tscn": MENU,
    "menu.gd": script("var start: Button = $Box/StartButton", base="Control"),
    "button.gd": "extends Button\n@export var target: Node\n@export var label: String\n",
}


@pytest.fixture(scope="module")
def api(verifier, game):
    return verifier.use(game, lambda session, _: api_of(session.sandbox))


@pytest.fixture
def edit(api):
    def edit(*operations, files=None, path="menu.tscn", tree=None, **more):
        tree = tree or project(FILES | (files or {}))
        edited = edit_scene(tree, api, EditScene(path=path, operations=operations, **more))
        after = tree.with_files(edited.files)
        old = tree.read(path).decode() if path in tree else ""
        lines = difflib.ndiff(old.splitlines(True), edited.files[path].decode().splitlines(True))
        changes = [line.rstrip("\n") for line in lines if line[0] in "+-" and line[1:].strip()]
        return SimpleNamespace(tree=after, note=edited.note, changes=changes)

    return edit


def test_a_scene_reads_as_a_tree(game):
    lines = GODOT.reader.describe(game, "level.tscn").split("\n")
    assert lines[0] == "15: Level (Node2D) script=res://level.gd"
    assert (
        "32:     Shape (CollisionShape2D) shape=RectangleShape2D shape:size=Vector2(24, 32)"
        in lines
    )
    assert lines[-1] == "  54: Coin body_entered -> Coin _on_body_entered"
    assert GODOT.reader.describe(game, "level.gd") is None


def test_a_long_outline_reads_as_its_extent():
    corners = ", ".join(f"{step / 2}, {-step}" for step in range(41))
    node = f'[node name="Hill" type="Polygon2D"]\npolygon = PackedVector2Array({corners})\n'
    tree = project({"a.tscn": f"[gd_scene format=3]\n{node}"})
    assert "(41 points, x 0 to 20, y -40 to 0)" in GODOT.reader.describe(tree, "a.tscn")


def test_a_scene_is_read_as_the_inspector_shows_it():
    turned = "Transform3D(0, 1, 1.73205, 0, 1.73205, -1, -2, 0, 0, 10.5, -3, 700)"
    text = scene("World:Node3D", f'Box:Node3D; transform = {turned}; groups = ["crates"]')
    assert GODOT.reader.describe(project({"a.tscn": text}), "a.tscn").endswith(
        "position=Vector3(10.5, -3, 700) rotation_degrees=Vector3(30, 90, 0) "
        'scale=Vector3(2, 2, 2) groups(no effect outside the header)=["crates"]'
    )


def test_properties_are_written_in_the_engines_order(edit):
    values = {"metadata/a": 1, "label": "A", "text": "B", "theme_override_constants/c": 1}
    values |= {"offset_left": 4, "script": "button.gd", "anchors_preset": 8, "visible": False}
    result = edit({"op": "set", "node": "Quit", "properties": values})
    quit = result.tree.text("menu.tscn").partition('name="Quit"')[2].partition("[node")[0]
    assert re.findall(r"(?m)^(\S+) = ", quit) == [
        *("visible", "layout_mode", "anchors_preset", "offset_left", "focus_next"),
        *("theme_override_constants/c", "text", "script", "label", "metadata/a"),
    ]


def test_a_change_to_a_header_alone_is_told(edit):
    files = {"a.tscn": scene('A:Button; script = @button.gd; target = NodePath(".")')}
    step = {"op": "set", "node": ".", "properties": {"target": "."}}
    result = edit(step, files=files, path="a.tscn")
    assert result.note == "A: node_paths set to target"
    assert edit(step, tree=result.tree, path="a.tscn").note == "Nothing needed to change."


def test_a_button_becomes_a_texture_button_and_keeps_its_signals(edit):
    result = edit({"op": "change_type", "node": "StartButton", "type": "TextureButton"})
    assert sorted(result.changes) == [
        '+ [node name="StartButton" type="TextureButton" parent="Box"]',
        '- [node name="StartButton" type="Button" parent="Box"]',
        '- text = "Start"',
    ]
    assert 'Dropped text = "Start"' in result.note
    assert "menu.gd:3: It takes StartButton for a Button" in result.note


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_attaching_a_script_leaves_every_other_byte(edit, newline):
    values = {"target": "../Quit", "label": "Vector2(1)", "script": "res://button.gd"}
    files = {"menu.tscn": "\ufeff" + MENU.replace("\n", newline).rstrip()}
    result = edit({"op": "set", "node": "Box/Quit", "properties": values}, files=files)
    assert sorted(result.changes) == [
        line + newline[:-1]
        for line in (
            '+ [ext_resource type="Script" path="res://button.gd" id="2_button"]',
            '+ [node name="Quit" type="Button" parent="Box" '
            'node_paths=PackedStringArray("target")]',
            '+ label = "Vector2(1)"',
            '+ script = ExtResource("2_button")',
            '+ target = NodePath("../Quit")',
            '- [node name="Quit" type="Button" parent="Box"]',
        )
    ]


def test_paths_tracks_and_signals_follow_a_rename_and_a_move(edit):
    result = edit(
        {"op": "rename", "node": "StartButton", "name": "Play"},
        {"op": "move", "node": "Play", "parent": ".", "index": 0},
        {"op": "move", "node": "Player", "parent": "Box"},
    )
    text = result.tree.text("menu.tscn")
    assert text.index('name="Play" type="Button" parent="."') < text.index('name="Box"')
    for path in ("Play:modulate", "../Box/Quit", "../../Play", "../.."):
        assert f'NodePath("{path}")' in text
    assert wire("pressed", "Play", ".", "run") in text
    assert 'menu.gd:3: There is no node "Box/StartButton"' in result.note


def test_other_scenes_follow_only_when_they_are_named(edit):
    outer = scene("Game:Node", "Menu:menu.tscn", "Menu/Box/Quit; flat = true")
    rename = {"op": "rename", "node": "Box", "name": "Column"}
    with pytest.raises(BadInput, match=r"game\.tscn\. List them in `also`"):
        edit(rename, files={"game.tscn": outer})
    result = edit(rename, files={"game.tscn": outer}, also=["game.tscn"])
    assert result.tree.text("game.tscn") == outer.replace("Menu/Box", "Menu/Column")


def test_removing_takes_children_signals_and_unused_resources_along(edit):
    result = edit({"op": "remove", "node": "Player"}, {"op": "remove", "node": "Box"})
    expected = scene("Menu:Control; script = @menu.gd").replace("[node", "; a comment\n[node")
    assert result.tree.text("menu.tscn") == expected


def test_a_duplicate_has_the_signals_of_its_original(edit):
    result = edit(
        {"op": "duplicate", "node": "Box", "name": "Other", "properties": {"visible": False}}
    )
    assert not [line for line in result.changes if line[0] == "-"]
    assert "+ " + wire("pressed", "Other/StartButton", ".", "run") in result.changes
    assert '+ [node name="Quit" type="Button" parent="Other"]' in result.changes
    order = ["Menu", "Box", "StartButton", "Quit", "Other", "StartButton", "Quit", "Player"]
    assert re.findall(r'node name="(\w+)"', result.tree.text("menu.tscn")) == order


def test_a_duplicate_shifts_the_siblings_that_say_their_position(edit):
    at = count()
    placed = re.sub('parent="Box"', lambda _: f'parent="Box" index="{next(at)}"', MENU)
    copy = {"op": "duplicate", "node": "StartButton", "name": "Load"}
    text = edit(copy, files={"menu.tscn": placed}).tree.text("menu.tscn")
    found = re.findall(r'name="(\w+)".* index="(\d)"', text)
    assert found == [("StartButton", "0"), ("Load", "1"), ("Quit", "2")]


@pytest.mark.parametrize(
    ("operation", "said"),
    [
        ({"op": "remove", "node": "Box/Qiut"}, 'Did you mean "Box/Quit"?'),
        ({"op": "remove", "node": "."}, "the scene's root"),
        ({"op": "add", "name": "A", "type": "Lable"}, 'Did you mean "Label"?'),
        ({"op": "add", "name": "Box", "type": "Node"}, "already has a child named Box"),
        ({"op": "add", "name": 'A"]', "type": "Node"}, "cannot name a node"),
        ({"op": "add", "type": "Node"}, "It needs name, type"),
        ({"op": "move", "node": "Box", "parent": "Quit"}, "into itself"),
        ({"op": "instance", "name": "A", "scene": "menu.tscn"}, "contains this scene"),
        ({"op": "change_type", "node": "StartButton", "type": "Label"}, "disconnect it too"),
        ({"op": "change_type", "node": ".", "type": "Node2D"}, "menu.gd extends Control"),
        ({"op": "connect", "node": "Quit", "signal": "presed", "method": "run"}, '"pressed"?'),
        ({"op": "disconnect", "node": "Quit", "signal": "pressed"}, "does not connect"),
        ({"txet": "a"}, 'Did you mean "text"?'),
        ({"position": "Vector2(1)"}, "Vector2 takes 2 numbers"),
        ({"position": 'Vector2(1, 2)\n[node name="A"]'}, "not a value that a scene can hold"),
        ({"visible": 3}, "not of type bool"),
        ({"icon": "res://menu.gd"}, "It takes a Texture2D"),
        ({"icon": "res://gone.png"}, "There is no file gone.png"),
    ],
)
def test_a_wrong_operation_says_why(edit, operation, said):
    if "op" not in operation:
        operation = {"op": "set", "node": "Quit", "properties": operation}
    with pytest.raises(BadInput) as refusal:
        edit({"op": "add", "name": "Fine", "type": "Node"}, operation)
    assert said in str(refusal.value)


def test_a_change_is_told_by_structure(edit):
    result = edit(
        {"op": "rename", "node": "Box", "name": "Column"},
        {"op": "set", "node": "StartButton", "properties": {"text": "Go", "disabled": None}},
        {"op": "move", "node": "Player", "index": 0},
        {"op": "connect", "node": "Quit", "signal": "pressed", "method": "queue_free"},
    )
    track, *lines = GODOT.reader.describe_change(project(FILES), result.tree, "menu.tscn")
    assert track.endswith('-> NodePath("Column/StartButton:modulate")')
    assert lines == [
        "Renamed Box to Column",
        'Column/StartButton: text "Start" -> "Go"',
        "Column/StartButton: disabled reset",
        "Reordered the children of Menu",
        "Connected Column/Quit pressed -> . queue_free",
    ]


def test_a_node_that_is_moved_and_renamed_is_still_the_same_node(edit):
    steps = (
        {"op": "rename", "node": "StartButton", "name": "Play"},
        {"op": "move", "node": "Play", "parent": "."},
    )
    told = GODOT.reader.describe_change(project(FILES), edit(*steps).tree, "menu.tscn")
    # With nothing left to know it by, only the edit itself can tell.
    note = edit(*steps, {"op": "change_type", "node": "Play", "type": "TextureButton"}).note
    for lines in (told, note.split("\n")):
        assert "Moved Box/StartButton to Play" in lines
        assert not [one for one in lines if one.startswith(("Added", "Removed", "Disconnected"))]


def test_the_engine_loads_what_was_meant(edit, verifier, game):
    checks = """
@export var held: Node
func _ready():
	var copy := $Level/Gem as Area2D
	assert(held == $Title and $Title.text == 'Say "hi"\\n你好' and $Title.is_in_group("ui"))
	assert($Title.horizontal_alignment == 1 and $Title.modulate == Color.RED)
	assert(get_child(0) == $Title and $Level/Player.position == Vector2(5, 6))
	assert($Level/Player/Hat.texture.gradient.colors[1] == Color.BLUE)
	assert(copy.value == 5 and copy.body_entered.is_connected(copy._on_body_entered))
	assert(copy.get_node("Shape").shape.radius == 3 and $Level/Ground/Coin.value == 1)
	assert($Title.resized.is_connected(hide))
	push_warning("checked")
"""
    tree = edit(
        {"op": "duplicate", "node": "Coin", "name": "Gem", "properties": {"value": 5}},
        {"op": "set", "node": "Gem/Shape", "properties": {"shape:radius": 3}},
        {"op": "move", "node": "Coin", "parent": "Ground"},
        tree=written(game, {"menu.gd": f"extends Control{checks}", "menu.tscn": None}),
        path="level.tscn",
    ).tree
    title = {
        "text": 'Say "hi"\n你好',
        "horizontal_alignment": "HORIZONTAL_ALIGNMENT_CENTER",
        "modulate": "#ff0000",
    }
    gradient = {"type": "Gradient", "colors": [[1, 1, 1, 1], [0, 0, 1, 1]]}
    hat = {"texture": {"type": "GradientTexture1D", "gradient": gradient}}
    tree = edit(
        {"op": "add", "name": "Menu", "type": "Control"},
        {"op": "instance", "name": "Level", "scene": "res://level.tscn"},
        {"op": "add", "name": "Title", "type": "Label", "index": 0, "properties": title},
        {"op": "set", "node": "Title", "groups": ["ui"]},
        {"op": "set", "node": "Level/Player", "properties": {"position": [5, 6]}},
        {
            "op": "add",
            "parent": "Level/Player",
            "name": "Hat",
            "type": "Sprite2D",
            "properties": hat,
        },
        {"op": "set", "node": ".", "properties": {"held": "Title", "script": "res://menu.gd"}},
        {"op": "connect", "node": "Title", "signal": "resized", "method": "hide"},
        tree=tree,
    ).tree
    verdict = verifier.verify(tree, only=["lint", "build"])
    assert [finding.message for finding in verdict.findings] == ["checked"]
