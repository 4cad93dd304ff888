import re

import pytest

from core.engines.godot import build
from core.engines.godot.play import game as live_game
from core.engines.godot.play import launcher
from core.judge.comparison import compare
from tests.godot.edits import written


def built(verifier, tree, files=None):
    return verifier.verify(written(tree, files or {}), only=["build"])


def places(verdict):
    return [finding.place for finding in verdict.errors]


def on_start(code):
    return {"menu.gd": ("start.grab_focus()", code)}


def test_a_healthy_game_that_calls_an_autoload_passes(verifier, game):
    verdict = built(verifier, game)
    assert (verdict.status, verdict.findings) == ("passed", [])
    assert verdict.checks[1].note == "Loaded 7 files. Ran menu.tscn for 120 frames."


def test_a_misspelt_autoload_fails(verifier, game):
    verdict = built(verifier, game, {"coin.gd": ("Score.add", "Scores.add")})
    assert (verdict.status, places(verdict)) == ("failed", ["coin.gd:8"])
    assert '"Scores" not declared' in verdict.errors[0].message


@pytest.mark.parametrize("script", ["player.gd", "score.gd"])
def test_a_broken_script_is_reported_once_however_many_use_it(verifier, game, script):
    verdict = built(verifier, game, {script: game.text(script) + "func broken(:\n"})
    assert places(verdict) == [f"{script}:{game.text(script).count(chr(10)) + 1}"]


def test_line_endings_and_a_byte_order_mark_do_not_move_a_finding(verifier, game):
    text = "\ufeff" + game.text("coin.gd").replace("Score", "Scores").replace("\n", "\r\n")
    assert places(built(verifier, game, {"coin.gd": text})) == ["coin.gd:8"]


def test_a_scene_with_a_byte_order_mark_is_reported_once_and_by_its_cause(verifier, game):
    marked = written(game, {"menu.tscn": "\ufeff" + game.text("menu.tscn")})
    for checks in (["build"], ["lint", "build"]):
        errors = verifier.verify(marked, only=checks).errors
        assert [(error.place, error.code) for error in errors] == [
            ("menu.tscn:1", "byte-order-mark")
        ]


def test_a_game_with_a_broken_script_is_still_booted(verifier, game):
    files = {"my levels/关卡.gd": "extends Node\nfunc (", **on_start("print(get_child(0).missing)")}
    assert places(built(verifier, game, files)) == ["menu.gd:7", "my levels/关卡.gd:2"]


def test_a_missing_node_is_reported_where_it_is_asked_for(verifier, game):
    verdict = built(verifier, game, {"menu.gd": ("$Start", "$Begin")})
    assert places(verdict) == ["menu.gd:3"]
    assert "Begin" in verdict.errors[0].message


def test_a_missing_resource_is_reported_at_its_line_with_the_right_spelling(verifier, game):
    verdict = built(verifier, game, {"level.tscn": ("coin.svg", "Coin.svg")})
    assert places(verdict) == ["level.tscn:6"]
    assert "res://Coin.svg does not exist. res://coin.svg does" in verdict.errors[0].message


def test_a_file_missing_at_run_time_is_reported_at_the_call(verifier, game):
    assert places(built(verifier, game, on_start('load("res://gone.tscn")'))) == ["menu.gd:7"]


def test_a_main_scene_that_does_not_parse_is_one_error(verifier, game):
    verdict = built(verifier, game, {"menu.tscn": ("offset_top = 160.0", "offset_top = Vector2(")})
    assert [finding.file for finding in verdict.errors] == ["menu.tscn"]


def test_a_stale_uid_beside_a_valid_path_only_warns(verifier, game):
    stale = ('path="res://coin.svg"', 'uid="uid://b1234abcd" path="res://coin.svg"')
    verdict = built(verifier, game, {"level.tscn": stale})
    assert verdict.status == "passed"
    assert [finding.place for finding in verdict.findings] == ["level.tscn:6"]


