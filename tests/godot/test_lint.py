import random

import pytest

from core.engines import ENGINES
from core.engines.godot.lint.actions import BUILT_IN
from core.judge.comparison import compare
from tests.godot.edits import written
from tests.godot.scenery import SETTINGS, project, scene, script, wire
from tests.trees import contents, make_tree
from workspace.git.repository import Repository
from workspace.git.tree import Tree

GODOT = ENGINES["godot"]
MAIN = scene(
    "Main:Node2D; script = @main.gd",
    "UI:Control",
    "UI/Score:Label; unique_name_in_owner = true",
    "Enemy:enemy.tscn",
    "Model:model.glb",
)
ENEMY = scene(
    '[sub_resource type="AnimationLibrary" id="a"]; _data = {\n&"walk": SubResource("w")\n}',
    '[sub_resource type="SpriteFrames" id="f"]; animations = [{"frames": [], "name": &"idle"}]',
    "Enemy:Node2D; script = @enemy.gd",
    'Sprite:AnimatedSprite2D; unique_name_in_owner = true; sprite_frames = SubResource("f")',
    'Player:AnimationPlayer; libraries/ = SubResource("a"); libraries/fx = @fx.tres',
)
FILES = {
    "main.tscn": MAIN,
    "main.gd": script("pass"),
    "enemy.tscn": ENEMY,
    "enemy.gd": script("pass"),
    "fx.tres": '[gd_resource type="AnimationLibrary" format=3]\n[resource]\n_data={"hit": null}\n',
    "model.glb": "",
}


def linted(files):
    findings = GODOT.lint(project(FILES | files)).findings
    assert all(one.code for one in findings)
    return [f"{one.severity} {one.place} {one.message}" for one in findings]


def test_a_healthy_game_has_no_findings(game):
    assert GODOT.lint(game).findings == []
    assert linted({}) == []


@pytest.mark.parametrize(
    "code",
    [
        '$UI/Score.show(); $"UI/Score".show(); get_node(^"UI").get_node("Score"); %Score.show()',
        "$Enemy/Sprite.show(); $Enemy/%Sprite.show(); $Model/Skeleton/Hand.show()",
        'get_node_or_null("Gone"); get_node("UI" + event); event.get_node("Gone")',
        'if has_node("Gone"): $Gone/Child.show()',
        'var made = Node.new(); made.name = "Made"; add_child(made); $Made.show()',
        'print(event %Score, "$Gone", 7 %event) # $Gone',
        'get_parent().get_node("Anything"); $"../Anything".show()',
        'Input.get_axis("ui_left", &"jump"); event.is_action_pressed("ui_text_submit")',
        'InputMap.add_action("dash"); Input.is_action_pressed("dash")',
        'for one in ["dash"]: InputMap.add_action(one); Input.is_action_pressed("dash")',
        'if InputMap.has_action("dash"): Input.is_action_pressed("dash")',
        '$Enemy/Player.play("walk"); $Enemy/Player.queue("fx/hit"); $Enemy/Sprite.play("idle")',
        '$Enemy/Player.add_animation_library("x", event); $Enemy/Player.play("x/y")',
        '$Model/AnimationPlayer.play("any"); event.play("any")',
        'var p = $Enemy/Player\n\tp = event\n\tp.play("any")',
        'if ResourceLoader.exists("res://mod.tscn"): load("res://mod.tscn")',
        'load("res://level_%d.tscn" % 1); load("user://save.tres"); print("res://a_%s.png")',
    ],
)
def test_what_may_be_right_is_not_reported(code):
    assert linted({"main.gd": script(code)}) == []


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("$UI/Scor.show()", 'Did you mean "UI/Score"?'),
        ("$Score.show()", 'Did you mean "UI/Score"?'),
        ('$UI.get_node("score")', 'Did you mean "UI/Score"?'),
        ("%UI.show()", "UI is not marked as a unique name."),
        ("return %Sprite", 'There is no node "%Sprite"'),
        ("$Enemy/Sprit.show()", 'Did you mean "Enemy/Sprite"?'),
        ("add_child(Node.new()); $Enemi.show()", 'Did you mean "Enemy"?'),
        ('Input.is_action_just_pressed("jmup")', 'Did you mean "jump"?'),
        ('Input.get_axis("ui_left", "ui_rigth")', 'Did you mean "ui_right"?'),
        ('event.is_action_pressed(&"fire")', 'There is no input action "fire"'),
        ('$Enemy/Player.play("wlak")', 'Player has no animation "wlak". Did you mean "walk"?'),
        ('$Enemy/Player.play("hit")', 'Did you mean "fx/hit"?'),
        ('$Enemy/Sprite.animation = "run"', "Did you mean one of idle?"),
        ('preload("Enemy.tscn")', "res://enemy.tscn does, and letter case counts"),
        ('load("res://enemi.tscn")', "Did you mean res://enemy.tscn?"),
        ('get_tree().change_scene_to_file("res://old/main.tscn")', "Did you mean res://main.tscn?"),
        ('load("uid://b1234")', "No file has the UID uid://b1234."),
        ('event.connect("a", Callable(self, "_run"))', 'Did you mean "run"?'),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_wrong_name_is_an_error_that_offers_the_right_one(code, said, saved):
    files = {"main.gd": saved(script(code)), "model.glb.import": ""}
    files["enemy.tscn"] = saved(ENEMY).removeprefix("\ufeff")  # In a scene, that is a fault.
    (found,) = linted(files)
    assert found.startswith("error main.gd:3 ") and said in found


