"""Budgets, a model that repeats itself, and conversations that outgrow their room."""

import json
from decimal import Decimal
from itertools import count

import pytest

from services.providers.models import ModelPrice
from services.tasks import requests
from services.tasks.budgets import Budget
from services.tasks.chat import messages
from services.tasks.models import Task
from services.team.credentials import local_administrator
from tests.agent.support import ask, results, words
from tests.api.support import answer, refusal
from tests.cast import commit
from tests.llm import wire
from tests.scripted_model import call, http_error, say
from workers.agent import compaction, repetition
from workers.llm.replay import MODEL, Response

TOO_LONG = http_error(400, "This model's maximum context length is 8192 tokens.")


def searching_for_ever():
    numbers = count()
    return lambda _request: call("search", query=f"word {next(numbers)}")


def assert_paired(request):
    waiting = []
    for message in request["messages"]:
        if message["role"] == "tool":
            assert message["tool_call_id"] == waiting.pop(0)
        else:
            assert not waiting
            waiting = [made["id"] for made in message.get("tool_calls") or []]
    assert not waiting


def test_a_budget_of_steps_is_granted_again_on_continuing(api, project, developer, model, work):
    model.answer_with(searching_for_ever())
    wanted = {"project": project.id, "kind": "ask", "request": "Why?", "budget": {"steps": 3}}
    task = work(Task.objects.get(id=answer(api(developer).send("tasks/", wanted), 201)["id"]))
    assert (task.state, len(model.requests)) == ("blocked", 3)
    assert (work(requests.resume(developer, task.id)).state, len(model.requests)) == ("blocked", 6)


def test_working_time_is_counted_and_limited(project, developer, model, work):
    model.script(call("read", path="."), say("Done."))
    task = ask(developer, project, budget=Budget(minutes=1))
    Task.objects.update(seconds=59.999)
    assert "1 minutes" in work(task).reason
    assert len(model.requests) < 2
    assert work(requests.resume(developer, task.id)).state == "answered"


def test_a_step_that_would_overspend_is_not_taken(api, project, developer, model, work):
    provider, _, name = model.environment["PLAYPROOF_MODEL"].partition(":")
    ModelPrice.objects.create(provider=provider, model=name, input=3000, cached=0, output=0)
    model.answer_with(searching_for_ever())
    task = work(ask(developer, project, budget=Budget(dollars=Decimal(1))))
    assert "$1.00" in task.reason
    assert Decimal(answer(api(developer).read(f"tasks/{task.id}/"))["usage"]["cost"]) * 10 == 9
    work(requests.resume(developer, task.id))
    assert len(model.requests) == 6


def test_a_task_has_a_spending_limit_by_default(project, developer, model, work):
    provider, _, name = model.environment["PLAYPROOF_MODEL"].partition(":")
    ModelPrice.objects.create(provider=provider, model=name, input=30_000, cached=0, output=0)
    model.answer_with(searching_for_ever())
    task = work(ask(developer, project))
    assert ("$10.00" in task.reason, len(model.requests)) == (True, 3)
    work(requests.resume(developer, task.id))
    assert len(model.requests) == 6


def test_a_budget_in_dollars_stops_a_model_without_a_price(project, developer, model, work):
    model.script(call("read", path="."), say("Done."))
    task = work(ask(developer, project, budget=Budget(dollars=Decimal(1))))
    assert "price is unknown" in task.reason
    assert work(requests.resume(developer, task.id)).state == "answered"


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ({"budget": {"steps": 0}}, "steps"),
        ({"budget": {"minutes": 10**12}}, "minutes"),
        ({"budget": {"dollars": "-1"}}, "dollars"),
        ({"model": "openai:the-dearest"}, "model is one of"),
        ({"effort": "heroic"}, "effort"),
    ],
)
def test_an_impossible_choice_makes_no_task(api, project, developer, model, extra, cause):
    wanted = {"project": project.id, "kind": "ask", "request": "Why?"} | extra
    assert cause in refusal(api(developer).send("tasks/", wanted), 400)
    assert not Task.objects.exists()


