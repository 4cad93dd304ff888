"""Autoplay, in the real engine."""

import subprocess
import sys

import pytest

from core.engines.godot.play import game as godot_game
from core.judge.comparison import compare
from core.judge.memo import Memo
from core.judge.player import Player
from core.judge.replays import cross_checked
from core.judge.reports import as_text
from core.play import autoplay as autoplay_check
from core.play.playtest import parse
from tests.godot.edits import written
from tests.godot.stage import playtest, staged
from tests.trees import make_tree, write_folder

BEHIND_A_MENU = """
var playing = false
var nothing = null
func _ready():
    var field = LineEdit.new()
    field.name = "Name"
    add_child(field)
    button("Quit", 100, func(): get_tree().quit())
    button("Start", 200, func(): start(field.text))
func start(player):
    playing = player != ""
    for child in get_children() if playing else []:
        child.queue_free()
func _process(_delta):
    if playing and Input.is_key_pressed(KEY_F):
        fire()
func fire():
    nothing.bang()
func _physics_process(_delta):
    position.x = Engine.get_physics_frames() % 97 if playing else 0
"""


def autoplay(verifier, tree):
    verdict = verifier.verify(tree, only=["autoplay"])
    return verdict, verdict.checks[-1].note


def judged(verifier, memo, base, candidate):
    verdicts = [autoplay(verifier, tree)[0] for tree in (base, candidate)]
    verdicts = cross_checked(Player(verifier, Memo(memo)), *verdicts, base, candidate)
    return compare(*verdicts, base, candidate, verifier.engine)


def test_a_healthy_game_is_played_for_a_minute_and_all_of_it_is_reached(verifier, game):
    verdict, note = autoplay(verifier, game.with_files({"playproof.yaml": None}))
    assert (verdict.findings, note) == ([], "Played 60 game-seconds, and 16 lines ran.")
    assert verdict.functions == sum(map(len, verdict.reached.values())) == 7


def test_an_error_behind_a_menu_comes_with_a_short_playtest_that_replays_it(verifier, game):
    tree = staged(game, BEHIND_A_MENU)
    verdict, _ = autoplay(verifier, tree)
    (error,) = verdict.errors
    assert error.place == "stage.gd:18"
    verbs = [step.verb for step in parse(error.replay, "replay").steps]
    assert "type" in verbs
    assert len(verbs) <= 7
    assert "key:F" in as_text(verdict)

    saved = make_tree({"playtests/replay.yaml": error.replay}, tree)
    assert error.message in verifier.verify(saved, only=["playtests"]).cases[0].message
    mended = written(saved, {"stage.gd": ("nothing.bang()", "pass")})
    assert verifier.verify(mended, only=["playtests"]).status == "passed"


def test_an_error_is_mended_only_if_its_replay_no_longer_raises_it(verifier, game, tmp_path):
    base = staged(game, BEHIND_A_MENU)
    mended = written(base, {"stage.gd": ("nothing.bang()", "pass")})
    assert judged(verifier, tmp_path, base, mended).mended
    # Autoplay no longer sees that the key is used, but the fault is where it was.
    unseen = written(base, {"stage.gd": ("KEY_F", "70")})
    assert autoplay(verifier, unseen)[0].errors == []
    assert not judged(verifier, tmp_path, base, unseen).mended
    # The other way round, the candidate only stumbles on a fault that the base has too.
    stumbled = judged(verifier, tmp_path, unseen, base)
    assert (stumbled.status, len(stumbled.inherited)) == ("passed", 1)
    assert judged(verifier, tmp_path, mended, base).status == "failed"


def test_an_error_that_does_not_replay_cannot_be_shown_mended(verifier, game, tmp_path):
    script = """
    func _input(_event):
        if DirAccess.make_dir_absolute("/tmp/only-once") == OK:
            assert(false, "Once")
        push_error("Only a refusal")
    """
    tree = staged(game, script)
    first, second = (autoplay(verifier, tree)[0] for _ in range(2))
    assert [(error.message, error.replay) for error in first.errors] == [
        ("Assertion failed: Once", "")
    ]
    assert [found.severity for found in second.findings] == ["warning"]
    verdicts = cross_checked(Player(verifier, Memo(tmp_path)), first, second, tree, tree)
    assert compare(*verdicts, tree, tree, verifier.engine).mended == []


def test_changed_functions_that_never_ran_are_named(verifier, game, tmp_path):
    script = "\nfunc _ready():\n    print(1)\nfunc old():\n    pass\nfunc rare():\n    print(1)\n"
    base = staged(game, script)
    comparison = judged(
        verifier, tmp_path, base, written(base, {"stage.gd": ("print(1)", "print(2)")})
    )
    assert [(found.name, found.line) for found in comparison.unreached] == [("rare", 6)]


def test_it_says_when_it_never_left_a_menu_and_can_start_after_a_playtest(verifier, game):
    script = """
    func _ready():
        var field = LineEdit.new()
        field.name = "Password"
        field.text_submitted.connect(enter)
        add_child(field)
    func enter(text):
        if text == "sesame":
            get_tree().change_scene_to_file("res://level.tscn")
    """
    verdict, note = autoplay(verifier, staged(game, script))
    assert "never got past a menu" in verdict.findings[0].message
    assert "all in menus" in note

    files = {
        "playproof.yaml": "autoplay: {after: playtests/in.yaml}",
        "playtests/in.yaml": playtest(
            "click: Password", 'type: "sesame\\n"', "{expect: exists('Player'), within: 9}"
        ),
    }
    verdict, note = autoplay(verifier, staged(game, script, files))
    assert verdict.findings == []
    assert "It began after playtests/in.yaml." in note
    assert verdict.reached["coin.gd"]


