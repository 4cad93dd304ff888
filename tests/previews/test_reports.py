"""Players' reports over HTTP. test_streaming.py and test_in_a_browser.py make real ones."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from core.play.playtest import load
from services.previews import previews, reports, shares
from services.previews.models import Report
from services.previews.reports import Replayed
from services.tasks.changes import propose_change
from services.tasks.models import Task
from services.tasks.review.scope import attached_playtests
from tests.cast import commit
from tests.portal.site import change, png
from tests.previews.test_serving import api

ROUTE = {"seed": 7, "saves": {"best": "12"}, "steps": [{"hold": "KeyA"}, {"wait": 30}]}
MARK = {"shape": "rectangle", "start": [0.1, 0.1], "end": [0.5, 0.5]}


@pytest.fixture
def preview(project, developer):
    return previews.revision_preview(developer, project.id)


@pytest.fixture
def send(preview, developer):
    """As a guest."""

    def send(on=preview, secret=None, **fields):
        secret = secret or shares.create_share(developer, on.id, 1, "Jam")[1]
        form = {
            "receipt": reports.receipt_for(on, on.source.id),
            "text": "The <b>coin</b> floats.",
            "route": json.dumps(ROUTE),
            "marks": json.dumps([MARK]),
            "picture": SimpleUploadedFile("frame.png", png()),
        }
        return Client(HTTP_HOST="localhost").post(f"/play/{secret}/reports/", form | fields)

    return send


def test_a_guests_report_waits_for_a_developer(send, project, developer, viewer):
    played = project.tree_at(project.head).id
    assert send().json() == {}
    commit(project, {"notes.txt": "Later."})
    assert not Task.objects.exists()
    [report] = api(viewer, "GET", f"projects/{project.id}/reports/").json()["results"]
    assert (report["author"], report["link_name"], report["tree"]) == (None, "Jam", played)
    assert [len(reports.waiting_for(one)) for one in (viewer, developer)] == [0, 1]

    fix = f"reports/{report['id']}/fix/"
    task = Task.objects.get(id=api(developer, "POST", fix).json()["id"])
    assert task.request.startswith("The <b>coin</b> floats.") and "`include` it" in task.request
    assert "rectangle" in task.pictures.get().caption
    replay, save = attached_playtests(task).items()
    assert replay[0] == f"playtests/parts/report-{report['id']}.yaml" and "seed: 7" in replay[1]
    assert save == (f"playtests/saves/report-{report['id']}-1.txt", "12")
    assert api(developer, "POST", fix).status_code == 409
    assert not reports.waiting_for(developer)


@pytest.mark.parametrize(("errors", "expectation"), [(["coin.gd:3 Null"], ""), ([], "score > 0")])
def test_a_replay_that_shows_the_bug_is_the_fixs_playtest(send, developer, errors, expectation):
    send()
    reports.store_replay(report := Report.objects.get(), Replayed(errors=errors))
    api(developer, "POST", f"reports/{report.id}/fix/", expectation=expectation)
    task = Task.objects.get()
    assert (expectation or "true") in attached_playtests(task)[f"playtests/report-{report.id}.yaml"]
    assert all(error in task.request for error in errors)


def test_a_report_is_kept_as_a_playtest_with_its_saves(send, developer):
    send()
    number = Report.objects.get().id
    api(developer, "POST", f"reports/{number}/playtest/", expectation="score > 0")
    tree = Task.objects.get().working_tree
    playtest = load(tree, f"playtests/report-{number}.yaml")
    assert (playtest.seed, playtest.stored_files(tree)) == (7, {"best": b"12"})
    assert [step.verb for step in playtest.steps] == ["hold", "wait", "expect"]


def test_a_report_on_a_candidate_goes_to_its_task(send, project, developer):
    task = propose_change(developer, project.id, "Notes", {"notes.txt": b"New"})
    send(on=previews.task_preview(developer, change(task, state="awaiting_acceptance").id))
    number = Report.objects.get().id
    assert api(developer, "POST", f"reports/{number}/fix/").json()["id"] == task.id
    assert f"attachment:report-{number}.yaml" in task.events.get(kind="message").data["text"]
    assert "hold: KeyA" in task.attachments.get().text


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"text": " "}, "The report"),
        ({"text": "x" * 2001}, "at most 2000 characters"),
        ({"receipt": "1:4b825dc642cb6eb9a060e54bf8d69288fbee4904:forged"}, "no longer known"),
        ({"route": '{"steps": [{"do": "Score.points = 9"}]}'}, "only a player"),
        ({"route": json.dumps({"steps": [{"wait": 1}] * 10_000})}, "too long"),
        ({"route": json.dumps({"steps": [{"wait": 110_000}] * 2})}, "too long"),
        ({"route": "[" * 5000}, "could not be read"),
        ({"marks": json.dumps([MARK | {"end": [2, 2]}])}, "fractions"),
        ({"marks": "{}"}, "marks could not be read"),
        ({"picture": SimpleUploadedFile("frame.png", b"<svg/>")}, "not a whole PNG"),
    ],
)
def test_a_bad_report_is_refused_with_the_reason(send, fields, said):
    response = send(**fields)
    assert (response.status_code, said in response.text) == (400, True)
    assert not Report.objects.exists()


def test_a_link_can_leave_only_so_many_reports_waiting(send, preview, developer, monkeypatch):
    monkeypatch.setattr(reports, "MAX_WAITING", 1)
    share, secret = shares.create_share(developer, preview.id, 1)
    assert [send(secret=secret).status_code for _ in range(2)] == [200, 409]
    api(developer, "DELETE", f"reports/{Report.objects.get().id}/")
    assert send(secret=secret).status_code == 200
    shares.revoke_share(developer, share.id)
    assert (send(secret=secret).status_code, Report.objects.count()) == (404, 1)
