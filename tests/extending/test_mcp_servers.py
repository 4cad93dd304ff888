"""The agent as a client of other MCP servers."""

import json
import os
import socket
import sys
import threading

import pytest
import uvicorn
from starlette.responses import Response

from playproof.embedded import LOOPBACK, listening
from services.mcp.models import Server
from services.tasks import requests
from services.tasks.review import actions
from tests.agent.support import ask, results, seen
from tests.api.support import answer, refusal
from tests.extending import tracker
from tests.scripted_model import call, say
from tests.server import wait_for

KEY = "tracker-key-0123456789"
FILE_BUG = call("mcp_tracker__file_bug", title="Crash")


@pytest.fixture(scope="module")
def url():
    inner = tracker.server.streamable_http_app(stateless_http=True)

    async def guarded(scope, receive, send):
        if kind := {"/page": "text/html", "/api": "application/json"}.get(scope.get("path")):
            return await Response('{"ok": true}', media_type=kind)(scope, receive, send)
        sent = dict(scope.get("headers", {})).get(b"authorization")
        refused = scope["type"] == "http" and sent != f"Bearer {KEY}".encode()
        return await (Response(status_code=401) if refused else inner)(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(guarded, log_config=None, timeout_graceful_shutdown=1))
    with listening(LOOPBACK, 0) as listener:
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        yield f"http://{LOOPBACK}:{listener.getsockname()[1]}/mcp"
        server.should_exit = True
        thread.join()


@pytest.fixture
def add(api, administrator, url):
    tracker.filed.clear()
    usual = {"url": url, "secrets": {"Authorization": f"Bearer {KEY}"}}
    return lambda **changes: api(administrator).send("mcp-servers/tracker/", usual | changes, "PUT")


@pytest.fixture
def switch(api, administrator, project):
    route = f"projects/{project.id}/mcp-servers/tracker/switch/"
    return lambda enabled, user=administrator: api(user).send(route, {"enabled": enabled}, "PUT")


def offered(model):
    return [tool["function"]["name"] for tool in model.requests[-1]["tools"]]


def test_every_call_waits_for_a_person(add, switch, maintainer, project, model, work):
    assert KEY not in json.dumps([answer(add()), *Server.objects.values()])
    model.script(say("No tools."))
    work(ask(maintainer, project))
    assert "mcp_tracker__file_bug" not in offered(model)

    answer(switch(True))
    project.allow_auto_commands = True
    project.save()
    model.script(FILE_BUG, FILE_BUG, say("Done."))
    task = work(ask(maintainer, project, approval="auto"))
    assert task.state == "awaiting_action" and '"title": "Crash"' in task.action.summary
    assert tracker.filed == []
    actions.approve(maintainer, task.id, 1)
    assert work(task).state == "awaiting_action"
    actions.refuse(maintainer, task.id, 2)

    assert work(task).state == "answered" and tracker.filed == ["Crash"]
    assert "Filed Crash" in results(model)[0] and "refused" in results(model)[1]
    assert seen(model)[0].getpixel((5, 5))[0] > 200


def test_switching_off_withdraws_an_approved_call(add, switch, maintainer, project, model, work):
    answer(add())
    answer(switch(True))
    model.script(FILE_BUG, say("Done."))
    task = work(ask(maintainer, project))
    actions.approve(maintainer, task.id, 1)
    answer(switch(False, maintainer))
    work(task)
    assert "withdrawn" in results(model)[0] and tracker.filed == []


def test_stopping_the_task_ends_a_call(add, switch, maintainer, project, model, work):
    answer(add())
    answer(switch(True))
    model.script(call("mcp_tracker__hang"))
    task = work(ask(maintainer, project))
    actions.approve(maintainer, task.id, 1)
    (working := threading.Thread(target=work)).start()
    wait_for(lambda: tracker.filed, "the call")
    requests.stop(maintainer, task.id)
    working.join(60)
    assert not working.is_alive()