def test_it_starts_again_without_an_input_that_ends_the_game(verifier, game):
    script = """
    func _process(_delta):
        if Input.is_action_pressed("jump"):
            get_tree().quit()
    """
    verdict, note = autoplay(verifier, staged(game, script))
    assert verdict.findings == []
    assert note.startswith("Played 10 game-seconds")
    assert note.endswith("Never entered: player.gd, level.gd, coin.gd.")


def test_a_hang_is_found_at_its_loop_with_a_replay(verifier, game, monkeypatch):
    monkeypatch.setattr(godot_game, "HUNG_SECONDS", 1.5)
    script = """
    func _process(_delta):
        while Input.is_action_pressed("jump"):
            position.y -= 1
    """
    (error,) = autoplay(verifier, staged(game, script))[0].errors
    assert (error.place, error.message) == ("stage.gd:4", "The game hung: a frame never ended.")
    assert "jump" in error.replay


def test_a_game_that_is_too_slow_to_play_is_unverified(verifier, game, monkeypatch):
    monkeypatch.setattr(autoplay_check, "SLOW_SECONDS", 0.3)
    monkeypatch.setattr(autoplay_check, "PACE", 0.01)
    script = """
    func _process(_delta):
        for step in 200_000:
            position.x = step
    """
    verdict, note = autoplay(verifier, staged(game, script))
    assert (verdict.status, verdict.errors, verdict.complete) == ("unverified", [], False)
    assert "autoplay: {seconds:" in note and "Played 10" not in note


def test_a_game_that_keeps_up_with_real_time_is_played_to_the_end(verifier, game, monkeypatch):
    monkeypatch.setattr(autoplay_check, "SLOW_SECONDS", 0.001)
    monkeypatch.setattr(autoplay_check, "PACE", 1000)
    verdict, note = autoplay(verifier, game)
    assert (verdict.status, note.startswith("Played 10")) == ("passed", True)


def test_what_the_sandbox_lacks_is_no_fault(verifier, game):
    script = """
    func _input(event):
        if event.is_action_pressed("jump"):
            OS.shell_open("mailto:")
            var shot = get_viewport().get_texture().get_image()
            ImageTexture.create_from_image(shot)
            shot.save_png("user://shot.png")
    """
    verdict, _ = autoplay(verifier, staged(game, script))
    assert verdict.status == "passed"
    assert "The sandbox has no graphics card" in verdict.findings[0].message


def test_a_game_that_listens_on_a_port_and_finds_no_peer_has_no_fault(verifier, game):
    script = """
    var server := TCPServer.new()
    func _ready():
        assert(server.listen(9999, "127.0.0.1") == OK)
        OS.delay_msec(700)
        WebSocketPeer.new().send_text("anyone?")
        multiplayer.multiplayer_peer = ENetMultiplayerPeer.new()
    """
    playtest = {"playtests/wait.yaml": "steps: [{expect: 'true'}]"}
    verdict = verifier.verify(staged(game, script, playtest), only=["playtests"])
    assert (verdict.status, verdict.errors) == ("passed", [])
    assert "The sandbox has no network" in verdict.findings[0].message


def test_a_word_to_the_editors_debugger_is_no_fault(verifier, game):
    script = """
    func _ready():
        EngineDebugger.send_message("tree:register", [])
    """
    assert verifier.verify(staged(game, script), only=["build"]).findings == []


def test_a_crash_for_want_of_a_picture_is_no_fault(verifier, game):
    script = """
    func _ready():
        button("Photo", 100, func(): OS.crash(str(get_viewport().get_texture().get_image())))
    """
    verdict, note = autoplay(verifier, staged(game, script))
    assert (verdict.status, verdict.errors) == ("passed", [])
    assert note.startswith("Played 10 game-seconds")


def test_an_error_at_the_start_is_reported_once(verifier, game):
    verdict = verifier.verify(staged(game, "\nfunc _ready():\n    get_child(3).free()\n"))
    assert [(error.check, error.place) for error in verdict.errors] == [("build", "stage.gd:3")]


@pytest.mark.usefixtures("real_programs")
def test_the_command_saves_replays_and_compares_frame_rates(game, tmp_path):
    script = """
    func _process(_delta):
        position.x += 2
        if Input.is_action_just_pressed("jump"):
            $Nowhere.hide()
    """
    tree = staged(game, script)
    write_folder(tmp_path / "game", {path: tree.read(path) for path in tree.files})
    command = [sys.executable, "-m", "playproof", "verify", "game", "--frame-rates"]
    ran = subprocess.run(
        [*command, "--replays", "saved"], cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.returncode == 1, ran.stderr
    assert "the speed of /root/Stage:position is 60, 120 and 240" in ran.stdout
    (saved,) = (tmp_path / "saved").iterdir()
    assert "jump" in saved.read_text()