def test_a_task_chooses_its_model_and_effort(project, developer, model, work, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_MODEL_REVIEWER", "openai-compatible:large")
    model.script(say("Done."))
    work(ask(developer, project, model="openai-compatible:large", effort="high"))
    assert (model.requests[0]["model"], model.requests[0]["reasoning_effort"]) == ("large", "high")


def test_a_message_switches_to_any_model_that_is_listed_and_allowed(
    api, project, developer, model, work, monkeypatch
):
    monkeypatch.setenv("PLAYPROOF_MODEL", "openai-compatible:small")
    monkeypatch.setenv("PLAYPROOF_MODEL_EFFORT", "low")
    model.script(say("One."), say("Two."), say("Three."))
    task, listed = work(ask(developer, project)), f"openai-compatible:{MODEL}"

    def write(**more):
        return api(developer).send(f"tasks/{task.id}/messages/", {"text": "And?", **more})

    def allow(*models):
        return api(local_administrator()).send("models/default/allowed/", {"models": models}, "PUT")

    assert "is one of" in refusal(write(model=listed), 400)
    assert "does not list huge" in refusal(allow(MODEL, "huge"), 400)
    assert allow(MODEL).json() == {"models": [MODEL]}
    assert write(model=listed).json()["model"] == listed
    work()
    allow(), write(), work()
    asked = [(one["model"], one.get("reasoning_effort")) for one in model.requests]
    assert asked == [("small", "low"), (MODEL, None), ("small", "low")]
    assert len({headers["authorization"] for headers in model.headers}) == 1


def test_a_model_that_goes_round_in_circles_is_warned_then_stopped(project, developer, model, work):
    circle = [call("read", path="player.gd"), call("read", path="coin.gd")]
    model.script(*circle * 5, circle[0], say("Done."))
    task = work(ask(developer, project))
    assert (task.state, len(model.requests)) == ("blocked", 10)
    assert [words(model, at).count(repetition.WARNING) for at in (5, 6, 9)] == [0, 1, 1]
    assert work(requests.resume(developer, task.id)).state == "answered"


def test_repeating_a_call_between_new_ones_is_no_circle(project, developer, model, work):
    for number in range(10):
        model.script(call("read", path="."), call("search", query=str(number)))
    model.script(say("Done."))
    assert work(ask(developer, project)).state == "answered"
    assert repetition.WARNING not in words(model)


@pytest.fixture
def reading_much(project, model):
    commit(project, {f"{n}.txt": f"This is file {n}.\n" * 100 for n in range(40)})
    return [call("read", path=f"{n}.txt") + call("read", path=f"{n + 20}.txt") for n in range(20)]


def test_a_long_conversation_is_shortened_ahead_of_time(
    project, developer, model, work, reading_much, monkeypatch
):
    monkeypatch.setattr(compaction, "ROOM", 30_000)
    model.script(*reading_much, say("Done."))
    task = ask(developer, project)
    messages.send(developer, task.id, "Answer in Dutch.")
    assert work(task).state == "answered"
    for at, request in enumerate(model.requests):
        assert_paired(request)
        assert len(words(model, at)) < 33_000
    for kept in ("How high is a jump?", "Answer in Dutch.", "read(0.txt)"):
        assert kept in words(model)
    assert results(model)[-1].endswith("100|This is file 39.")
    assert task.events.filter(kind="tool_result").count() == 40


def test_a_smaller_context_is_learnt_from_one_refusal(
    project, developer, model, work, reading_much
):
    steps, refused = [*reading_much, say("Done.")], []

    def respond(request):
        assert_paired(request)
        if len(json.dumps(request["messages"])) > 30_000:
            refused.append(request)
            return TOO_LONG
        return steps.pop(0)

    model.answer_with(respond)
    assert work(ask(developer, project)).state == "answered"
    assert len(refused) == 1


@pytest.mark.parametrize(
    ("name", "stream", "kept"),
    [("deepseek:deepseek-flash", wire.chat, True), ("anthropic:claude", wire.messages, False)],
)
def test_shortening_drops_only_the_reasoning_that_is_signed(
    project, developer, model, work, monkeypatch, name, stream, kept
):
    monkeypatch.setenv("PLAYPROOF_MODEL", name)
    commit(project, {"a.gd": "# A long file.\n" * 500})
    model.script(Response(stream()), Response(stream()), TOO_LONG, http_error(401))
    work(ask(developer, project))
    before, after = (json.dumps(request["messages"]) for request in model.requests[2:])
    assert (before.count(wire.THOUGHT), after.count(wire.THOUGHT)) == (2, kept)


def test_a_request_that_can_never_fit_blocks_the_task(project, developer, model, work):
    model.script(TOO_LONG)
    task = work(ask(developer, project))
    assert task.state == "blocked"
    assert "context" in task.reason
