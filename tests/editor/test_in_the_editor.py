"""The real editor, a real server and the real sandbox. Only the model is scripted."""

import base64
import json
import os
import re
import shutil
import subprocess
import zipfile
from io import BytesIO

import pytest
from PIL import Image

from tests.cast import APPROVE
from tests.editor.conftest import SECRET, pair
from tests.editor.godot import in_toolchain
from tests.media_providers import KEY, MediaProviders, png
from tests.scripted_model import call, held, say
from tests.server import Install, wait_for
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

FINDS_THE_GEM = """\
scene: level.tscn
steps:
  - {hold: move_right, frames: 120}
  - expect: Score.points == 6
"""
RED_AND_BIGGER = """\
theme_override_colors/font_color = Color(1, 0, 0, 1)
theme_override_font_sizes/font_size = 28
text = "Score: 0\""""
EVERY_KIND_OF_STEP = """\
always: Score.points >= 0
steps:
  - include: playtests/parts/start.yaml
  - remember: {left: 'node("Player").position.x', unused: '1'}
  - repeat: 20
    until: node("Player").position.x > left + 40
    steps: [{hold: move_right, frames: 5}]
  - reach: Score.points > 0
  - restart: true
  - expect: Score.points == 0 and shows("Start")
"""


class begun(held):
    """Says its first words, and then waits."""

    def body(self):
        yield chunk({"reasoning_content": "Let me look."})
        yield chunk({"content": "So far, "})
        yield from super().body()


def plan(*files, **more):
    summary = "Add a second coin to the level."
    return call("propose_plan", summary=summary, files=list(files), **more)


def test_pairing_sends_the_game_but_no_secret_and_keeps_the_token_elsewhere(editor, portal_server):
    assert editor.get("dock().is_visible_in_tree() and dock().get_parent().get_tab_count() == 1")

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
        plan("level.tscn", "player.gd", playtests={"playtests/gem.yaml": FINDS_THE_GEM}),
        call("edit", path="level.tscn", old="[connection", new=SECOND_COIN)
        + call("edit", path="level.tscn", old="Vector2(24, 32)", new="Vector2(20, 32)")
        + call("edit", path="player.gd", old="-400.0", new="-420.0")
        + FINISH,
        APPROVE,
    )
    editor.open("level.tscn")
    editor.do('EditorInterface.get_selection().add_node(scene.get_node("Coin"))')
    player = editor.get('str(scene.get_node("Player").get_instance_id())')
    editor.request(
        "Add a second coin, worth five. Narrow the Player's Shape size, and raise JUMP_VELOCITY"
    )
    editor.sees("Plan needs approval")
    assert "Selected node: Coin (Area2D)" in json.dumps(served_model.requests[-1])
    editor.snap("plan")
    approve = editor.call("middle_of", "Approve")
    editor.do(f"for click in 2: click_at(Vector2{tuple(approve)})")
    editor.sees("Change needs a decision")
    editor.until("pictures_differ()")
    editor.snap("change")
    shown = editor.get("shown()")
    order = ["Before", "Was red, now green: gem", "Player/Shape: shape:size", "Added Gem (Area2D)"]
    assert sorted(order, key=shown.index) == order and not editor.get("has_dialog()")
    assert editor.call("middle_of", "Discard")[1] > approve[1] + 20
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
    editor.sees("Partly taken back")
    editor.snap("undone")
    editor.press("Take back the rest")
    editor.sees("Taken back")
    assert not _has_the_rest(editor)
    assert editor.call("menu", "Redo")
    assert editor.get(seen) == [True, 20]
    editor.press("Apply the rest")
    editor.until('"aken back" not in shown()')
    assert _has_the_rest(editor)
    assert editor.get('str(scene.get_node("Player").get_instance_id())') == player
    editor.do("EditorInterface.save_scene()")
    saved = (editor.game / "level.tscn").read_text()
    assert 'from="Gem" to="Gem"' in saved and 'from="Coin" to="Coin"' in saved
    assert 'groups=["gems"]' in saved and "value = 5" in saved and 'parent="Gem"' in saved
    assert saved.count('type="CircleShape2D"') == 1

    editor.do('edit("Player", "position", Vector2(96, 304))')
    editor.press("Take back")
    editor.sees("Taken back")
    assert editor.get(seen) == [False, 24] and not _has_the_rest(editor)
    assert editor.get('scene.get_node("Player").position.x') == 96


