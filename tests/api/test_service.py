"""Health, the schema and the model settings."""

import re
from io import StringIO

from django.core.management import call_command
from django.db import OperationalError, connection

from tests.api.support import answer, refusal
from tests.scripted_model import say


def test_health_follows_the_database(client, db):
    def unreachable(*_):
        raise OperationalError("down")

    assert answer(client.get("/healthz")) == {"status": "ok"}
    with connection.execute_wrapper(unreachable):
        refusal(client.get("/healthz"), 503)


def test_the_schema_is_valid_without_warnings_and_open_to_all(client):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=StringIO())
    assert "/api/v1/tasks/{id}/events/" in answer(client.get("/api/schema/?format=json"))["paths"]
    assert client.get("/api/schema/?format=other").status_code == 404


def test_the_docs_load_nothing_from_elsewhere(client):
    sources = re.findall(r'(?:src|href)="([^"]+)"', client.get("/api/docs/").text)
    assert len(sources) > 3
    for source in sources:
        assert source.startswith("/")
        assert client.get(source).status_code == 200


def test_a_model_key_goes_in_and_never_comes_out(api, administrator, maintainer):
    client, choice = api(administrator), {"provider": "openai", "model": "one"}
    assert "No model is set" in answer(client.read("models/"))["problem"]
    saved = client.send("models/default/", choice | {"key": "sk-private"}, "PUT")
    assert "sk-private" not in saved.text
    changed = answer(client.send("models/default/", choice | {"model": "two"}, "PUT"))
    assert changed["problem"] == ""
    assert (changed["roles"][0]["model"], changed["roles"][0]["has_key"]) == ("two", True)

    refusal(api(maintainer).read("models/"), 403)
    assert client.send("models/default/", method="DELETE").status_code == 204
    assert not answer(client.read("models/"))["roles"][0]["has_key"]


def test_the_environment_locks_a_model(api, administrator, model):
    choice = {"provider": "openai", "model": "one"}
    refused = api(administrator).send("models/default/", choice, "PUT")
    assert "PLAYPROOF_MODEL" in refusal(refused, 400)


def test_an_administrator_tries_the_model(api, administrator, maintainer, model):
    model.script(say("Ready."))
    refusal(api(maintainer).read("models/default/available/"), 403)
    assert answer(api(administrator).read("models/default/available/"))["models"]
    assert answer(api(administrator).send("models/default/test/"))["result"]
    assert len(model.requests) == 1
