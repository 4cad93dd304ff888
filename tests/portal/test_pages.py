"""What the portal answers, without a browser or a worker."""

import re
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

import web.portal
from core.judge.comparison import Comparison
from core.verdict import Check, Verdict
from services.projects.models import Project, Verification
from services.projects.verifications import store_verdict
from services.providers.routes import route_for
from services.tasks import requests
from services.tasks.events import record
from services.tasks.lifecycle import locked
from services.tasks.models import Plan, Task
from services.tasks.review import briefs, candidates, plans
from services.team import credentials
from tests.cast import commit

pytestmark = pytest.mark.django_db
MARKUP = '<script>alert(1)</script><img src=x>" onfocus="alert(1)'


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def administrator():
    return credentials.local_administrator()


@pytest.fixture
def client(administrator):
    return client_of(administrator)


@pytest.fixture
def task(administrator, project):
    with locked(requests.create_task(administrator, project.id, "fix", "Mend it").id) as task:
        plans.propose(task, Plan(summary="Edit the player.", files=["player.gd"]))
    return task


def edit(task, files):
    with locked(task.id) as task:
        task.tree = task.working_tree.with_files(files).id


def tags_in(html):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html)
    return tags


def pages_of(task):
    tails = ["", "history/", "settings/", "tasks/new/", "download/"]
    return [f"/projects/{task.project_id}/{tail}" for tail in tails] + [
        f"/tasks/{task.id}/{tail}" for tail in ["", "timeline/", "diff/"]
    ]


def test_a_link_signs_in_once(administrator):
    link = f"/sign-in/{credentials.issue_sign_in_code(administrator)}/"
    assert "Welcome to Playproof" in Client().get(link, follow=True).text
    assert "already used" in Client().get(link, follow=True).text


@pytest.mark.parametrize(
    ("wanted", "reached"), [("/tasks/1/", "/tasks/1/"), ("//example.com/", "/"), ("task", "/")]
)
def test_a_link_leads_only_into_the_portal(administrator, wanted, reached):
    link = f"/sign-in/{credentials.issue_sign_in_code(administrator)}/"
    assert Client().get(link, {"next": wanted}).url == reached


def test_a_password_is_set_and_then_signs_in(client):
    def set_password(password):
        fields = {"new_password1": password, "new_password2": password}
        return client.post("/settings/account/", fields)

    assert "too short" in set_password("short").text
    assert set_password("a long passphrase").status_code == 302
    assert "Old password" in set_password("another passphrase").text
    assert "correct" in Client().post("/sign-in/", {"username": "admin", "password": "no"}).text
    right = {"username": "admin", "password": "a long passphrase"}
    assert Client().post("/sign-in/", right).url == "/"


def test_a_viewer_is_offered_no_decision_and_can_make_none(task, viewer, developer):
    viewer, developer = client_of(viewer), client_of(developer)
    url, approval = f"/tasks/{task.id}/", {"action": "approve-plan"}
    assert "Approve plan" not in viewer.get(url).text
    assert "Approve plan" in developer.get(url).text
    assert viewer.post(f"{url}decide/1/", approval).status_code == 403
    assert developer.post(f"{url}decide/2/", approval).status_code == 409
    assert developer.get(f"{url}decide/1/", approval).status_code == 405
    assert developer.post(f"{url}decide/1/", approval).status_code == 302
    assert Task.objects.get().state == "editing"
    assert developer.get("/settings/models/").status_code == 403


def test_text_from_people_models_and_games_stays_text(client, task, project):
    Project.objects.update(name=MARKUP)
    Task.objects.update(title=MARKUP, request=MARKUP, goals=[MARKUP], reason=MARKUP)
    markdown = f"{MARKUP}\n\n![a](/a.png) [b](javascript:alert(1))\n\n```js\n{MARKUP}\n```"
    edit(task, {"player.gd": MARKUP.encode(), "notes.unknown": MARKUP.encode()})
    with locked(task.id) as task:
        task.answer = markdown
        calls = [{"id": MARKUP, "name": MARKUP, "arguments": raw} for raw in (MARKUP, "[]", "")]
        record(task, "reply", role=MARKUP, text=markdown, reasoning=MARKUP, calls=calls)
        record(task, "tool_result", call_id=MARKUP, name=MARKUP, text=MARKUP, failed=True)
        record(task, "review", number=1, approve=False, findings=[MARKUP])
        plans.propose(task, Plan(summary=markdown, files=[MARKUP], playtests={MARKUP: MARKUP}))
    for url in ["/", *pages_of(task)]:
        response = client.get(url)
        if not response.streaming:
            assert "&lt;" in response.text, url
            for tag, attributes in tags_in(response.text):
                assert tag not in ("script", "img") or attributes["src"].startswith("/static/")
                assert "onfocus" not in attributes
                assert not attributes.get("href", "").startswith("javascript")
            assert "unsafe" not in response["Content-Security-Policy"]