def _has_the_rest(editor):
    has_playtest = (editor.game / "playtests/gem.yaml").exists()
    assert ("-420.0" in (editor.game / "player.gd").read_text()) == has_playtest
    return has_playtest


def test_a_small_edit_takes_one_request_and_one_click_whatever_is_moved_meanwhile(
    editor, served_model
):
    edit = call("edit", path="level.tscn", old='text = "Score: 0"', new=RED_AND_BIGGER)
    served_model.script(
        working := held(edit + call("finish", summary="The score is red, and larger."))
    )
    editor.write("playtests/old.yaml", "name: Out of date\nsteps: [expect: 'shows(\"Begin\")']")
    editor.open("level.tscn")
    editor.request("Make this label red and bigger", kind="Small edit")
    working.wait_until_asked()
    asked = len(served_model.requests)
    editor.do('edit("Coin", "position", Vector2(310, 304))')
    working.release()
    editor.sees("Red before this change too: Out of date")
    editor.sees("ScoreLabel: theme_override_font_sizes/font_size set to 28")
    editor.until("pictures_differ()")
    editor.snap("edit")
    editor.press("Accept")
    editor.sees("level.tscn is changed in its tab")
    size = 'scene.get_node("ScoreLabel").get_theme_font_size("font_size")'
    assert editor.get(f'[scene.get_node("Coin").position.x, {size}]') == [310, 28]
    assert len(served_model.requests) == asked

    editor.call("tab", "Check")
    editor.press("Verify")
    editor.sees("Out of date. Step 1")
    editor.snap("verify")
    (editor.game / "playtests/old.yaml").unlink()


def test_a_hunt_finds_an_error_whose_replay_is_watched_and_goes_to_the_agent(editor, served_model):
    sound = (editor.game / "coin.gd").read_text()
    editor.write("coin.gd", sound + '\t\tget_node_or_null("Sparks").show()\n')
    editor.call("tab", "Check")
    editor.choose("Length of the hunt", "2 game-minutes")
    editor.press("Hunt")
    editor.sees("coin.gd:10  Attempt to call function 'show'")
    editor.snap("hunt")
    editor.press("Watch its replay")
    editor.sees("null instance. (res://coin.gd:10)")
    editor.press("Stop")

    served_model.script(call("change_nothing", answer="It is meant so."))
    editor.call("tab", "Check")
    editor.press("Have it fixed")
    editor.press("Send")
    editor.sees("Answered")
    assert re.search(r"playtests/bug-\w+\.yaml", json.dumps(served_model.requests[-1]))
    editor.write("coin.gd", sound)


def test_every_kind_of_step_can_be_watched_with_a_quiet_debugger(editor):
    editor.write("playtests/parts/start.yaml", "steps: [click: Start, wait: 5]")
    editor.write("playtests/all.yaml", EVERY_KIND_OF_STEP)
    editor.call("tab", "Check")
    editor.call("tab", "Game")
    editor.choose("Playtests", "all.yaml")
    editor.press("Watch")
    editor.sees("The playtest passed.")
    assert editor.in_game("1 / 2") == "0" and editor.in_game(
        "(func(): push_warning('Heard')).call()"
    )
    editor.until("'Heard' in str(warnings_in_debugger())")
    # Godot has its own things to say of a machine with no screen and no sound.
    [heard] = [one for one in editor.get("warnings_in_debugger()") if ".gd" in one or "GDS" in one]
    assert heard.endswith("Heard")
    editor.press("Stop")
    shutil.rmtree(editor.game / "playtests")


