from decimal import Decimal

import pytest
from cryptography.fernet import Fernet
from django.core import serializers

from services.accounts.models import User
from services.errors import Forbidden
from services.providers import connection
from services.providers.catalog import Price, Route
from services.providers.errors import ModelRefused, ModelUnavailable
from services.providers.models import ModelChoice
from services.providers.routes import (
    NoModel,
    clear_model,
    clear_price,
    current_settings,
    model_problem,
    route_for,
    save_model,
    save_price,
)
from services.providers.transcript import Said
from tests.llm.wire import KEY, answer
from tests.scripted_model import ScriptedModel, held, http_error, say
from workers.llm import complete
from workers.llm.replay import Response, event
from workspace.errors import BadInput

pytestmark = pytest.mark.django_db
HOSTED = {"provider": "openai-compatible", "model": "big", "url": "https://models.test/v1"}


@pytest.fixture
def administrator():
    return User.objects.create_superuser("administrator")


@pytest.fixture
def environment(monkeypatch):
    def set_all(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_all


def test_with_no_model_the_message_says_what_to_do(environment):
    environment(PLAYPROOF_MODEL="")
    with pytest.raises(NoModel, match="PLAYPROOF_MODEL=provider:model"):
        route_for("planner")
    assert "Verification works without one" in model_problem()


def test_the_environment_sets_a_model_that_answers(server, environment):
    environment(**server.environment)
    server.script(say("Hello."))
    assert complete(route_for("answerer"), "", [Said(text="Hello?")]).text == "Hello."
    assert model_problem() == ""


def test_what_the_environment_sets_wins_and_is_read_only(administrator, environment):
    save_model(administrator, **HOSTED, key="stored-key")
    environment(PLAYPROOF_MODEL="anthropic:claude-x", PLAYPROOF_MODEL_KEY=f"{KEY}\r\n")

    assert route_for("planner") == Route(
        "anthropic", "claude-x", "https://api.anthropic.com/v1", KEY
    )
    assert [setting.locked for setting in current_settings()] == [True] + [False] * 5
    for change in (lambda: save_model(administrator, **HOSTED), lambda: clear_model(administrator)):
        with pytest.raises(BadInput, match="PLAYPROOF_MODEL sets"):
            change()


@pytest.mark.parametrize(
    ("model", "url", "cause"),
    [
        ("gpt-5.4", "", "provider must be one of"),
        ("openai:", "", "Name the model"),
        ("openai-compatible:big", "", "PLAYPROOF_MODEL_URL"),
        ("openai-compatible:big", "http://models.test/v1", "PLAYPROOF_HTTP_HOSTS"),
        ("zen:gemini-3-pro", "", "Gemini"),
    ],
)
def test_a_mistake_in_the_environment_is_explained(environment, model, url, cause):
    environment(PLAYPROOF_MODEL=model, PLAYPROOF_MODEL_URL=url)
    assert cause in model_problem()
    assert cause in current_settings()[0].problem


def test_a_role_has_its_own_model_and_shares_a_key_only_with_the_same_service(administrator):
    save_model(administrator, **HOSTED, key=KEY)
    save_model(administrator, "briefer", **HOSTED | {"model": "small"}, effort="low")
    save_model(administrator, "reviewer", **HOSTED | {"url": "https://other.test/v1"})

    routes = [route_for(role) for role in ("planner", "briefer", "reviewer")]
    assert [(route.model, route.effort, route.key) for route in routes] == [
        ("big", "", KEY),
        ("small", "low", KEY),
        ("big", "", ""),
    ]
    clear_model(administrator, "briefer")
    assert route_for("briefer").model == "big"


def test_the_environment_sets_a_model_for_one_role(server, environment):
    environment(**server.environment, PLAYPROOF_MODEL_EFFORT="high")
    environment(PLAYPROOF_MODEL_REVIEWER="openai-compatible:qwen3:8b")
    environment(PLAYPROOF_MODEL_BRIEFER="deepseek:deepseek-flash")

    key = server.environment["PLAYPROOF_MODEL_KEY"]
    assert route_for("planner").effort == "high"
    assert route_for("reviewer") == Route("openai-compatible", "qwen3:8b", server.url, key)
    assert route_for("briefer") == Route("deepseek", "deepseek-flash", "https://api.deepseek.com")


def test_a_key_is_encrypted_and_never_read_back(administrator):
    save_model(administrator, **HOSTED, key=KEY)
    stored = serializers.serialize("json", ModelChoice.objects.all())
    assert KEY not in stored + repr(current_settings()) + repr(route_for("planner"))
    assert current_settings()[0].has_key


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ({"model": "small"}, True),
        ({"url": "https://MODELS.test:443/v2"}, True),
        ({"key": ""}, False),
        ({"provider": "openai"}, False),
        ({"url": "https://other.test/v1"}, False),
        ({"url": "https://models.test:8443/v1"}, False),
        ({"url": "http://models.test/v1", "allow_http": True}, False),
    ],
)
def test_a_key_is_dropped_when_the_provider_or_origin_changes(administrator, change, kept):
    save_model(administrator, **HOSTED, key=KEY)
    save_model(administrator, **HOSTED | change)
    assert route_for("planner").key == (KEY if kept else "")


