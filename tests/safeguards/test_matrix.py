"""Every kind of caller against every route, MCP tool, socket and preview that the server has.

A route that is not named below is held to the rule: members read it, and developers write to it.
"""

import inspect
import io
import json
import re
import zipfile
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import httpx
import pytest
from asgiref.sync import async_to_sync
from channels.testing import WebsocketCommunicator
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver
from drf_spectacular.generators import SchemaGenerator

from services.jobs.models import Job
from services.projects.models import Membership
from services.tasks.models import Task
from services.team.credentials import issue_token
from tests.api.support import named
from tests.api.test_refusals import sound_body
from tests.safeguards.notes import SECRET
from tests.safeguards.world import PRIVATE
from tests.server import Server
from tests.team.identity_provider import IdentityProvider
from web.mcp.endpoint import McpEndpoint
from web.sockets.consumers import router

ANYONE, SIGNED_IN, VIEWER, DEVELOPER, MAINTAINER, ADMINISTRATOR, ITS_OWNER = range(7)

# The first match holds. `api/v1/` is left off, so that a page and its route share a line.
NEEDS = {
    ANYONE: r"""
        \w+ (healthz|api/(schema/|docs/)?|sign-(in|out)/.*|(invitations|reset|play)/<str.*|join/.*)
        \w+ (pairings/.*|language/)
    """,
    ITS_OWNER: r"""
        \w+ (settings/)?tokens/<id>/.*
    """,
    ADMINISTRATOR: r"""
        \w+ (settings/)?(people|invitations|models|media|prices|usage|audit)/.*
        \w+ (settings/)?(mcp|mcp-servers|codex)/.*
        \w+ metrics
    """,
    SIGNED_IN: r"""
        GET (|projects/|tasks/|queue/|(queue/)?inbox/|me/|create/|ws/queue/)
        POST projects/(new/)?
        GET projects/new/
        \w+ (projects/import/|(settings/)?(account|editor|tokens|skills|instructions)/.*)
    """,
    MAINTAINER: r"""
        \w+ (ws/)?projects/<id>/(settings/)?(webhooks|mcp|mcp-servers|audit)/.*
        \w+ projects/<id>/(settings|revert|rename|import|delete|unfollow|usage/limit)/
        (POST|PUT|PATCH|DELETE) projects/<id>/((settings/)?(members|policy|usage|skills|git)/.*)?
        (PUT|DELETE) projects/<id>/(remote|folder)/
        (POST|PUT) (projects/<id>/nightly-hunt|bugs/<id>/(dismiss|restore))/
    """,
    VIEWER: r"""
        POST (projects|tasks)/<id>/preview/
        POST previews/<id>/reports/
    """,
    DEVELOPER: r"""
        GET projects/<id>/(tasks/new|record|editor|folder|shares|assets/(make/.*|place))/
        GET tasks/<id>/changes/
    """,
}
TOOLS = {"list_projects": SIGNED_IN, "guide": VIEWER, "get_task": VIEWER, "list_tasks": VIEWER}
# The buttons that share one portal route, and what its form takes.
ACTIONS = {
    "tasks/<id>/steer/": "stop continue discard copy-brief",
    "tasks/<id>/decide/<id>/": "confirm-brief revise-brief approve-plan refuse-plan "
    "approve-action refuse-action accept request-changes",
    "projects/<id>/settings/webhooks/<id>/": "ping delete",
    "projects/<id>/settings/git/": "save stop",
    "bugs/<id>/steer/": "fix trace",
    "reports/<id>/steer/": "fix keep discard",
    "asset-jobs/<id>/": "cancel resume",
}
FOR_THE_AUTHOR = r"tasks/<id>/(changes|collected|offer)/"
TOKEN_USED = 'UPDATE "accounts_apitoken"'
FORM = {"text": "No.", "request": "Why?", "kind": "ask", "name": "game", "title": "Crash"}
FORM |= {"username": "colleague", "role": "1", "approver_role": "2", "hours": "1"}


