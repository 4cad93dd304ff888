"""Tokens, idempotency keys, rate limits, metrics and the audit log."""

import json
import logging

import pytest
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import InvalidStatus

from playproof.logs import JsonFormatter
from services.accounts.models import ApiToken, KeyedRequest
from services.audit.models import Entry
from services.projects.models import Project
from services.tasks.lifecycle import locked, move
from services.tasks.models import Plan, Task
from services.tasks.review import plans
from services.team.credentials import issue_token
from tests.api.support import answer, refusal, zipped
from tests.cast import GAME, commit
from tests.team.support import logged, scoped, secret_on, socket, task_in, with_token
from tests.trees import read_folder
from web.api import rates


def ask(project):
    return {"project": project.id, "kind": "ask", "request": "Why?"}


@pytest.mark.parametrize(
    ("scope", "allowed"), [("metrics", 0), ("read", 1), ("write", 2), ("maintain", 3), ("full", 6)]
)
def test_a_scope_caps_even_an_administrator(administrator, project, scope, allowed):
    client = scoped(administrator, scope)
    replies = [
        client.read(f"projects/{project.id}/"),
        client.send("tasks/", ask(project)),
        client.send(f"projects/{project.id}/policy/", {"most_jobs": 2}, "PATCH"),
        client.send("tokens/", {"name": "Wider", "scope": "full"}),
        client.read("people/"),
        client.read("models/"),
    ]
    assert [reply.status_code < 300 for reply in replies] == [n < allowed for n in range(6)]
    assert all(reply.status_code in (403, 404) for reply in replies[allowed:])


def test_a_scope_never_raises_a_role(project, viewer):
    assert "role" in refusal(scoped(viewer, "maintain").send("tasks/", ask(project)), 403)


def test_a_narrow_token_imports_nothing_from_the_server(administrator, project):
    body = {"name": "Copy", "git_url": str(project.folder / "repository")}
    assert "not a path" in refusal(scoped(administrator, "write").send("projects/", body), 400)
    refusal(scoped(administrator, "read").send("projects/", body), 403)
    refusal(scoped(administrator, "maintain", project).send("projects/", body), 403)


def test_a_token_for_one_project_sees_no_other(address, project, make_project, developer):
    other = make_project({"project.godot": b""})
    hidden = task_in("blocked", other, developer)
    secret = issue_token(developer, "CI", "write", project.id)
    client, headers = with_token(secret), {"Authorization": f"Bearer {secret}"}
    assert [one["id"] for one in answer(client.read("projects/"))["results"]] == [project.id]
    assert answer(client.read("inbox/"))["results"] == []
    refusal(client.read(f"tasks/{hidden.id}/"), 404)
    with socket(address, "queue/", headers) as board:
        assert json.loads(board.recv(20))["needs_person"] == 0
    for path in (f"projects/{other.id}/", f"tasks/{hidden.id}/"):
        with pytest.raises(InvalidStatus), socket(address, path, headers):
            pass


def test_a_token_is_stored_as_a_hash_and_expires(browser, developer):
    form = {"name": "CI", "scope": "read", "days": 7}
    secret = secret_on(browser(developer).post("/settings/tokens/", form))
    assert answer(with_token(secret).read("me/"))["token"]["scope"] == "read"
    assert secret not in str([*ApiToken.objects.values(), *Entry.objects.values()])
    token = ApiToken.objects.get()
    assert (token.expires_at - timezone.now()).days == 6 and token.used_at
    ApiToken.objects.update(expires_at=timezone.now())
    assert "expired" in refusal(with_token(secret).read("me/"), 401)


def keyed(client, path, body, key="one"):
    headers = {"Idempotency-Key": key}
    return client.post(f"/api/v1/{path}", body, "application/json", headers=headers)


def test_a_repeated_request_runs_once(api, project, developer, maintainer):
    first, again = (keyed(api(developer), "tasks/", ask(project)) for _ in range(2))
    assert answer(first, 201) == answer(again, 201)
    assert again["Idempotent-Replayed"] == "true" and Task.objects.count() == 1
    other = keyed(api(developer), "tasks/", ask(project) | {"request": "How?"})
    assert "different request" in refusal(other, 400)
    assert answer(keyed(api(maintainer), "tasks/", ask(project)), 201)["id"] != first.json()["id"]


def test_a_refusal_frees_its_key_and_a_stored_answer_hides_its_secret(api, developer):
    refusal(keyed(api(developer), "tokens/", {}), 400)
    secret = answer(keyed(api(developer), "tokens/", {"name": "CI"}), 201)["token"]
    assert answer(keyed(api(developer), "tokens/", {"name": "CI"}), 201)["token"] == secret
    assert secret not in str(list(KeyedRequest.objects.values()))


