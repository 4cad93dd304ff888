"""One streamed request, through pydantic-ai's direct API."""

import asyncio
import re
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from pydantic_ai import exceptions as errors
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from services.providers.catalog import Route
from services.providers.errors import ModelRefused, ModelUnavailable, failure
from services.providers.transcript import Call, Entry, Reply, ToolSpec
from workers.llm import OnDelta
from workers.llm.chat import ChatModel, request_body
from workers.llm.clients import settings_for
from workers.llm.costs import usage_of
from workers.llm.history import convert, native_form, text_of
from workspace.errors import PlayproofError

# What a model or an account may turn out to lack, and how servers say so. No list of models
# tells, so a request that is refused for one of these is made again without it.
OPTIONAL = {
    "images": re.compile(r"image[_ ](input|url)|support images|multi-?modal|\bvision", re.I),
    "summaries": re.compile(r"reasoning[. ]summar", re.I),
}
# Seconds. Not for ever, since a local server may come back with another model under one name.
REMEMBER_LACK = 600
# Seconds. A model that repeats itself, or a server that only keeps the line alive, never ends.
LONGEST_REPLY = 3600
# Finish reasons of gateways, DeepSeek and vLLM for a reply that the server gave up on.
BROKEN_OFF = {"error", "insufficient_system_resource", "abort"}

_lacking_until: dict[tuple[Route, str], float] = {}


@dataclass
class Request:
    route: Route
    model: Model
    system: str
    history: Sequence[Entry]
    tools: Sequence[ToolSpec]

    async def send(self, emit: OnDelta) -> Reply:
        now = time.monotonic()
        using = {name for name in OPTIONAL if _lacking_until.get((self.route, name), 0) <= now}
        refused: set[str] = set()
        while True:
            try:
                async with asyncio.timeout(LONGEST_REPLY):
                    reply = self._reply(await self._stream(using - refused, emit))
            except Exception as error:
                explained = _explain(self.route, error)
                lacking = {name for name in using - refused if self._lacks(name, error)}
                if not lacking:
                    # The library's error is dropped because it may quote the key.
                    raise explained from None
                refused |= lacking
            else:
                _lacking_until.update({(self.route, name): now + REMEMBER_LACK for name in refused})
                return reply

    def _lacks(self, name: str, error: Exception) -> bool:
        if name == "images" and not any(getattr(entry, "images", ()) for entry in self.history):
            return False
        if not isinstance(error, errors.ModelHTTPError) or error.status_code == 429:
            return False
        return bool(OPTIONAL[name].search(str(error.body).replace(self.route.model, "")))

    async def _stream(self, using: set[str], emit: OnDelta) -> ai.ModelResponse:
        messages = await convert(self.route, self.model, self.history, "images" in using)
        settings = settings_for(self.route, self.system, summaries="summaries" in using)
        parameters = ModelRequestParameters()
        if isinstance(self.model, ChatModel):
            settings["extra_body"] = request_body(self.system, messages, self.tools)
            messages = []
        else:
            parameters.instruction_parts = [ai.InstructionPart(self.system)]
            parameters.function_tools = [_definition(tool) for tool in self.tools]
        async with model_request_stream(
            self.model,
            messages,
            model_settings=cast(ModelSettings, settings),
            model_request_parameters=parameters,
        ) as stream:
            async for event in stream:
                _announce(event, emit)
            return stream.get()

    def _reply(self, response: ai.ModelResponse) -> Reply:
        name, details = self.route.name, response.provider_details or {}
        if response.finish_reason == "content_filter":
            reason = details.get("refusal", "its content filter")
            raise ModelRefused(f"{name} declined to answer: {self.route.redact(str(reason))}")
        endings = {response.finish_reason, details.get("finish_reason")}
        if response.state == "incomplete" or endings & BROKEN_OFF:
            raise ModelUnavailable(f"The answer from {name} was cut off.")
        self._mend(response)
        return Reply(
            text=text_of(response),
            reasoning=response.thinking or "",
            calls=[_call(part) for part in response.tool_calls],
            usage=usage_of(self.route, response.usage),
            model=name,
            cut_short=response.finish_reason == "length",
            native=native_form(self.route, response),
        )

    def _mend(self, response: ai.ModelResponse) -> None:
        # Some servers count their ids from zero in every reply.
        taken = {c.id for entry in self.history if entry.kind == "reply" for c in entry.calls}
        for part in response.parts:
            if isinstance(part, ai.TextPart | ai.ThinkingPart):
                part.content = _storable(part.content)
            elif isinstance(part, ai.ToolCallPart):
                if isinstance(part.args, str):
                    part.args = _storable(part.args)
                if part.tool_call_id in taken:
                    part.tool_call_id = f"call_{uuid.uuid4().hex[:24]}"
                taken.add(part.tool_call_id)


def _definition(tool: ToolSpec) -> ToolDefinition:
    # Not strict, which would make every optional argument a required one.
    return ToolDefinition(
        name=tool.name,
        description=tool.description,
        parameters_json_schema=tool.parameters,
        strict=False,
    )


def _announce(event: Any, emit: OnDelta) -> None:
    match event:
        case (
            ai.PartStartEvent(part=ai.TextPart(content=text))
            | ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text))
        ) if text:
            emit("text", _storable(text))
        case (
            ai.PartStartEvent(part=ai.ThinkingPart(content=thought))
            | ai.PartDeltaEvent(delta=ai.ThinkingPartDelta(content_delta=thought))
        ) if thought:
            emit("reasoning", _storable(thought))


def _storable(text: str) -> str:
    """JSON can carry a NUL or half of a surrogate pair. PostgreSQL takes neither."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def _call(part: ai.ToolCallPart) -> Call:
    written = part.args if isinstance(part.args, str) else part.args_as_json_str()
    return Call(id=part.tool_call_id, name=part.tool_name, arguments=written.strip() or "{}")


def _explain(route: Route, error: Exception) -> PlayproofError:
    for candidate in (error, error.__cause__, error.__cause__ and error.__cause__.__cause__):
        if isinstance(candidate, PlayproofError):
            return candidate
    if type(error) is TimeoutError:
        return ModelRefused(f"{route.name} had not finished its answer after an hour.")
    if isinstance(error, errors.ModelTimeoutError) and not error.body:
        return ModelUnavailable(f"{route.name} at {route.url} stayed silent for too long.")
    if isinstance(error, errors.ModelConnectionError) and not error.body:
        reason = route.redact(error.message)
        return ModelUnavailable(f"No whole answer came from {route.name} at {route.url}: {reason}")
    if not isinstance(error, errors.ModelAPIError):
        # The SDKs do not validate events, so a malformed one fails wherever it is first read.
        reason = route.redact(f"{type(error).__name__}: {error}")[:500]
        return ModelUnavailable(f"The answer from {route.name} could not be read: {reason}")
    status = getattr(error, "status_code", None)
    if isinstance(error, errors.ModelQuotaExceededError):
        status = 402
    elif isinstance(error, errors.ModelContextWindowExceededError) and status != 429:
        status = 413
    elif status is None and isinstance(error, errors.ModelRequestRejectedError):
        status = 400
    return failure(route, status, error.body or error.message, error.retry_after)