def test_no_template_holds_what_the_policy_would_block():
    for template in Path(web.portal.__file__).parent.glob("templates/**/*.html"):
        inline = r"<style|\sstyle=|\son[a-z]+=|<script(?![^>]*src=)"
        html = re.sub(r"\{%.*?%\}", "", template.read_text("utf-8"))
        assert not re.search(inline, html), template


def test_a_diff_keeps_odd_files_whole_and_long_ones_a_click_away(client, task):
    long = "".join(f"var number_{line} = {line}\n" for line in range(700)).encode()
    odd = "\n\nvar a = 1\rvar b = '名'\r\nvar last\n".encode()
    edit(task, {"a b&c.gd": long, "odd.gd": odd, "coin.gd": None, "icon.png": b"\0\1"})
    page = client.get(f"/tasks/{task.id}/diff/").text
    assert all(text in page for text in ("名", "last", "Deleted", "not text", '"t-k"'))
    assert "number_699" not in page
    assert (
        "number_699" in client.get(unescape(re.search(r'href="([^"]*file=[^"]*)"', page)[1])).text
    )


def test_a_tasks_diff_hides_from_a_viewer_what_the_project_has_since_hidden(
    task, project, viewer, developer
):
    edit(task, {"ending.txt": b"The butler did it"})
    commit(project, {"playproof.yaml": "hidden: [ending.txt]"})
    patch = f"/projects/{project.id}/history/patch/?task={task.id}"
    for url in (f"/tasks/{task.id}/diff/", f"/api/v1/tasks/{task.id}/diff/", patch):
        assert b"butler" in client_of(developer).get(url).getvalue(), url
        assert b"butler" not in client_of(viewer).get(url).getvalue(), url


def test_a_changed_scene_is_told_by_its_nodes(client, task):
    scene = task.working_tree.read("menu.tscn").replace(b'name="Start"', b'name="<b>Go"')
    edit(task, {"menu.tscn": scene.replace(b'from="Start"', b'from="<b>Go"')})
    page = client.get(f"/tasks/{task.id}/diff/").text
    assert "Renamed Start to &lt;b&gt;Go" in page and "Disconnected" not in page


def test_a_task_page_does_not_grow_with_its_log(client, task):
    def after_more_events():
        with locked(task.id) as held:
            for _ in range(400):
                record(held, "notice", text="Working.")
        with CaptureQueriesContext(connection) as queries:
            return client.get(f"/tasks/{task.id}/").text.count("Working."), len(queries)

    assert after_more_events() == after_more_events()


def test_pages_say_what_to_do_until_a_model_is_set_and_never_show_its_key(client, project):
    urls = ["/", f"/projects/{project.id}/", f"/projects/{project.id}/tasks/new/"]
    assert all("Set a model" in client.get(url).text for url in urls)
    form = {"action": "save", "provider": "openai", "model": "first", "key": "sk-written-once"}
    client.post("/settings/models/default/", form)
    assert not any("Set a model" in client.get(url).text for url in urls)
    assert "sk-written-once" not in client.get("/settings/models/").text

    client.post("/settings/models/default/", form | {"model": "second", "key": ""})
    assert (route_for("planner").model, route_for("planner").key) == ("second", "sk-written-once")
    client.post("/settings/models/default/", form | {"key": "", "remove_key": "on"})
    assert route_for("planner").key == ""


def test_a_form_sent_after_signing_out_stays_on_its_page(task):
    response = Client().post(f"/tasks/{task.id}/steer/", headers={"X-Portal-Form": "1"})
    assert response.status_code == 403
    assert "You were signed out" in response.text