@pytest.mark.parametrize(
    "files",
    [
        {"main.gd": script("event.name = str(event); add_child(event); $Player7.show()")},
        {"main.gd": script('get_node("/root/Gone")')},
        {"main.gd": script('Input.is_action_pressed("dash")'), "Game.cs": ""},
        {"main.gd": script('var later = "res://gone.tscn"')},
        {"enemy.gd": script('$"../Gone".show()')},
        {"addons/a/a.tscn": scene("A:Node", wire("ready", ".", ".", "_on_gone"))},
        {"test/test_a.gd": script('Input.action_press("made_up")')},
    ],
)
def test_what_is_doubtful_only_warns(files):
    assert [found.split()[0] for found in linted(files)] == ["warning"]


def test_a_node_may_come_from_any_scene_that_uses_the_script_or_an_heir_of_it():
    files = {"enemy.gd": script("$Gun.show()", "$Shield.show()", "$Wings.show()")}
    assert len(linted(files)) == 3
    files["boss.tscn"] = scene("Boss:enemy.tscn", "Gun:Node")
    files["main.tscn"] = MAIN + '\n[node name="Shield" type="Node" parent="Enemy"]\n'
    files["bat.gd"] = 'extends "enemy.gd"\n'
    files["bat.tscn"] = scene("Bat:Node; script = @bat.gd", "Wings:Node")
    assert linted(files) == []


def test_a_node_that_is_fetched_on_ready_is_wanted_in_every_scene():
    files = {"enemy.gd": "extends Node\n@onready var sprite = $Sprite\n"}
    (found,) = linted(files | {"ghost.tscn": scene("Ghost:Node; script = @enemy.gd")})
    assert found.startswith("warning enemy.gd:2") and "not in ghost.tscn" in found


def test_names_are_followed_through_members_constants_and_exports():
    code = """extends Node
const DASH = &"dash"
@export var exported: AnimationPlayer
@onready var player := $Player as AnimationPlayer
func run():
	player.play("a")
	exported.play("b")
	Input.is_action_pressed(DASH)
class Inner extends Node:
	func run(): $Elsewhere.show()
"""
    root = '[node name="Enemy" type="Node2D"'
    holder = f'{root} node_paths=PackedStringArray("exported")]\nexported = NodePath("Player")'
    found = linted({"enemy.gd": code, "enemy.tscn": ENEMY.replace(f"{root}]", holder)})
    assert [one.split()[1] for one in found] == ["enemy.gd:6", "enemy.gd:7", "enemy.gd:8"]


def test_a_signal_needs_its_method_in_the_script_a_base_or_the_engine():
    files = {
        "base.gd": "class_name Base extends Node\nfunc _on_inherited(): pass\n",
        "main.gd": "extends Base\nfunc _on_own(): pass\n",
        "main.tscn": scene(
            '[sub_resource type="GDScript" id="s"]; script/source = "extends Node\nfunc _on_in():'
            '\n\t$Gone.show()\n"',
            "Main:Node; script = @main.gd",
            'Inner:Node; script = SubResource("s")',
            "Bare:Node",
            *(wire("ready", ".", ".", name) for name in ("_on_own", "_on_inherited", "queue_free")),
            wire("ready", ".", "Inner", "_on_in"),
            wire("ready", ".", ".", "_on_won"),
            wire("ready", ".", "Bare", "_on_own"),
        ),
    }
    inner, misspelt, bare = linted(files)
    assert inner.startswith('error main.tscn:8 There is no node "Gone"')
    assert misspelt.endswith('but main.gd has no such method. Did you mean "_on_own"?')
    assert bare.startswith("error") and bare.endswith("that node has no script.")


