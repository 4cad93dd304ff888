"""What the agent is told about a project, and its tools for finding out more."""

import json
import re

import pytest

from services.tasks import requests
from tests.agent.support import GIVE_UP, ask, fix, plan, results, words
from tests.cast import APPROVE, BROKEN_LINE, FINISH, MEND, PLAN, SOUND_LINE, commit
from tests.scripted_model import call, say


@pytest.fixture
def use(project, developer, model, work):
    def use(*calls):
        model.script(sum(calls, say("")), say("Done."))
        assert work(ask(developer, project)).state == "answered"
        return results(model)

    return use


def test_read_takes_a_range_of_lines(project, use):
    commit(project, {"list.txt": "".join(f"line {n}\r\n" for n in range(1, 1001))})
    some, most, backwards = use(
        call("read", path="list.txt", start=2, end=3),
        call("read", path="list.txt", end=5000),
        call("read", path="list.txt", start=3, end=2),
    )
    assert some == "2|line 2\n3|line 3"
    assert most.endswith("600|line 600\n[1000 lines in all; go on with start=601]")
    assert "before `start`" in backwards


def test_a_misplaced_file_is_found_in_a_large_project(project, use):
    commit(project, {f"art/{number}.txt": "" for number in range(1100)} | {"ui/hud.gd": ""})
    moved, misspelt = use(call("read", path="gui/hud.gd"), call("read", path="ui/hub.gd"))
    assert moved.endswith("Nearest: ui/hud.gd") and misspelt.endswith("Nearest: ui/hud.gd")


def test_search_gives_declarations_uses_and_dependents(project, use):
    commit(project, {"NOTES.md": "Tune JUMP_VELOCITY later.", ".env": "JUMP_VELOCITY=4711"})
    name, file = use(call("search", query="JUMP_VELOCITY"), call("search", query="res://player.gd"))
    assert re.fullmatch(
        r"Declared:\nplayer.gd:\d+: const JUMP_VELOCITY.*\nUsed:\nplayer.gd:\d+: .*JUMP_VELOCITY\n"
        r"Also as text:\nNOTES.md:1: Tune JUMP_VELOCITY later.",
        name,
    )
    assert "func _physics_process" in file
    assert "Used by: coin.gd:7, level.tscn:4" in file


def test_files_that_the_engine_makes_show_only_when_asked_for(use):
    found, listed, named = use(
        call("search", query="coin"),
        call("read", path="."),
        call("search", query="importer", path="coin.svg.import"),
    )
    assert "coin.svg" in found
    assert not re.search(r"\.(uid|import)\b", found + listed)
    assert 'importer="texture"' in named


def test_a_task_opens_with_a_context_that_people_can_see(project, developer, model, work):
    commit(project, {f"enemies/slime_{n}.gd": "extends Node\nfunc ooze(): pass" for n in range(99)})
    model.script(say("Done."))
    task = work(ask(developer, project, "How high does the player jump?"))
    context = task.events.get(kind="context").data["text"]
    assert context in words(model)
    assert "const JUMP_VELOCITY" in context
    assert "ooze" not in context
    assert "edit_scene" not in words(model), "one who only answers needs no rules for writing"


def test_a_task_opens_with_the_files_that_its_request_names(project, developer, model, work):
    names = ("ui/hud.gd", "old/hud.gd", "ui/big hud.tres", "d.gd", "secrets.env")
    commit(project, {name: "# Filler.\n" * 200 + f"# End of {name}" for name in names})
    model.script(say("Done."))
    work(ask(developer, project, "比较res://ui/hud.gd和Big HUD.tres, secrets.env and level.tscn."))
    assert re.findall("# End of (.*)", words(model)) == ["ui/hud.gd", "ui/big hud.tres"]
    assert "level.tscn, as read shows it" in words(model)


@pytest.mark.usefixtures("real_programs")
def test_a_verify_that_passes_can_finish(broken_project, developer, model, work):
    verify = call("verify", summary="Mended the speed.")
    model.script(PLAN, verify, MEND + verify, APPROVE)
    task = work(fix(developer, broken_project))
    assert "Not submitted" in results(model, 2)[0]
    assert (task.candidate.summary, len(model.requests)) == ("Mended the speed.", 4)
    assert task.candidate.review


@pytest.mark.usefixtures("real_programs")
def test_findings_quote_their_line_and_later_roles_know_the_engine(
    broken_project, developer, model, work
):
    model.script(
        call("verify") + call("lookup", query="Node2D.rotate"), plan("player.gd"), *GIVE_UP
    )
    work(fix(developer, broken_project))
    verdict, api = results(model, 1)
    assert re.search(r"player.gd:(\d+): error: .*\n  \1\|move_and_slide\(SPEDE\)", verdict)
    assert "radians" in api
    assert re.search(r"It runs in\nGodot 4\.\d", words(model))
    assert len(model.requests[-1]["tools"]) <= 12
    assert len(json.dumps(model.requests[2])) < 13_000


