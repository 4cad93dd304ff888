"""Commands, and the approval of one exact call."""

from dataclasses import replace
from typing import ClassVar

import pytest

from services.jobs.models import Job
from services.projects.models import Project
from services.tasks.chat import messages
from services.tasks.review import actions
from tests.agent.support import GIVE_UP, ask, fix, plan, results, words
from tests.api.support import answer, refusal
from tests.cast import commit
from tests.scripted_model import call, say
from workers.agent.roles import ROLES
from workers.agent.tools.base import Outcome, Permission, Tool
from workspace.errors import Cancelled


@pytest.fixture
def project(make_project):
    """A page needs no import, which each command's own sandbox would have to do again."""
    return make_project({"index.html": b"<p>Hello</p>\n", "coin.js": b"// Coins.\n"}, "web")


def shell(script, **more):
    return call("run", argv=["sh", "-c", script], **more)


@pytest.mark.usefixtures("real_programs")
def test_a_command_waits_for_a_person_even_under_auto_approval(
    api, project, developer, viewer, model, work
):
    command = call("run", argv=["echo", "a b; $HOME"])
    model.script(command + call("read", path="coin.js"), command, say("Done."))
    task = work(ask(developer, project, approval="auto"))
    client, path = api(developer), f"tasks/{task.id}"
    waiting = answer(client.read(f"{path}/"))
    assert (waiting["state"], waiting["action"]["summary"]) == (
        "awaiting_action",
        "echo 'a b; $HOME'",
    )
    assert not Job.objects.exists()
    refusal(api(viewer).send(f"{path}/action/1/approve/"), 403)
    answer(client.send(f"{path}/stop/"))
    assert answer(client.send(f"{path}/continue/"))["state"] == "awaiting_action"
    answer(client.send(f"{path}/action/1/approve/"))

    assert work(task).state == "awaiting_action", "the same command has to be approved again"
    assert results(model)[0] == "Exit status 0.\na b; $HOME"
    refusal(client.send(f"{path}/action/1/approve/"), 409)
    answer(client.send(f"{path}/action/2/refuse/", {"feedback": "Once is enough."}))
    assert work(task).state == "answered"
    assert results(model)[-1] == "A person refused this call. Once is enough."


@pytest.mark.usefixtures("real_programs")
def test_only_changes_that_the_plan_allows_are_kept_and_no_verdict_is_swayed(
    project, developer, model, work
):
    Project.objects.update(allow_auto_commands=True)
    commit(project, {".env": "KEY=4711", "data/old.txt": "old"})
    changes = (
        "cat .env; echo new > data/new.txt; rm data/old.txt; echo x > coin.js; echo > data/.env"
    )
    litter = "ln -s ../index.html data/link; mkdir node_modules; touch /tmp/left node_modules/left"
    model.script(
        plan("data/**"),
        shell(f"{changes}; {litter}"),
        shell("ls /tmp/left node_modules/left 2>&1; head -1 coin.js; cat data/new.txt"),
        shell("echo half > data/half.txt; sleep 30", seconds=1),
        *GIVE_UP,
    )
    task = work(fix(developer, project))
    first, second, slow = results(model)
    assert "4711" not in first
    assert "Kept: data/new.txt, data/old.txt\n" in first
    assert "not kept: coin.js, data/.env, data/link" in first
    assert second.count("No such file") == 2
    assert "// Coins.\nnew" in second
    assert slow.startswith("Stopped after 1 s.")
    changed = task.working_tree.changes_from(task.base_tree)
    assert [(one.path, bool(one.new)) for one in changed] == [
        ("data/new.txt", True),
        ("data/old.txt", False),
    ]


def test_the_policy_does_not_approve_for_a_manual_task(project, developer, model, work):
    Project.objects.update(allow_auto_commands=True)
    model.script(shell("true"), say("Very well."))
    task = work(ask(developer, project))
    assert task.state == "awaiting_action"
    messages.send(developer, task.id, "No commands, please.")
    assert work(task).state == "answered"
    assert results(model) == ["A person refused this call."]
    assert "No commands, please." in words(model)


def test_nobody_is_asked_about_a_command_that_cannot_be_shown(project, developer, model, work):
    model.script(call("run", argv=["echo", "safe\u202e"]), call("run", argv=[]), say("Done."))
    assert not work(ask(developer, project)).actions.exists()
    assert "cannot be shown" in results(model)[0]


class Order(Tool):
    """Stands for a call to an outside service, during which the worker is stopped."""

    placed: ClassVar[list] = []

    def permission(self, task):
        return Permission("Order a pizza")

    def run(self, task) -> Outcome:
        self.placed.append(task.id)
        raise Cancelled("The worker stops.")


def test_an_interrupted_call_is_not_made_twice_on_one_approval(
    project, developer, model, work, monkeypatch
):
    monkeypatch.setitem(ROLES, "answerer", replace(ROLES["answerer"], tools=(Order,)))
    model.script(call("order"), say("It may be on its way."))
    task = work(ask(developer, project))
    assert work(actions.approve(developer, task.id, 1)).state == "answered"
    assert Order.placed == [task.id]
    assert "may or may not" in results(model)[0]


def test_a_conversation_keeps_the_prompt_that_it_began_with(project, developer, model, work):
    model.script(say("80 pixels."), say("160 pixels."), say("5 tiles."))
    task = work(ask(developer, project))
    commit(project, {"AGENTS.md": "Measure in tiles."})
    work(messages.send(developer, task.id, "And a double jump?"))
    assert "Measure in tiles." not in words(model)
    work(ask(developer, project))
    assert "Measure in tiles." in words(model)
