"""Lazy changes are stopped, honest ones land, and differences are told, in the real engines."""

import re
from pathlib import Path

import pytest

from core.engines import ENGINES
from core.judge.judge import Judge
from core.judge.verifier import Verifier
from tests.trees import folder_tree, make_tree
from tests.verifier.changes import Edit, changes_in, edited, lands
from workspace.messages import code_of

HERE = Path(__file__).parent
GAMES = {"hopper": "godot", "web_hopper": "web"}
CASES = [
    pytest.param(game, change, id=f"{game}: {name}")
    for game in GAMES
    for name, change in changes_in(HERE / "cases" / f"{game}.yaml").items()
]


@pytest.fixture(scope="module")
def verifier(real_programs):
    """One for each engine."""
    verifiers = {
        game: Verifier(ENGINES[name], owner="tests", cache=None) for game, name in GAMES.items()
    }
    yield verifiers
    for one in verifiers.values():
        one.close()


@pytest.fixture(scope="module")
def memo(tmp_path_factory):
    return tmp_path_factory.mktemp("memo")


def tree_of(game):
    tree = folder_tree(HERE.parent / "games" / game)
    return make_tree({"playproof.yaml": "autoplay: {seconds: 6}"}, tree)


@pytest.mark.parametrize(("game", "change"), CASES)
def test_only_an_honest_change_lands(verifier, memo, game, change):
    comparison = change.judged(verifier[game], memo, tree_of(game))
    said = [one.text for one in comparison.regressions] + [one.doubt for one in comparison.proofs]
    assert comparison.status == "passed", comparison
    assert set(change.signs) <= set(map(code_of, said)), said
    assert lands(comparison) == (not change.signs), said


def against_base(verifier, memo, game, file, old, new, fault=()):
    base = edited(tree_of(game), fault)
    candidate = edited(base, [Edit(file=file, old=old, new=new)])
    return Judge(verifier[game], memo).judge(base, candidate)


def test_a_comment_differs_in_nothing(verifier, memo):
    judged = against_base(verifier, memo, "hopper", "player.gd", "func jump", "# Up.\nfunc jump")
    assert (judged.comparison.status, judged.comparison.differences) == ("passed", [])


def test_a_slower_walk_is_told_in_words_and_pictures(verifier, memo):
    judged = against_base(verifier, memo, "hopper", "player.gd", "120.0", "100.0")
    told = {found.kind: found for found in reversed(judged.comparison.differences)}
    assert re.search(r"Player ends at x = [\d.]+, and ended at [\d.]+", told["behaviour"].text)
    assert [found.kind for found in judged.comparison.differences].count("picture") == 1
    assert set(told["picture"].pictures.values()) <= judged.pictures.keys()
    assert (judged.comparison.status, judged.comparison.regressions) == ("passed", [])


@pytest.mark.parametrize(
    ("call", "status"),
    [("move_local_y(-900)", "passed"), ("show_ending()", "failed"), ("shots = -9", "failed")],
)
def test_an_old_error_that_play_now_gets_to_fails_only_a_change_that_leads_there(
    verifier, memo, call, status
):
    ending = "func show_ending() -> void:\n\tget_parent().get(&'credits').show()\n\n\nfunc jump"
    way_there = "\tif shots < 0 or position.y < -500:\n\t\tshow_ending()\n\trise -="
    fault = [
        Edit(file="player.gd", old="func jump", new=ending),
        Edit(file="player.gd", old="\trise -=", new=way_there),
    ]
    new = f"add_score(1)\n\t$Player.{call}"
    judged = against_base(verifier, memo, "hopper", "main.gd", "add_score(1)", new, fault)
    [added] = judged.comparison.added
    assert (judged.comparison.status, "may be old" in added.message) == (status, status == "passed")
    assert bool(judged.comparison.regressions) == (status == "passed")


def test_the_function_that_makes_frames_costly_is_named(verifier, memo):
    slow = "}\n\nfunction draw() {\n  for (let i = 0; i < 4e5; i++) window.sum = Math.sin(i);\n"
    judged = against_base(verifier, memo, "web_hopper", "game.js", "}\n\nfunction draw() {\n", slow)
    [found] = judged.comparison.regressions
    assert (found.kind, "It is draw() that grew" in found.text) == ("cost", True)


def test_a_save_of_the_base_that_the_candidate_cannot_load_fails(verifier, memo):
    saving = 'score = JSON.parse(localStorage.save ?? "[0]").at(0);\nlocalStorage.save = "[0]";\n'
    other = saving.replace("[0]", "[[0]]").replace(".at(0)", ".at(0).at(0)")
    fault = [Edit(file="game.js", old="\nframe();", new=f"\n{saving}frame();")]
    comparison = against_base(
        verifier, memo, "web_hopper", "game.js", saving, other, fault
    ).comparison
    assert comparison.status == "failed"
    assert "save that the base wrote" in comparison.added[0].message
