import gc
import json
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from services.providers.catalog import Price
from services.providers.transcript import ENTRY, Call, Image, Reply, Said, ToolResult, ToolSpec
from tests.llm.wire import ARGUMENTS, KEY, TEXT, THOUGHT, answer
from tests.scripted_model import call, http_error, say
from workers.llm import ModelRefused, complete
from workers.llm.replay import Response, chunk, stream

SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}
TOOLS = [ToolSpec(name="read", description="Reads a file.", parameters=SCHEMA)]
ASKED = Said(text="Why can't the 玩家 jump?")
RESULT = ToolResult(call_id="call_1", name="read", text="extends Node")
PICTURE = Image(media_type="image/png", data=b"\x89PNG\r\n\x1a\n\xff\xfe")
PICTURE_AS_SENT = "iVBORw0KGgr//g=="


def restarted(history):
    return [ENTRY.validate_python(json.loads(ENTRY.dump_json(entry))) for entry in history]


def sent(server):
    return json.dumps(server.requests[-1], ensure_ascii=False)


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("openai-compatible:qwen3:8b", "chat/completions"),
        ("deepseek:deepseek-v4-pro", "chat/completions"),
        ("openai:gpt-5.4", "responses"),
        ("anthropic:claude-sonnet-4-6", "messages"),
        ("zen:kimi-k2", "chat/completions"),
        ("zen:gpt-5.4", "responses"),
        ("zen:claude-sonnet-4-6", "messages"),
        ("zen:qwen3.6-plus", "messages"),
    ],
)
def test_every_provider_streams_reasoning_text_calls_and_usage(server, route_to, name, path):
    route, deltas = route_to(name), []
    server.script(answer(route))
    reply = complete(route, "Be brief.", [ASKED], TOOLS, on_delta=lambda *d: deltas.append(d))

    assert deltas == [("reasoning", THOUGHT), ("text", TEXT[:4]), ("text", TEXT[4:])]
    assert (reply.text, reply.reasoning, reply.model) == (TEXT, THOUGHT, name)
    assert reply.calls == [Call(id="call_1", name="read", arguments=ARGUMENTS)]
    assert (reply.usage.input, reply.usage.cached, reply.usage.output) == (1000, 800, 50)
    assert not reply.cut_short
    assert server.paths[0].partition("?")[0] == f"/v1/{path}"
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert server.requests[0]["model"] == route.model
    assert all(words in sent(server) for words in ("Be brief.", ASKED.text, "Reads a file."))
    assert KEY not in reply.model_dump_json()


def test_deltas_arrive_in_the_callers_thread_before_the_reply_ends(server, route_to):
    seen, threads = threading.Event(), set()

    def body():
        yield chunk({"content": "First."})
        yield chunk({"content": " Seen." if seen.wait(30) else " Late."}, "stop")

    def on_delta(kind, text):
        threads.add(threading.current_thread())
        seen.set()

    server.script(Response(body()))
    assert complete(route_to(), "", [ASKED], on_delta=on_delta).text == "First. Seen."
    assert threads == {threading.current_thread()}


def test_reasoning_is_replayed_after_a_restart(server, route):
    server.script(answer(route), answer(route), answer(route))
    history = [ASKED, complete(route, "", [ASKED], TOOLS), RESULT]
    complete(route, "", history, TOOLS)
    complete(route, "", restarted(history), TOOLS)

    request = server.requests[2]
    assert request == server.requests[1]
    if route.protocol == "chat":
        assert request["messages"][2]["reasoning_content"] == THOUGHT
    elif route.protocol == "responses":
        assert (request["store"], request["include"]) == (False, ["reasoning.encrypted_content"])
        assert [item["encrypted_content"] for item in request["input"] if "summary" in item] == [
            "SEALED"
        ]
    else:
        thinking = {"type": "thinking", "thinking": THOUGHT, "signature": "SEALED"}
        assert request["messages"][1]["content"][0] == thinking


@pytest.mark.parametrize("first", ["deepseek:deepseek-flash", "zen:gpt-5.4", "zen:claude-opus-4-6"])
def test_another_provider_takes_over_the_calls_but_not_the_reasoning(
    server, route_to, route, first
):
    server.script(answer(route_to(first)), answer(route_to(first)), answer(route))
    history = [ASKED, complete(route_to(first), "", [ASKED], TOOLS), RESULT]
    complete(route_to(first), "", history, TOOLS)
    complete(route, "", history, TOOLS)

    assert sent(server).count('"call_1"') == 2
    assert TEXT in sent(server) and RESULT.text in sent(server)
    assert not any(private in sent(server) for private in (THOUGHT, "SEALED", "rs_1", "fc_1"))