def test_uids_that_are_stale_warn_and_those_that_are_shared_fail():
    def using(uid, path):
        return {"main.tscn": MAIN.replace('path="res://main.gd"', f'uid="{uid}" path="{path}"')}

    files = {"main.gd.uid": "uid://bmain\n"}
    assert linted(files | using("uid://bmain", "res://main.gd")) == []
    for uid, path in (("uid://bold", "res://main.gd"), ("uid://bmain", "res://moved.gd")):
        assert [one.split()[0] for one in linted(files | using(uid, path))] == ["warning"]
    copied = files | {"main copy.gd": "", "main copy.gd.uid": "uid://bmain\n"}
    assert linted(copied) == [
        "error main copy.gd It has the same UID as main.gd, so Godot may load either for the other."
    ]
    assert (
        linted(files | {"old/.gdignore": "", "old/a.gd": "", "old/a.gd.uid": "uid://bmain"}) == []
    )


def test_settings_and_shaders_have_their_files_checked():
    files = {
        "project.godot": SETTINGS + '[autoload]\nSave="*res://save.gd"\n',
        "a.gdshader": '// #include "no.gdshaderinc"\n#include "gone.gdshaderinc"\n',
    }
    assert [one.split()[1] for one in linted(files)] == ["a.gdshader:2", "project.godot:10"]


def test_hidden_and_generated_files_are_not_called_missing():
    code = script('preload("res://paid/a.png")', 'preload("res://text.en.translation")')
    files = {"main.gd": code, "text.csv": "", "paid/a.png": "", "playproof.yaml": "hidden: [paid]"}
    assert linted(files) == []


def test_cycles_and_scenes_that_multiply_are_read_quickly():
    files = {"a.gd": 'extends "a.gd"\nfunc run(): $A/A/Gone.show()', "0.tscn": scene("A:0.tscn")}
    for level in range(1, 30):
        parts = (f"{name}:{level + 1}.tscn" for name in "ABC" if level < 29)
        files[f"{level}.tscn"] = scene("Root:Node; script = @a.gd", *parts)
    assert all("a.gd:2" in found for found in linted(files))


def test_lint_after_any_edits_equals_lint_from_nothing(tmp_path):
    versions = {
        "main.gd": [script("$Enemy/Gun.show()", 'Input.action_press("dash")'), "extends Base\n"],
        "enemy.gd": [script('$Player.play("fx/hit")'), script('InputMap.add_action("dash")')],
        "enemy.tscn": [ENEMY, ENEMY.replace("Sprite", "Gun"), ENEMY + wire("a", ".", ".", "_b")],
        "base.gd": ["class_name Base extends Node\nfunc a(): $Gone", 'preload("uid://bb")', None],
        "base.gd.uid": ["uid://bb", None],
        "enemy.gd.uid": ["uid://bb", None],
        "fx.tres": [FILES["fx.tres"], FILES["fx.tres"].replace("hit", "hot"), None],
        "model.glb": ["", None],
        "Model.glb": ["", None],
    }
    chance, tree, seen = random.Random(1), project(FILES), set()
    for number in range(60):
        path = chance.choice(list(versions))
        tree = make_tree({path: chance.choice(versions[path])}, tree)
        fresh = Tree.empty(Repository.open(tmp_path / str(number)).git).with_files(contents(tree))
        warm = GODOT.lint(tree)
        assert warm == GODOT.lint(fresh)
        seen.update(warm.findings)
    assert len(seen) > 6


def test_casting_doubt_on_an_error_does_not_mend_it(verifier):
    base = project({"a.gd": script('Input.action_press("fire")')})

    def judged(files):
        tree = make_tree(files, base)
        before, after = (verifier.verify(one, only=["lint"]) for one in (base, tree))
        return compare(before, after, base, tree, GODOT)

    assert judged({"project.godot": SETTINGS + "fire={}\n"}).mended
    assert not judged({"b.gd": script("InputMap.add_action(event)")}).mended
    assert judged({"project.godot": SETTINGS + "fires={}\n"}).status == "passed"


def test_the_engine_agrees_and_each_fault_is_reported_once(verifier, game):
    actions = ", ".join(f'"{name}"' for name in sorted(BUILT_IN))
    wires = [wire("ready", ".", "Player", name) for name in ("hide", "restart", "leap")]
    files = {
        "menu.gd": game.text("menu.gd").replace("$Start", "$Strat"),
        "score.gd": game.text("score.gd")
        + f"func _ready():\n\tfor one in [{actions}]:\n\t\tInput.is_action_pressed(one)\n",
        "level.tscn": "\n".join([game.text("level.tscn").replace("coin.svg", "Coin.svg"), *wires]),
    }
    verdict = verifier.verify(written(game, files), only=["lint", "build"])
    assert [(one.check, one.severity, one.place) for one in verdict.findings] == [
        ("lint", "error", "level.tscn:6"),
        ("lint", "error", "menu.gd:3"),
        ("build", "error", "level.tscn:57"),
        ("build", "error", "level.tscn:58"),
    ]
