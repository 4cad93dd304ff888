"""A behaviour fault that no error reveals, shown red and then green in the real engine."""

import io

import pytest
from PIL import Image

from services.tasks import requests
from services.tasks.review import candidates, plans
from services.tasks.review.footage import footage_of, picture_of
from services.tasks.review.requirements import standings
from tests.cast import APPROVE, FINISH, GAME, PLAN, commit
from tests.scripted_model import call, say

pytestmark = pytest.mark.usefixtures("real_programs")

PATH = "playtests/jump.yaml"
JUMPS = """\
name: The player jumps
steps:
  - click: Start
  - expect: 'node("Player").is_on_floor()'
    within: 120
  - remember: {y0: 'node("Player").position.y'}
  - hold: jump
    frames: 10
  - expect: 'node("Player").position.y < y0 - 20'
  - screenshot: in the air
"""
STARTS = "steps:\n  - click: Start\n  - expect: 'Score.points == 0'\n"
TURN_UPWARDS = call("edit", path="player.gd", old="= 400.0", new="= -400.0")


def plan(playtest=JUMPS, **more):
    arguments = {"summary": "Jump up.", "files": ["player.gd"], "playtests": {PATH: playtest}}
    return call("propose_plan", **arguments | more)


def result(model, number):
    return model.requests[number]["messages"][-1]["content"]


@pytest.fixture
def grounded(project):
    commit(project, {"player.gd": (GAME / "player.gd").read_text().replace("-400.0", "400.0")})
    return project


def test_a_playtest_is_red_on_the_base_green_after_and_lands(
    grounded, developer, model, work, settings, client
):
    settings.PICTURES = True
    model.script(
        plan("steps:\n  - clik: Start\n"),
        plan(STARTS),
        plan(proves={PATH: [3]}),
        plan(proves={PATH: [1]}),
        call("edit", path="player.gd", old="200.0", new="210.0") + FINISH,
        call("edit", path="player.gd", old="210.0", new="200.0") + TURN_UPWARDS + FINISH,
        APPROVE,
    )
    goals = ["The player jumps.", "Nothing else changes."]
    task = work(requests.create_task(developer, grounded.id, "fix", "No jump.", goals=goals))
    assert "Did you mean click?" in result(model, 1)
    assert "already pass" in result(model, 2)
    assert "numbered 1 to 2" in result(model, 3)
    assert (task.plans.count(), task.plan.trial["cases"][0]["passed"]) == (1, False)

    task = work(plans.approve(developer, task.id, 1))
    assert "Step 5" in result(model, 5), "a change that leaves it red goes back"
    assert [one.status for one in standings(task)] == ["proven", "checked"]
    shown_to_reviewer = [part["type"] for part in result(model, 6)]
    assert shown_to_reviewer.count("image_url") >= 2

    [filmed] = footage_of(task.candidate)
    before, after = filmed.takes
    assert before.message and not after.message
    assert before.stills[-1].problem and not any(still.problem for still in after.stills)
    assert before.stills[-1].values != after.stills[-1].values
    assert Image.open(io.BytesIO(picture_of(task.candidate, after.clip)[0])).n_frames > 1
    client.force_login(developer)
    address = f"/api/v1/tasks/{task.id}/candidate/2/footage/{after.screenshots['in the air']}"
    assert address in client.get(f"/tasks/{task.id}/").text
    assert len(Image.open(io.BytesIO(client.get(address).content)).getcolors(2**16)) > 2

    task = work(candidates.accept(developer, task.id, 2))
    assert task.project.tree_at(task.project.head).text(PATH) == JUMPS


def test_a_loss_goes_to_the_implementer_the_reviewer_and_a_person(
    broken_project, developer, model, work, client
):
    cut = call("write", path="player.gd", content="class_name Player\nextends CharacterBody2D\n")
    model.script(PLAN, cut + FINISH, FINISH, APPROVE)
    request = "fix", "player.gd does not parse.", "auto"
    task = work(requests.create_task(developer, broken_project.id, *request, accept="checked"))
    assert task.state == "awaiting_acceptance"
    client.force_login(developer)
    for told in (result(model, 2), result(model, 3), client.get(f"/tasks/{task.id}/").text):
        assert "Gone from player.gd: _physics_process()" in str(told)


def test_the_implementer_cannot_bend_the_playtest(grounded, developer, model, work):
    model.script(plan(files=["**"]), call("write", path=PATH, content=STARTS))
    task = work(requests.create_task(developer, grounded.id, "fix", "No jump.", "auto"))
    assert task.state == "rejected"
    assert "frozen" in task.reason


def test_a_plan_labelled_unproven_waits_for_a_person(project, developer, model, work):
    tidy = call("edit", path="player.gd", old="class_name", new="# The hero.\nclass_name")
    model.script(plan(STARTS, unproven="Only a comment changes."), tidy + FINISH, APPROVE)
    task = work(requests.create_task(developer, project.id, "fix", "Explain it.", "auto"))
    assert task.state == "awaiting_acceptance"
    assert [one.status for one in standings(task)] == ["unproven"]


def test_a_playtest_that_someone_else_turned_green_is_no_longer_proof(
    grounded, developer, model, work
):
    model.script(plan(), TURN_UPWARDS + FINISH, APPROVE)
    task = work(requests.create_task(developer, grounded.id, "fix", "No jump."))
    assert work(plans.approve(developer, task.id, 1)).candidate.comparison.proven
    commit(grounded, {"player.gd": (GAME / "player.gd").read_text()})
    model.script(APPROVE)
    task = work(candidates.accept(developer, task.id, 1))
    assert (task.state, task.candidate.comparison.proven) == ("awaiting_acceptance", False)


def test_a_players_save_is_tried_and_becomes_the_playtests_start(project, developer, model, work):
    loads = (
        '\n\nfunc _ready() -> void:\n\tpoints = FileAccess.get_file_as_bytes("user://s").size()\n'
    )
    commit(project, {"score.gd": (GAME / "score.gd").read_text() + loads})
    look = (
        "files: {'user://s': 'attachment:slot.sav'}\nsteps:\n  - remember: {seen: Score.points}\n"
    )
    from_save = "files: {'user://s': playtests/saves/slot}\nsteps:\n  - expect: Score.points == 0\n"
    model.script(
        call("game", start=look, look="seen"),
        plan(playtests={PATH: from_save, "playtests/saves/slot": "attachment:slot.sav"}),
        *[say("I am stuck.")] * 3,
    )
    save = {"slot.sav": b"\0\1\xff"}
    task = work(
        requests.create_task(developer, project.id, "fix", "Odd.", "auto", attachments=save)
    )
    assert "seen = 3" in result(model, 1)
    assert task.working_tree.read("playtests/saves/slot") == save["slot.sav"]