def test_one_stale_uid_in_many_scenes_is_one_warning(verifier, game):
    stale = game.text("level.tscn").replace(
        'path="res://coin.svg"', 'uid="uid://b1234abcd" path="res://coin.svg"'
    )
    scenes = {f"level_{number}.tscn": re.sub(r' uid="\S+"\]', "]", stale) for number in range(5)}
    assert [one.count for one in built(verifier, game, scenes).findings] == [5]


def test_files_in_a_ring_are_loaded_from_the_games_end(verifier, game):
    uses = '[ext_resource type="{}" path="res://{}" id="1"]\n{} = ExtResource("1")\n'.format
    shop = uses("Resource", "potion.tres", '[node name="Shop" type="Node"]\nmetadata/relic')
    potion = uses("Script", "potion.gd", "[resource]\nscript")
    run = 'class_name Run\nextends Control\nconst SHOP := preload("res://shop.tscn")\nvar mana := 0'
    ring = {
        "menu.gd": ("extends Control", run),
        "shop.tscn": f"[gd_scene format=3]\n{shop}",
        "potion.tres": f'[gd_resource type="Resource" format=3]\n{potion}',
        "potion.gd": "extends Resource\nfunc drink(run: Run) -> void:\n\trun.mana += 1\n",
    }
    assert built(verifier, game, ring).findings == []


def test_a_script_template_and_an_enum_named_like_a_class_are_healthy(verifier, game):
    files = {
        "script_templates/Node/bonus.gd": "class_name _CLASS_\nextends _BASE_\n",
        "state.gd": "class_name State\nextends Node\n",
        "boomerang.gd": "extends Node\nenum State { THROWN }\nvar state = State.THROWN\n",
    }
    assert built(verifier, game, files).findings == []


def test_what_the_game_prints_is_no_result(verifier, game):
    noise = 'printerr("SCRIPT ERROR: Parse Error: no")\n\tprint("ERROR: no".repeat(500000))'
    assert built(verifier, game, on_start(noise)).status == "passed"


def test_turning_errors_off_does_not_hide_them(verifier, game):
    code = "Engine.print_error_messages = false\n\tawait get_tree().process_frame\n\t$Gone.show()"
    assert places(built(verifier, game, on_start(code))) == ["menu.gd:9"]


@pytest.mark.parametrize(
    ("code", "said", "place"),
    [
        ('print("{\\"kind\\": \\"finished\\"}")\n\tget_tree().quit()', "quit as", "menu.tscn"),
        ("OS.kill(OS.get_process_id())", "crashed", ""),
        ("while true:\n\t\tOS.delay_msec(50)", "hung", "menu.gd:8"),
        ("while true:\n\t\tpass", "hung", "menu.gd:8"),
        ("Semaphore.new().wait()", "hung", "menu.gd:6"),
    ],
)
def test_a_game_that_stops_early_fails(verifier, game, monkeypatch, code, said, place):
    monkeypatch.setattr(live_game, "HUNG_SECONDS", 0.4)
    monkeypatch.setattr(live_game, "LOADING_SECONDS", 0.4)
    [error] = built(verifier, game, on_start(code)).errors
    assert error.message.startswith(f"The game {said}") and error.place == place


def test_work_that_is_long_but_has_an_end_is_no_hang(verifier, game, monkeypatch):
    monkeypatch.setattr(live_game, "HUNG_SECONDS", 0.4)
    monkeypatch.setattr(live_game, "LOADING_SECONDS", 0.4)
    verdict = built(verifier, game, on_start("for step in 1 << 40:\n\t\tpass"))
    assert (verdict.status, verdict.errors) == ("unverified", [])


def test_a_slow_game_is_booted_for_fewer_frames(verifier, game, monkeypatch):
    monkeypatch.setattr(launcher, "SLOW_SECONDS", 0.2)
    slow = game.text("menu.gd") + "func _process(_delta):\n\tOS.delay_msec(50)\n"
    verdict = built(verifier, game, {"menu.gd": slow})
    assert verdict.status == "passed"
    assert "too slow for more" in verdict.checks[1].note


