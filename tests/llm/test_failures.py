import logging
import socket
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from services.providers.transcript import Said
from tests.llm.wire import KEY, STREAMS, answer, named
from tests.scripted_model import ScriptedModel, cut, held, http_error, say
from workers.llm import ContextOverflow, ModelRefused, ModelUnavailable, complete
from workers.llm.replay import Response, chunk, event, json_response
from workspace.cancellation import Cancellation
from workspace.errors import Cancelled

ASKED = [Said(text="Hello.")]


def test_a_stream_cut_off_anywhere_before_its_end_is_no_reply(server, route):
    events = STREAMS[route.protocol]()
    last_needed = len(events) - {"chat": 3, "responses": 1, "messages": 2}[route.protocol]
    for length in range(last_needed + 1):
        server.script(Response(events[:length]))
        with pytest.raises(ModelUnavailable):
            complete(route, "", ASKED)


def test_a_dropped_connection_can_be_tried_again(server, route):
    def body():
        yield from STREAMS[route.protocol]()[:3]
        raise ConnectionResetError

    server.script(Response(body()), answer(route))
    with pytest.raises(ModelUnavailable):
        complete(route, "", ASKED)
    assert complete(route, "", ASKED).calls


def test_a_rate_limit_is_tried_once_and_names_the_wait(server, route):
    server.script(http_error(429, "Slow down.", retry_after=7))
    with pytest.raises(ModelUnavailable, match="Slow down") as raised:
        complete(route, "", ASKED)
    assert (raised.value.retry_after, len(server.requests)) == (7, 1)


@pytest.mark.parametrize(
    ("response", "kind", "words"),
    [
        (http_error(429, "Pay up.", code="insufficient_quota"), ModelRefused, "quota: Pay up"),
        (http_error(429, code="project_spend_limit_exceeded"), ModelRefused, "quota"),
        (http_error(402, "Insufficient Balance"), ModelRefused, "credit"),
        (http_error(400, "Your credit balance is too low"), ModelRefused, "out of credit"),
        (http_error(400, code="context_length_exceeded"), ContextOverflow, "too long"),
        (http_error(400, "The maximum context length is 8192"), ContextOverflow, "8192"),
        (http_error(400, "prompt is too long: 200082 tokens"), ContextOverflow, "200082"),
        (http_error(400, type="exceed_context_size_error", n_ctx=4096), ContextOverflow, "long"),
        (Response([b"<h1>Too Large</h1>"], 413, {}), ContextOverflow, "too long"),
        (http_error(401), ModelRefused, "key was refused"),
        (http_error(404, "No such model."), ModelRefused, "not found"),
        (http_error(400, "Bad tools."), ModelRefused, "Bad tools"),
        (http_error(500), ModelUnavailable, "Scripted failure"),
        (http_error(529, "Overloaded", type="overloaded_error"), ModelUnavailable, "Overloaded"),
        (Response([b"Bad Gateway " * 9999], 502, {}), ModelUnavailable, "Bad Gateway"),
        (http_error(200, "Upstream is down."), ModelUnavailable, "Upstream is down"),
        (http_error(200, "No key.", code=401), ModelRefused, "key was refused"),
        (Response([b"<html>"], 200, {"Content-Type": "text/html"}), ModelRefused, "address"),
        (json_response({"choices": []}), ModelRefused, "streaming"),
        (Response([b"data: {not json\n\n"]), ModelUnavailable, None),
        (Response([b"data: [1]\n\n"]), ModelUnavailable, None),
    ],
)
def test_a_failure_says_whose_it_is(server, route, response, kind, words):
    server.script(response)
    with pytest.raises(kind, match=words) as raised:
        complete(route, "", ASKED)
    assert len(server.requests) == 1
    assert len(str(raised.value)) < 700


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (
            {"type": "overloaded_error", "code": "server_error", "message": "Busy."},
            ModelUnavailable,
        ),
        ({"type": "billing_error", "code": "insufficient_quota", "message": "Pay."}, ModelRefused),
        ({"code": "context_length_exceeded", "message": "prompt is too long"}, ContextOverflow),
    ],
)
def test_an_error_in_the_middle_of_a_stream_is_raised(server, route, error, kind):
    ending = {
        "chat": [event({"error": error})],
        "responses": named(
            [
                {
                    "type": "response.failed",
                    "response": {"id": "resp_1", "status": "failed", "output": [], "error": error},
                }
            ]
        ),
        "messages": named([{"type": "error", "error": error}]),
    }
    server.script(Response(STREAMS[route.protocol]()[:3] + ending[route.protocol]))
    with pytest.raises(kind, match=error["message"]):
        complete(route, "", ASKED)