def test_a_maintainer_switches_on_only_what_is_shared(add, switch, api, maintainer, developer, url):
    refusal(api(maintainer).send("mcp-servers/tracker/", {"url": url}, "PUT"), 403)
    answer(add())
    refusal(switch(True, maintainer), 404)
    answer(add(shared=True))
    refusal(switch(True, developer), 403)
    answer(switch(True, maintainer))


@pytest.mark.usefixtures("real_programs")
def test_a_server_that_does_not_answer_is_not_saved(add, api, administrator, url):
    assert "HTTP 401" in refusal(add(secrets={}), 400)
    for other in ("/page", "/api", "/nothing"):
        said = refusal(add(url=url.replace("/mcp", other)), 400)
        assert "most end in /mcp" in said and "pydantic" not in said
    with socket.socket() as closed:
        closed.bind((LOOPBACK, 0))
        nowhere = f"http://{LOOPBACK}:{closed.getsockname()[1]}/mcp"
        assert "Nothing answers" in refusal(add(url=nowhere), 400)
    crash = [sys.executable, "-c", "import os; exit('Bad key ' + os.environ['KEY'])"]
    assert "Bad key [secret]" in refusal(add(url="", command=crash, secrets={"KEY": KEY}), 400)
    assert "no-such-program" in refusal(add(url="", command=["no-such-program"]), 400)
    assert not Server.objects.exists()

    answer(add())
    again = api(administrator).send
    assert answer(again("mcp-servers/tracker/", {"url": url}, "PUT"))["secret_names"]
    moved = {"url": url.replace(LOOPBACK, "localhost")}
    assert "secrets again" in refusal(again("mcp-servers/tracker/", moved, "PUT"), 400)


@pytest.mark.usefixtures("real_programs")
def test_a_command_sees_none_of_our_files_or_processes(add, settings, monkeypatch, tmp_path):
    paths = [settings.HOME / "keys" / "encryption", f"/proc/{os.getpid()}/environ", __file__]
    script = 'for p; do test -e "$p" && echo seen || echo unseen; done >&2; touch "$0" mine'
    command = ["sh", "-c", script, str(tmp_path / "written"), *map(str, paths)]
    assert "\nunseen\nunseen\nseen\n" in refusal(add(url="", command=command), 400)
    assert (settings.HOME / "mcp/tracker/mine").exists() and not (tmp_path / "written").exists()

    monkeypatch.setenv("PATH", str(tmp_path))
    command[0] = "/bin/sh"
    assert "bubblewrap cannot confine" in refusal(add(url="", command=command), 400)
    monkeypatch.setenv("PLAYPROOF_MCP_UNCONFINED", "1")
    assert "\nseen\nseen\nseen\n" in refusal(add(url="", command=command), 400)


@pytest.mark.usefixtures("real_programs")
def test_a_command_gets_none_of_our_environment(
    add, switch, api, administrator, maintainer, project, model, work
):
    answer(add(url="", command=[sys.executable, tracker.__file__], secrets={"KEY": KEY}))
    other = {"command": [sys.executable, "other.py"]}
    assert "again" in refusal(api(administrator).send("mcp-servers/tracker/", other, "PUT"), 400)
    answer(switch(True))
    model.script(
        lambda request: call(next(name for name in offered(model) if "show_environment" in name)),
        say("Done."),
    )
    task = work(ask(maintainer, project))
    actions.approve(maintainer, task.id, 1)
    work(task)

    environment = json.loads(results(model)[0])
    assert "PLAYPROOF_MODEL_KEY" in os.environ
    shared = {name for name, value in environment.items() if value == os.environ.get(name)}
    assert shared <= {"PATH", "LC_CTYPE"}
    assert environment["KEY"] == "[secret]" and environment["HOME"] == environment["cwd"]
    api(administrator).send("mcp-servers/tracker/", method="DELETE")
    assert not os.path.exists(environment["HOME"])  # noqa: PTH110