def test_a_repeated_upload_is_known_by_its_content(api, developer):
    archive = zipped(read_folder(GAME))

    def upload(archive):
        archive.seek(0)
        form, headers = {"name": "Game", "archive": archive}, {"Idempotency-Key": "one"}
        return api(developer).post("/api/v1/projects/", form, headers=headers)

    assert answer(upload(archive), 201) == answer(upload(archive), 201)
    refusal(upload(zipped({"project.godot": ""})), 400)
    assert Project.objects.count() == 1


def test_too_many_requests_are_told_when_to_come_back(
    api, developer, viewer, settings, monkeypatch
):
    settings.READS_A_MINUTE, now = 5, [6_000_040]
    monkeypatch.setattr(rates, "time", type("Clock", (), {"time": lambda: now[0]}))
    replies = [api(developer).read("me/") for _ in range(6)]
    assert [reply.status_code for reply in replies] == [200] * 5 + [429]
    assert (replies[-1].json()["code"], replies[-1]["Retry-After"]) == ("too_often", "20")
    answer(api(viewer).read("me/"))
    assert [api(developer).send("tasks/").status_code for _ in range(2)] == [400, 429]
    now[0] += 20
    answer(api(developer).read("me/"))


def test_metrics_are_for_administrators_and_metrics_tokens(api, administrator, project, maintainer):
    task_in("planning", project, maintainer)
    refusal(Client().get("/metrics"), 401)
    refusal(api(maintainer).get("/metrics"), 403)
    refusal(api(maintainer).send("tokens/", {"name": "Graphs", "scope": "metrics"}), 403)
    text = scoped(administrator, "metrics").get("/metrics").text
    families = text_string_to_metric_families(text)
    values = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert values["playproof_jobs_waiting", "agent"] == values["playproof_tasks", "planning"] == 1
    assert values["playproof_request_seconds_count", "GET", "/metrics", "401"] >= 1


def test_a_request_is_logged_as_json_without_its_path(db, caplog):
    caplog.set_level(logging.INFO, "playproof")
    response = Client().get("/sign-in/a-private-code/")
    [line] = [JsonFormatter().format(record) for record in caplog.records]
    assert "a-private-code" not in line
    assert json.loads(line)["id"] == response["X-Request-Id"]
    assert json.loads(line)["route"] == "/sign-in/<str:code>/"


def test_the_audit_log_outlives_tasks_and_projects(
    api, browser, administrator, project, maintainer, developer
):
    with locked(task_in("planning", project, developer, "Mend <b>it</b>.").id) as task:
        plans.propose(task, Plan(summary="Edit.", files=["player.gd"]))
    answer(api(developer).send(f"tasks/{task.id}/plan/1/approve/"))
    with locked(task.id) as task:
        move(task, "applied")
    commit(project, {"notes.txt": "Hello"})
    answer(api(maintainer).send(f"projects/{project.id}/revert/", {"revision": project.head}))
    browser(maintainer).post(f"/projects/{project.id}/settings/policy/", {"approver_role": 3})
    task.delete()

    page = browser(maintainer).get(f"/projects/{project.id}/settings/audit/").text
    assert "Mend &lt;b&gt;it" in page and "Who approves: Developer → Maintainer" in page
    refusal(api(developer).read("audit/", project=project.id), 403)
    refusal(api(maintainer).read("audit/"), 403)
    api(maintainer).send(f"projects/{project.id}/", method="DELETE")
    [entry] = answer(api(administrator).read("audit/", action="plan"))["results"]
    assert (entry["actor"], entry["token"], entry["project_name"]) == (
        "developer",
        "Tests",
        "Coin Dash",
    )
    assert logged("task", "project", "policy") == [
        ("developer", "task.created"),
        ("", "task.applied"),
        ("maintainer", "project.reverted"),
        ("maintainer", "policy.changed"),
        ("maintainer", "project.deleted"),
    ]


def test_changes_to_models_and_prices_are_logged_without_keys(api, administrator):
    client, model = api(administrator), {"provider": "openai", "model": "team/one"}
    answer(client.send("models/default/", model | {"key": "sk-private"}, "PUT"))
    prices = answer(client.send("prices/", model | {"input": "2", "output": "8"}, "PUT"))["prices"]
    assert prices[0]["cached"] == "2.000000"
    client.send("prices/?provider=openai&model=team/one", method="DELETE")
    assert answer(client.read("prices/"))["prices"] == []
    actions = [action for _, action in logged("model", "price")]
    assert actions == ["model.changed", "price.changed", "price.cleared"]
    assert "sk-private" not in client.read("audit/").text