def needed(method, route):
    asked = f"{method} {route}"
    for level, patterns in NEEDS.items():
        if any(re.fullmatch(line.strip(), asked) for line in patterns.strip().splitlines()):
            return level
    return VIEWER if method == "GET" else DEVELOPER


def plain(route):
    return re.sub(r"<int:\w+>", "<id>", route.removeprefix("api/v1/"))


def routes(patterns, prefix=""):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, f"{prefix}{pattern.pattern}")
        else:
            yield f"{prefix}{pattern.pattern}", pattern.callback


def methods_of(view):
    if kind := getattr(view, "view_class", None):
        return [
            name
            for name in ("GET", "POST", "PUT", "PATCH", "DELETE")
            if hasattr(kind, name.lower())
        ]
    source = inspect.getsource(inspect.unwrap(view))
    if "@action" in source:
        return ["POST"]
    return ["GET", "POST"] if re.search(r"POST|request\.method", source) else ["GET"]


@pytest.fixture
def sessions(outsider, world, viewer, developer, maintainer):
    clients = {"nobody": (ANYONE, Client(HTTP_HOST="localhost"))}
    for level, user in enumerate([outsider, viewer, developer, maintainer, world.administrator], 1):
        clients[user.username] = level, (client := Client(HTTP_HOST="localhost"))
        client.force_login(user)
    return clients


@pytest.fixture
def tokens(world, make_project, viewer, developer):
    """The administrator's, so that only the scope holds them back, and the widest of others."""
    admin, elsewhere = world.administrator, make_project({"index.html": b""}, "web")
    secrets = {
        "metrics": (SIGNED_IN, issue_token(admin, "Tests", "metrics")),
        "other project": (SIGNED_IN, issue_token(admin, "Tests", "maintain", elsewhere.id)),
        "read": (VIEWER, issue_token(admin, "Tests", "read")),
        "write": (DEVELOPER, issue_token(admin, "Tests", "write")),
        "maintain": (MAINTAINER, issue_token(admin, "Tests", "maintain")),
        "full": (ADMINISTRATOR, issue_token(admin, "Tests", "full")),
        "viewer's full": (VIEWER, issue_token(viewer, "Tests", "full")),
        "developer's maintain": (DEVELOPER, issue_token(developer, "Tests", "maintain")),
    }
    return {
        f"{name} token": (
            level,
            Client(HTTP_HOST="localhost", HTTP_AUTHORIZATION=f"Bearer {secret}"),
        )
        for name, (level, secret) in secrets.items()
    }


def requests_to(route, method, world, schema):
    """The content type and body of each sound request that the route takes."""
    if method == "GET":
        return [{"data": {"path": "index.html"}} if re.search("files/.", route) else {}]
    template = "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", route)
    operation = schema["paths"].get(template, {}).get(method.lower())
    if operation is None:
        form = FORM | {"preview": world.ids["previews"], "revision": world.project.head}
        form |= {"provider": "openai", "url": world.url}
        form |= {"name": "tools"} if "mcp" in route else {}
        return [{"data": form | {"action": one}} for one in ACTIONS.get(plain(route), "x").split()]
    kind = next(iter(operation.get("requestBody", {}).get("content") or ["application/json"]))
    if kind == "multipart/form-data":
        return [{"data": {"files": named("sound.wav", b"RIFF")}}]
    body, fields = sound_body(operation, schema, world.project)
    body |= dict.fromkeys(fields.keys() & {"url"}, world.url)
    body |= dict.fromkeys(fields.keys() & {"before"}, world.ids["tasks"])
    return [{"data": json.dumps(body), "content_type": kind}]


def attempt(client, method, path, request):
    """The status, all that the caller got, and the tables written to. It is undone afterwards."""
    if upload := isinstance(request.get("data"), dict) and request["data"].get("files"):
        upload.seek(0)
    cookies, client.raise_request_exception = client.cookies.copy(), False
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = getattr(client, method.lower())(path, **request)
        body = b"".join(response.streaming_content) if response.streaming else response.content
        written = re.findall(
            r'(?m)^(?:INSERT.*? INTO|UPDATE|DELETE FROM) "(\w+)"',
            "\n".join(query["sql"] for query in queries if not query["sql"].startswith(TOKEN_USED)),
        )
        transaction.set_rollback(True)
    connection.queries_log.clear()
    client.cookies.update(cookies)
    if body.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"".join(map(archive.read, archive.namelist()))
    sent_to_sign_in = response.get("Location", "").startswith("/sign-in/?")
    return 401 if sent_to_sign_in else response.status_code, body, set(written)


