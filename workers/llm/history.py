"""Stored entries as a model's messages. Each exchange is converted once, not on every step."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import is_
from typing import Any

from pydantic import ValidationError
from pydantic_ai import messages as ai
from pydantic_ai.models import Model

from services.providers.catalog import Route
from services.providers.transcript import Entry, Reply, Said, ToolResult
from workers.llm.chat import ChatModel

NO_RESULT = "This call was interrupted and has no result."
# Anthropic refuses a block of text that is blank.
EMPTY = "(empty)"
UNSEEN = "\n[{} image(s) left out: this model cannot see images.]"

# By the id of an exchange's last entry, for as long as that entry lives.
_converted: dict[int, tuple[object, Sequence[Entry], list[Any]]] = {}


async def convert(route: Route, model: Model, history: Sequence[Entry], images: bool) -> list[Any]:
    """pydantic-ai's messages or, for a ChatModel, the JSON that it makes of them."""
    reader = (_source(route), images)
    result: list[Any] = []
    for exchange in _exchanges(history):
        *earlier, last = exchange
        known = _converted.get(id(last))
        if known and known[0] == reader and _identical(known[1], earlier):
            result += known[2]
            continue
        messages: list[Any] = _messages(route, exchange, images)
        if isinstance(model, ChatModel):
            messages = await model.wire_form(messages)
        if not known:
            weakref.finalize(last, _converted.pop, id(last), None)
        _converted[id(last)] = (reader, earlier, messages)
        result += messages
    return result


def native_form(route: Route, response: ai.ModelResponse) -> dict[str, Any] | None:
    """What must be stored, besides text and calls, for this model to take up its own thread."""
    if route.protocol == "chat" and not any(
        isinstance(part, ai.ThinkingPart) or part.provider_details for part in response.parts
    ):
        return None
    messages = ai.ModelMessagesTypeAdapter.dump_python([response], mode="json", exclude_none=True)
    return {"source": _source(route), "messages": messages}


def text_of(response: ai.ModelResponse) -> str:
    return "".join(part.content for part in response.parts if isinstance(part, ai.TextPart))


def _source(route: Route) -> str:
    return f"{route.name} {route.url}"


def _identical(some: Sequence[Entry], others: Sequence[Entry]) -> bool:
    return len(some) == len(others) and all(map(is_, some, others))


def _exchanges(history: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    """Each reply with whatever answered it; before those, the opening."""
    start = 0
    for index, entry in enumerate(history):
        if entry.kind == "reply" and index:
            yield history[start:index]
            start = index
    if history:
        yield history[start:]


def _messages(route: Route, exchange: Sequence[Entry], images: bool) -> list[ai.ModelMessage]:
    reply = exchange[0] if isinstance(exchange[0], Reply) else Reply()
    results = {entry.call_id: entry for entry in exchange if isinstance(entry, ToolResult)}
    # Every provider refuses a call that its result does not follow at once.
    parts: list[ai.ModelRequestPart] = []
    shown: list[ai.UserPromptPart] = []
    for call in reply.calls:
        result = results.pop(call.id, None) or ToolResult(
            call_id=call.id, name=call.name, text=NO_RESULT, failed=True
        )
        content = _content(result, images)
        if route.protocol in ("chat", "gemini") and not isinstance(content, str):
            # Here a tool's message holds only text.
            shown.append(ai.UserPromptPart([f"From {call.name}:", *_pictures(result)]))
            content = result.text or "The images follow."
        part = ai.ToolReturnPart(call.name, content, call.id)
        # Only this protocol has a flag for it; elsewhere the text would be wrapped in JSON.
        if result.failed and route.protocol == "messages":
            part.outcome = "failed"
        parts.append(part)
    parts += shown
    for entry in exchange:
        if isinstance(entry, Said) or (isinstance(entry, ToolResult) and entry.call_id in results):
            parts.append(ai.UserPromptPart(_content(entry, images)))
    messages: list[ai.ModelMessage] = [_response(route, reply)] if reply.text or reply.calls else []
    return [*messages, ai.ModelRequest(parts)] if parts else messages


def _content(entry: Said | ToolResult, images: bool) -> str | list[str | ai.BinaryContent]:
    if not entry.images:
        return entry.text if entry.text.strip() else EMPTY
    if not images:
        return entry.text + UNSEEN.format(len(entry.images))
    return [entry.text, *_pictures(entry)] if entry.text.strip() else [*_pictures(entry)]


def _pictures(entry: Said | ToolResult) -> list[ai.BinaryContent]:
    return [ai.BinaryContent(image.data, media_type=image.media_type) for image in entry.images]


def _response(route: Route, reply: Reply) -> ai.ModelResponse:
    """Reasoning goes back only to the model that made it, and only with the reply unchanged."""
    if reply.native and reply.native.get("source") == _source(route):
        with suppress(ValidationError):
            [stored] = ai.ModelMessagesTypeAdapter.validate_python(reply.native["messages"])
            assert isinstance(stored, ai.ModelResponse)
            ids = [call.tool_call_id for call in stored.tool_calls]
            if text_of(stored) == reply.text and ids == [call.id for call in reply.calls]:
                return stored
    text = [ai.TextPart(reply.text)] if reply.text.strip() else []
    calls = [ai.ToolCallPart(call.name, call.arguments, call.id) for call in reply.calls]
    return ai.ModelResponse([*text, *calls])
