"""Writing to a task in each of its states, renaming it and deleting it."""

import pytest

from services.jobs.models import Job
from services.tasks import requests
from services.tasks.chat import messages
from services.tasks.models import Spend, Task
from tests.agent.support import GIVE_UP, ask, fix, plan, results, words
from tests.api.support import answer, refusal
from tests.cast import APPROVE, FINISH, MEND, PLAN, commit
from tests.scripted_model import call, say


def meanwhile(user, text, reply):
    """A reply during which someone writes to the task."""

    def respond(_request):
        messages.send(user, Task.objects.latest("id").id, text)
        return reply

    return respond


def test_a_question_goes_on_in_one_conversation_on_the_newest_revision(
    api, project, developer, model, work
):
    model.script(say("80 pixels."), call("read", path="notes.txt"), say("Twice that."))
    task = work(ask(developer, project))
    commit(project, {"notes.txt": "Added later"})
    sent = api(developer).send(f"tasks/{task.id}/messages/", {"text": "And a double jump?"})
    assert answer(sent)["state"] == "answering"
    assert work(task).answer == "Twice that."
    assert results(model) == ["1|Added later"]
    first, second = model.requests[0], model.requests[1]
    assert second["messages"][:2] == first["messages"]
    assert second["tools"] == first["tools"]
    assert "And a double jump?" in second["messages"][-1]["content"]


def test_an_answer_becomes_a_fix_that_knows_it(api, project, developer, model, work):
    model.script(say("GRAVITY is applied twice."), plan("player.gd"))
    question = work(ask(developer, project, attachments={"run.log": b"fell at frame 4711"}))
    made = answer(api(developer).send(f"tasks/{question.id}/messages/", {"kind": "fix"}), 201)
    assert (made["follows"], made["approval"]) == (question.id, "manual")
    assert work(Task.objects.get(id=made["id"])).state == "awaiting_plan"
    for known in ("How high is a jump?", "GRAVITY is applied twice.", "fell at frame 4711"):
        assert known in words(model)


def test_a_turn_cannot_end_before_a_message_is_heard(project, developer, model, work):
    model.script(meanwhile(developer, "Mind the coin too.", plan("player.gd")), plan("coin.gd"))
    task = work(fix(developer, project, "manual"))
    assert [proposed.files for proposed in task.plans.all()] == [["coin.gd"]]
    assert "Mind the coin too." in model.requests[-1]["messages"][-1]["content"]


def test_an_answer_that_a_message_overtook_is_not_final(project, developer, model, work):
    model.script(meanwhile(developer, "In tiles, please.", say("80 pixels.")), say("5 tiles."))
    assert work(ask(developer, project)).answer == "5 tiles."


def test_a_message_sends_a_waiting_plan_back_and_reaches_later_roles(
    project, developer, model, work
):
    model.script(plan("player.gd"), plan("coin.gd"), *GIVE_UP)
    task = work(fix(developer, project, "manual"))
    Task.objects.update(approval="auto")
    messages.send(developer, task.id, "Leave the player alone.")
    assert work(task).approved_plan.files == ["coin.gd"]
    assert "You carry out" in words(model)
    assert "Leave the player alone." in words(model)


@pytest.mark.usefixtures("real_programs")
def test_a_message_during_review_goes_to_the_implementer_and_one_afterwards_follows_up(
    api, broken_project, developer, maintainer, model, work
):
    comment = call("edit", path="player.gd", old="extends ", new="# The hero.\nextends ")
    model.script(
        PLAN, MEND + FINISH, meanwhile(developer, "Add a comment.", APPROVE), comment + FINISH
    ).script(APPROVE, *GIVE_UP)
    task = work(fix(developer, broken_project))
    assert task.state == "applied"
    assert "# The hero." in task.project.tree_at(task.project.head).text("player.gd")
    assert "Add a comment." in words(model, 4), "the reviewer holds the change to it"

    later = answer(api(developer).send(f"tasks/{task.id}/messages/", {"text": "Faster."}), 201)
    assert (later["kind"], later["approval"]) == ("fix", "auto")
    assert later["base_commit"] == task.applied_commit
    work()
    assert "Dropped the stray argument." in words(model)
    refusal(api(developer).send(f"tasks/{task.id}/", method="DELETE"), 403)
    assert api(maintainer).send(f"tasks/{task.id}/", method="DELETE").status_code == 204
    assert answer(api(developer).read(f"tasks/{later['id']}/"))["follows"] is None


def test_a_message_continues_a_blocked_task(project, developer, model, work):
    model.script(*GIVE_UP, plan("coin.gd"))
    task = work(fix(developer, project, "manual"))
    assert task.state == "blocked"
    messages.send(developer, task.id, "Look at the coin.")
    assert work(task).state == "awaiting_plan"


def test_only_its_owner_follows_up_a_task_on_a_folder(api, project, developer, maintainer):
    folder = project.tree_at(project.head).with_files({"mine.txt": b"unsaved"})
    task = requests.discard(developer, fix(developer, project, snapshot=folder).id)
    refusal(api(maintainer).send(f"tasks/{task.id}/messages/", {"text": "Again."}), 403)
    assert "mine.txt" in messages.send(developer, task.id, "Again.").base_tree


@pytest.mark.parametrize(
    ("method", "tail", "body"),
    [("POST", "messages/", {"text": "Hi"}), ("PATCH", "", {"title": "Hi"}), ("DELETE", "", {})],
)
def test_others_cannot_write_rename_or_delete(
    api, project, developer, viewer, outsider, method, tail, body
):
    path = f"tasks/{ask(developer, project).id}/{tail}"
    refusal(api(viewer).send(path, body, method), 403)
    refusal(api(outsider).send(path, body, method), 404)


def test_a_task_is_renamed(api, project, developer):
    path, client = f"tasks/{ask(developer, project).id}/", api(developer)
    assert (
        answer(client.send(path, {"title": " 跳跃\n height "}, "PATCH"))["title"] == "跳跃 height"
    )
    assert "80" in refusal(client.send(path, {"title": "x" * 81}, "PATCH"), 400)
    assert "empty" in refusal(client.send(f"{path}messages/", {"text": " "}), 400)


def test_deleting_a_running_task_stops_it_and_keeps_its_cost(project, developer, model, work):
    def delete(_request):
        requests.delete(developer, Task.objects.get().id)
        return call("read", path=".")

    model.script(call("read", path="."), delete)
    ask(developer, project)
    work()
    assert (Task.objects.count(), Job.objects.count(), Spend.objects.count()) == (0, 0, 1)
