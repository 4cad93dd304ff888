"""The real editor, a real server and the real sandbox. Only the model is scripted."""

import base64
import json
import re
import subprocess
import zipfile
from io import BytesIO

from PIL import Image

from tests.cast import APPROVE
from tests.editor.conftest import SECRET
from tests.editor.godot import in_toolchain
from tests.scripted_model import call, held, say
from tests.server import wait_for
from workers.llm.replay import chunk

FINISH = call("finish", summary="The level has a second coin, worth **five**.")
SECOND_COIN = """\
[node name="Gem" type="Area2D" parent="." groups=["gems"]]
position = Vector2(480, 304)
script = ExtResource("3")
value = 5

[node name="Shape" type="CollisionShape2D" parent="Gem"]
shape = SubResource("coin")

[node name="Sprite" type="Sprite2D" parent="Gem"]
texture = ExtResource("4")

[connection signal="body_entered" from="Gem" to="Gem" method="_on_body_entered"]
[connection"""


class begun(held):
    """Says its first words, and then waits."""

    def body(self):
        yield chunk({"reasoning_content": "Let me look."})
        yield chunk({"content": "So far, "})
        yield from super().body()


def plan(*files):
    return call("propose_plan", summary="Add a second coin to the level.", files=list(files))


def test_pairing_sends_the_game_but_no_secret_and_keeps_the_token_elsewhere(editor, portal_server):
    def head():
        archive = zipfile.ZipFile(
            BytesIO(portal_server.client.get("/api/v1/projects/1/archive/").content)
        )
        return "level.tscn" in archive.namelist() and {
            n: archive.read(n) for n in archive.namelist()
        }

    files = wait_for(lambda: editor.until("true") and head())
    assert files["level.tscn"] == (editor.game / "level.tscn").read_bytes()
    assert b'password="hidden-by-playproof"' in files["export_presets.cfg"]
    assert not [path for path in files if SECRET.encode() in files[path] or "addons/" in path]
    [kept] = (editor.home / ".config/godot/playproof").iterdir()
    token = "pp_" + kept.read_text().split('"pp_')[1].split('"')[0]
    assert kept.parent.stat().st_mode & 0o077 == 0
    assert not [
        f for f in editor.game.rglob("*") if f.is_file() and token.encode() in f.read_bytes()
    ]


def test_a_scene_change_is_one_undoable_action_in_its_own_scene(editor, served_model):
    on_disk = (editor.game / "level.tscn").read_bytes()
    served_model.script(
        say("I will look at the level first.", reasoning="Coins are areas.")
        + call("read", path="level.tscn"),
        plan("level.tscn", "player.gd"),
        call("edit", path="level.tscn", old="[connection", new=SECOND_COIN)
        + call("edit", path="level.tscn", old="Vector2(24, 32)", new="Vector2(20, 32)")
        + call("edit", path="player.gd", old="-400.0", new="-420.0")
        + FINISH,
        APPROVE,
    )
    editor.open("level.tscn")
    editor.do('EditorInterface.get_selection().add_node(scene.get_node("Coin"))')
    player = editor.get('str(scene.get_node("Player").get_instance_id())')
    editor.request("Add a second coin, worth five")
    editor.sees("Plan needs approval")
    assert "Selected node: Coin (Area2D)" in json.dumps(served_model.requests[-1])
    editor.snap("plan")
    editor.press("Approve")
    editor.sees("Change needs a decision")
    editor.snap("change")
    editor.open("menu.tscn")
    editor.press("Accept")
    editor.sees("level.tscn is changed in its tab")

    assert editor.get("[scene.name, scene.get_child_count(), history().has_undo()]") == [
        "Menu",
        1,
        False,
    ]
    assert "-420.0" in (editor.game / "player.gd").read_text()
    assert (editor.game / "level.tscn").read_bytes() == on_disk
    editor.open("level.tscn")
    editor.snap("applied")
    seen = '[scene.has_node("Gem"), scene.get_node("Player/Shape").shape.size.x]'
    assert editor.get(seen) == [True, 20]
    assert editor.get("history().get_history_count()") == 1
    assert editor.call("menu", "Undo")
    assert editor.get(seen) == [False, 24]
    assert editor.call("menu", "Redo")
    assert editor.get(seen) == [True, 20]
    assert editor.get('str(scene.get_node("Player").get_instance_id())') == player
    editor.do("EditorInterface.save_scene()")
    saved = (editor.game / "level.tscn").read_text()
    assert 'from="Gem" to="Gem"' in saved and 'from="Coin" to="Coin"' in saved
    assert 'groups=["gems"]' in saved and "value = 5" in saved and 'parent="Gem"' in saved
    assert saved.count('type="CircleShape2D"') == 1


