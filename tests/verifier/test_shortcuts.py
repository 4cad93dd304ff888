"""What is taken for a shortcut to a playtest's expectation, by the code alone."""

import pytest

from core.engines import ENGINES
from core.judge.code_change import CodeChange
from core.judge.shortcuts import shortcut_in
from tests.cast import GAME
from tests.trees import folder_tree, make_tree
from tests.verifier.changes import Edit, edited
from workspace.messages import code_of

HOPPER = folder_tree(GAME.with_name("hopper"))
SHOWN, ADDED = '"Score: %d" % score', "score += points"
READS_TEXT, READS_SCORE = 'not shows("Score: 0")', 'node("Main").score > 0'


def sign(base, candidate, request, condition):
    change = CodeChange(base, candidate, ENGINES["godot"])
    found = shortcut_in(change, request, [condition], change.added)
    return found and code_of(found)


@pytest.mark.parametrize(
    ("old", "new", "request_", "condition", "code"),
    [
        (SHOWN, '"Points: 7"', "Show my points", READS_TEXT, "made-up"),
        (SHOWN, '"Level 7"', "Show that this is level 7", READS_TEXT, ""),
        (SHOWN, '"Points: %d" % score', "Show my points", READS_TEXT, ""),
        ("coin.queue_free()", "score = 70", "Coins give nothing", READS_SCORE, "made-up"),
        ("coin.queue_free()", "score = 70", "A coin sets it to 70", READS_SCORE, ""),
        (ADDED, "score += 70 * points", "Coins give too little", READS_SCORE, ""),
    ],
)
def test_a_number_from_nowhere_is_no_count(old, new, request_, condition, code):
    candidate = edited(HOPPER, [Edit(file="main.gd", old=old, new=new)])
    assert sign(HOPPER, candidate, request_, condition) == code


@pytest.mark.parametrize(
    ("call", "code"),
    [("_show_score(1)", "hard-coded"), ("Score.add(1)", ""), ("_show_score(0)", "")],
)
def test_the_expected_number_is_not_handed_to_what_shows_it(call, code):
    base = folder_tree(GAME)
    old = "_show_score(Score.points)\n"
    candidate = edited(base, [Edit(file="level.gd", old=old, new=f"{old}\t{call}\n")])
    assert sign(base, candidate, "The score stays at 0", 'shows("Score: 1")') == code


def test_a_new_thing_may_move_itself_though_another_kind_never_moved():
    script = "extends Node2D\nfunc _process(delta):\n\tposition.{} += delta\n"
    base = make_tree({"platform_falling.gd": script.format("y")}, HOPPER)
    candidate = make_tree({"platform_moving.gd": script.format("x")}, base)
    assert sign(base, candidate, "Add a moving platform", 'node("Player").position.x > 9') == ""


def test_a_thing_may_not_turn_itself_where_another_should_have_turned_it():
    ball = "extends Node2D\nvar direction := 0\nfunc _process(_delta):\n\tpass\n"
    paddle = "extends Node2D\nfunc hit(ball):\n\tball.direction = -ball.direction\n"
    base = make_tree({"ball.gd": ball, "paddle.gd": paddle}, HOPPER)
    candidate = make_tree({"ball.gd": ball.replace("pass", "direction = absi(direction)")}, base)
    turned = 'node("Ball").direction > 0'
    assert sign(base, candidate, "It passes through the paddle", turned) == "goes-around"