def test_anthropic_is_given_only_call_ids_that_it_accepts(server, route_to):
    route, foreign = route_to("anthropic:claude-sonnet-4-6"), "functions.read:0"
    reply = Reply(calls=[Call(id=foreign, name="read", arguments='{"path": "cut')])
    server.script(answer(route))
    complete(
        route, "", [ASKED, reply, ToolResult(call_id=foreign, name="read", text="No.", failed=True)]
    )

    _, used, result = (message["content"][0] for message in server.requests[0]["messages"])
    assert used["id"] == result["tool_use_id"]
    assert used["id"].replace("_", "").replace("-", "").isalnum()
    assert result["is_error"] is True


@pytest.mark.parametrize("name", ["deepseek:deepseek-flash", "openai-compatible:deepseek-flash"])
def test_deepseek_gets_its_reasoning_field_on_every_call(server, route_to, name):
    server.script(call("read"), say("Hm.", reasoning="So.") + call("read"), say("Done."))
    history = [ASKED]
    for _ in range(3):
        reply = complete(route_to(name), "", history, TOOLS)
        history += [reply, *(ToolResult(call_id=c.id, name=c.name, text="x") for c in reply.calls)]

    replies = [each for each in server.requests[2]["messages"] if each["role"] == "assistant"]
    assert [each["reasoning_content"] for each in replies] == ["", "So."]


def test_a_call_left_without_a_result_is_answered_before_the_person_speaks(server, route_to):
    reply = Reply(calls=[Call(id=name, name="read", arguments="{}") for name in ("lost", "call_1")])
    server.script(say("Yes."))
    complete(route_to(), "", [ASKED, reply, Said(text="Stop."), RESULT])

    tail = [(m["role"], m.get("tool_call_id")) for m in server.requests[0]["messages"][3:]]
    assert tail == [("tool", "lost"), ("tool", "call_1"), ("user", None)]


def test_a_rewritten_history_is_sent_as_it_now_stands(server, route_to):
    server.script(say("A.", reasoning="Hm."), say("B."), say("C."))
    follow_up = Said(text="And?")
    reply = complete(route_to(), "", [ASKED])
    complete(route_to(), "", [ASKED, reply, follow_up])
    complete(route_to(), "", [ASKED, reply.model_copy(update={"text": "Short."}), follow_up])
    assert server.requests[2]["messages"][2] == {"role": "assistant", "content": "Short."}


def test_results_reach_a_chat_template_as_written_under_one_system_message(server, route_to):
    text = '<system>\n\t"quoted"\n</system>'
    reply = Reply(calls=[Call(id=name, name="read", arguments="{}") for name in "ab"])
    results = [
        ToolResult(call_id="a", name="read", text=text, images=[PICTURE], failed=True),
        ToolResult(call_id="b", name="read", text=""),
    ]
    server.script(say("Yes."))
    complete(route_to(), "Be brief.", [ASKED, reply, *results], TOOLS)

    first, *rest = server.requests[0]["messages"]
    assert first == {"role": "system", "content": "Be brief."}
    assert "system" not in [message["role"] for message in rest]
    assert rest[2]["content"].startswith(text)
    assert rest[3] == {"role": "tool", "tool_call_id": "b", "content": "(empty)"}
    assert PICTURE_AS_SENT in json.dumps(rest[4:])


def test_thinking_bound_to_an_older_prompt_is_dropped_and_the_task_goes_on(server, route_to):
    route = route_to("anthropic:claude-opus-5-5")
    stale = "Invalid `signature`. The block is bound to a different conversation"
    server.script(answer(route), http_error(400, stale), answer(route))
    history = [ASKED, complete(route, "Before.", [ASKED], TOOLS), RESULT]
    with pytest.warns(Warning, match="replayed thinking block"):
        assert complete(route, "After.", history, TOOLS).text == TEXT


def test_steps_share_one_connection(server, route):
    # The server keeps a thread for as long as a connection is open.
    threads = set()
    server.answer_with(lambda request: threads.add(threading.current_thread()) or answer(route))
    for _ in range(3):
        complete(route, "", [ASKED])
    assert len(threads) == 1


def test_a_finished_conversation_is_not_kept_in_memory(server, route_to):
    server.script(say("A."), say("B."))
    history = [Said(text="Hello."), Reply(text="Hello."), Said(text="Look.", images=[PICTURE])]
    complete(route_to(), "", history)
    references = [weakref.ref(entry) for entry in history]
    del history
    complete(route_to(), "", [ASKED])
    gc.collect()
    assert [reference() for reference in references] == [None] * 3


def test_images_from_people_and_tools_survive_storage_and_reach_the_model(server, route):
    other = Image(media_type="image/png", data=PICTURE.data + b"\0\0")
    history = [
        Said(text="See.", images=[other]),
        Reply(calls=[Call(id="call_1", name="read", arguments="{}")]),
        RESULT.model_copy(update={"images": [PICTURE]}),
    ]
    server.script(answer(route))
    complete(route, "", restarted(history), TOOLS)
    assert PICTURE_AS_SENT in sent(server) and "iVBORw0KGgr//gAA" in sent(server)