def test_an_edit_made_meanwhile_is_kept_and_can_be_merged(editor, served_model):
    served_model.script(
        plan("level.tscn", "coin.gd"),
        call("edit", path="level.tscn", old='text = "Score: 0"', new='text = "Score: none"')
        + call("edit", path="coin.gd", old="extends Area2D", new="extends Area2D\n## Worth points.")
        + FINISH,
        APPROVE,
    )
    editor.open("level.tscn")
    editor.do('edit("Player", "position", Vector2(90, 304))')
    editor.request("Reword the score")
    editor.press("Approve")
    editor.do('edit("Player", "position", Vector2(80, 304))')
    editor.press("Accept")
    editor.sees("You have edited these since")
    editor.snap("conflict")
    seen = '[scene.get_node("Player").position.x, scene.get_node("ScoreLabel").text]'
    assert editor.get(seen) == [80, "Score: 0"]
    assert "Worth points" not in (editor.game / "coin.gd").read_text()

    editor.press("Merge with my edits")
    editor.sees("level.tscn is changed in its tab")
    assert editor.get(seen) == [80, "Score: none"]
    assert "Worth points" in (editor.game / "coin.gd").read_text()


def test_the_agent_gets_unsaved_work_and_marked_images_and_its_words_stay_text(
    editor, served_model
):
    answer = begun(say("[url=x]It is[/url] **here**. [img]res://coin.svg[/img]"))
    served_model.script(call("read", path="score.gd") + call("read", path="level.tscn"), answer)
    editor.open("level.tscn")
    editor.do('edit("Ground", "name", "Floor")')
    editor.do('EditorInterface.edit_script(load("res://score.gd"))')
    editor.do('code().insert_text("# Still typing\\n", 0, 0)')
    editor.choose("Attach an image", "2D viewport")
    editor.press("Mark 2D viewport")
    editor.press("Circle")
    editor.do("""
        var canvas = controls("TextureRect").filter(func(one): return "marks" in one)[0]
        for step in [[0.25, true], [0.5, false]]:
            var click = InputEventMouseButton.new()
            click.button_index = MOUSE_BUTTON_LEFT
            click.position = canvas.size * step[0]
            click.pressed = step[1]
            canvas._gui_input(click)
    """)
    editor.snap("marking")
    editor.press("Keep marks")
    editor.request("What is this?", kind="Ask")
    answer.wait_until_asked()
    asked = json.dumps(served_model.requests[-1])
    assert "# Still typing" in asked and "Floor" in asked
    assert "data:image/" in asked and "circle" in asked
    assert "Still typing" not in (editor.game / "score.gd").read_text()
    editor.sees("Let me look.\nSo far, ")
    answer.release()
    editor.sees("So far, [url=x]It is[/url] here. [img]res://coin.svg[/img]")
    editor.sees("200 in, 20 out")
    assert editor.get('[shown().count("So far"), "Let me look" in shown()]') == [1, False]


