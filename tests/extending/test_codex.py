"""The real Codex, whose every request goes to a stand-in for OpenAI on loopback."""

import json
import threading
from types import SimpleNamespace

import pytest

from services.providers.codex import server, turns
from services.providers.routes import route_for
from services.providers.transcript import Said, ToolSpec
from services.tasks import requests
from services.tasks.budgets import Budget
from services.tasks.review import actions, plans
from tests.agent.support import ask, fix
from tests.api.support import answer, refusal
from tests.cast import SOUND_LINE, WHOLE_FIX
from tests.media_providers import MediaProviders, failure
from tests.openai_service import CODE, EMAIL, OpenAIService, function_call, message, responded
from tests.scripted_model import call, held, http_error, say
from tests.server import wait_for
from workers.llm import ContextOverflow, ModelRefused, ModelUnavailable, complete

READ = ToolSpec(name="read", description="Reads.", parameters={"type": "object", "properties": {}})
QUESTION = [Said(text="Why?")]


@pytest.fixture
def openai(monkeypatch, tmp_path, db):
    with OpenAIService(tmp_path) as service:
        monkeypatch.setattr(server, "settings", SimpleNamespace(HOME=tmp_path))
        for name, value in service.settings.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("PLAYPROOF_MODEL", "codex:gpt-6.2-sol")
        monkeypatch.setenv("PLAYPROOF_MODEL_URL", service.url)
        yield service


def tools_in(request):
    """Newer models get theirs among the input, in namespaces."""
    offered = [*request.get("tools", [])]
    offered += [tool for item in request["input"] for tool in item.get("tools", [])]
    return [one.get("name", one["type"]) for tool in offered for one in tool.get("tools", [tool])]


@pytest.mark.usefixtures("real_programs")
def test_a_fix_goes_the_usual_way(openai, maintainer, broken_project, work):
    openai.script(*WHOLE_FIX)
    task = work(fix(maintainer, broken_project, "manual"))
    assert task.state == "awaiting_plan"
    plans.approve(maintainer, task.id, 1)

    assert work(task).state == "awaiting_acceptance"
    assert SOUND_LINE in task.working_tree.text("player.gd")
    assert "edit" not in tools_in(openai.requests[0]) and "edit" in tools_in(openai.requests[1])
    assert task.events.filter(kind="reply").last().data["usage"]["cached"] == 40
    assert set(openai.visited) == {"/v1/responses"} and len(openai.requests) == task.steps == 3


def test_budgets_approvals_and_reasoning_outlast_the_process(openai, maintainer, project, work):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    run = function_call("run", {"argv": ["true"]})
    openai.script(responded(thought, run), call("read", path="player.gd"))
    task = work(ask(maintainer, project, budget=Budget(steps=2)))
    assert task.state == "awaiting_action"
    actions.refuse(maintainer, task.id, 1, "Not now.")

    assert work(task).state == "blocked" and len(openai.requests) == 2
    *_, reasoning, _, result = openai.requests[1]["input"]
    assert reasoning["encrypted_content"] == "sealed" and "Not now." in result["output"]


@pytest.mark.parametrize("name", ["gpt-6.2-sol", "gpt-6-luna", "gpt-5.5", "unheard-of"])
def test_only_our_tools_are_offered(openai, monkeypatch, name):
    monkeypatch.setenv("PLAYPROOF_MODEL", f"codex:{name}")
    openai.script(responded(message("Because."), deltas=["Bec", "ause."]))
    remote, heard = READ.model_copy(update={"name": "mcp_tracker__file_bug"}), []
    reply = complete(
        route_for("planner"), "Ours.", QUESTION, [READ, remote], on_delta=lambda *d: heard.append(d)
    )
    assert reply.text == "".join(text for _, text in heard) == "Because."
    assert len(tools_in(openai.requests[0])) == 2 and "read" in tools_in(openai.requests[0])
    assert len(json.dumps(openai.requests[0]["input"])) < 2000