@pytest.mark.usefixtures("real_programs")
def test_a_scene_is_read_as_a_tree_and_edited_by_structure_within_the_plan(
    project, developer, model, work
):
    retype = {"op": "change_type", "node": "Start", "type": "LinkButton"}
    model.script(
        plan("menu.tscn"),
        call("edit_scene", path="menu.tscn", operations=[retype, {"op": "remove", "node": "Nix"}]),
        call("read", path="menu.tscn"),
        call("edit_scene", path="menu.tscn", operations=[retype]),
        call("read", path="menu.tscn", raw=True),
        call("edit_scene", path="level.tscn", operations=[{"op": "remove", "node": "Player"}]),
    )
    task = work(fix(developer, project))
    refused, tree, _, text = results(model)
    assert "Nix" in refused
    assert re.search(r"Start\W+Button", tree)
    assert "[node" not in tree
    assert '[node name="Start" type="LinkButton"' in text
    assert '[connection signal="pressed" from="Start"' in text
    assert (task.state, task.tree) == ("rejected", task.base_tree.id)


SNIPPET = """extends Node
func run():
	await get_tree().process_frame
	var shape: CircleShape2D = load("res://ball.tres")
	shape.radius = 5 + Score.points
	ResourceSaver.save(shape)
	ResourceSaver.save(shape, "res://other.tres")
	print("it's ", FileAccess.file_exists("res://secrets.gd"))
"""


@pytest.mark.usefixtures("real_programs")
def test_a_snippet_runs_unasked_and_saves_within_the_plan(project, developer, model, work):
    ball = '[gd_resource type="CircleShape2D" format=3 uid="uid://bq3kx7yv2m1ca"]\n\n[resource]\n'
    commit(project, {"ball.tres": ball, "secrets.gd": 'const KEY = "4711"'})
    both = call("run", argv=["true"], gdscript=SNIPPET)
    model.script(plan("ball.tres"), both + call("run", gdscript=SNIPPET), *GIVE_UP)
    task = work(fix(developer, project))
    refused, ran = results(model)
    assert "either argv or" in refused
    assert ran == "Exit status 0.\nit's false\nKept: ball.tres\nChanged, but not kept: other.tres"
    assert task.working_tree.text("ball.tres") == f"{ball}radius = 5.0\n"
    assert "secrets.gd" in task.working_tree


def test_an_amendment_for_assets_brings_the_tool(project, developer, model, work):
    amend = call("amend_plan", summary="A sound.", files=["assets/generated/**"])
    ding = call("make_asset", make="synth", name="ding", preset="win")
    model.script(plan("coin.gd"), ding, amend, ding, *GIVE_UP)
    task = work(fix(developer, project))
    assert "list assets/generated/** in amend_plan" in words(model)
    assert "You have no tool make_asset" in results(model)[0]
    assert "assets/generated/ding.wav" in task.working_tree
    tools = {one["function"]["name"]: one["function"] for one in model.requests[-1]["tools"]}
    assert "assets/generated/NAME.wav for synth" in tools["make_asset"]["description"]
    assert not re.search("Paid|atlas|reskin|lyrics", json.dumps(tools)), "no provider is set"


def test_the_implementer_starts_with_the_scenes_to_edit_and_not_what_is_deleted(
    project, developer, model, work
):
    proposal = {"summary": "Do it.", "files": ["menu.tscn"], "unproven": "Nothing to play."}
    delete = call("delete", path="coin.gd")
    model.script(call("propose_plan", deletes=["coin.gd"], **proposal), delete, *GIVE_UP)
    task = work(fix(developer, project))
    start = words(model, 1).partition("# Where to start")[2]
    assert re.search(r"Start\W+Button", start)
    assert "coin.gd" not in start
    assert "Delete `coin.gd`" in task.plan.summary
    assert "coin.gd" not in task.working_tree


@pytest.mark.usefixtures("real_programs")
def test_each_role_is_given_the_small_files_that_it_would_read_first(
    broken_project, developer, model, work
):
    look = call("game", look=["Score.points"])
    model.script(PLAN, MEND + FINISH, look, APPROVE)
    asked = requests.create_task(
        developer, broken_project.id, "fix", "The player is stuck.", "auto"
    )
    assert work(asked).state == "applied"
    for number, line in enumerate([f"14|{BROKEN_LINE}", f"14|{BROKEN_LINE}", f"+{SOUND_LINE}"]):
        assert f"{line}\n" in words(model, number) + "\n"
        assert len(json.dumps(model.requests[number])) < 13_000
    assert words(model, 2).count("extends CharacterBody2D") == 1, "the file is whole, and once"
    assert "points = 0" in results(model)[0], "the reviewer can play"