def test_the_agent_gets_unsaved_work_and_marked_images_and_its_words_stay_text(
    editor, served_model
):
    answer = begun(say("[url=x]It is[/url] **here**. [img]res://coin.svg[/img]"))
    served_model.script(call("read", path="score.gd") + call("read", path="level.tscn"), answer)
    editor.open("level.tscn")
    editor.do('edit("Ground", "name", "Floor")')
    editor.do('EditorInterface.edit_script(load("res://score.gd"))')
    editor.do('code().insert_text("# Still typing\\n", 0, 0)')
    editor.call("tab", "Agent")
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
    editor.call("tab", "Agent")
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
    Image.radial_gradient("L").save(editor.folder / "outside.webp")
    editor.choose("Attach an image", "File…")
    editor.do("""
        var dialog = dock().find_children("*", "EditorFileDialog", true, false)[0]
        dialog.current_path = "/work/outside.webp"
        dialog.get_ok_button().pressed.emit()
    """)
    editor.until('named("Mark outside.webp", "Button") != null')
    editor.snap("attachments")
    editor.choose("Kind of task", "Ask")
    editor.press("Send")
    editor.sees("I see them.")

    asked = json.dumps(served_model.requests[-1])
    assert "$game-feel" in asked
    sent = re.findall(r"data:image/\w+;base64,([^\"]+)", asked)
    pasted, *others = (Image.open(BytesIO(base64.b64decode(one))).convert("RGB") for one in sent)
    assert pasted.width > 50 * pasted.height and pasted.getpixel((5, 5))[0] < 9
    assert [len(set(image.tobytes())) > 2 for image in others] == [True] * 4


def test_a_recorded_playtest_passes_when_watched_and_in_the_sandbox(editor, portal_server):
    editor.call("tab", "Game")
    editor.choose("Record your play as a playtest", "From the main scene")
    editor.until('named("Finish recording", "Button") != null')

    def in_game(expression, result):
        wait_for(lambda: editor.in_game(expression) == result, expression)

    def send(event):
        editor.in_game(f"Input.call('parse_input_event', str_to_var('Object({event})'))")

    on_start = '"position":Vector2(320, 180)'
    for pressed in ("true", "false"):
        send(f'InputEventMouseMotion,{on_start},"pressure":{len(pressed)}')
        send(f'InputEventMouseButton,"button_index":1,{on_start},"pressed":{pressed}')
    in_game('exists("Player")', "true")
    send('InputEventKey,"physical_keycode":4194321,"pressed":true')
    in_game("Score.points > 0", "true")
    send('InputEventKey,"physical_keycode":4194321,"pressed":false')
    luck = editor.in_game("Score.luck")
    assert re.fullmatch(r'"\[\d+, \d+, \d+, \d+\]"', luck)
    editor.press("Finish recording")
    editor.press("Save")
    editor.sees("The recording, name")
    editor.snap("recording")
    suggested = editor.get('named("What must be true at the end", "LineEdit").text')
    editor.call("fill", "What must be true", f"{suggested} and Score.luck == {luck}")
    editor.call("fill", "Name", "Take a coin")
    editor.press("Save")
    editor.sees("playtests/take-a-coin.yaml passes in the sandbox.")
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


@pytest.mark.slow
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
    editor.until("has_dialog()")
    editor.press("Discard")
    editor.sees("Discarded")


def test_a_long_timeline_is_paged(editor, served_model):
    served_model.script(
        sum((call("search", query=f"word{number}") for number in range(160)), say("I begin.")),
        say("That was long."),
    )
    editor.request("Look everywhere", kind="Ask")
    editor.sees("That was long.")
    task = editor.get('named("Conversations", "Button").text')
    editor.press("New conversation")
    editor.choose("Conversations", task)
    editor.sees("That was long.")
    assert "I begin." not in editor.get("shown()")
    editor.press("Show earlier steps")
    editor.sees("I begin.")
    assert editor.get('[shown().count("word159"), "Show earlier" in shown()]') == [1, False]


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
    [made] = wait_for(lambda: list(editor.game.rglob("coin_chime.*.import")))
    editor.until(f'load("res://{made.relative_to(editor.game).with_suffix("")}") is AudioStream')


@pytest.mark.slow
def test_the_selected_sprite_is_reskinned_at_a_chosen_size_and_replaced(editor, portal_server):
    editor.open("level.tscn")
    editor.do("EditorInterface.get_selection().clear()")
    editor.do('EditorInterface.get_selection().add_node(scene.get_node("Coin/Sprite"))')
    editor.call("tab", "Assets")
    editor.choose("Kind of asset", "Reskin")
    editor.sees("coin.svg")
    editor.call("fill", "File name", "")
    editor.call("fill", "What to make", "A ruby")
    editor.call("fill", "Size", "48x48")
    with MediaProviders() as providers:
        providers.paint = repainted
        route = {"provider": "openai", "url": f"{providers.url}/v1", "key": KEY}
        portal_server.client.put("/api/v1/media/image/", json=route).raise_for_status()
        editor.press("Make")
        editor.sees("coin.svg → coin_reskin.png  48×48")
    editor.until("pictures_differ()")
    editor.snap("assets")
    editor.press("Replace the original")
    editor.press("Accept")
    editor.until('scene.get_node("Coin/Sprite").texture.get_width() == 48')