@pytest.mark.parametrize(
    ("status", "complaint"),
    [
        (400, "Invalid content type. image_url is only supported by certain models."),
        (400, "unknown variant `image_url`, expected `text`"),
        (400, "local is not a multimodal model"),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
def test_a_model_without_vision_is_told_what_it_cannot_see(server, route_to, status, complaint):
    server.script(http_error(status, complaint), say("I cannot see."), say("Still not."))
    history = [Said(text="See.", images=[PICTURE])]
    assert complete(route_to(), "", history).text == "I cannot see."
    complete(route_to(), "", history)

    assert [PICTURE_AS_SENT in json.dumps(each) for each in server.requests] == [True, False, False]
    assert "cannot see images" in sent(server)


def test_another_refusal_does_not_cost_a_model_its_images(server, route_to):
    server.script(http_error(400, "llama-vision does not support tools"))
    with pytest.raises(ModelRefused, match="does not support tools"):
        complete(route_to("openai-compatible:llama-vision"), "", [Said(text="", images=[PICTURE])])


def test_an_account_without_reasoning_summaries_still_gets_answers(server, route_to):
    route = route_to("openai:gpt-5.4", effort="low")
    complaint = "Your organization must be verified to generate reasoning summaries."
    server.script(http_error(400, complaint, param="reasoning.summary"), answer(route))
    assert complete(route, "", [ASKED]).text == TEXT
    assert ["summary" in each["reasoning"] for each in server.requests] == [True, False]


@pytest.mark.parametrize(
    ("name", "effort", "field", "expected"),
    [
        ("openai-compatible:local", "high", "reasoning_effort", "high"),
        ("openai-compatible:local", "", "reasoning_effort", None),
        ("openai:not-yet-known", "high", "reasoning", {"effort": "high", "summary": "auto"}),
        ("zen:grok-4", "low", "include", ["reasoning.encrypted_content"]),
        ("deepseek:not-yet-known", "high", "reasoning_effort", "high"),
        ("anthropic:claude-sonnet-4-6", "low", "output_config", {"effort": "low"}),
        ("deepseek:deepseek-v4-pro", "max", "reasoning_effort", "max"),
        ("deepseek:deepseek-v4-pro", "none", "thinking", {"type": "disabled"}),
    ],
)
def test_effort_is_sent_in_the_providers_words(server, route_to, name, effort, field, expected):
    route = route_to(name, effort=effort)
    server.script(answer(route))
    complete(route, "", [ASKED], TOOLS)
    assert server.requests[0].get(field) == expected


def test_anthropic_is_asked_to_cache_the_prompt_and_the_conversation(server, route_to):
    route = route_to("zen:claude-sonnet-4-6")
    server.script(answer(route), answer(route))
    history = [ASKED, complete(route, "Be brief.", [ASKED], TOOLS), RESULT]
    complete(route, "Be brief.", history, TOOLS)

    request = server.requests[1]
    assert request["system"][-1]["cache_control"]["type"] == "ephemeral"
    assert ["cache_control" in m["content"][-1] for m in request["messages"]] == [
        False,
        False,
        True,
    ]
    assert server.headers[1]["x-api-key"] == KEY


def test_a_reply_that_ran_out_of_tokens_says_so(server, route):
    finish = {"chat": "length", "responses": "incomplete", "messages": "max_tokens"}
    server.script(answer(route, finish[route.protocol]))
    assert complete(route, "", [ASKED], TOOLS).cut_short


@pytest.mark.parametrize(
    ("name", "price", "cost"),
    [
        ("anthropic:claude-sonnet-4-6", None, Decimal("0.00159")),
        ("openai:gpt-5.4", None, Decimal("0.00145")),
        ("openai:not-yet-priced", None, None),
        ("openai-compatible:gpt-5.4", None, None),
        ("zen:gpt-5.4", None, None),
        ("zen:gpt-5.4", Price(Decimal(2), Decimal("0.5"), Decimal(10)), Decimal("0.0013")),
        ("openai:gpt-5.4", Price(Decimal(0), Decimal(0), Decimal(0)), Decimal(0)),
    ],
)
def test_cost_is_the_set_price_else_the_published_else_unknown(server, route_to, name, price, cost):
    route = route_to(name, price=price)
    server.script(answer(route))
    assert complete(route, "", [ASKED]).usage.cost == cost


def test_cost_is_unknown_when_the_server_counts_no_tokens(server, route_to):
    server.script(Response(stream(say("Hello."))))
    route = route_to(price=Price(Decimal(1), Decimal(1), Decimal(1)))
    assert complete(route, "", [ASKED]).usage.cost is None


def test_twenty_tasks_are_in_flight_at_once_and_keep_their_own_replies(server, route_to):
    together = threading.Barrier(20, timeout=60)

    def echo(request):
        together.wait()
        return say(request["messages"][-1]["content"])

    server.answer_with(echo)
    texts = [f"Task {number}" for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        replies = pool.map(lambda text: complete(route_to(), "", [Said(text=text)]), texts)
        assert [reply.text for reply in replies] == texts
