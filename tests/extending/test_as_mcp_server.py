"""Playproof as a server, through the protocol's own client."""

import base64
import io
import json
import os
import subprocess
import sys
from contextlib import contextmanager

import anyio.from_thread
import httpx
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client
from PIL import Image

from tests.browser import game_files
from tests.cast import BROKEN_LINE, PLAN, SOUND_LINE, broken_game
from tests.scripted_model import ScriptedModel, say
from tests.server import Server
from tests.trees import read_folder, write_folder, zipped

LOOK = "scene: res://level.tscn\nsteps: [{remember: {points: Score.points}}, {screenshot: start}]"


class Client:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def result(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def __call__(self, tool, failing=False, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error == failing, result
        return result.content[0].text


@contextmanager
def connected(transport, **options):
    with (
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp.Client(transport, **options)) as client,
    ):
        yield Client(portal, client)


def over_http(server, token, **options):
    headers = {"Authorization": f"Bearer {token}"}
    http = httpx2.AsyncClient(headers=headers, timeout=300, trust_env=False)
    return connected(streamable_http_client(f"{server.url}/mcp", http_client=http), **options)


def shows_the_game(result):
    assert len(result.content) == 2, result.content[0].text
    text, image = result.content
    assert "points = 0" in text.text, text
    return len(Image.open(io.BytesIO(base64.b64decode(image.data))).getcolors(10**6)) > 2


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with (
        ScriptedModel() as model,
        Server(tmp_path_factory.mktemp("mcp"), model.environment) as server,
    ):
        files = {"archive": ("game.zip", zipped(game_files()))}
        server.client.post("/api/v1/projects/", data={"name": "Coin Dash"}, files=files)
        yield server, model


@pytest.mark.usefixtures("real_programs")
def test_another_agent_verifies_plays_and_looks_up(served):
    with over_http(served[0], served[0].token) as use:
        assert json.loads(use("list_projects"))[0]["name"] == "Coin Dash"
        assert "remember" in use("guide", project=1)
        broken = {"player.gd": broken_game()["player.gd"].decode()}
        assert "SPEDE" in use("verify", project=1, files=broken, only=["build"])
        assert "protected" in use("verify", True, project=1, files={"playproof.yaml": ""})
        assert shows_the_game(use.result("playtest", project=1, playtest=LOOK))
        assert "steps" in use("playtest", True, project=1, playtest="jump")
        assert "move_and_slide" in use("look_up", project=1, query="CharacterBody2D")


@pytest.mark.usefixtures("real_programs")
def test_another_agent_queues_a_task_and_cannot_approve(served):
    server, model = served
    model.script(PLAN)
    with over_http(server, server.token, mode="legacy") as use:
        assert not [name for name in use.tools() if "approve" in name or "accept" in name]
        task = json.loads(use("queue_task", project=1, request="Mend it.", approval="auto"))
        task = json.loads(use("get_task", task=task["id"], wait=120, patch=True))
        assert task["state"] == "awaiting_plan" and task["plan"]["files"] == ["player.gd"]
        assert task["url"] == f"{server.url}/tasks/{task['id']}/"
        assert json.loads(use("stop_task", task=task["id"]))["state"] == "cancelled"
        assert json.loads(use("list_tasks", project=1))[0]["id"] == task["id"]


@pytest.mark.usefixtures("real_programs")
def test_a_token_is_needed_and_its_scope_holds(served):
    server, _ = served
    assert httpx.post(f"{server.url}/mcp", json={}, trust_env=False).status_code == 401
    elsewhere = {"Origin": "http://game.localhost"}
    assert server.client.post("/mcp", json={}, headers=elsewhere).status_code == 403
    reading = server.client.post("/api/v1/tokens/", json={"name": "Reader", "scope": "read"})
    with over_http(server, reading.json()["token"]) as use:
        assert "Coin Dash" in use("list_projects")
        assert "scope" in use("queue_task", True, project=1, request="Mend it.")
        assert "scope" in use("playtest", True, project=1, playtest=LOOK)
        assert "scope" in use("verify", True, project=1)
        assert "no such project" in use("guide", True, project=2)


@pytest.mark.usefixtures("real_programs")
def test_the_command_works_on_a_folder(served, tmp_path):
    server, model = served
    write_folder(folder := tmp_path / "my game", broken_game())
    remote = {"PLAYPROOF_URL": server.url, "PLAYPROOF_TOKEN": server.token}
    env = os.environ | remote | {"PLAYPROOF_HOME": str(tmp_path / "home")}
    command = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "playproof", "mcp", str(folder)], env=env
    )
    with connected(command) as use:
        assert "SPEDE" in use("verify", only=["build"])
        script = folder / "player.gd"
        script.write_text(script.read_text().replace(BROKEN_LINE, SOUND_LINE))
        assert "Verdict: passed" in use("verify", only=["build"])
        assert shows_the_game(use.result("playtest", playtest=LOOK))
        assert "move_and_slide" in use("look_up", query="CharacterBody2D")
        assert len(server.client.get("/api/v1/projects/").json()["results"]) == 1

        model.script(say("Very high."))
        task = json.loads(use("queue_task", request="How high?", kind="ask"))
        assert json.loads(use("get_task", task=task["id"], wait=120))["answer"] == "Very high."
    assert read_folder(folder) == game_files()


def test_starting_the_server_does_not_load_the_protocol():
    code = "import sys, playproof.asgi, web.urls, workers.handlers; exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.usefixtures("real_programs")
def test_the_command_starts_a_server_only_for_a_task(tmp_path):
    write_folder(folder := tmp_path / "game", game_files())
    with ScriptedModel().script(say("Very high.")) as model:
        env = os.environ | model.environment | {"PLAYPROOF_HOME": str(home := tmp_path / "home")}
        arguments = ["-m", "playproof", "mcp"]
        command = mcp.StdioServerParameters(
            command=sys.executable, args=arguments, env=env, cwd=folder
        )
        with connected(command) as use:
            assert "Verdict: passed" in use("verify", only=["lint"])
            assert not (home / "playproof.sqlite3").exists()
            task = json.loads(use("queue_task", request="How high?", kind="ask"))
            assert json.loads(use("get_task", task=task["id"], wait=120))["answer"] == "Very high."
