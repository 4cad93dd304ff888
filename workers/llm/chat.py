"""Chat Completions, as the many servers that imitate it really speak it."""

import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import (
    Choice,
    ChoiceDelta,
    ChoiceDeltaToolCall,
    ChoiceDeltaToolCallFunction,
)
from pydantic_ai.messages import ModelMessage
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse

from services.providers.transcript import ToolSpec

Json = dict[str, Any]


class ChatModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _ChatStream

    async def wire_form(self, messages: list[ModelMessage]) -> list[Any]:
        parameters = ModelRequestParameters()
        return await self._map_messages(self.prepare_messages(messages, parameters), parameters)


def request_body(system: str, messages: list[Json], tools: Sequence[ToolSpec]) -> Json:
    """Sent as `extra_body`, which the SDK leaves alone. Its walk over every old message would
    otherwise be most of what a step costs."""
    if any("reasoning_content" in message for message in messages):
        # DeepSeek wants the field on every assistant message, also where it thought nothing.
        blank = {"reasoning_content": ""}
        messages = [blank | each if each["role"] == "assistant" else each for each in messages]
    body: Json = {"messages": [{"role": "system", "content": system}, *messages]}
    if tools:
        body["tools"] = [{"type": "function", "function": vars(tool)} for tool in tools]
    return body


@dataclass
class _Call:
    first: ChoiceDeltaToolCall
    name: str = ""
    arguments: list[str] = field(default_factory=list)

    def is_whole(self) -> bool:
        if not (self.arguments and self.arguments[-1].rstrip().endswith("}")):
            return False
        try:
            json.loads("".join(self.arguments))
        except ValueError:
            return False
        return True


class _Calls:
    """Joins fragments into calls. A server may leave out the index or the id, give every call
    the same one, or repeat the id and the name on each fragment."""

    def __init__(self) -> None:
        self.calls: list[_Call] = []
        self._by_index: dict[int | None, _Call] = {}

    def add(self, fragment: ChoiceDeltaToolCall) -> None:
        name = getattr(fragment.function, "name", None) or ""
        arguments = getattr(fragment.function, "arguments", None)
        if arguments is not None and not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        call = self._continued_by(fragment, name, arguments or "")
        if call is None:
            self.calls.append(call := _Call(fragment))
        self._by_index[fragment.index] = call
        call.first.id = call.first.id or fragment.id
        if name != call.name:
            call.name += name
        if arguments:
            call.arguments.append(arguments)

    def _continued_by(
        self, fragment: ChoiceDeltaToolCall, name: str, arguments: str
    ) -> _Call | None:
        call = self._by_index.get(fragment.index)
        same_id = [each for each in self.calls if fragment.id and each.first.id == fragment.id]
        if call is None:
            if name or not self.calls:
                return None
            return same_id[-1] if same_id else None if fragment.id else self.calls[-1]
        if same_id and call.first.id != fragment.id:
            call = same_id[-1]
        if not (name and call.name):
            return call
        if fragment.id and call.first.id and fragment.id != call.first.id:
            return None
        only_repeats = fragment.id and name == call.name and not arguments
        return None if call.is_whole() and not only_repeats else call

    def chunk(self) -> ChatCompletionChunk:
        for index, call in enumerate(self.calls):
            call.first.index = index
            call.first.function = ChoiceDeltaToolCallFunction.model_construct(
                name=call.name, arguments="".join(call.arguments)
            )
        delta = ChoiceDelta(tool_calls=[call.first for call in self.calls])
        choices = [Choice(index=0, delta=delta)]
        return ChatCompletionChunk(
            id="", object="chat.completion.chunk", created=0, model="", choices=choices
        )


class _ChatStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        calls = _Calls()
        async for chunk in super().validate_chunks():
            if chunk.choices:
                # pydantic-ai overlooks a finish reason that comes without a delta.
                delta = chunk.choices[0].delta = chunk.choices[0].delta or ChoiceDelta()
                for fragment in delta.tool_calls or ():
                    calls.add(fragment)
                delta.tool_calls = None
            yield chunk
        if calls.calls:
            yield calls.chunk()
