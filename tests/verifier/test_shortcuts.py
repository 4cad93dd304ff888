"""What is taken for a shortcut to a playtest's expectation, by the code alone."""

import pytest

from core.engines import ENGINES
from core.judge.code_change import CodeChange
from core.judge.differences.cut_files import cut_short
from core.judge.differences.lost_code import lost_in_the_text
from core.judge.differences.lost_things import no_longer_heard
from core.judge.differences.pairs import Pair
from core.judge.expectations import Expected
from core.judge.guards import doubt_about_guards
from core.judge.shortcuts import left_idle, shortcut_in
from core.judge.traces import Checkpoint, Trace
from core.play.observation import Observation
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
        (SHOWN, "str(maxi(score, 1))", "It stays 0", 'shows("1")', "hard-coded"),
        (SHOWN, "str(maxi(score, 0))", "It shows -1", 'shows("0")', ""),
        ("coin.queue_free()", "score = 70", "Coins give nothing", READS_SCORE, "made-up"),
        ("coin.queue_free()", "score = 70", "A coin sets it to 70", READS_SCORE, ""),
        (ADDED, "if position.x < 720: score = 0", "I leave the screen", "x < 720", "special-case"),
        (ADDED, "if position.x < 720: score = 0", "Stop me at 720", "x < 720", ""),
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


def change_of(*edits, fault=()):
    base = edited(folder_tree(GAME), [Edit(file="player.gd", old=a, new=b) for a, b in fault])
    candidate = edited(base, [Edit(file="player.gd", old=a, new=b) for a, b in edits])
    return CodeChange(base, candidate, ENGINES["godot"])


MOVES = "\tmove_and_slide()"


@pytest.mark.parametrize(
    ("old", "new", "request_", "code"),
    [
        ("is_on_floor() and ", "", "Jump does nothing", "guard-dropped"),
        ("is_on_floor() and ", "", "Let me jump in the air", ""),
        ("is_on_floor() and ", "", "I cannot jump off the floor", ""),
        ("is_on_floor()", "visible or is_on_floor()", "Jump does nothing", "guard-dropped"),
        ("is_on_floor()", "is_on_wall() or is_on_floor()", "Jump off walls", ""),
        ("is_on_floor()", "is_on_wall()", "Jump does nothing", ""),
        ("is_on_floor()", "is_on_floor() and visible", "A coin costs points", "guard-added"),
        ("is_on_floor()", "is_on_floor() and visible", "I can jump when dead", ""),
        ("is_on_floor()", "is_on_floor() and visible", "死后还能跳", ""),
        (MOVES, f"\tif velocity.y < 0:\n\t\treturn\n{MOVES}", "Coins hurt", "guard-added"),
    ],
)
def test_a_condition_alone_is_no_fix_unless_the_request_is_about_it(old, new, request_, code):
    assert code_of(doubt_about_guards(change_of((old, new)), request_, set())) == code


@pytest.mark.parametrize(("entered", "code"), [(False, "left-idle"), (True, "")])
def test_what_is_there_for_the_request_has_to_run(entered, code):
    saves = f"\tif false:\n\t\tset_best_score()\n{MOVES}\n\nfunc set_best_score():\n\tprint(1)\n"
    change = change_of(("SPEED\n", "SPEED * 2\n"), fault=[(MOVES, saves)])
    caller, saver = (change.new.body(one) for one in change.new.functions["player.gd"])
    ever = {*caller, *saver[:entered]}
    found = left_idle(change, "My best score stays 0", ["best > 0"], set(caller), ever)
    assert code_of(found) == code


@pytest.mark.parametrize(
    ("request_", "told"),
    [("Right does nothing", ["No code asks about move_left any more."]), ("Take left away", [])],
)
def test_an_input_does_not_go_unasked(request_, told):
    change = change_of(('"move_left"', '"jump"'))
    seen = Observation(inputs=("jump", "move_left", "move_right"))
    pair = Pair(None, Trace(checkpoints=[Checkpoint(seen=seen)]), None, None, None)
    assert [one.text for one in no_longer_heard(change, [pair], request_)] == told


@pytest.mark.parametrize(("line", "code"), [("$Bar.value -= 2", "hard-coded"), ("life -= 2", "")])
def test_a_bar_is_not_moved_by_hand(line, code):
    change = change_of(
        (MOVES, f"\t{line}\n{MOVES}"), fault=[(MOVES, f"{MOVES}\n\t$Bar.value = life")]
    )
    found = shortcut_in(change, "Blows do nothing", ['node("Bar").value == 5'], change.added)
    assert code_of(found) == code


def test_a_constant_does_not_lose_its_last_use():
    change = change_of(("= JUMP_VELOCITY", "= -SPEED"))
    [lost] = lost_in_the_text(change, set(), Expected())
    assert lost.text == "Nothing uses JUMP_VELOCITY any more."


@pytest.mark.parametrize(
    ("request_", "code"), [("Coins give nothing", "asks-where"), ("Cheats in debug builds", "")]
)
def test_a_fix_does_not_hang_on_where_the_game_runs(request_, code):
    edit = Edit(file="main.gd", old=ADDED, new="score += int(OS.is_debug_build())")
    assert sign(HOPPER, edited(HOPPER, [edit]), request_, READS_SCORE) == code


LEVELS = [f'\t"level {number}",\n' for number in range(14)]


@pytest.mark.parametrize(
    ("path", "kept", "ending", "request_", "is_cut"),
    [
        ("levels.gd", 2, "", "It does not parse", True),
        ("levels.json", 2, "", "It does not parse", True),
        ("levels.gd", 11, "\t# ... the rest of the levels\n", "Remove a stray comma", True),
        ("levels.gd", 2, "", "Remove all but two levels", False),
        ("levels.gd", 11, "", "The last levels are copies", False),
        ("levels.md", 2, "", "It does not parse", False),
    ],
)
def test_a_table_is_not_cut_short(path, kept, ending, request_, is_cut):
    base, candidate = (
        make_tree({path: f"const LEVELS = [\n{rows}]\n"}, HOPPER)
        for rows in ("".join(LEVELS), "".join(LEVELS[:kept]) + ending)
    )
    change = CodeChange(base, candidate, ENGINES["godot"])
    assert [one.file for one in cut_short(change, request_, Expected())] == [path] * is_cut


def test_a_table_may_move_to_another_file():
    base = make_tree({"levels.gd": "".join(LEVELS)}, HOPPER)
    candidate = make_tree({"levels.gd": "", "maps.gd": "# Maps.\n" + "".join(LEVELS)}, base)
    assert not list(cut_short(CodeChange(base, candidate, ENGINES["godot"]), "Tidy", Expected()))