@pytest.mark.parametrize("fault", ["OS.kill(OS.get_process_id())", "while true: pass"])
def test_loading_goes_on_after_a_file_that_stops_the_engine(verifier, game, monkeypatch, fault):
    monkeypatch.setattr(build, "LOAD_SECONDS", 2)
    monkeypatch.setattr(build, "IDLE_FACTOR", 60)
    killer = f"extends Node\nstatic func _static_init():\n\t{fault}\n"
    verdict = built(verifier, game, {"a.gd": killer, "z.gd": "func ("})
    assert places(verdict) == ["a.gd", "z.gd:1"]


def test_what_the_sandbox_lacks_is_not_the_games_fault(verifier, game):
    code = "var device := RenderingServer.create_local_rendering_device()\n\tdevice.submit()\n"
    verdict = built(verifier, game, on_start(code))
    assert verdict.status == "passed"
    assert "The sandbox has no graphics card." in verdict.findings[0].message


def test_a_recording_that_stays_empty_is_not_the_games_fault(verifier, game):
    code = "AudioEffectRecord.new().get_recording().set_mix_rate(8000)\n"
    verdict = built(verifier, game, on_start(code))
    assert verdict.status == "passed"
    assert "The sandbox has no microphone." in verdict.findings[0].message


def test_a_game_does_not_see_the_probe_among_its_arguments(verifier, game):
    tree = written(game, on_start("assert(OS.get_cmdline_args().is_empty())"))
    verdict = verifier.verify(tree, only=["build", "autoplay"])
    assert (verdict.status, verdict.findings) == ("passed", [])


def test_an_addons_own_kind_of_file_and_a_shader_that_passes_its_texture_load(verifier, game):
    files = {
        "loader.gd": "@tool\nclass_name TalkLoader\nextends ResourceFormatLoader\n"
        'func _get_recognized_extensions(): return ["talk"]\n'
        'func _get_resource_type(path): return "Resource" if path.ends_with(".talk") else ""\n'
        'func _handles_type(type): return type == "Resource"\n'
        "func _load(path, _original, _threads, _cache):\n"
        "\tvar talk := Resource.new()\n"
        "\ttalk.resource_name = FileAccess.get_file_as_string(path)\n"
        "\treturn talk\n",
        "hello.talk": "Hello",
        "hello.talk.uid": "uid://b1234abcd\n",
        "blur.gdshader": "shader_type canvas_item;\n"
        "vec4 at(sampler2D image, vec2 uv) { return texture(image, uv); }\n"
        "void fragment() { COLOR = at(TEXTURE, UV); }\n",
        **on_start('push_warning(preload("uid://b1234abcd").resource_name)'),
    }
    for said in ("Hello", "Bye"):
        verdict = built(verifier, game, files | {"hello.talk": said})
        assert [finding.message for finding in verdict.findings] == [said]


def test_a_secret_file_that_the_game_needs_leaves_it_unverified(verifier, game):
    files = {
        "server.key": "secret",
        "net.gd": 'extends Node\nconst KEY = preload("res://server.key")',
    }
    verdict = built(verifier, game, files)
    assert (verdict.status, verdict.errors) == ("unverified", [])
    assert "server.key is hidden from the sandbox" in verdict.checks[1].note


def test_a_godot_3_project_is_unverified(verifier, game):
    verdict = built(verifier, game, {"project.godot": ("config_version=5", "config_version=4")})
    assert verdict.status == "unverified"
    assert "Godot 3" in verdict.checks[1].note


def test_a_fix_in_place_is_proven_and_hiding_behind_a_broken_script_is_not(verifier, game):
    base = written(game, {"broken.gd": "func (", "coin.gd": ("Score.add", "Scores.add")})
    before = built(verifier, base)

    def judged(edit):
        tree = written(base, {"coin.gd": edit})
        return compare(before, built(verifier, tree), base, tree, verifier.engine)

    assert judged(("Scores", "Score")).mended
    hidden = judged(("extends Area2D", 'extends "res://broken.gd"'))
    assert (hidden.status, hidden.mended) == ("unverified", [])


def test_settings_that_do_not_parse_are_an_error(verifier, game):
    verdict = built(verifier, game, {"project.godot": ("=640", "=Vector2(")})
    assert (verdict.status, verdict.errors[0].file) == ("failed", "project.godot")