@pytest.mark.parametrize(
    ("finish", "kind"),
    [
        ("content_filter", ModelRefused),
        ("error", ModelUnavailable),
        ("insufficient_system_resource", ModelUnavailable),
    ],
)
def test_a_reply_that_the_provider_broke_off_is_no_reply(server, route_to, finish, kind):
    server.script(Response([chunk({"content": "Half"}), chunk({}, finish)]))
    with pytest.raises(kind):
        complete(route_to(), "", ASKED)


def test_a_server_that_is_down_is_named(route_to):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        with pytest.raises(ModelUnavailable, match=url):
            complete(route_to(url=url), "", ASKED)


def test_a_redirect_is_not_followed(server, route):
    with ScriptedModel() as elsewhere:
        server.script(Response([], 307, {"Location": f"{elsewhere.url}/chat/completions"}))
        with pytest.raises(ModelRefused, match="redirects"):
            complete(route, "", ASKED)


def test_a_silent_server_is_given_up_on(server, route, monkeypatch):
    monkeypatch.setattr("workers.llm.clients.LONGEST_SILENCE", 0.2)
    over = threading.Event()

    def body():
        yield STREAMS[route.protocol]()[0]
        over.wait(60)

    server.script(Response(body()))
    with pytest.raises(ModelUnavailable, match="silent"):
        complete(route, "", ASKED)
    over.set()


def test_an_answer_that_never_ends_is_given_up_on(server, route_to, monkeypatch):
    monkeypatch.setattr("workers.llm.adapter.LONGEST_REPLY", 0.2)
    server.script(held(say("Never.")))
    with pytest.raises(ModelRefused, match="not finished"):
        complete(route_to(), "", ASKED)


def test_keep_alive_comments_are_not_silence(server, route_to, monkeypatch):
    monkeypatch.setattr("workers.llm.clients.LONGEST_SILENCE", 2)
    server.script(gate := held(say("At last.")))
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(complete, route_to(), "", ASKED)
        gate.wait_until_asked()
        threading.Timer(2.2, gate.release).start()
        assert reply.result().text == "At last."


def test_cancelling_a_wait_hangs_up(server, route):
    server.script(gate := held(say("Never.")))
    cancellation = Cancellation()
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(complete, route, "", ASKED, cancellation=cancellation)
        gate.wait_until_asked()
        cancellation.request()
        with pytest.raises(Cancelled):
            reply.result(30)
    assert gate.abandoned.wait(30)


def test_cancelling_in_mid_stream_hangs_up_and_says_no_more(server, route):
    gate, cancellation, deltas = held(say("Never.")), Cancellation(), []

    def body():
        yield from STREAMS[route.protocol]()[:-3]
        yield from gate.body()

    def on_delta(kind, text):
        deltas.append(text)
        gate.wait_until_asked()
        cancellation.request()

    server.script(Response(body()))
    with pytest.raises(Cancelled):
        complete(route, "", ASKED, on_delta=on_delta, cancellation=cancellation)
    assert len(deltas) == 1
    assert gate.abandoned.wait(30)


def test_a_key_that_the_server_quotes_reaches_no_error_or_log(server, route, caplog):
    caplog.set_level(logging.DEBUG)
    server.script(http_error(401, f"Incorrect API key provided: {KEY}"))
    with pytest.raises(ModelRefused, match="Incorrect API key") as raised:
        complete(route, "", ASKED)
    shown = "".join(traceback.format_exception(raised.value)) + caplog.text + repr(route)
    assert KEY not in shown


def test_other_keys_and_proxies_in_the_environment_are_not_used(server, route, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "someone-elses")
    with ScriptedModel() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.script(answer(route))
        complete(replace(route, key=""), "", ASKED)
    assert "someone-elses" not in str(server.headers)


def test_an_unscripted_request_fails_at_once_and_fails_the_test(route_to):
    with pytest.raises(AssertionError, match="Unscripted request 2"), ScriptedModel() as model:
        model.script(cut(say("Half")))
        for kind in (ModelUnavailable, ModelRefused):
            with pytest.raises(kind):
                complete(route_to(url=model.url), "", ASKED)
