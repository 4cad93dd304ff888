"""The file browser, each revision's diff, and comments on lines."""

from urllib.parse import urlencode

import pytest
from django.test import Client

from services.tasks.changes import propose_change
from tests.api.support import answer, refusal
from tests.cast import commit
from tests.remotes.conftest import GAME, pass_verdict

SCRIPT = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


@pytest.fixture
def project(make_project):
    return make_project({path: text.encode() for path, text in GAME.items()})


@pytest.fixture
def task(project, developer):
    task = propose_change(developer, project.id, "Count", {"notes.txt": b"uno\r\ndos\r\n"})
    pass_verdict(task)
    return task


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.mark.usefixtures("real_programs")
def test_any_revision_or_candidate_can_be_read(project, task, api, viewer):
    first, client, path = project.head, api(viewer), f"projects/{project.id}"
    commit(project, {"notes.txt": "two\n", "zoo/a b#é.gd": "extends Node\n"})
    listed = answer(client.read(f"{path}/files/", limit=2))
    assert [entry["path"] for entry in listed["results"]] == ["zoo", "notes.txt"] and listed["next"]
    for query, text in [
        ({}, b"two\n"),
        ({"side": "before"}, b"one\n"),
        ({"revision": first}, b"one\n"),
        ({"task": task.id, "candidate": 1}, b"uno\r\ndos\r\n"),
    ]:
        assert (
            client.get(f"/api/v1/{path}/files/content/?path=notes.txt&{urlencode(query)}").content
            == text
        )
    assert "-one\n+two\n" in answer(client.read(f"{path}/diff/"))["patch"]
    assert len(answer(client.read(f"{path}/diff/", revision=first))["files"]) == len(GAME)
    for query in ({"path": "../notes.txt"}, {"path": "nowhere"}, {"task": task.id, "candidate": 2}):
        refusal(client.get(f"/api/v1/{path}/files/", query), 404)
    page = signed_in(viewer).get(f"/{path}/files/", {"path": "zoo"})
    assert "path=zoo/a%20b%23%C3%A9.gd" in page.text


@pytest.mark.usefixtures("real_programs")
def test_a_task_is_read_only_through_its_own_project(task, make_project, api, viewer):
    other = make_project({"project.godot": b""})
    refusal(api(viewer).read(f"projects/{other.id}/files/", task=task.id), 404)


@pytest.mark.parametrize("name", [".env", "design/deal.txt"])
def test_a_viewer_sees_no_secret_in_files_or_diffs(project, api, viewer, developer, name):
    commit(project, {name: "swordfish\n"})
    added = project.head
    commit(project, {"playproof.yaml": "hidden: [design/]\n", name: "swordfish 2\n"})
    for page in ("files/", "files/content/", "history/changes/", "history/patch/", "diff/"):
        url = f"{'/api/v1' if page == 'diff/' else ''}/projects/{project.id}/{page}"
        for query in ({"revision": added}, {"side": "before"}):
            seen = [
                b"swordfish" in signed_in(user).get(url, {"path": name, **query}).getvalue()
                for user in (developer, viewer)
            ]
            assert seen == [True, False], (page, query)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.svg", "image/svg+xml"), ("a.html", "application/octet-stream")]
)
def test_a_projects_file_is_never_active_content(project, viewer, name, kind):
    commit(project, {name: SCRIPT})
    client, path = signed_in(viewer), f"/projects/{project.id}"
    for prefix in ("", "/api/v1"):
        served = client.get(f"{prefix}{path}/files/content/", {"path": name})
        assert (served.content, served["Content-Type"]) == (SCRIPT, kind)
        assert served["Content-Disposition"].startswith("attachment")
        assert served["Content-Security-Policy"].startswith("sandbox;")
    for page in ("files/", "history/changes/"):
        text = client.get(f"{path}/{page}", {"path": name}).text
        assert "alert" in text and "<script>alert" not in text


@pytest.mark.usefixtures("real_programs")
def test_comments_go_back_as_one_request(task, api, developer):
    def send(*comments, **more):
        body = {"comments": list(comments), **more}
        return api(developer).send(f"tasks/{task.id}/candidate/1/request-changes/", body)

    added = {"path": "notes.txt", "line": 2, "text": "In English."}
    removed = {"path": "notes.txt", "line": 1, "side": "before", "text": "Keep this."}
    assert "cannot be empty" in refusal(send(), 400)
    assert "no line notes.txt:3" in refusal(send(added, added | {"line": 3}), 400)
    assert answer(send(added, removed, feedback="Nearly."))["state"] == "editing"
    assert task.notes.get().text.endswith(
        "Nearly.\n\nnotes.txt:1 (before the change)\n> one\nKeep this.\n\n"
        "notes.txt:2\n> dos\nIn English."
    )
    refusal(send(added), 409)
