from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from services.providers import routes
from services.spending.models import DailyUsage
from services.tasks import requests
from tests.api.support import answer, refusal
from tests.scripted_model import call, say


@pytest.fixture
def price(administrator, model):
    """Makes each scripted request cost that many dollars."""
    route = routes.route_for("answerer")
    return lambda dollars: routes.save_price(
        administrator,
        route.provider,
        route.model,
        input=Decimal(dollars * 10_000),
        output=Decimal(0),
    )


@pytest.fixture
def ask(project, developer, work):
    return lambda project=project: work(requests.create_task(developer, project.id, "ask", "Why?"))


def test_a_limit_blocks_before_the_next_request_until_it_is_raised(
    api, browser, project, maintainer, developer, model, price, ask, work
):
    price(1)
    answer(api(maintainer).send(f"projects/{project.id}/usage/limit/", {"dollars": 2}, "PUT"))
    model.script(call("read", path="player.gd"), call("read", path="coin.gd"))
    task = ask()
    assert (task.state, len(model.requests)) == ("blocked", 2)
    assert "project's monthly spending limit of $2.00" in task.reason
    page = f"/projects/{project.id}/settings/usage/"
    assert "used up" in browser(developer).get(page).text
    assert browser(developer).post(page, {"dollars": "9"}).status_code == 403
    browser(maintainer).post(page, {"dollars": "9"})
    model.script(say("Because."))
    assert work(requests.resume(developer, task.id)).state == "answered"
    used = answer(api(developer).read(f"projects/{project.id}/usage/"))
    today = used["days"][timezone.now().day - 1]
    assert (Decimal(today["cost"]), today["requests"], used["limit"]) == (3, 3, "9.00")


def test_the_installs_limit_outlives_a_project_but_not_its_month(
    api, administrator, project, make_project, maintainer, model, price, ask
):
    price(1)
    refusal(api(maintainer).send("usage/limit/", {"dollars": None}, "PUT"), 403)
    answer(api(administrator).send("usage/limit/", {"dollars": 1}, "PUT"))
    model.script(say("Because."))
    other = make_project({"project.godot": b""})
    assert ask(other).state == "answered"
    other.delete()
    assert "install's" in ask().reason
    DailyUsage.objects.update(day=timezone.now().date().replace(day=1) - timedelta(days=1))
    model.script(say("Because."))
    assert ask().state == "answered"


def test_an_unknown_price_is_spent_only_where_no_limit_is_set(
    api, browser, administrator, model, price, ask
):
    model.script(say("Because."))
    assert ask().state == "answered"
    assert "cost of 1 request is unknown" in browser(administrator).get("/settings/usage/").text
    answer(api(administrator).send("usage/limit/", {"dollars": 100}, "PUT"))
    assert "price of" in ask().reason and len(model.requests) == 1
    price(0)
    model.script(say("Because."))
    assert ask().state == "answered"
