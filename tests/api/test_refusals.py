"""Every route, taken from the schema, so that a new one is covered without being listed here."""

from collections import defaultdict
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from drf_spectacular.generators import SchemaGenerator

from services.projects.verifications import queue_verification
from services.tasks.requests import create_task
from tests.api.conftest import Api
from tests.api.support import answer, named, refusal
from tests.safeguards.conftest import only_host  # noqa: F401

HUGE = 10**30
ODD_VALUES = [None, HUGE, -1, 1e308, "", "\0", "\ud800", "x" * 60_000, [[]], [HUGE], {"\ud800": {}}]
ODD_VALUES.append("x" * 300)  # Within most limits, but too long for the name of a file.
SOUND = {
    "name": "game",
    "kind": "ask",
    "request": "Why?",
    "feedback": "No.",
    "paths": ["a.gd"],
    "revision": "",
    "snapshot": "a" * 40,
    "folder": "a" * 64,
    "files": {"a.gd": {"blob": "a" * 40}},
    "provider": "openai",
    "model": "any",
    "models": [],
    "email": "invitee@example.com",
    "role": "viewer",
    "priority": "high",
    "before": 1,
    "dollars": "10.00",
    "input": "1",
    "output": "1",
    "url": "nowhere",
    "placements": [{"asset": 1}],
    "title": "Crash",
    "enabled": True,
    "art": "code",
    "hour": 3,
}


@pytest.fixture(scope="module")
def schema():
    return SchemaGenerator().get_schema(public=True)


@pytest.fixture
def routes(schema, project, developer):
    preview = project.previews.create()
    share = preview.shares.create(creator=developer, expires_at=timezone.now() + timedelta(1))
    ids = {
        "previews": preview.id,
        "shares": share.id,
        "projects": project.id,
        "tasks": create_task(developer, project.id, "fix", "Crash").id,
        "verifications": queue_verification(project, project.head).id,
    }

    def routes(number=None):
        for template, operations in schema["paths"].items():
            path = template.removeprefix("/api/v1/")
            if path.startswith("pairings/"):
                continue  # These are how an editor comes by its token.
            known = {"id": number or ids.get(path.split("/")[0], 1), "role": "default"}
            path = path.format_map(defaultdict(lambda: 1, known))
            for method, operation in operations.items():
                yield method.upper(), path, operation

    return routes


def sound_body(operation, schema, project):
    content = operation.get("requestBody", {}).get("content", {}).get("application/json")
    name = content and content["schema"]["$ref"].rpartition("/")[2]
    shape = schema["components"]["schemas"].get(name, {})
    values = SOUND | {"project": project.id, "revision": project.head}
    fields = shape.get("properties", {})
    needed = fields.keys() & values if "Patched" in str(name) else shape.get("required", [])
    needed = {*needed, *fields.keys() & {"prompt"}}  # Needed only for some kinds of asset.
    plain = {field: fields[field].get("enum", ["x"])[0] for field in needed}
    return {field: values.get(field, plain[field]) for field in needed}, fields


def send(client, method, path, operation, body):
    kind = next(iter(operation.get("requestBody", {}).get("content") or ["application/json"]))
    if kind == "multipart/form-data":
        return client.form(path, files=named("sound.wav", b"RIFF"))
    return client.send(path, body, method, kind)


def test_no_route_is_open_without_a_valid_token(routes, api, viewer):
    deactivated = api(viewer)
    viewer.is_active = False
    viewer.save()
    for method, path, _ in routes():
        for client in (Api(), Api(headers={"Authorization": "Bearer pp_é"}), deactivated):
            response = client.send(path, method=method)
            refusal(response, 401)
            assert response["WWW-Authenticate"] == "Bearer"


def test_what_is_hidden_looks_like_what_is_missing(routes, schema, api, outsider, project):
    for (method, path, operation), (_, missing, _) in zip(routes(), routes(HUGE), strict=True):
        if path != missing and path.startswith(
            ("projects", "tasks", "verifications", "previews", "shares")
        ):
            body = sound_body(operation, schema, project)[0]
            replies = [send(api(outsider), method, one, operation, body) for one in (path, missing)]
            assert refusal(replies[0], 404) == refusal(replies[1], 404), path


@pytest.mark.django_db(transaction=True)
def test_no_odd_value_is_a_server_error(routes, schema, api, administrator, project, only_host):  # noqa: F811
    client = api(administrator)
    for method, path, operation in routes():
        if path.startswith("codex/"):  # It has no input, and would ask OpenAI for a code.
            continue
        if path.endswith("/allowed/"):  # It would ask the provider for its models.
            continue
        body, fields = sound_body(operation, schema, project)
        replies = [
            client.send(path, body | {field: value}, method)
            for field in fields
            for value in ODD_VALUES
        ]
        replies += [
            client.get(f"/api/v1/{path}?{parameter['name']}={value}")
            for parameter in operation.get("parameters", [])
            for value in (HUGE, -1, "%00", "%ED%A0%80", "", "9" * 5000)
            if parameter["in"] == "query"
        ]
        for reply in replies:
            assert reply.status_code < 500, reply.request
            if reply.status_code >= 400:
                refusal(reply, reply.status_code)


@pytest.mark.parametrize(
    ("body", "content_type", "status", "cause"),
    [
        (b"{", "application/json", 400, "not JSON"),
        (b"\xff", "application/json", 400, "not JSON"),
        (b"[]", "application/json", 400, "Expected a dictionary"),
        (b"null", "application/json", 400, "No data"),
        (b"[" * 100_000, "application/json", 400, "nested"),
        (b" " * (2**25 + 1), "application/json", 413, "32 MB"),
        (
            b"\xef\xbb\xbf{}",
            "application/json; charset=hex",
            400,
            "project: This field is required",
        ),
        (b"x", "multipart/form-data", 400, "boundary"),
        (b"a=1&" * 2000, "application/x-www-form-urlencoded", 400, "number of"),
        (b"{}", "text/plain", 415, "text/plain"),
    ],
    ids=range(10),
)
def test_a_malformed_body_is_refused(api, developer, body, content_type, status, cause):
    assert cause in refusal(api(developer).send("tasks/", body, "POST", content_type), status)


def test_a_fault_in_a_list_names_its_item(api, developer, project):
    body = {"placements": [{"asset": 1}, {}]}
    said = refusal(api(developer).send(f"projects/{project.id}/assets/place/", body), 400)
    assert said == "placements.1.asset: This field is required."


def test_unknown_routes_and_methods_use_the_same_format(api, developer):
    for path in ("tasks", "tasks/x/", "tasks/-1/", f"tasks/{'9' * 5000}/"):
        assert "no such route" in refusal(api(developer).send(path), 404)
    refusal(api(developer).send("tasks/", method="PUT"), 405)


def test_a_session_needs_its_csrf_token(developer, project):
    client = Client(enforce_csrf_checks=True)
    client.force_login(developer)
    client.cookies["csrftoken"] = token = "a" * 32
    body = {"project": project.id, "kind": "ask", "request": "Why?"}
    answer(client.get("/api/v1/tasks/"))
    assert "CSRF" in refusal(client.post("/api/v1/tasks/", body), 403)
    preview = {"X-CSRFToken": token, "Origin": "http://game.localhost"}
    refusal(client.post("/api/v1/tasks/", body, headers=preview), 403)
    answer(client.post("/api/v1/tasks/", body, headers={"X-CSRFToken": token}), 201)