def test_a_skill_and_every_kind_of_image_reach_the_agent(editor, served_model):
    served_model.script(say("I see them."))
    editor.press("New conversation")
    editor.call("fill", "Ask, or", "")
    editor.do('named("Skills", "Button").show_popup()')
    editor.until('named("Skills", "Button").get_popup().item_count > 1')
    editor.snap("skills")
    assert editor.do("""
        var popup = named("Skills", "Button").get_popup()
        var room = dock().get_viewport_rect().encloses(Rect2(popup.position, popup.size))
        popup.hide()
        return room
    """)
    editor.choose("Skills", "$game-feel")

    editor.choose("Attach an image", "Clipboard")
    editor.sees("There is no image there.")
    Image.new("RGB", (3000, 30), "teal").save(editor.folder / "copied.png")
    editor.do('OS.create_process("python3", ["addons/driver/clipboard.py", "/work/copied.png"])')
    editor.until("DisplayServer.clipboard_has_image()")
    editor.do("""
        var paste = InputMap.action_get_events("ui_paste")[0].duplicate()
        paste.pressed = true
        controls("TextEdit")[0].grab_focus()
        dock().get_viewport().push_input(paste)
    """)
    editor.until('named("Mark clipboard", "Button") != null')
    assert editor.get('[controls("TextEdit")[0].text, "no image" in shown()]') == [
        "$game-feel ",
        False,
    ]
    editor.choose("Attach an image", "3D viewport")
    editor.until('named("Mark 3D viewport", "Button") != null')
    for path in ("coin.svg", "score.gd"):
        editor.choose("Attach an image", "Resource…")
        editor.do(f'await pick("{path}")')
        editor.until(f'named("Mark {path}", "Button") != null')
    editor.snap("attachments")
    editor.choose("Kind of task", "Ask")
    editor.press("Send")
    editor.sees("I see them.")

    asked = json.dumps(served_model.requests[-1])
    assert "$game-feel" in asked
    sent = re.findall(r"data:image/\w+;base64,([^\"]+)", asked)
    pasted, *others = (Image.open(BytesIO(base64.b64decode(one))).convert("RGB") for one in sent)
    assert pasted.width > 50 * pasted.height and pasted.getpixel((5, 5))[0] < 9
    assert [len(set(image.tobytes())) > 2 for image in others] == [True] * 3


def test_a_recorded_playtest_passes_when_watched_and_in_the_sandbox(editor, portal_server):
    editor.call("tab", "Game")
    editor.choose("Record your play as a playtest", "From the main scene")
    editor.until('named("Finish recording", "Button") != null')

    def in_game(expression, result):
        def holds():
            editor.do(f"fill('An expression', '').text_submitted.emit({json.dumps(expression)})")
            return editor.get(f"{json.dumps(f'{expression} = {result}')} in shown()")

        wait_for(holds, expression)

    def send(event):
        in_game(f"not Input.call('parse_input_event', str_to_var('Object({event})'))", "true")

    on_start = '"position":Vector2(320, 180)'
    for pressed in ("true", "false"):
        send(f'InputEventMouseMotion,{on_start},"pressure":{len(pressed)}')
        send(f'InputEventMouseButton,"button_index":1,{on_start},"pressed":{pressed}')
    in_game('exists("Player")', "true")
    send('InputEventKey,"physical_keycode":4194321,"pressed":true')
    in_game("Score.points > 0", "true")
    send('InputEventKey,"physical_keycode":4194321,"pressed":false')
    editor.press("Finish recording")
    editor.press("Save")
    editor.sees("The recording, name")
    editor.snap("recording")
    editor.call("fill", "Name", "Take a coin")
    editor.press("Save")
    editor.sees("take-a-coin.yaml")
    recorded = (editor.game / "playtests/take-a-coin.yaml").read_text()
    assert "hold: move_right" in recorded and 'shows("Score: ' in recorded, recorded

    editor.press("Watch")
    editor.sees("The playtest passed.")
    editor.press("List the nodes")
    editor.sees("Player (CharacterBody2D)")
    editor.snap("game")
    editor.press("Attach a frame")
    editor.until('named("Mark running game", "Button") != null')
    editor.press("Remove")
    editor.do("EditorInterface.stop_playing_scene()")

    done = portal_server.command("verify", editor.game, "--json")
    verdict = json.loads(done.stdout)
    assert [(case["name"], case["passed"]) for case in verdict["cases"]] == [("Take a coin", True)]
    assert (verdict["status"], verdict["findings"]) == ("passed", [])
    assert "addons/playproof" not in done.stdout


