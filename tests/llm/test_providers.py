"""What Gemini, OpenRouter and Ollama each need beyond the protocol that they resemble."""

import json

import pytest

from services.providers.errors import ContextOverflow, ModelRefused, failure
from services.providers.transcript import ENTRY, Said, ToolResult, ToolSpec
from tests.llm.wire import KEY
from tests.scripted_model import http_error, say
from workers.llm import complete
from workers.llm.replay import Response, chunk, event, json_response

ASKED = Said(text="Hello.")
TOOLS = [ToolSpec(name="read", description="Reads.", parameters={"type": "object"})]


def two_steps(route):
    reply = complete(route, "Be brief.", [ASKED], TOOLS)
    stored = ENTRY.validate_json(ENTRY.dump_json(reply))
    result = ToolResult(call_id=reply.calls[0].id, name="read", text="extends Node")
    complete(route, "Be brief.", [ASKED, stored, result], TOOLS)
    return reply


@pytest.mark.filterwarnings("error::UserWarning")
def test_gemini_gets_its_thought_signature_back(server, route_to):
    def answer(part):
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        used = {"promptTokenCount": 1000, "candidatesTokenCount": 50}
        return Response([event({"candidates": [candidate], "usageMetadata": used})])

    call = {"functionCall": {"name": "read", "args": {"path": "a"}}, "thoughtSignature": "U0lHTkVE"}
    server.script(answer(call), answer({"text": "Done."}))
    reply = two_steps(
        route_to("google:gemini-3.1-pro-preview", url=server.url.removesuffix("/v1") + "/v1beta")
    )
    assert json.loads(reply.calls[0].arguments) == {"path": "a"} and reply.usage.cost > 0
    assert server.paths[0] == "/v1beta/models/gemini-3.1-pro-preview:streamGenerateContent?alt=sse"
    assert server.headers[0]["x-goog-api-key"] == KEY
    assert int(server.headers[0]["x-server-timeout"]) >= 600
    assert server.requests[1]["contents"][1]["parts"][0]["thoughtSignature"] == "U0lHTkVE"


def test_openrouter_is_sent_cache_marks_and_its_reasoning_details(server, route_to):
    detail = {"type": "reasoning.encrypted", "data": "SEALED", "format": "anthropic-claude-v1"}
    call = {
        "index": 0,
        "id": "c",
        "type": "function",
        "function": {"name": "read", "arguments": "{}"},
    }
    pieces = [chunk({"reasoning_details": [detail]}), chunk({"tool_calls": [call]}, "tool_calls")]
    server.script(Response(pieces), say("Done."))
    two_steps(route_to("openrouter:anthropic/claude-sonnet-4.5"))
    system, _, said, result = server.requests[1]["messages"]
    assert "cache_control" in system["content"][-1] and "cache_control" in json.dumps(result)
    assert said["reasoning_details"][0]["data"] == "SEALED"


def test_openrouter_names_the_cause_behind_its_own_message(server, route_to):
    server.script(http_error(400, "Provider returned error", metadata={"raw": "Bad schema."}))
    with pytest.raises(ModelRefused, match="Bad schema"):
        complete(route_to("openrouter:google/gemini-3.1-pro-preview"), "", [ASKED])


def test_ollama_is_never_sent_more_than_its_context_holds(server, route_to, monkeypatch):
    loaded, usual = {"models": [{"name": "qwen3:latest", "context_length": 4096}]}, server.respond
    monkeypatch.setattr(
        server,
        "respond",
        lambda path, *rest: json_response(loaded) if path == "/api/ps" else usual(path, *rest),
    )
    server.script(say("Hello."))
    assert complete(route_to("ollama:qwen3"), "", [ASKED]).text == "Hello."
    with pytest.raises(ContextOverflow, match=r"4,096 tokens.*OLLAMA_CONTEXT_LENGTH"):
        complete(route_to("ollama:qwen3"), "", [Said(text="word " * 4000)])
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "The input token count (2) exceeds the maximum number of tokens allowed (1)."),
        (429, "Request too large for gpt-5 on tokens per min (TPM): Limit 1, Requested 2."),
    ],
)
def test_an_overflow_is_known_in_each_makers_words(route_to, status, words):
    assert isinstance(failure(route_to(), status, {"error": {"message": words}}), ContextOverflow)
