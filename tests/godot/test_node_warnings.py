"""Lint's configuration warnings, held to those of Godot's own editor."""

import json

from core.engines import ENGINES
from core.engines.godot.lint.configuration import NEEDS, PARENTS
from tests.trees import make_tree

PROJECT = {"project.godot": 'config_version=5\n[application]\nconfig/name="Warnings"\n'}
FLAT_ONLY = ("LightOccluder", "PointLight")
WHOLE_NAMES = ("AnimationTree", "ParallaxLayer")
STRETCHED = "transform = Transform3D(2, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)"
# The editor shows its warnings as the tooltips of buttons in the scene dock.
ASK_THE_EDITOR = """extends SceneTree
func _initialize():
    await process_frame
    while EditorInterface.get_resource_filesystem().is_scanning() or EditorInterface.get_edited_scene_root() == null:
        await process_frame
        EditorInterface.open_scene_from_path("res://all.tscn")
    while true:
        await process_frame
        for tree in root.find_children("*", "Tree", true, false):
            var item = tree.get_root()
            if tree.get_parent().is_class("SceneTreeEditor") and item and item.get_child_count():
                var marks = {}
                while item:
                    marks[item.get_text(0)] = " ".join(range(item.get_button_count(0)).map(func(at): return item.get_button_tooltip_text(0, at)))
                    item = item.get_next_in_tree()
                FileAccess.open("/tmp/marks.json", FileAccess.WRITE).store_string(JSON.stringify(marks))
                OS.kill(OS.get_process_id())
"""  # noqa: E501


def classes(name):
    if name in WHOLE_NAMES or name.endswith("D"):
        return [name]
    return [name + "2D"] * (name != "VehicleWheel") + [name + "3D"] * (name not in FLAT_ONLY)


def node(name, kind, parent=".", *lines):
    return "\n".join([f'[node name="{name}" type="{kind}" parent="{parent}"]', *lines, "", ""])


def warnings(tree):
    findings = ENGINES["godot"].lint(tree).findings
    return [one.message.split(": ", 1) for one in findings if one.code == "node-configuration"]


def test_each_warning_is_the_editors_and_sound_nodes_get_none(verifier):
    faulty = sorted({kind for name in (*NEEDS, *PARENTS) for kind in classes(name)})
    faulty += ["Area2D", "StaticBody3D"]
    box = 'shape = SubResource("box")'
    scene = "".join(
        [
            '[gd_scene format=3]\n[sub_resource type="BoxShape3D" id="box"]\n',
            '[node name="All" type="Node"]\n',
            *(node(kind, kind) for kind in faulty),
            node("Crate", "RigidBody3D", ".", STRETCHED),
            node("CrateShape", "CollisionShape3D", "Crate", STRETCHED, box),
            node("Ball", "RigidBody2D", ".", "scale = Vector2(2, 2)"),
            node("Wall", "StaticBody3D"),
            node("WallShape", "CollisionShape3D", "Wall", box),
        ]
    )
    tree = make_tree(PROJECT | {"all.tscn": scene})

    def ask(session, shown):
        assert not session.prepare(shown)
        session.sandbox.put({"/tmp/ask.gd": ASK_THE_EDITOR.encode()})
        command = ["godot", "--headless", "--editor", "--path", ".", "--script", "/tmp/ask.gd"]
        session.sandbox.run(command, timeout=300, env={"HOME": "/tmp/editor"})
        return json.loads(session.sandbox.get(["/tmp/marks.json"])["/tmp/marks.json"])

    marks = {name: " ".join(text.split()) for name, text in verifier.use(tree, ask).items()}
    found = warnings(tree)
    assert [(name, words) for name, words in found if words not in marks[name]] == []
    marked = {name for name, text in marks.items() if "configuration warning" in text}
    assert {name for name, _ in found} == marked == {*faulty, "Crate", "CrateShape", "Ball"}


def test_what_a_script_supplies_is_not_reported():
    scene = (
        '[gd_scene format=3]\n[ext_resource type="Script" path="res://a.gd" id="1"]\n'
        '[node name="Zone" type="Area2D"]\nscript = ExtResource("1")\n'
    ) + node("Shape", "CollisionShape2D")
    script = "extends Area2D\nfunc _ready():\n\t$Shape.%s = CircleShape2D.new()\n"
    assert not warnings(make_tree(PROJECT | {"a.tscn": scene, "a.gd": script % "shape"}))
    assert warnings(make_tree(PROJECT | {"a.tscn": scene, "a.gd": script % "other"}))