def test_a_database_restored_without_its_keys_says_so_and_can_be_mended(administrator, settings):
    save_model(administrator, **HOSTED, key=KEY)
    settings.ENCRYPTION_KEY = Fernet.generate_key()
    assert "enter the key again" in model_problem()
    assert current_settings()[0].model == "big"
    save_model(administrator, **HOSTED, key="another-key")
    assert route_for("planner").key == "another-key"


@pytest.mark.parametrize(
    ("given", "used"),
    [
        (" http://localhost:11434/v1/ ", "http://localhost:11434/v1"),
        ("http://[::1]:8080/v1/chat/completions", "http://[::1]:8080/v1"),
        ("http://gpu.test:8080/v1", "http://gpu.test:8080/v1"),
    ],
)
def test_plain_http_goes_to_loopback_and_to_named_hosts(administrator, environment, given, used):
    environment(PLAYPROOF_HTTP_HOSTS="other.test, GPU.test")
    save_model(administrator, **HOSTED | {"url": given})
    assert route_for("planner").url == used


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"url": "http://models.test/v1"}, "unencrypted"),
        ({"url": "http://localhost.models.test/v1"}, "unencrypted"),
        ({"url": "localhost:11434"}, "must be a URL"),
        ({"url": "https://models.test:port/v1"}, "must be a URL"),
        ({"url": "https://[models/v1"}, "must be a URL"),
        ({"url": f"https://user:{KEY}@models.test/v1"}, "password"),
        ({"url": f"https://models.test/v1?key={KEY}"}, "query"),
        ({"key": f"{KEY}\nX-Other: 1"}, "line break"),
        ({"key": f"{KEY}…"}, "character"),
        ({"model": "m" * 201}, "at most 200"),
        ({"effort": "utmost"}, "effort"),
        ({"role": "tester"}, "role"),
    ],
)
def test_a_bad_setting_is_refused_and_the_old_one_kept(administrator, change, cause):
    save_model(administrator, **HOSTED, key=KEY)
    before = route_for("planner")
    with pytest.raises(BadInput, match=cause) as raised:
        save_model(administrator, **HOSTED | change)
    assert KEY not in str(raised.value)
    assert route_for("planner") == before


@pytest.mark.parametrize(
    "act",
    [
        lambda user: save_model(user, **HOSTED),
        clear_model,
        lambda user: save_price(user, "zen", "big", input=Decimal(1), output=Decimal(1)),
        lambda user: clear_price(user, "zen", "big"),
        connection.list_models,
        connection.test_connection,
    ],
)
def test_only_an_administrator_sets_up_models(act):
    with pytest.raises(Forbidden):
        act(User.objects.create_user("maintainer"))


def test_a_price_applies_also_to_a_model_from_the_environment(administrator, environment):
    environment(PLAYPROOF_MODEL="zen:opencode/big")
    save_price(administrator, "zen", "big", input=Decimal("0.3"), output=Decimal(2))
    for bad in ("-1", "NaN", "1e30"):
        with pytest.raises(BadInput):
            save_price(administrator, "zen", "big", input=Decimal(bad), output=Decimal(2))
    assert route_for("planner").price == Price(Decimal("0.3"), Decimal("0.3"), Decimal(2))
    clear_price(administrator, "zen", "big")
    assert route_for("planner").price is None


def save(user, route):
    save_model(user, provider=route.provider, model=route.model, url=route.url, key=route.key)


def test_a_connection_is_tested_as_a_task_would_use_it(administrator, server, route):
    save(administrator, route)
    server.script(answer(route), answer(route))
    assert f"{route.name} answered" in connection.test_connection(administrator)
    complete(route, "", [Said(text="Hello.")])

    assert server.paths[0] == server.paths[1].partition("?")[0]
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert server.requests[0]["tools"]


@pytest.mark.parametrize(
    ("response", "kind", "words"),
    [
        (http_error(401, f"Bad key {KEY}"), ModelRefused, r"refused. Bad key \[key\]"),
        (http_error(500, "tools param requires --jinja flag"), ModelUnavailable, "--jinja"),
        (Response([event({"error": {"code": "insufficient_quota"}})]), ModelRefused, "quota"),
        (Response([b"<html>"], 200, {}), ModelRefused, "Check the address"),
        (held(say("Never.")), ModelUnavailable, "No answer"),
    ],
)
def test_a_failed_connection_test_names_the_cause(
    administrator, server, route_to, monkeypatch, response, kind, words
):
    if isinstance(response, held):
        monkeypatch.setattr(connection, "PATIENCE", 0.2)
    save(administrator, route_to())
    server.script(response)
    with pytest.raises(kind, match=words):
        connection.test_connection(administrator)


def test_models_are_listed_before_one_is_chosen(administrator, server):
    draft = {"provider": "openai-compatible", "url": server.url}
    assert connection.list_models(administrator, **draft) == ["recorded"]
    assert not ModelChoice.objects.exists()


def test_trying_another_server_does_not_send_it_the_stored_key(administrator, server, route_to):
    save(administrator, route_to())
    with ScriptedModel() as other:
        for each in (server, other):
            each.script(say("OK."))
            connection.test_connection(administrator, **HOSTED | {"url": each.url})
    assert KEY in str(server.headers)
    assert KEY not in str(other.headers)
