from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from services import housekeeping
from services.audit.actions import ACTIONS, THINGS
from services.providers import routes
from services.spending.models import DailyUsage
from services.tasks import requests
from services.tasks.overview.inbox import waiting_for
from services.team.credentials import revoke_token
from tests.api.support import answer, refusal
from tests.scripted_model import call, http_error, say
from tests.team.support import scoped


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
    assert list(waiting_for(maintainer)) == [task]
    links = [browser(one).get(f"/tasks/{task.id}/").text for one in (developer, maintainer)]
    assert [f'href="{page}"' in text for text in links] == [False, True]
    browser(maintainer).post(page, {"dollars": "1.50"})
    assert "limit of $1.50" in work(task).reason
    browser(maintainer).post(page, {"dollars": "9"})
    assert "can go on" in work(task).reason
    assert (list(waiting_for(maintainer)), list(waiting_for(developer))) == ([], [task])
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
    task = ask()
    assert "install's" in task.reason
    assert (list(waiting_for(maintainer)), list(waiting_for(administrator))) == ([], [task])
    DailyUsage.objects.update(day=timezone.now().date().replace(day=1) - timedelta(days=1))
    housekeeping.tidy()
    task.refresh_from_db()
    assert "can go on" in task.reason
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


def test_a_refused_key_is_brought_to_an_administrator(
    browser, administrator, developer, model, ask
):
    model.script(http_error(401))
    task = ask()
    assert list(waiting_for(administrator)) == [task]
    pages = [browser(one).get(f"/tasks/{task.id}/").text for one in (developer, administrator)]
    assert ["Model settings" in page for page in pages] == [False, True]
    assert "1 needs a person" in browser(developer).get("/").text


def test_the_audit_log_tells_what_a_revoked_token_did_and_spent(
    api, browser, administrator, project, developer, model, price, work
):
    price(2)
    model.script(say("Because."))
    bot = scoped(developer, "write")
    body = {"project": project.id, "kind": "ask", "request": "Why?"}
    stopped = answer(bot.send("tasks/", body), 201)["id"]
    answer(bot.send(f"tasks/{stopped}/stop/"))
    answer(bot.send("tasks/", body), 201)
    work()
    revoke_token(developer, developer.tokens.get().id)
    entries = answer(api(administrator).read("audit/", token="write"))["results"]
    assert [(one["action"], one["spent"] and Decimal(one["spent"])) for one in entries] == [
        ("task.created", 2),
        ("task.stopped", None),
        ("task.created", None),
    ]
    page = browser(administrator).get("/settings/audit/", headers={"Accept-Language": "zh"}).text
    assert "停止了任务" in page and "$2.00" in page
    assert {action.partition(".")[0] for action in ACTIONS} == THINGS.keys()
