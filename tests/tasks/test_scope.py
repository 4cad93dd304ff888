"""What a model may see and write."""

import json

import pytest

from services.tasks import requests
from services.tasks.review import plans
from tests.agent.support import GIVE_UP, results
from tests.cast import PLAN, commit
from tests.scripted_model import call, say

EXISTING_PLAYTEST = "steps:\n  - expect: 'true'\n"


@pytest.mark.parametrize(
    ("path", "files", "cause"),
    [
        ("coin.gd", ["player.gd"], "not among the plan's files"),
        ("../player.gd", ["**"], "out of the project"),
        (".git/config", ["**"], "git's own"),
        (".env", ["**"], "protected"),
        ("playproof.yaml", ["**"], "protected"),
        ("score.gd", ["**"], "protected"),
        ("playtests/old.yaml", ["**"], "frozen"),
    ],
)
def test_a_write_outside_the_plan_rejects_the_task(
    project, developer, model, work, path, files, cause
):
    commit(
        project,
        {"playproof.yaml": "protected: [score.gd]\n", "playtests/old.yaml": EXISTING_PLAYTEST},
    )
    allowed = call("write", path="player.gd", content="extends Node\n")
    model.script(
        call("propose_plan", summary="Do it.", files=files),
        allowed + call("write", path=path, content="x") + call("finish", summary="Done."),
    )
    task = work(requests.create_task(developer, project.id, "fix", "Mend it.", "auto"))
    assert task.state == "rejected"
    assert cause in task.reason
    assert task.tree == task.base_tree.id
    assert task.project.head == project.head


def test_a_plan_that_names_a_protected_file_goes_back_to_the_planner(
    project, developer, model, work
):
    model.script(call("propose_plan", summary="Do it.", files=[".env"]), PLAN)
    task = work(requests.create_task(developer, project.id, "fix", "Mend it."))
    assert results(model) == [".env is protected: no plan may change it."]
    assert task.plan.files == ["player.gd"]


def test_an_amendment_widens_the_plan_only_once_it_is_approved(project, developer, model, work):
    amend = call("amend_plan", summary="The coin too.", files=["coin.gd"])
    edit = call("edit", path="coin.gd", old="= 1", new="= 2")
    model.script(PLAN, amend + edit)
    task = work(requests.create_task(developer, project.id, "fix", "Mend it."))
    task = work(plans.approve(developer, task.id, 1))
    assert (task.state, task.tree) == ("awaiting_plan", task.base_tree.id)

    model.script(edit, *GIVE_UP)
    task = work(plans.approve(developer, task.id, 2))
    assert "= 2" in task.working_tree.text("coin.gd")
    assert "Not run: amend_plan ended the turn." in results(model)


def test_a_refused_amendment_leaves_the_earlier_plan_in_force(project, developer, model, work):
    amend = call("amend_plan", summary="The coin too.", files=["coin.gd"])
    model.script(PLAN, amend, call("edit", path="coin.gd", old="= 1", new="= 2"))
    task = work(requests.create_task(developer, project.id, "fix", "Mend it."))
    work(plans.approve(developer, task.id, 1))
    assert work(plans.refuse(developer, task.id, 2, "Leave the coin.")).state == "rejected"


def test_secret_and_hidden_files_never_reach_the_model(project, developer, model, work):
    commit(
        project,
        {
            ".env": "TOKEN=hunter2",
            "keys/release.keystore": "hunter2",
            "story/ending.txt": "hunter2",
            "playproof.yaml": "hidden: [story/]\n",
        },
    )
    peek = call("search", query="hunter") + call("read", path=".") + call("read", path="keys")
    for path in [".env", "story/ending.txt", "story/ending.tx"]:
        peek += call("read", path=path)
    model.script(peek, say("Nothing there."))
    task = work(requests.create_task(developer, project.id, "ask", "Any secrets?"))
    assert (task.state, task.answer) == ("answered", "Nothing there.")
    assert "hunter2" not in json.dumps(model.requests)
    assert "keystore" not in json.dumps(model.requests)
    assert results(model)[0] == "Nothing matches."


def test_an_ask_can_read_and_search_but_not_write(project, developer, model, work):
    log = "\ufeff" + "noise\r\n" * 3000 + "the end\r\n"
    model.script(
        call("read", path="res://score.gd", start=8)
        + call("search", query="SCORE.add")
        + call("read", path="playr.gd")
        + call("read", path="attachment:game.log", start=3001)
        + call("write", path="player.gd", content="")
        + call("read", '{"pa')
        + call("read", path="a\0b"),
        say("In score.gd.\0"),
    )
    task = requests.create_task(
        developer, project.id, "ask", "Where?", attachments={"game.log": log.encode()}
    )
    assert work(task).state == "answered"
    lines, hit, nearest, attached, write, malformed, _ = results(model)
    assert lines.startswith("8|func add(")
    assert hit.endswith("Used:\ncoin.gd:8: Score.add(value)")
    assert "Nearest: player.gd" in nearest
    assert attached == "3001|the end"
    assert "You have no tool write" in write
    assert "Invalid JSON" in malformed
    assert task.tree == task.base_tree.id
