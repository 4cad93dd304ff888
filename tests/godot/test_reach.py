"""`reach` on a course that takes jumps and a ride, and the routes that it keeps."""

import re

import pytest

from core.play.reach import search
from tests.godot.stage import play, staged

# A jump carries about 3.3 units. The ferry's gap is 10 wide.
COURSE = """
var hero := CharacterBody3D.new()
var ferry := AnimatableBody3D.new()
var time := 0.0
func solid(body, title, size, at):
    var shape := CollisionShape3D.new()
    shape.shape = BoxShape3D.new()
    shape.shape.size = size
    body.name = title
    body.position = at
    body.add_child(shape)
    add_child(body)
func _ready():
    solid(StaticBody3D.new(), "Start", Vector3(3, 1, 3), Vector3(0, -1, 0))
    solid(StaticBody3D.new(), "Step", Vector3(2, 1, 2), Vector3(0, -0.4, -4))
    solid(ferry, "Ferry", Vector3(2, 1, 2), Vector3(3, -0.4, -4))
    solid(StaticBody3D.new(), "Island", Vector3(2, 1, 2), Vector3(12, -0.4, -4))
    solid(hero, "Hero", Vector3(0.4, 0.8, 0.4), Vector3.ZERO)
func _physics_process(delta):
    time += delta
    ferry.position.x = 6 - 3 * cos(time)
    hero.velocity.x = 4 * (int(Input.is_key_pressed(KEY_J)) - int(Input.is_key_pressed(KEY_K)))
    hero.velocity.z = 4 * (int(Input.is_key_pressed(KEY_M)) - int(Input.is_key_pressed(KEY_N)))
    hero.velocity.y -= 15 * delta
    if hero.is_on_floor() and Input.is_key_pressed(KEY_U):
        hero.velocity.y = 6
    hero.move_and_slide()
"""
ON_THE_ISLAND = 'expect: \'node("Hero").is_on_floor() and node("Hero").position.x > 10.5\''


def test_it_jumps_and_rides_and_searches_again_only_when_the_level_changes(
    verifier, game, monkeypatch
):
    played = play(verifier, staged(game, COURSE), "reach: Island", ON_THE_ISLAND)
    assert played.passed, played.why

    with monkeypatch.context() as patch:
        patch.setattr(search._Search, "find", lambda _: pytest.fail("It searched again."))
        search._efforts.clear()
        later = staged(game, COURSE + "# Later\n")
        again = play(verifier, later, "screenshot: start", "reach: Island", ON_THE_ISLAND)
    assert again.passed and again.route.steps[1:] == played.route.steps

    unbuilt = play(verifier, staged(game, COURSE), "reach: Lighthouse")
    assert re.search(r"in \d\d game-seconds. Nothing named Lighthouse", unbuilt.why)

    hidden = """reach: 'node("Hero").position.x > 99 and node("Lighthouse").visible'"""
    assert re.search(r"in \d\d game-seconds", play(verifier, staged(game, COURSE), hidden).why)

    monkeypatch.setattr(search, "SECONDS", 150)
    stranded = play(
        verifier, staged(game, COURSE.replace("6 - 3 * cos(time)", "3")), "reach: Island"
    )
    assert "No way was found" in stranded.why and "The nearest that Hero came" in stranded.why


def test_a_small_coin_is_reached_only_by_touching_it(verifier, game):
    coin = """    var coin := Area3D.new()
    solid(coin, "Coin", Vector3(0.1, 0.1, 0.1), Vector3(0.9, 0, 0))
    coin.body_entered.connect(func(body): set_meta("taken", body == hero))
func _physics"""
    tree = staged(game, COURSE.replace("func _physics", coin))
    played = play(verifier, tree, "reach: Coin", """expect: 'node("Stage").get_meta("taken")'""")
    assert played.passed, played.why


def test_falling_off_and_being_put_there_is_no_way(verifier, game, monkeypatch):
    monkeypatch.setattr(search, "SECONDS", 100)
    respawns = "    if hero.position.y < -10: hero.position = Vector3(12, 0.6, -4)\n"
    tree = staged(game, COURSE.replace("6 - 3 * cos(time)", "3") + respawns)
    assert "No way was found" in play(verifier, tree, "reach: Island").why