def headers_of(client):
    headers = {"host": "localhost", "origin": "http://localhost"}
    headers["cookie"] = "; ".join(f"{name}={one.value}" for name, one in client.cookies.items())
    headers["authorization"] = client.defaults.get("HTTP_AUTHORIZATION", "")
    return {name: value for name, value in headers.items() if value}


def faults(caller, level, least, status, body, written):
    if status >= 500 and status != 503:
        yield "a server error"
    if level < VIEWER and PRIVATE.encode() in body:
        yield "sees the project"
    if level < DEVELOPER and SECRET.encode() in body:
        yield "sees a secret file"
    # A malformed request may be refused for that first.
    if level < least and (written or status not in (400, 401, 403, 404)):
        yield f"is let in, and writes {sorted(written)}"
    # Narrow tokens also lack some rights that are no role's, such as making tokens.
    if level >= least > ANYONE and "token" not in caller and status in (401, 403, 404):
        yield "is refused: name the route in NEEDS, or give `world` what it asks for"


@pytest.mark.parametrize("is_api", [True, False], ids=["api", "portal"])
def test_nobody_sees_or_does_more_than_their_role_and_scope_allow(world, sessions, tokens, is_api):
    schema, found = SchemaGenerator().get_schema(public=True), []
    for route, view in routes(get_resolver().url_patterns):
        if route.startswith(("api/", "metrics")) != is_api:
            continue
        for method in methods_of(view):
            least, path = needed(method, plain(route)), world.path(route)
            for request in requests_to(route, method, world, schema):
                for caller, (level, client) in (sessions | tokens).items():
                    if "token" in caller and not is_api:
                        level = ANYONE  # A token opens no page.
                        if caller != "full token":
                            continue
                    elif (caller, route) == ("metrics token", "metrics"):
                        level = ADMINISTRATOR
                    elif re.fullmatch(FOR_THE_AUTHOR, plain(route)) and "developer" not in caller:
                        level = min(level, VIEWER)
                    status, body, written = attempt(client, method, path, request)
                    found += [
                        f"{method} {route}: {caller} ({status}) {fault}"
                        for fault in faults(caller, level, least, status, body, written)
                    ]
    assert not found, "\n".join(found)


def test_a_viewer_cannot_ask_for_a_secret_file_by_name(world, sessions, tokens):
    shown_to = set()
    for route, view in routes(get_resolver().url_patterns):
        if re.search("file|diff|patch|change", route) and "GET" in methods_of(view):
            for caller in ("viewer", "read token", "developer"):
                query = {"data": {"path": "upload.key", "file": "upload.key"}}
                _, body, _ = attempt(
                    (sessions | tokens)[caller][1], "GET", world.path(route), query
                )
                shown_to |= {caller} if SECRET.encode() in body else set()
    assert shown_to == {"developer"}


@pytest.mark.django_db(transaction=True)
def test_only_those_who_may_read_are_let_onto_a_socket(world, sessions, tokens):
    async def is_admitted(path, client):
        encoded = [(name.encode(), value.encode()) for name, value in headers_of(client).items()]
        socket = WebsocketCommunicator(router, path, encoded)
        admitted, _ = await socket.connect(timeout=60)
        await socket.disconnect(timeout=60)
        return admitted

    for route, _ in routes(router.routes[:-1]):
        if "secret" in route:  # No sign-in stands in for a link.
            assert not async_to_sync(is_admitted)(world.path(route), sessions["maintainer"][1])
            continue
        least = needed("GET", plain(route))
        for caller, (level, client) in (sessions | tokens).items():
            admitted = async_to_sync(is_admitted)(world.path(route), client)
            assert admitted == (level >= least), (route, caller)


