"""One streamed request, through pydantic-ai's direct API."""

from collections.abc import Sequence

from pydantic_ai import exceptions as errors
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from services.providers.catalog import Route
from services.providers.errors import ContextOverflow, ModelRefused, ModelUnavailable
from services.providers.transcript import Call, Entry, Reply, ToolSpec, Usage
from workers.llm import OnDelta
from workers.llm.clients import model_for
from workers.llm.history import messages


async def ask(
    route: Route, system: str, history: Sequence[Entry], tools: Sequence[ToolSpec], emit: OnDelta
) -> Reply:
    parameters = ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=t.name,
                description=t.description,
                parameters_json_schema=t.parameters,
                strict=False,
            )
            for t in tools
        ],
        instruction_parts=[ai.InstructionPart(system)],
    )
    try:
        async with model_request_stream(
            model_for(route), messages(history), model_request_parameters=parameters
        ) as stream:
            async for event in stream:
                match event:
                    case (
                        ai.PartStartEvent(part=ai.TextPart(content=text))
                        | ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text))
                    ) if text:
                        emit("text", text)
                    case (
                        ai.PartStartEvent(part=ai.ThinkingPart(content=thought))
                        | ai.PartDeltaEvent(delta=ai.ThinkingPartDelta(content_delta=thought))
                    ) if thought:
                        emit("reasoning", thought)
            response = stream.get()
    except errors.ModelContextWindowExceededError as error:
        raise ContextOverflow(route.redact(str(error))) from None
    except (errors.ModelRequestRejectedError, errors.ModelQuotaExceededError) as error:
        raise ModelRefused(route.redact(str(error))) from None
    except errors.ModelAPIError as error:
        raise ModelUnavailable(route.redact(str(error)), error.retry_after) from None
    used = response.usage
    return Reply(
        text=response.text or "",
        reasoning=response.thinking or "",
        calls=[
            Call(id=c.tool_call_id, name=c.tool_name, arguments=c.args_as_json_str())
            for c in response.tool_calls
        ],
        usage=Usage(
            input=used.input_tokens, output=used.output_tokens, cached=used.cache_read_tokens
        ),
        model=route.name,
        cut_short=response.finish_reason == "length",
    )