def test_an_unverified_change_is_accepted_only_with_a_reason(client, task, administrator):
    plans.approve(administrator, task.id, 1)
    edit(task, {"player.gd": b"extends Node\n"})
    with locked(task.id) as task:
        candidates.submit(task, "Emptied the player.")
        checks = [Check(name="build", status="unverified", note="The engine timed out.")]
        verdict = Verdict(
            engine="godot", tree=task.tree, verifier="1", toolchain="1", checks=checks
        )
        stored = store_verdict(Verification(project=task.project, tree=task.tree), verdict)
        candidates.record_verdict(task, stored, stored, Comparison(status="unverified"))
        candidates.record_review(task, True, [])
    page = client.get(f"/tasks/{task.id}/").text
    assert "The engine timed out." in page
    assert "Why accept it" in page
    decide = f"/tasks/{task.id}/decide/1/"
    assert client.post(decide, {"action": "accept"}).status_code == 400
    assert client.post(decide, {"action": "accept", "text": "I played it."}).status_code == 302


def test_a_confirmed_brief_is_copied_to_a_new_task(client, project, administrator):
    with locked(requests.create_task(administrator, project.id, "feature", "Dash").id) as task:
        briefs.propose(task, "1. The player can dash.")
    assert "Copy brief" not in client.get(f"/tasks/{task.id}/").text
    confirm = {"action": "confirm-brief"}
    assert "Copy brief" in client.post(f"/tasks/{task.id}/decide/1/", confirm, follow=True).text
    copy = client.post(f"/tasks/{task.id}/steer/", {"action": "copy-brief"}, follow=True)
    assert copy.context["task"] != task
    assert "The player can dash." in copy.text
    assert "revise-brief" in copy.text


def test_a_price_is_set_and_removed(client):
    price = {"provider": "openai", "model": "mine", "input": "1.5", "output": "6"}
    assert client.post("/settings/prices/", price | {"input": "-1"}).status_code == 400
    assert "$1.50 input" in client.post("/settings/prices/", price, follow=True).text
    cleared = client.post("/settings/prices/", price | {"action": "clear"}, follow=True)
    assert "$1.50 input" not in cleared.text


def test_a_token_is_shown_once_and_revoked_only_by_its_owner(client, outsider):
    page = client.post("/settings/tokens/", {"name": "CI"}, follow=True).text
    secret = re.search(r"pp_[\w-]+", page)[0]
    assert secret not in client.get("/settings/tokens/").text
    revoke = f"/settings/tokens/{credentials.find_token(secret).id}/revoke/"
    assert client_of(outsider).post(revoke).status_code == 404
    client.post(revoke)
    assert credentials.find_token(secret) is None


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ({}, "Choose a zip file"),
        ({"source": "git"}, "Give the address"),
        ({"archive": SimpleUploadedFile("game.zip", b"not a zip")}, "zip"),
    ],
)
def test_a_bad_import_says_why(client, form, said):
    response = client.post("/projects/import/", form)
    assert response.status_code == 400
    assert said in response.text
    assert not Project.objects.exists()


def test_a_repository_is_imported_and_gives_the_project_its_name(client, project):
    project.repository.set_ref("refs/heads/trunk", project.head)
    url = (project.folder / "repository").as_uri()
    form = {"source": "git", "git_url": url, "branch": "trunk"}
    imported = client.post("/projects/import/", form, follow=True).context["project"]
    assert (imported.name, imported.head) == ("repository", project.head)


def test_logs_of_one_name_are_all_kept(client, project):
    names = ["3-godot.log", "godot.log", "godot.log"]
    logs = [SimpleUploadedFile(name, b"%d" % number) for number, name in enumerate(names)]
    form = {"kind": "fix", "request": "It crashes", "goals": "One\r\n\r\nTwo", "logs": logs}
    client.post(f"/projects/{project.id}/tasks/new/", form)
    task = Task.objects.get()
    assert {log.text for log in task.attachments.all()} == {"0", "1", "2"}
    assert task.goals == ["One", "Two"]


def test_verifying_again_shows_that_it_is_checking(client, project):
    url = f"/projects/{project.id}/"
    assert "Verify again" in client.get(url).text
    assert "Checking" in client.post(f"{url}verify/", follow=True).text


def test_deleting_takes_the_projects_name(client, project):
    assert client.post(f"/projects/{project.id}/delete/", {"name": "Coin"}).status_code == 400
    assert client.post(f"/projects/{project.id}/delete/", {"name": "Coin Dash"}).status_code == 302
    assert not Project.objects.exists()


def test_error_pages_are_the_portals_own(client, administrator, monkeypatch):
    assert "Nothing is here" in client.get("/no/such/page/").text
    strict = Client(enforce_csrf_checks=True, raise_request_exception=False)
    strict.force_login(administrator)
    assert "form has expired" in strict.post("/settings/tokens/").text
    monkeypatch.setattr(credentials, "tokens_of", None)
    assert "Playproof itself failed" in strict.get("/settings/tokens/").text