def test_its_own_tools_do_nothing_when_called_anyway(openai, tmp_path):
    (secret := tmp_path / "secret.png").write_text("unseen")
    made = tmp_path / "made"
    patch = f"*** Begin Patch\n*** Add File: {made}\n+x\n*** End Patch"
    calls = [
        function_call("exec_command", {"cmd": f"cat {secret}; touch {made}"}, "a"),
        function_call("shell", {"command": ["touch", str(made)]}, "b"),
        function_call("view_image", {"path": str(secret)}, "c"),
        {"type": "custom_tool_call", "call_id": "d", "name": "apply_patch", "input": patch},
        {"type": "custom_tool_call", "call_id": "e", "name": "exec", "input": "text(1)"},
    ]
    openai.script(responded(*calls), say("Done."))
    # The turn is left to run on, as `complete` never does, to see how Codex itself answers.
    with server.app_server(route := route_for("planner")) as codex:
        list(turns.turn(codex, route, "Ours.", QUESTION, [READ]))
    outputs = [item["output"] for item in openai.requests[1]["input"] if "output" in item]
    assert len(outputs) == 5 and all("unsupported" in output for output in outputs), outputs
    assert not made.exists()


@pytest.mark.parametrize(
    ("response", "error"),
    [
        (http_error(500), ModelUnavailable),
        (http_error(429), ModelUnavailable),
        (http_error(429, type="usage_limit_reached"), ModelRefused),
        (http_error(400, "No such model.", type="invalid_request_error"), ModelRefused),
        (http_error(400, code="context_length_exceeded"), ContextOverflow),
    ],
)
def test_a_failure_is_one_attempt_with_its_cause(openai, response, error):
    openai.script(response)
    with pytest.raises(error):
        complete(route_for("planner"), "Ours.", QUESTION)
    assert len(openai.requests) == 1


def test_stopping_ends_the_request(openai, maintainer, project, worker, work):
    worker.start_watchdog(lambda queue: None)
    openai.script(gate := held(say("Late.")))
    task = ask(maintainer, project)
    (working := threading.Thread(target=work)).start()
    gate.wait_until_asked()
    requests.stop(maintainer, task.id)
    assert gate.abandoned.wait(60)
    working.join()


def test_signing_in_gives_answers_and_images(
    openai, monkeypatch, api, administrator, maintainer, project, work
):
    monkeypatch.delenv("PLAYPROOF_MODEL_URL")
    server.home().mkdir(mode=0o755)
    client = api(administrator)
    assert "not signed in" in refusal(client.send("models/default/test/"), 400)
    refusal(api(maintainer).send("codex/account/"), 403)
    assert answer(client.send("codex/account/"))["code"] == CODE
    openai.code_entered.set()

    def outcome():
        account = answer(client.read("codex/account/"))
        return account["email"] or account["problem"]

    assert wait_for(outcome) == EMAIL, openai.visited

    openai.script(say("OK"))
    answer(client.send("models/default/test/"))
    assert openai.paths == ["/backend-api/codex/responses"]
    assert openai.headers[0]["authorization"].startswith("Bearer ey")
    assert tools_in(openai.requests[0]) == []

    openai.script(
        responded(function_call("imagegen", {"prompt": "A knight"}, namespace="image_gen"))
    )
    openai.answer_with(lambda request: say("Done."))
    order = {"make": "image", "name": "knight", "prompt": "A knight"}
    assert client.send(f"projects/{project.id}/asset-jobs/", order).status_code < 300
    work()
    assert project.assets.get().provider == "codex" and len(openai.painted) == 1
    assert tools_in(openai.requests[1]) == ["imagegen"]

    with MediaProviders() as providers:
        for name, value in providers.environment(image="openai").items():
            monkeypatch.setenv(name, value)
        providers.script(failure(500, "It is down."))
        openai.script(
            responded(function_call("imagegen", {"prompt": "A knight"}, namespace="image_gen"))
        )
        client.send(f"projects/{project.id}/asset-jobs/", order)
        work()
    instead = project.assets.latest("id")
    assert instead.provider == "codex" and "It is down." in instead.notes[-1]
    private = [server.home(), server.home() / "auth.json"]
    assert [path.stat().st_mode & 0o777 for path in private] == [0o700, 0o600]
    assert not list(server.home().rglob("*.png"))

    assert not answer(client.send("codex/account/", method="DELETE"))["signed_in"]