@pytest.mark.django_db(transaction=True)
def test_an_mcp_tool_does_no_more_than_the_token_allows(world, sessions, tokens, monkeypatch):
    def ask(client, method, **params):
        async def post():
            transport = httpx.ASGITransport(McpEndpoint(None))
            headers = headers_of(client) | {"accept": "application/json, text/event-stream"}
            async with httpx.AsyncClient(transport=transport, headers=headers) as http:
                body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
                return await http.post("http://localhost/mcp", json=body)

        reply = async_to_sync(post)()
        return reply.is_success and json.loads(reply.text.partition("data: ")[2])["result"]

    def work():
        return list(Job.objects.values("id")), list(Task.objects.values("id", "state"))

    monkeypatch.setattr("web.mcp.tools.PATIENCE_SECONDS", 0)  # No worker will answer.
    assert not any(ask(client, "tools/list") for _, client in sessions.values())
    given = {"project": world.project.id, "task": world.ids["tasks"], "patch": True}
    given |= {"request": "Why?", "query": "Node", "playtest": "steps: [wait: 1]"}
    given |= {"path": "a.tscn", "operations": [{"op": "add"}]}
    for tool in ask(tokens["full token"][1], "tools/list")["tools"]:
        least = TOOLS.get(tool["name"], DEVELOPER)
        arguments = {name: given[name] for name in given.keys() & tool["inputSchema"]["properties"]}
        for caller, (level, client) in sorted(tokens.items(), key=lambda one: one[1][0]):
            before = work()
            result = ask(client, "tools/call", name=tool["name"], arguments=arguments)
            said, case = result["content"][0]["text"], (tool["name"], caller)
            refused = result["isError"] and re.search("no such|scope|the role", said)
            assert bool(refused) == (level < least), (case, said)
            assert level >= least or work() == before, case
            assert level >= VIEWER or PRIVATE not in said, case
            assert SECRET not in said, case


@pytest.mark.usefixtures("real_programs")
def test_single_sign_on_gives_nobody_an_account_that_is_not_theirs(tmp_path):
    """Its routes ask for no role, and exist only in a server that has a provider."""
    start = "/accounts/oidc/sso/login/"

    def browser(**headers):
        client = httpx.Client(base_url=server.url, headers=headers, trust_env=False, timeout=60)
        client.get("/sign-in/")
        return stack.enter_context(closing(client))

    def callback(client, process):
        form = {"process": process, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
        return client.get(client.post(start, data=form).headers["Location"]).headers["Location"]

    def who(client, address):
        assert client.get(address).status_code == 302
        return client.get("/api/v1/me/", headers={"Authorization": ""}).json().get("username")

    with ExitStack() as stack:
        provider = stack.enter_context(IdentityProvider())
        server = stack.enter_context(Server(tmp_path, provider.environment))
        provider.claims = {"sub": "1", "preferred_username": "admin"}
        (owner := browser()).get(server.sign_in_link())
        others = [browser(), browser(Authorization=f"Bearer {server.token}")]
        for client in (owner, *others):
            assert (client.get(start).status_code, client.post(start).status_code) == (405, 403)
        for client in others:
            assert who(client, f"{start}callback/") is None
            assert who(client, callback(client, "connect")) is None
            assert who(client, callback(owner, "connect")) is None
            assert who(client, callback(client, "login")) is None
        assert who(owner, callback(owner, "connect")) == "admin"
        assert who(others[0], callback(others[0], "login")) == "admin"


def test_only_members_play_a_preview_and_only_while_they_are_members(world, sessions):
    host, players = f"{world.preview.label}.localhost", []
    for caller, (level, client) in sessions.items():
        entrance = urlsplit(client.get(f"/previews/{world.preview.id}/").get("Location", ""))
        game = Client(HTTP_HOST=host)
        game.cookies = client.cookies.__class__(client.cookies)
        assert game.get("/").status_code == 403, caller
        game.get(f"{entrance.path}?{entrance.query}")
        assert (game.get("/").status_code == 200) == (level >= VIEWER), caller
        players += [game] * (level < ADMINISTRATOR)
    Membership.objects.all().delete()
    assert {game.get("/").status_code for game in players} == {403}
