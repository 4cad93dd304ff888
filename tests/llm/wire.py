"""One answer as each protocol streams it: a thought, a sentence and a call to `read`."""

import json

from workers.llm.replay import Response, chunk

KEY = "sk-test-4f9a1c77e2"
THOUGHT, TEXT, ARGUMENTS = "Hm, the player.", "Let me look.", '{"path":"a.gd"}'


def named(events):
    return [f"event: {each['type']}\ndata: {json.dumps(each)}\n\n".encode() for each in events]


def chat(finish="tool_calls"):
    call = {"index": 0, "id": "call_1", "type": "function", "function": {"name": "read"}}
    usage = {
        "prompt_tokens": 1000,
        "completion_tokens": 50,
        "total_tokens": 1050,
        "prompt_cache_hit_tokens": 800,
        "prompt_tokens_details": {"cached_tokens": 800},
    }
    return [
        chunk({"role": "assistant", "reasoning_content": THOUGHT}),
        chunk({"content": TEXT[:4]}),
        chunk({"content": TEXT[4:]}),
        chunk({"tool_calls": [call]}),
        chunk({"tool_calls": [{"index": 0, "function": {"arguments": ARGUMENTS[:5]}}]}),
        chunk({"tool_calls": [{"index": 0, "function": {"arguments": ARGUMENTS[5:]}}]}),
        chunk({}, finish),
        chunk({}, choices=[], usage=usage),
        b"data: [DONE]\n\n",
    ]


def responses(finish="completed"):
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-5.4", "output": []}
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": []}
    thought = {"type": "summary_text", "text": THOUGHT}
    message = {"type": "message", "id": "msg_1", "role": "assistant", "content": []}
    text = {"type": "output_text", "text": TEXT, "annotations": []}
    call = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "read"}
    done = [
        reasoning | {"summary": [thought], "encrypted_content": "SEALED"},
        message | {"content": [text], "status": "completed"},
        call | {"arguments": ARGUMENTS},
    ]
    usage = {
        "input_tokens": 1000,
        "output_tokens": 50,
        "total_tokens": 1050,
        "input_tokens_details": {"cached_tokens": 800},
        "output_tokens_details": {"reasoning_tokens": 10},
    }
    end = head | {"status": finish, "output": done, "usage": usage}
    if finish == "incomplete":
        end["incomplete_details"] = {"reason": "max_output_tokens"}
    summary = {"item_id": "rs_1", "output_index": 0, "summary_index": 0}
    content = {"item_id": "msg_1", "output_index": 1, "content_index": 0}
    arguments = {"item_id": "fc_1", "output_index": 2}
    events = [
        ("created", {"response": head | {"status": "in_progress"}}),
        ("output_item.added", {"output_index": 0, "item": reasoning}),
        ("reasoning_summary_part.added", summary | {"part": thought | {"text": ""}}),
        ("reasoning_summary_text.delta", summary | {"delta": THOUGHT}),
        ("output_item.done", {"output_index": 0, "item": done[0]}),
        ("output_item.added", {"output_index": 1, "item": message}),
        ("output_text.delta", content | {"delta": TEXT[:4]}),
        ("output_text.delta", content | {"delta": TEXT[4:]}),
        ("output_item.done", {"output_index": 1, "item": done[1]}),
        ("output_item.added", {"output_index": 2, "item": call | {"arguments": ""}}),
        ("function_call_arguments.delta", arguments | {"delta": ARGUMENTS[:5]}),
        ("function_call_arguments.delta", arguments | {"delta": ARGUMENTS[5:]}),
        ("output_item.done", {"output_index": 2, "item": done[2]}),
        (finish, {"response": end}),
    ]
    return named(
        {"type": f"response.{name}", "sequence_number": number, **fields}
        for number, (name, fields) in enumerate(events)
    )


def messages(finish="tool_use"):
    usage = {"input_tokens": 200, "cache_read_input_tokens": 800, "output_tokens": 1}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-sonnet-4-6"}
    blocks = [
        (
            {"type": "thinking", "thinking": "", "signature": ""},
            {"type": "thinking_delta", "thinking": THOUGHT},
            {"type": "signature_delta", "signature": "SEALED"},
        ),
        (
            {"type": "text", "text": ""},
            {"type": "text_delta", "text": TEXT[:4]},
            {"type": "text_delta", "text": TEXT[4:]},
        ),
        (
            {"type": "tool_use", "id": "call_1", "name": "read", "input": {}},
            {"type": "input_json_delta", "partial_json": ARGUMENTS[:5]},
            {"type": "input_json_delta", "partial_json": ARGUMENTS[5:]},
        ),
    ]
    events = [{"type": "message_start", "message": head | {"content": [], "usage": usage}}]
    for index, (block, *deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        events.append({"type": "content_block_stop", "index": index})
    ending = {"delta": {"stop_reason": finish}, "usage": {"output_tokens": 50}}
    return named([*events, {"type": "message_delta", **ending}, {"type": "message_stop"}])


STREAMS = {"chat": chat, "responses": responses, "messages": messages}


def answer(route, *finish):
    return Response(STREAMS[route.protocol](*finish))