def test_each_kind_of_file_has_its_faults_found(verifier, game):
    files = {
        "project.godot": written(game, {"project.godot": ("res://menu.tscn", "uid://b1234abcd")})
        .text("project.godot")
        .replace("[autoload]\n", '[autoload]\nGone="*res://gone.gd"\nData="*res://data.gd"\n'),
        "data.gd": "extends Resource\n",
        "damaged.png": "not a picture",
        "crate.gltf": "{}",
        "crate.gltf.import": '[remap]\nimporter="scene"\n[params]\n'
        '_subresources={"meshes": {"lid": {"save_to_file/path": "res://gone/lid.res"}}}\n',
        "glow.gdshader": "shader_type canvas_item;\nvoid fragment() {\n\tCOLOR = nope;\n}\n",
        "including.gdshader": 'shader_type canvas_item;\n#include "gone.gdshaderinc"\n',
        "untyped.gdshader": "void fragment() {}\n",
        "item.tres": '[gd_resource type="Nope" format=3]\n\n[resource]\n',
        "inner.tscn": '[gd_scene format=3]\n\n[sub_resource type="GDScript" id="s"]\n'
        'script/source = "extends Node\nvar a = nope\n"\n\n'
        '[node name="A" type="Node"]\nscript = SubResource("s")\n',
        "notes/.gdignore": "",
        "notes/draft.gd": "func (",
    }
    verdict = built(verifier, game, files)
    assert {error.place: error.message for error in verdict.errors} == {
        "crate.gltf.import:4": "The import of res://crate.gltf saves a part of it as"
        " res://gone/lid.res, and that folder is gone.",
        "damaged.png": "res://damaged.png cannot be imported. It may be damaged.",
        "glow.gdshader:3": "Unknown identifier in expression: 'nope'.",
        "including.gdshader:2": "This preprocessor line failed. Is an included file missing?",
        "inner.tscn:5": 'Identifier "nope" not declared in the current scope.',
        "item.tres": "Cannot get class 'Nope'.",
        "project.godot:6": "application/run/main_scene: No file has the UID uid://b1234abcd.",
        "project.godot:10": "autoload/Gone: res://gone.gd does not exist.",
        "project.godot:11": "autoload/Data does not extend Node.",
        "untyped.gdshader": "The shader does not start with a valid shader_type.",
    }


def test_loading_that_the_clock_cuts_short_is_unverified(verifier, game, monkeypatch):
    monkeypatch.setattr(build, "IDLE_FACTOR", 0.05)
    sleeper = "extends Node\nstatic func _static_init():\n\tOS.delay_msec(60000)\n"
    verdict = built(verifier, game, {"a.gd": sleeper})
    assert (verdict.status, verdict.errors) == ("unverified", [])


def test_one_stale_tile_set_is_one_finding_and_an_addons_warnings_are_another(verifier, game):
    tiles = "".join(f"{x}:0/0 = 0\n" for x in range(40, 60))
    warning = "extends Node\nstatic func _static_init():\n\tpush_warning('{}')\n"
    files = {
        "tiles.tres": '[gd_resource type="TileSet" format=3]\n'
        '[ext_resource type="Texture2D" path="res://coin.svg" id="1"]\n'
        f'[sub_resource type="TileSetAtlasSource" id="a"]\ntexture = ExtResource("1")\n{tiles}'
        '[resource]\nsources/0 = SubResource("a")\n',
        "a_map.gd": 'extends Node\nconst TILES = preload("res://tiles.tres")\n',
        "addons/talk/one.gd": warning.format("old"),
        "addons/talk/two.gd": warning.format("older"),
    }
    addon, tile_set = built(verifier, game, files).findings
    assert (tile_set.file, tile_set.severity) == ("tiles.tres", "error") and tile_set.count > 20
    assert (addon.file, addon.count) == ("addons/talk", 2)


