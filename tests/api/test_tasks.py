import base64

import pytest

from services.tasks.models import Task
from services.tasks.requests import create_task, stop
from tests.api.support import answer, named, refusal, send_folder, unzipped
from tests.cast import APPROVE, FINISH, GAME, MEND, PLAN, SOUND_LINE, WHOLE_FIX, broken_game
from tests.scripted_model import say
from tests.trees import read_folder
from workspace.git.objects import blob_id


def start(client, project, kind="fix", **fields):
    body = {"project": project.id, "kind": kind, "request": "It does not start.", **fields}
    return f"tasks/{answer(client.send('tasks/', body), 201)['id']}"


@pytest.mark.usefixtures("real_programs")
def test_a_fix_goes_from_request_to_download(api, developer, viewer, broken_project, model, work):
    model.script(PLAN, PLAN, MEND + FINISH, APPROVE, FINISH, APPROVE)
    client = api(developer)
    task = start(client, broken_project)
    work()
    answer(client.send(f"{task}/plan/1/refuse/", {"feedback": "Look again."}))
    work()
    refusal(client.send(f"{task}/plan/1/approve/"), 409)
    refusal(api(viewer).send(f"{task}/plan/2/approve/"), 403)
    assert answer(client.send(f"{task}/plan/2/approve/"))["plan"]["approved"]
    work()

    candidate = answer(client.read(f"{task}/"))["candidate"]
    statuses = [candidate[side]["status"] for side in ("base_verdict", "verdict")]
    assert statuses == ["failed", "passed"]
    assert candidate["comparison"]["proven"] and candidate["review"]["approve"]
    diff = answer(api(viewer).read(f"{task}/diff/"))
    assert [(file["path"], file["added"]) for file in diff["files"]] == [("player.gd", 1)]
    assert f"+{SOUND_LINE}\n" in diff["patch"]

    answer(client.send(f"{task}/candidate/1/request-changes/", {"feedback": "Sure?"}))
    work()
    answer(client.send(f"{task}/candidate/2/accept/"))
    work()
    done = answer(client.read(f"{task}/"))
    assert (done["state"], done["usage"]["requests"]) == ("applied", 6)
    assert unzipped(client.read(f"projects/{broken_project.id}/archive/")) == read_folder(GAME)


@pytest.mark.usefixtures("real_programs")
def test_a_folder_gets_its_change_back_and_the_head_stays(
    api, developer, maintainer, project, model, work
):
    model.script(*WHOLE_FIX)
    client, folder = api(developer), broken_game()
    task = start(client, project, approval="auto", snapshot=send_folder(client, project, folder))
    work()
    snapshot = send_folder(client, project, folder)
    assert answer(client.send(f"{task}/offer/", {"snapshot": snapshot}))["state"] == "landing"
    refusal(client.read(f"{task}/changes/"), 409)
    work()

    refusal(api(maintainer).read(f"{task}/changes/"), 403)
    [file] = answer(client.read(f"{task}/changes/"))["files"]
    mended = (GAME / "player.gd").read_bytes()
    assert base64.b64decode(file["content"]) == mended
    assert (file["old"], file["new"]) == (blob_id(folder["player.gd"]), blob_id(mended))
    assert answer(client.send(f"{task}/collected/"))["state"] == "applied"
    assert answer(client.read(f"projects/{project.id}/"))["head"] == project.head


def test_a_brief_is_revised_confirmed_and_copied(api, developer, project, model, work):
    model.script(say("1. Jump."), say("1. Jump twice."))
    client = api(developer)
    task = start(client, project, "feature")
    work()
    assert "feedback" in refusal(client.send(f"{task}/brief/1/revise/"), 400)
    answer(client.send(f"{task}/brief/1/revise/", {"feedback": "Twice."}))
    work()
    assert answer(client.send(f"{task}/brief/2/confirm/"))["state"] == "planning"
    copy = answer(client.send(f"{task}/copy-brief/"), 201)
    assert (copy["brief"]["requirements"], copy["state"]) == (["Jump twice."], "planning")


def test_a_task_is_stopped_continued_and_discarded(api, developer, project):
    client = api(developer)
    task = start(client, project)
    assert answer(client.send(f"{task}/stop/"))["state"] == "cancelled"
    refusal(client.send(f"{task}/stop/"), 409)
    assert answer(client.send(f"{task}/continue/", {"note": "Go on."}))["state"] == "planning"
    assert answer(client.send(f"{task}/discard/"))["state"] == "discarded"

    page = answer(client.read(f"{task}/events/", after=1, limit=3))
    rest = answer(client.get(page["next"]))
    assert [event["number"] for event in page["results"] + rest["results"]] == [2, 3, 4, 5, 6]
    assert page["results"][2]["data"] == {"author": "developer", "text": "Go on.", "pictures": []}
    assert rest["next"] is None


@pytest.mark.parametrize("multipart", [False, True])
def test_goals_and_logs_of_the_same_name_all_arrive(api, developer, project, multipart):
    body = {"project": project.id, "kind": "fix", "request": "Crash", "goals": ["Boots", "跳跃"]}
    if multipart:
        logs = [named("godot.log", b"\xef\xbb\xbfone"), named("godot.log", b"two")]
        response = api(developer).form("tasks/", attachments=logs, **body)
    else:
        logs = [{"name": "godot.log", "text": text} for text in ("one", "two")]
        response = api(developer).send("tasks/", {"attachments": logs, **body})
    task = answer(response, 201)
    assert (task["goals"], task["approval"]) == (["Boots", "跳跃"], "manual")
    assert task["attachments"] == ["godot.log", "2-godot.log"]
    assert [log.text for log in Task.objects.get().attachments.order_by("id")] == ["one", "two"]


def test_lists_filter_and_keep_their_place_in_two_queries(
    api, project, make_project, developer, maintainer, django_assert_num_queries
):
    other, client = make_project(read_folder(GAME)), api(developer)
    one = create_task(developer, project.id, "fix", "One").id
    two = create_task(maintainer, project.id, "ask", "Two").id
    three = stop(developer, create_task(developer, other.id, "fix", "Three").id).id

    def ids(page):
        return [task["id"] for task in page["results"]]

    assert ids(answer(client.read("tasks/", project=project.id))) == [two, one]
    assert ids(answer(client.read("tasks/", state=["cancelled", "answering"]))) == [three, two]
    assert ids(answer(client.read("tasks/", kind="fix", author="developer"))) == [three, one]
    with django_assert_num_queries(2):
        page = answer(client.read("tasks/", limit=2))
    create_task(developer, project.id, "fix", "Meanwhile")
    assert ids(page) + ids(answer(client.get(page["next"]))) == [three, two, one]
