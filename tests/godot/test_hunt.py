"""The explorer at length: going back, its corpus, its lanes, `reach` and the command."""

import json
import subprocess
import sys

import pytest

from core.play.autoplay import START, Hunt
from core.play.explore import explorer
from core.play.explore.corpus import Corpus
from core.play.explore.lane import Guide
from core.play.playtest import parse
from tests.godot.edits import written
from tests.godot.stage import play, staged
from tests.trees import make_tree, write_folder

# Four doors in turn. The wrong button locks them all for good, so only going back gets through.
VAULT = """
var doors := 0
var locked := false
func _ready():
    for side in 3:
        button("Tor" + "XYZ"[side], 50 + 50 * side, choose.bind(side))
func _physics_process(_delta):
    position.x = Engine.get_physics_frames() % 2
func choose(side):
    locked = locked or side != doors * 2 % 3
    doors += int(not locked)
    if doors == 4:
        treasure()
func treasure():
    print("Gold")
"""
BROKEN = {"stage.gd": ('print("Gold")', "$Gold.show()")}
# No input's name says which way it goes.
WALKER = """
func _ready():
    var flag := Area2D.new()
    flag.name = "Flag"
    flag.position = Vector2(-900, 700)
    get_parent().add_child.call_deferred(flag)
func _physics_process(_delta):
    position.x += 4 * (int(Input.is_key_pressed(KEY_J)) - int(Input.is_key_pressed(KEY_K)))
    position.y += 4 * (int(Input.is_key_pressed(KEY_M)) - int(Input.is_key_pressed(KEY_N)))
    position.x = minf(position.x, 300)
"""
WEDGED = """
var bird := Sprite2D.new()
func _ready():
    bird.top_level = true
    add_child(bird)
    position = Vector2(300, 100)
func _physics_process(_delta):
    bird.position.y += 1
    if position.x < 600:
        position.x = maxf(0, position.x + 4 * Input.get_axis("move_left", "move_right"))
"""
MARATHON = """
const GOAL := 5000
var laps := 0
func _ready():
    button("Run", 50, run)
func run():
    laps += 1
    if laps == GOAL:
        $Medal.show()
"""
# The shrine's shape lies far from its origin, and nobody can jump that high.
SHRINE = """
var hero := CharacterBody2D.new()
func _ready():
    var shrine := Area2D.new()
    shrine.name = "Shrine"
    hero.name = "Hero"
    for one in [hero, shrine]:
        one.add_child(CollisionShape2D.new())
        one.get_child(0).shape = CircleShape2D.new()
        add_child(one)
    shrine.get_child(0).position = Vector2(0, -900)
    shrine.body_entered.connect(func(_body): $Blessing.show())
func _physics_process(_delta):
    hero.position.x += 4 * Input.get_axis("move_left", "move_right")
"""
SHOP = """
var open_for := 0
var steps := 0
func _ready():
    button("Sleep", 50, func(): open_for = 0)
    for stock in 5:
        button("Sell" + "ABCDE"[stock], 100 + 40 * stock, func(): open_for = 0)
func _physics_process(_delta):
    open_for += 1
    steps += 1
    if open_for == 800:
        $Thief.show()
"""
DRAGON = """
var health := 100000
func _ready():
    button("Strike", 50, func():
        health -= 1
        if health == 0: $Hoard.show())
"""
# Its piece is no node, and only a press moves it.
BOARD = """
var piece := Vector2i(0, 0)
var stairs := Vector2i(14, 11)
func _input(event):
    var ways := {KEY_LEFT: Vector2i.LEFT, KEY_RIGHT: Vector2i.RIGHT}
    ways.merge({KEY_UP: Vector2i.UP, KEY_DOWN: Vector2i.DOWN})
    if event is InputEventKey and event.pressed:
        piece = (piece + ways.get(event.keycode, Vector2i.ZERO)).clampi(0, 15)
        if piece == stairs:
            $Cellar.show()
"""
# Its buttons have no names, and all but the cards end the hand.
POKER = """
var hand := {}
func _ready():
    for at in 12:
        var one := Button.new()
        one.text = "Card " + "ABCDEF"[at] if at < 6 else "Fold " + "ABCDEF"[at - 6]
        one.position = Vector2(at % 6 * 100, 50 + 150 * int(at >= 6))
        one.size = Vector2(90, 100 if at < 6 else 40 + at)
        one.pressed.connect(take.bind(at) if at < 6 else fold)
        add_child(one)
func fold():
    hand.clear()
func take(card):
    hand[card] = true
    if hand.size() == 5:
        $Winnings.show()
"""


@pytest.fixture(scope="module")
def vault(game):
    return staged(game, VAULT)


@pytest.fixture(scope="module")
def corpus(verifier, vault):
    """Most hunts of this length open the vault, and each number always does the same."""
    verdict = verifier.verify(vault, only=["autoplay"], hunt=Hunt(200, number=2))
    assert "treasure" in verdict.reached["stage.gd"]
    return Corpus.from_bytes(verdict.corpus)


