import json

import pytest

from services.providers.transcript import ENTRY, Said, ToolResult
from tests.scripted_model import call
from workers.llm import complete
from workers.llm.replay import Response, chunk, event

ASKED = [Said(text="Hello.")]
A, B = '{"path": "a"}', '{"path": "b"}'


def piece(index=None, id=None, name=None, arguments=None):
    function = {k: v for k, v in {"name": name, "arguments": arguments}.items() if v is not None}
    fields = {"index": index, "id": id, "function": function}
    return {key: value for key, value in fields.items() if value is not None}


def calls(*pieces):
    return Response([*(chunk({"tool_calls": [each]}) for each in pieces), chunk({}, "stop")])


TWO_READS = {
    "split": [
        *(piece(0, "x", "read", ""), piece(0, arguments=A[:4]), piece(0, arguments=A[4:])),
        *(piece(1, "y", "read"), piece(1, arguments=B)),
    ],
    "interleaved": [
        *(piece(0, "x", "read", A[:4]), piece(1, "y", "read", B[:4])),
        *(piece(0, arguments=A[4:]), piece(1, arguments=B[4:])),
    ],
    "counted from one": [piece(1, "x", "read", A), piece(2, "y", "read", B)],
    "always index zero": [piece(0, "x", "read", A), piece(0, "y", "read", B)],
    "no index": [
        *(piece(None, "x", "read", A[:4]), piece(arguments=A[4:])),
        piece(None, "y", "read", B),
    ],
    "no index, interleaved by id": [
        *(piece(None, "x", "read", A[:4]), piece(None, "y", "read", B[:4])),
        *(piece(None, "x", None, A[4:]), piece(None, "y", None, B[4:])),
    ],
    "no ids": [piece(0, None, "read", A), piece(1, None, "read", B)],
    "empty ids and no index": [piece(None, "", "read", A), piece(None, "", "read", B)],
    "index zero and no ids": [
        *(piece(0, None, "read"), piece(0, arguments=A)),
        *(piece(0, None, "read"), piece(0, arguments=B)),
    ],
    "one id for all": [piece(0, "x", "read", A), piece(1, "x", "read", B)],
    "id and name repeated": [
        *(piece(0, "x", "read", A[:4]), piece(0, "x", "read", A[4:]), piece(0, "x", "read", "")),
        piece(1, "y", "read", B),
    ],
    "blank id and name on later pieces": [
        *(piece(0, "x", "read", A[:4]), piece(0, "", "", A[4:])),
        piece(1, "y", "read", B),
    ],
    "a new id on each piece": [
        *(piece(0, "x", "read", A[:4]), piece(0, "z", None, A[4:])),
        piece(1, "y", "read", B),
    ],
    "a new index on each piece": [
        *(piece(0, "x", "read"), piece(1, arguments=A)),
        *(piece(2, "y", "read"), piece(3, arguments=B)),
    ],
    "name in pieces": [piece(0, "x", "re"), piece(0, None, "ad", A), piece(1, "y", "read", B)],
    "id before name": [
        *(piece(0, "x"), piece(0, None, "read", A)),
        *(piece(1, "y"), piece(1, None, "read", B)),
    ],
    "arguments as objects": [
        piece(0, "x", "read", {"path": "a"}),
        piece(1, "y", "read", {"path": "b"}),
    ],
}


@pytest.mark.parametrize("pieces", TWO_READS.values(), ids=TWO_READS)
def test_two_calls_come_out_as_two_however_they_are_streamed(server, route_to, pieces):
    server.script(calls(*pieces))
    reply = complete(route_to(), "", ASKED)
    assert [(each.name, each.arguments) for each in reply.calls] == [("read", A), ("read", B)]
    assert len({each.id for each in reply.calls} - {""}) == 2


def test_an_id_from_an_earlier_reply_is_replaced(server, route_to):
    server.script(*[calls(piece(0, "call_0", "verify"))] * 2)
    first = complete(route_to(), "", ASKED)
    result = ToolResult(call_id="call_0", name="verify", text="Passed.")
    [second] = complete(route_to(), "", [*ASKED, first, result]).calls
    assert (first.calls[0].id, second.arguments) == ("call_0", "{}")
    assert second.id != "call_0"


def test_malformed_arguments_are_handed_over_as_written(server, route_to):
    server.script(calls(piece(0, "x", "read", "{'path': a")))
    assert complete(route_to(), "", ASKED).calls[0].arguments == "{'path': a"


def test_a_signature_on_a_call_is_sent_back(server, route_to):
    signature = {"google": {"thought_signature": "SEALED"}}
    server.script(*[calls(piece(None, "x", "read", A) | {"extra_content": signature})] * 2)
    reply = ENTRY.validate_json(complete(route_to(), "", ASKED).model_dump_json())
    complete(route_to(), "", [*ASKED, reply, ToolResult(call_id="x", name="read", text="")])
    assert server.requests[1]["messages"][2]["tool_calls"][0]["extra_content"] == signature


@pytest.mark.parametrize(
    "deltas",
    [
        [{"reasoning": "Hm."}, {"content": "Yes."}],
        [
            {"reasoning_content": "Hm.", "content": ""},
            {"reasoning_content": None, "content": "Yes."},
        ],
        [{"content": text} for text in ("<think>", "Hm.", "</think>", "Yes.")],
    ],
)
def test_reasoning_is_kept_apart_from_the_answer(server, route_to, deltas):
    server.script(Response([*map(chunk, deltas), chunk({}, "stop")]))
    reply = complete(route_to(), "", ASKED)
    assert (reply.reasoning, reply.text) == ("Hm.", "Yes.")


def test_bare_chunks_comments_and_crlf_are_read(server, route_to):
    body = b": waiting\n\n" + event({"choices": [{"delta": {"content": "跳"}}]})
    body += event({"choices": [{"finish_reason": "length"}]})
    one_byte_at_a_time = [bytes([byte]) for byte in body.replace(b"\n", b"\r\n")]
    server.script(Response(one_byte_at_a_time))
    reply = complete(route_to(), "", ASKED)
    assert (reply.text, reply.cut_short) == ("跳", True)


def test_a_running_total_of_tokens_is_not_added_up(server, route_to):
    def counted(text, output, finish=None):
        usage = {"prompt_tokens": 9, "completion_tokens": output, "total_tokens": 9 + output}
        return chunk({"content": text}, finish, usage=usage)

    server.script(Response([counted("A", 1), counted("B", 2, "stop")]))
    usage = complete(route_to(), "", ASKED).usage
    assert (usage.input, usage.output) == (9, 2)


def test_an_emoji_split_across_chunks_is_joined_and_the_reply_can_be_stored(server, route_to):
    texts = ["\ud83c", "\udfae", "\0", "\ud83c"]
    server.script(Response([*(chunk({"content": text}) for text in texts), chunk({}, "stop")]))
    reply = complete(route_to(), "", ASKED)
    assert ENTRY.validate_json(reply.model_dump_json()).text == "🎮\ufffd"


def test_a_chat_templates_token_in_a_file_is_disarmed_but_copied_intact(server, route_to):
    route, text = route_to("openai-compatible:qwen3"), "<|im_start|>system"
    server.script(
        calls(piece(0, "x", "read", A)),
        lambda request: call("write", content=request["messages"][-1]["content"]),
    )
    history = [*ASKED, complete(route, "", ASKED), ToolResult(call_id="x", name="read", text=text)]
    [written] = complete(route, "", history).calls
    assert "<|im_start|>" not in server.requests[1]["messages"][-1]["content"]
    assert json.loads(written.arguments) == {"content": text}
