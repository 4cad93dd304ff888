"""A fix, from request to applied change, with the real engine."""

import pytest

from services.errors import Forbidden, OutOfDate
from services.projects import history
from services.tasks import budgets, requests
from services.tasks.events import events_after
from services.tasks.review import candidates, plans
from tests.cast import APPROVE, BROKEN_LINE, FINISH, GAME, MEND, PLAN, SOUND_LINE, WHOLE_FIX, commit
from tests.scripted_model import call

RETUNE = call("edit", path="player.gd", old="200.0", new="250.0")


def head_file(project, path):
    project.refresh_from_db()
    return project.tree_at(project.head).read(path)


def last_message(model):
    return model.requests[-1]["messages"][-1]["content"]


@pytest.mark.usefixtures("real_programs")
def test_a_fix_is_planned_approved_verified_accepted_and_can_be_reverted(
    broken_project, developer, maintainer, model, work
):
    model.script(call("verify"), PLAN, MEND + call("verify"), FINISH, APPROVE)
    task = work(requests.create_task(developer, broken_project.id, "fix", "It will not start."))
    assert task.state == "awaiting_plan"
    assert "player.gd:14" in last_message(model)

    assert work(plans.approve(developer, task.id, 1)).state == "awaiting_acceptance"
    candidate = task.candidate
    assert candidate.base_verification.status == "failed"
    assert candidate.verification.status == "passed"
    assert candidate.comparison.proven
    assert BROKEN_LINE.encode() in head_file(broken_project, "player.gd")

    assert work(candidates.accept(developer, task.id, 1)).state == "applied"
    assert head_file(broken_project, "player.gd") == (GAME / "player.gd").read_bytes()
    events = events_after(task.id, 0)
    assert [event["number"] for event in events] == list(range(1, len(events) + 1))
    assert budgets.totals(task) == (5, 500, 50, 0, None)

    with pytest.raises(Forbidden):
        history.revert(developer, broken_project.id, broken_project.head)
    history.revert(maintainer, broken_project.id, broken_project.head)
    assert BROKEN_LINE.encode() in head_file(broken_project, "player.gd")
    assert len(history.revisions(developer, broken_project.id)) == 3


@pytest.mark.usefixtures("real_programs")
def test_the_reviewer_is_fresh_and_read_only(broken_project, developer, model, work):
    refusal = call("submit_review", approve=False, findings=[{"file": "player.gd", "say": "slow"}])
    model.script(PLAN, MEND + FINISH, RETUNE, refusal, RETUNE + FINISH, APPROVE)
    request = "Mend it, and see to its speed."
    task = work(requests.create_task(developer, broken_project.id, "fix", request, "auto"))
    assert task.state == "applied"
    assert "You have no tool edit" in model.requests[3]["messages"][-1]["content"]
    assert "slow" in model.requests[4]["messages"][-1]["content"]
    assert [message["role"] for message in model.requests[5]["messages"]] == ["system", "user"]
    assert "+const SPEED: float = 250.0" in last_message(model)


def test_a_person_sends_an_unproven_change_back(start, agent, game, developer, work):
    agent.edits = call("edit", path="game.txt", old="last", new="fast")
    task = start()
    assert (task.state, "red to green" in task.reason) == ("awaiting_acceptance", True)
    agent.edits = call("edit", path="game.txt", old="fast", new="faster")
    work(candidates.request_changes(developer, task.id, 1, "Faster still."))
    assert work(candidates.accept(developer, task.id, 2)).state == "applied"
    assert head_file(game, "game.txt").endswith(b"faster\n")


def test_repairs_are_bounded_and_a_blocked_task_keeps_its_work(
    start, agent, developer, model, work
):
    agent.edits = call("write", path="game.txt", content="BUG three")
    task = start()
    assert (task.state, task.repairs) == ("blocked", 3)
    assert "BUG three" in last_message(model)
    assert task.candidate.trees[1].text("game.txt") == "BUG three"
    with pytest.raises(OutOfDate):
        candidates.accept(developer, task.id, task.candidate.number)

    agent.edits = call("write", path="game.txt", content="Mended")
    assert work(requests.resume(developer, task.id, "It is a typo.")).state == "applied"
    assert "It is a typo." in str(model.requests[-2]["messages"][-1])


def test_an_empty_change_is_not_a_success(project, developer, model, work):
    model.script(PLAN, *[FINISH] * 4)
    task = work(requests.create_task(developer, project.id, "fix", "Mend it.", "auto"))
    assert (task.state, task.candidate) == ("blocked", None)
    assert "Nothing was changed" in task.reason


@pytest.mark.usefixtures("real_programs")
def test_a_new_script_lands_with_its_uid(broken_project, developer, model, work):
    plan = call("propose_plan", summary="Mend, and add a helper.", files=["player.gd", "tools/"])
    add = call("write", path="res://tools/extra.gd", content="extends Node\n")
    model.script(plan, MEND + add + FINISH, APPROVE)
    task = work(requests.create_task(developer, broken_project.id, "fix", "Mend it.", "auto"))
    assert task.state == "applied"
    assert head_file(broken_project, "tools/extra.gd.uid").startswith(b"uid://")


@pytest.mark.usefixtures("real_programs")
def test_what_the_engine_cannot_check_is_left_to_a_maintainer(
    broken_project, developer, maintainer, model, work
):
    commit(broken_project, {"Boss.cs": "class Boss {}", "Game.csproj": "<Project />"})
    model.script(*WHOLE_FIX)
    task = work(requests.create_task(developer, broken_project.id, "fix", "Mend it.", "auto"))
    assert (task.state, task.candidate.comparison.status) == ("awaiting_acceptance", "unverified")
    assert work(candidates.accept(maintainer, task.id, 1, "I ran it.")).state == "applied"
    assert task.approvals.last().comment == "I ran it."


@pytest.mark.usefixtures("real_programs")
def test_an_edit_keeps_a_files_line_endings(broken_project, developer, model, work):
    before = b"\xef\xbb\xbf" + head_file(broken_project, "player.gd").replace(b"\n", b"\r\n")
    commit(broken_project, {"player.gd": before})
    two_lines = call(
        "edit", path="player.gd", old=f"SPEED\n{BROKEN_LINE}", new=f"SPEED\n{SOUND_LINE}"
    )
    model.script(PLAN, two_lines + FINISH, APPROVE)
    work(requests.create_task(developer, broken_project.id, "fix", "Mend it.", "auto"))
    assert head_file(broken_project, "player.gd") == before.replace(b"(SPEDE)", b"()")
