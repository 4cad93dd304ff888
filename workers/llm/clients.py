"""A pydantic-ai model for each route, kept so that its connections are used again."""

import hashlib
import threading
from functools import lru_cache, partial
from typing import Any

import httpx2
from openai import AsyncOpenAI, omit
from openai.resources.responses import AsyncResponses
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.ollama import OllamaProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openrouter import OpenRouterProvider
from pydantic_ai.settings import ModelSettings

from services.providers.addresses import may_use_proxy
from services.providers.catalog import Route
from services.providers.errors import not_a_stream
from workers.llm.chat import ChatModel

# Seconds without a byte. A local model may read a long prompt for minutes before it says a word.
LONGEST_SILENCE = 600.0
# Given no key, an SDK takes one from the environment and sends it to whichever server this is.
NO_KEY = "none"
# pydantic-ai would add to the system prompt midway, which voids caches and signed reasoning.
DEFAULTS = ModelSettings(framing_announcement="never")

_building = threading.Lock()


def model_for(route: Route) -> Model:
    with _building:
        return _model(route)


def settings_for(route: Route, system: str, *, summaries: bool) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if route.effort and _takes_effort_as_it_is(route):
        # As it was chosen: only the server knows which efforts its model takes.
        settings["openai_reasoning_effort"] = route.effort
    elif route.effort:
        settings["thinking"] = route.effort != "none" and route.effort
    if summaries and route.protocol != "chat" and route.effort != "none":
        settings["thinking_summary"] = True

    if route.protocol == "responses":
        settings["openai_store"] = False
        settings["openai_prompt_cache_key"] = hashlib.sha256(system.encode()).hexdigest()[:32]
    elif route.protocol == "messages":
        # Marks on blocks, because not every gateway passes on the top-level one.
        settings["anthropic_cache_instructions"] = settings["anthropic_cache_messages"] = True
    elif route.provider == "openrouter":
        settings["openrouter_cache_instructions"] = settings["openrouter_cache_messages"] = True
    return settings


@lru_cache(maxsize=32)
def _model(route: Route) -> Model:
    http = httpx2.AsyncClient(
        # Each SDK takes it from here. Google's also tells its server when to give up.
        timeout=httpx2.Timeout(LONGEST_SILENCE, connect=15),
        trust_env=may_use_proxy(route.url),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=64),
        event_hooks={"response": [partial(_require_stream, route)]},
    )
    if route.protocol == "messages":
        return _anthropic_model(route, http)
    if route.protocol == "gemini":
        return _gemini_model(route, http)
    client = AsyncOpenAI(
        base_url=route.url,
        api_key=route.key or NO_KEY,
        max_retries=0,
        http_client=http,
        default_headers={"OpenAI-Organization": omit, "OpenAI-Project": omit},  # type: ignore[dict-item]
    )
    if route.protocol == "responses":
        client.responses = _Responses(client)  # type: ignore[misc]
    if route.provider == "openrouter":
        router = OpenRouterProvider(openai_client=client)
        return OpenRouterModel(
            route.model, provider=router, profile=_profile(route), settings=DEFAULTS
        )
    usual = OllamaProvider if route.provider == "ollama" else OpenAIProvider
    kind = DeepSeekProvider if _is_deepseek(route) else usual
    model = OpenAIResponsesModel if route.protocol == "responses" else ChatModel
    return model(
        route.model, provider=kind(openai_client=client), profile=_profile(route), settings=DEFAULTS
    )


class _Responses(AsyncResponses):
    async def create(self, *, input: Any, extra_body: Any = None, **more: Any) -> Any:  # type: ignore[override]
        """As `extra_body`, the history is spared the SDK's slow walk over every old item."""
        return await super().create(extra_body={"input": input, **(extra_body or {})}, **more)


def _profile(route: Route) -> OpenAIModelProfile:
    profile = OpenAIModelProfile(
        # Otherwise a stream that is cut off passes for a finished one.
        openai_chat_streaming_requires_finish_reason=True,
        # Some servers repeat the running total in every chunk.
        openai_chat_streaming_repeats_usage_totals=True,
    )
    if route.protocol == "chat":
        # Many chat templates fail on a system message that is not the first message.
        profile["supports_inline_system_prompts"] = False
    if route.effort:
        # Whoever sets an effort knows that the model reasons, even if pydantic-ai does not yet.
        profile["supports_thinking"] = profile["openai_supports_reasoning"] = True
        profile["openai_supports_encrypted_reasoning_content"] = True
    if _is_deepseek(route):
        profile["openai_chat_thinking_false_body"] = {"thinking": {"type": "disabled"}}
    return profile


def _anthropic_model(route: Route, http: httpx2.AsyncClient) -> Model:
    # Imported here, so that an install which never uses it does not wait for it.
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    key = route.key or NO_KEY
    client = AsyncAnthropic(
        base_url=route.url.removesuffix("/v1"),
        api_key=key,
        max_retries=0,
        http_client=http,
        # The SDK sends a bearer token; gateways may read only this.
        default_headers={"x-api-key": key},
    )
    provider = AnthropicProvider(anthropic_client=client)
    return AnthropicModel(route.model, provider=provider, settings=DEFAULTS)


def _gemini_model(route: Route, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    provider = GoogleProvider(
        api_key=route.key or NO_KEY, base_url=route.url.removesuffix("/v1beta"), http_client=http
    )
    return GoogleModel(route.model, provider=provider, settings=DEFAULTS)


def _takes_effort_as_it_is(route: Route) -> bool:
    return route.protocol == "chat" and route.provider != "openrouter" and not _is_deepseek(route)


def _is_deepseek(route: Route) -> bool:
    return route.provider == "deepseek" or route.name.startswith("zen:deepseek-")


async def _require_stream(route: Route, response: httpx2.Response) -> None:
    """The SDKs read a web page, or an error sent with status 200, as an empty stream."""
    if response.is_error or "event-stream" in response.headers.get("content-type", ""):
        return
    content = await response.aread()
    if not content.lstrip().startswith((b"data:", b"event:", b":")):
        raise not_a_stream(route, response.status_code, content)
