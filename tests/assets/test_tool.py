from decimal import Decimal

import pytest

from services.assets.records import recorded_in
from services.jobs.models import Job, Queue
from services.providers.models import ModelPrice
from services.providers.routes import route_for
from services.tasks import requests
from services.tasks.lifecycle import locked
from services.tasks.models import Plan, Task
from services.tasks.review import plans
from tests.assets.test_animation import WAVE, animator  # noqa: F401
from tests.cast import commit
from tests.media_providers import figure, png
from tests.scripted_model import call, say
from workers.agent.roles import ROLES
from workers.agent.toolbox import system_prompt
from workers.media import run

RING = call("make_asset", make="image", name="ring", prompt="A ring", width=32, height=32)
GIVE_UP = [say("That is all.")] * 3


@pytest.fixture
def editing(developer, game, model, worker):
    """A task whose plan has just been approved."""

    def editing(files=("assets/generated/**",)):
        task = requests.create_task(developer, game.id, "fix", "Add art.")
        with locked(task.id) as task:
            plans.propose(task, Plan(summary="Art.", files=list(files), unproven="It is art."))
        return plans.approve(developer, task.id, task.plan.number)

    return editing


def results(task):
    return [event.data for event in task.events.filter(kind="tool_result")]


def tools_of(request):
    return {tool["function"]["name"] for tool in request["tools"]}


def test_the_agent_makes_assets_that_the_host_records(providers, editing, model, work, game):
    providers.use(image="openai")
    commit(game, {"assets/generated/ring.png": png(figure(colour="blue"))})
    task = editing()
    assert "assets/generated/**" in system_prompt(ROLES["planner"], task, [])
    blip = call("make_asset", make="synth", name="blip", preset="pickup")
    other = call("make_asset", make="synth", name="blip", preset="hit")
    model.script(RING + blip + other, *GIVE_UP)
    tree = work(task).working_tree
    assert "Wrote assets/generated/ring_2.png (generated; 32×32" in results(task)[0]["text"]
    assert results(task)[0]["pictures"]
    assert not any(change.old for change in tree.changes_from(task.base_tree))
    found = {
        path: (one.kind, one.origin, one.task_id) for path, one in recorded_in(game, tree).items()
    }
    assert found == {
        "assets/generated/ring_2.png": ("image", "generated", task.id),
        "assets/generated/blip.wav": ("effect", "procedural", task.id),
    }
    swapped = tree.with_files({"assets/generated/ring_2.png": png(figure())})
    assert list(recorded_in(game, swapped)) == ["assets/generated/blip.wav"]


def test_the_agent_gets_an_animation_with_what_plays_it(animator, editing, model, work):  # noqa: F811
    wave = {"make": "animation", "name": "hero", "source": "art/hero.png"}
    model.script(call("make_asset", **wave, actions=[WAVE.model_dump()]), *GIVE_UP)
    task = work(editing())
    assert "One row for each action: wave (3 at 8 FPS)" in results(task)[0]["text"]
    assert '&"wave"' in task.working_tree.text("assets/generated/hero.tres")


def test_the_tool_needs_the_folder_in_the_plan(editing, model, work):
    task = editing(["main.gd"])
    model.script(*GIVE_UP)
    work(task)
    assert "make_asset" not in tools_of(model.requests[-1])


def test_nothing_is_bought_for_a_path_outside_the_plan(providers, editing, model, work):
    providers.use(image="openai")
    task = editing(["assets/generated/hero.png"])
    model.script(RING, *GIVE_UP)
    assert "not among the plan's files" in results(work(task))[0]["text"]
    assert task.state != "rejected" and not providers.requests


@pytest.mark.parametrize(("price", "said"), [("", "is unknown"), ("0.60", "past its budget")])
def test_the_tasks_budget_is_kept(providers, editing, model, work, monkeypatch, price, said):
    providers.use(image="openai")
    monkeypatch.setenv("PLAYPROOF_MEDIA_IMAGE_PRICE", price)
    task = editing()
    route = route_for("implementer")
    ModelPrice.objects.create(
        provider=route.provider, model=route.model, input=1, cached=1, output=1
    )
    Task.objects.update(dollar_limit=Decimal("0.50"), budget={"dollars": "0.50"})
    model.script(RING, *GIVE_UP)
    assert said in results(work(task))[0]["text"]
    assert not providers.requests


def test_a_turn_waits_for_a_model_without_a_worker(
    providers, editing, model, worker, work, monkeypatch
):
    providers.use(model="tripo")
    monkeypatch.setattr(run, "POLL_SECONDS", 1000)
    task = editing()
    model.script(call("make_asset", make="model", name="hero", prompt="A hero"), *GIVE_UP)
    worker.work(Queue.AGENT)
    assert sorted(Job.objects.values_list("name", "worker")) == [
        ("advance_task", ""),
        ("make_asset", ""),
    ]
    Job.objects.update(run_after=task.created_at)
    assert "clip wave 1 s" in results(work(task))[0]["text"]
    assert len(providers.sent()) == 1