def test_a_game_for_an_older_godot_is_held_to_it_and_not_blamed_for_the_engine(verifier, game):
    old = written(game, {"project.godot": ('"4.6"', '"4.2"')})
    both = "made for Godot 4.2, and was checked with 4.6"
    assert both in built(verifier, old).checks[1].note
    for own in ('const Logger = preload("res://coin.gd")', "class_name Logger"):
        verdict = verifier.verify(written(old, {"log.gd": own}), only=["lint", "build"])
        assert (verdict.status, verdict.errors) == ("unverified", [])
        assert both in verdict.checks[1].note
    newer = """extends Node
var scores: Dictionary[String, int]  # rotate_toward() came with 4.2
func merged(): return rotate_toward(0, 1, 1)
func _ready(): add_child(TileMapLayer.new()); merged()
"""
    verdict = verifier.verify(written(old, {"new.gd": newer}), only=["lint"])
    assert places(verdict) == ["new.gd:2", "new.gd:4"]
    assert "TileMapLayer came with Godot 4.3" in verdict.errors[1].message
    for query, said in (
        ("TileMapLayer", "came with Godot 4.3"),
        ("Array", "find_custom, rfind_custom"),
    ):
        assert said in verifier.use(old, lambda session, tree, q=query: session.look_up(tree, q))


def test_what_the_toolchain_cannot_check_is_unverified_and_the_rest_is_checked(verifier, game):
    gaps = written(
        game,
        {
            "Game.csproj": "<Project/>",
            "Enemy.cs": "[GlobalClass] public partial class Enemy : Node {}",
            "level.tscn": ("res://coin.gd", "res://Enemy.cs"),
            "enemy.tscn": """[gd_scene format=3]
[ext_resource type="Script" path="res://Enemy.cs" id="1"]
[node name="Enemy" type="Node"]
script = ExtResource("1")
[connection signal="Hit" from="." to="." method="OnHit"]
""",
            "steam.gdextension": '[configuration]\nentry_symbol="init"\n'
            'compatibility_minimum="4.1"\n'
            '[libraries]\nwindows.x86_64="res://steam.dll"\n',
            "online.gd": "extends Node\nvar enemy: Enemy\nfunc _ready():\n\tSteam.start()\n",
            "big.png": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
            "project.godot": ('"4.6"', '"4.99"'),
        },
    )
    verdict = built(verifier, gaps)
    assert (verdict.status, verdict.errors) == ("unverified", [])
    for reason in (
        "Godot 4.99 could not be had",
        "C#",
        "steam.gdextension",
        "big.png is a Git LFS pointer",
    ):
        assert reason in verdict.checks[1].note
    assert places(built(verifier, gaps, {"menu.gd": "extends Control\nfunc ("})) == ["menu.gd:2"]


def test_an_extension_for_the_editor_alone_is_not_missed(verifier, game):
    plugin = '[configuration]\nentry_symbol="init"\ncompatibility_minimum="4.1"\n[libraries]\n'
    plugin += 'windows.editor.x86_64="git.dll"\nlinux.editor.x86_64="git.so"\n'
    verdict = built(verifier, game, {"addons/git/git.gdextension": plugin})
    assert (verdict.status, verdict.findings) == ("passed", [])


ASKER = """extends Node
class Inner:
	func own(): pass
func ask(anything, score: Node, kept: Array):
	anything.queue_free()
	anything.own()
	anything.append(Vector2.from_angle(1).rotated(2))
	ask.bind(1).call_deferred()
	Score.add(Score.name.length() + Score.NOTIFICATION_READY)
	Score.tree_exited.connect(kept.clear)
	if score.has_method("maybe"): score.maybe()
	anything.explode()
	Score.ad(1)
	Score.bonus += 1
	kept[0] = anything.colour
	(score as Node).queue_free()
"""


def test_a_member_that_nothing_can_have_is_a_warning_though_it_never_runs(verifier, game):
    verdict = built(verifier, game, {"asker.gd": ASKER})
    assert [(one.severity, one.line, one.code) for one in verdict.findings] == [
        ("warning", 12, "unknown-method"),
        ("warning", 13, "missing-member"),
        ("warning", 14, "missing-member"),
    ]
    assert 'Did you mean "add"?' in verdict.findings[1].message
