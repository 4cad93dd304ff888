"""A task of the kind `edit`: one turn, and no plan, reviewer or playtest."""

import json

import pytest

from services.tasks import requests
from services.tasks.chat import messages
from tests.cast import FINISH
from tests.scripted_model import call

REQUEST = "Make the Start button in menu.tscn say Go"
REWORD = call("edit", path="menu.tscn", old='text = "Start"', new='text = "Go"')


@pytest.mark.usefixtures("real_programs")
@pytest.mark.parametrize(
    ("accept", "state"), [("proven", "awaiting_acceptance"), ("checked", "applied")]
)
def test_it_takes_one_small_request(project, developer, model, work, accept, state):
    model.script(REWORD + FINISH)
    task = work(requests.create_task(developer, project.id, "edit", REQUEST, "auto", accept=accept))
    assert (task.state, task.plan) == (state, None), task.reason
    assert [change.path for change in task.working_tree.changes_from(task.base_tree)] == [
        "menu.tscn"
    ]
    [request] = model.requests
    assert len(json.dumps(request)) < 11_000 and "Start" in json.dumps(request["messages"][1:])
    if state != "applied":
        fix = messages.send(developer, task.id, "", kind="fix")
        task.refresh_from_db()
        assert (fix.kind, fix.request, fix.follows, task.state) == (
            "fix",
            REQUEST,
            task,
            "discarded",
        )


@pytest.mark.parametrize(
    ("path", "state"),
    [("playtests/a.yaml", "answered"), ("build.sh", "answered"), ("playproof.yaml", "rejected")],
)
def test_it_keeps_to_the_game_itself(project, developer, model, work, path, state):
    model.script(
        REWORD + call("write", path=path, content="a: 1"), call("change_nothing", answer="No.")
    )
    task = work(requests.create_task(developer, project.id, "edit", REQUEST))
    assert (task.state, task.tree) == (state, task.base_tree.id)