def repainted(request):
    red = Image.new("RGBA", request.source.size, "crimson")
    red.putalpha(request.source.getchannel("A"))
    return png(red)


@pytest.mark.slow
def test_a_change_accepted_in_the_portal_is_offered(editor, portal_server, served_model):
    editor.call("tab", "Agent")
    served_model.script(call("edit", path="menu.tscn", old='"Start"\n', new='"Start!"\n') + FINISH)
    wanted = {"project": 1, "kind": "edit", "request": "Be keener", "approval": "auto"}
    task = portal_server.client.post("/api/v1/tasks/", json=wanted | {"accept": "checked"}).json()
    portal_server.task_in(task["id"], "applied")
    editor.sees("Accepted in the portal, and not here yet:\n• Be keener")
    editor.snap("offer")
    editor.open("menu.tscn")
    editor.press("Apply it here")
    editor.until('scene.get_node("Start").text == "Start!" and "in the portal" not in shown()')


def test_the_dock_follows_the_editors_language(editor):
    language = 'EditorInterface.get_editor_settings().set("interface/editor/editor_language", "%s")'
    settings = (editor.game / "project.godot").read_bytes()
    editor.do(language % "zh_Hans")
    editor.sees("发送")
    editor.snap("chinese")
    editor.do(language % "en")
    editor.sees("Send")
    assert (editor.game / "project.godot").read_bytes() == settings


def test_on_this_computer_it_needs_no_browser(editor, served_model, portal_server, tmp_path):
    """The editor's sandbox has no Playproof, so a stand-in hands the call to the real command."""
    for name in ("to", "from"):
        os.mkfifo(editor.folder / name)
    program = editor.home / ".local/bin/playproof"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\necho "$@" > /work/asked\ncat /work/from &\ncat > /work/to\n')
    program.chmod(0o755)
    editor.call("tab", "Agent")
    editor.choose("More", "Unpair")
    editor.snap("local")
    editor.press("Use this computer")
    install = Install(tmp_path)
    with (editor.folder / "to").open() as to, (editor.folder / "from").open("w") as back:
        assert (editor.folder / "asked").read_text() == "editor /work/game/\n"
        command = [*install.program, "editor", editor.game]
        process = subprocess.Popen(command, stdin=to, stdout=back, env=install.environment)
    try:
        editor.press("Choose a model")
        editor.sees("OpenAI-compatible server")
        served_model.script(say("OK"), say("Your key works."))
        editor.call("fill", "The model's name", "local-model")
        editor.call("fill", "API key", SECRET)
        editor.call("fill", "Address", served_model.environment["PLAYPROOF_MODEL_URL"])
        editor.snap("model")
        editor.press("Save")
        editor.until('"needs a model" not in shown() and not has_dialog()')

        editor.do('named("Skills", "Button").show_popup()')
        editor.choose("Skills", "Manage skills…")
        editor.do('named("Skills", "Button").get_popup().hide()')
        editor.press("New skill")
        editor.call("fill", "Name, such", "house-style")
        editor.call("fill", "When the agent", "Always: it is our style")
        editor.call("fill", "Instructions", "Rhyme.")
        editor.press("Save")
        editor.sees("house-style")
        editor.do('named("game-feel", "Button").button_pressed = false')
        editor.snap("skill-list")
        editor.press("Close")
        editor.request("Does it work?", kind="Ask")
        editor.sees("Your key works.")
        asked = json.dumps(served_model.requests[-1])
        assert "local-model" in asked and "house-style" in asked and "game-feel" not in asked
        [kept] = (editor.home / ".config/godot/playproof").iterdir()
        assert "pp_" not in kept.read_text() and SECRET not in kept.read_text()

        editor.choose("More", "Unpair")
        assert process.wait(120) == 0
    finally:
        process.kill()
    pair(editor, portal_server, 1)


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