def test_a_candidate_runs_here_only_once_allowed_and_its_errors_reach_the_agent(
    editor, served_model, portal_server
):
    noisy = 'start.grab_focus()\n\tprint("From the candidate")\n'
    noisy += '\tpush_warning("Mind this")\n'
    noisy += '\tif not OS.has_environment("PROBE_FOLDER"):\n\t\tpush_error("Only on a screen")'
    served_model.script(
        plan("menu.gd"),
        call("edit", path="menu.gd", old="start.grab_focus()", new=noisy) + FINISH,
        APPROVE,
    )
    editor.request("Greet the player")
    editor.press("Approve")
    editor.sees("menu.gd:9  Mind this")
    editor.until('await click("menu.gd:9") == load("res://menu.gd")')
    editor.until("code().is_visible_in_tree() and code().get_caret_line() == 8")
    editor.press("Try")
    editor.sees("in no sandbox")
    editor.snap("try")
    assert not editor.get("EditorInterface.is_playing_scene()")
    editor.press("Run it here")
    editor.call("tab", "Game")
    editor.sees("From the candidate")
    editor.sees("Only on a screen (res://menu.gd:11)")
    editor.press("Stop")
    assert "candidate" not in (editor.game / "menu.gd").read_text()

    served_model.script(thinking := held(say("Never said.")))
    editor.press("Give to the agent")
    editor.press("Send")
    thinking.wait_until_asked()
    assert "Only on a screen (res://menu.gd:11)" in json.dumps(served_model.requests[-1])
    editor.press("Stop")
    editor.sees("Stopped")
    editor.press("Discard")
    editor.press("Discard")
    editor.sees("Discarded")


def test_a_reconnect_misses_and_repeats_nothing(editor, served_model, portal_server):
    served_model.script(first := held(say("Lost.")), say("Said after the restart."))
    editor.request("Are you there?", kind="Ask")
    first.wait_until_asked()
    editor.sees("Answering")
    portal_server.stop()
    editor.sees("does not answer")
    portal_server.start()
    editor.sees("Said after the restart.")
    editor.until('"does not answer" not in shown()')
    assert editor.get('controls("RichTextLabel").map(text_of).count("Are you there?")') == 1


def test_an_asset_is_made_and_added(editor):
    editor.call("tab", "Assets")
    editor.choose("Kind of asset", "Retro sound")
    editor.call("fill", "File name", "Coin Chime")
    editor.press("Make")
    editor.press("Add to the project")
    editor.snap("assets")
    wait_for(lambda: list(editor.game.rglob("coin_chime.*.import")))


def test_the_dock_follows_the_editors_language(editor):
    language = 'EditorInterface.get_editor_settings().set("interface/editor/editor_language", "%s")'
    settings = (editor.game / "project.godot").read_bytes()
    editor.do(language % "zh_Hans")
    editor.sees("发送")
    editor.snap("chinese")
    editor.do(language % "en")
    editor.sees("Send")
    assert (editor.game / "project.godot").read_bytes() == settings


def test_an_exported_game_holds_nothing_of_the_plugin(editor):
    export = ("godot", "--headless", "--path", "game", "--export-pack", "Linux", "/work/game.zip")
    subprocess.run(in_toolchain(editor.folder, *export), capture_output=True, timeout=300)
    exported = zipfile.ZipFile(editor.folder / "game.zip")
    assert any(name.startswith("player.gd") for name in exported.namelist())
    assert not [name for name in exported.namelist() if "addons/playproof" in name]
    assert b"playproof/game" not in exported.read("project.binary")


def test_files_are_written_all_or_none_and_a_cut_write_is_undone(editor):
    (editor.game / "linked").symlink_to("../home")
    before = (editor.game / "level.gd").read_bytes()
    write = 'load("res://addons/playproof/folder/journal.gd").write([%s])'
    change = '{"path": "%s", "bytes": PackedByteArray([35])}'
    for unfit in ("linked/a.gd", "../a.gd", ".git/config", "Level.gd", "level.gd/a.gd"):
        assert unfit in editor.get(write % f"{change % 'level.gd'}, {change % unfit}")
        assert (editor.game / "level.gd").read_bytes() == before
    assert editor.get(write % f"{change % 'level.gd'}, {change % 'new/a.txt'}") == ""
    assert (editor.game / "level.gd").read_bytes() == b"#"
    for enabled in ("false", "true"):
        editor.do(f'EditorInterface.set_plugin_enabled("playproof", {enabled})')
    assert (editor.game / "level.gd").read_bytes() == before
    assert not (editor.game / "new/a.txt").exists()