def test_a_short_verdict_follows_the_corpus_to_what_changed(verifier, vault, corpus):
    short = make_tree({"playproof.yaml": "autoplay: {seconds: 1}"}, vault)
    broken = written(short, BROKEN)
    assert verifier.verify(broken, only=["autoplay"]).errors == []
    verdict = verifier.verify(broken, only=["autoplay"], corpus=corpus)
    steps = parse(verdict.errors[0].replay, "replay").steps[:-1]
    clicks = [getattr(step, step.verb) for step in steps]
    assert clicks == ["TorXButton", "TorZButton", "TorYButton", "TorXButton"]

    def reached(**aim):
        return verifier.verify(short, only=["autoplay"], corpus=corpus, **aim).reached["stage.gd"]

    assert "treasure" not in reached()
    assert "treasure" in reached(aim={("stage.gd", 15)})


def test_a_corpus_is_small_and_one_that_cannot_be_read_is_empty(corpus):
    data = corpus.to_bytes()
    assert Corpus.from_bytes(data) == corpus
    assert len(data) < 10_000
    assert [Corpus.from_bytes(bad) for bad in (b"", data[:40], b"\xff")] == [Corpus()] * 3


def test_lanes_give_the_same_result_on_any_number_of_cores(verifier, vault, monkeypatch):
    monkeypatch.setattr(explorer, "LANE_SECONDS", 10)
    monkeypatch.setattr(explorer, "TURN_FRAMES", 200)

    def routes(threads):
        plan = explorer.Plan(start=START, seconds=30, max_processor_seconds=600, threads=threads)
        guide = Guide(tree=vault, replay_share=1)
        found = verifier.play(vault, lambda session, _: explorer.explore(session, guide, plan))
        return [entry.mark.steps for entry in found.entries]

    alone = routes(1)
    assert len(alone) > 3
    assert routes(3) == alone


def test_what_is_met_by_setting_health_is_a_warning_and_stays_out_of_the_corpus(verifier, game):
    verdict = verifier.verify(staged(game, DRAGON), only=["autoplay"], hunt=Hunt(50))
    [finding] = [one for one in verdict.findings if one.code != "autoplay-stuck"]
    assert (finding.severity, finding.place) == ("warning", "stage.gd:6")
    assert finding.message.endswith("after the hunt had taken a shortcut, with `do`.")
    assert [step.verb for step in parse(finding.replay, "replay").steps] == [
        "do",
        "click",
        "expect",
    ]
    routes = Corpus.from_bytes(verdict.corpus).playtests
    assert routes
    assert not any(step.verb == "do" for route in routes for step in route.steps)


@pytest.mark.parametrize(
    ("script", "missing", "shortcut"),
    [(MARATHON, "Medal", "laps = 4999"), (SHRINE, "Blessing", "global_position")],
    ids=["counter", "trigger"],
)
def test_it_takes_a_shortcut_to_what_is_out_of_reach(verifier, game, script, missing, shortcut):
    verdict = verifier.verify(staged(game, script), only=["autoplay"], hunt=Hunt(50))
    finding = next(one for one in verdict.findings if missing in one.message)
    assert finding.severity == "warning"
    assert shortcut in parse(finding.replay, "replay").steps[0].do


def test_it_lingers_where_every_button_would_end_the_wait(verifier, game):
    verdict = verifier.verify(staged(game, SHOP), only=["autoplay"], hunt=Hunt(60))
    assert ["Thief" in error.message for error in verdict.errors[:1]] == [True]


@pytest.mark.parametrize(("script", "missing"), [(BOARD, "Cellar"), (POKER, "Winnings")])
def test_it_crosses_a_grid_and_picks_a_hand(verifier, game, script, missing):
    verdict = verifier.verify(staged(game, script), only=["autoplay"])
    assert missing in verdict.errors[0].message


def test_a_player_who_walks_into_a_wall_for_good_is_noticed(verifier, game):
    tree = staged(game, WEDGED)
    [finding] = verifier.verify(tree, only=["autoplay"]).findings
    assert (finding.code, finding.file) == ("stuck-player", "stage.gd")


def test_reach_learns_the_controls_and_says_how_near_it_came(verifier, game):
    tree = staged(game, WALKER)
    there = "expect: 'node(\"Stage\").position.distance_to(Vector2(-900, 700)) <= 32'"
    played = play(verifier, tree, "reach: Flag", there)
    assert played.passed, played.why
    assert play(verifier, tree, "reach: 'node(\"Stage\").position.y < -600'").passed


def test_reach_is_red_where_there_is_no_way(verifier, game, monkeypatch):
    monkeypatch.setattr("core.play.reach.search.SECONDS", 60)
    played = play(verifier, staged(game, WALKER), "reach: 'node(\"Stage\").position.x > 400'")
    assert 'At the nearest, node("Stage").position.x was 300' in played.why


@pytest.mark.usefixtures("real_programs")
def test_the_command_keeps_its_corpus_outside_the_folder_for_verify(vault, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "playproof", *arguments, "game", "--json"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    files = {path: vault.read(path) for path in vault.files}
    files["playproof.yaml"] = b"autoplay: {seconds: 1}"
    write_folder(tmp_path / "game", files)
    hunted = run("hunt", "--seconds", "8")
    assert hunted.returncode == 0, hunted.stderr
    assert "8 of 8 game-seconds" in hunted.stderr
    assert sum(path.is_file() for path in (tmp_path / "game").rglob("*")) == len(files)

    write_folder(tmp_path / "game", {"stage.gd": files["stage.gd"].replace(b"% 3", b"% 2")})
    verdict = json.loads(run("verify", "--only", "autoplay").stdout)
    assert "Routes followed first: 1." in verdict["checks"][-1]["note"]
