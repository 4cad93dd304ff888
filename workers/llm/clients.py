"""A pydantic-ai model, and its settings, for each route."""

from functools import lru_cache

import httpx2
from pydantic_ai.models import Model

from services.providers.catalog import Route


@lru_cache(maxsize=64)
def model_for(route: Route) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(
        base_url=route.url,
        api_key=route.key or "none",
        max_retries=0,
        http_client=httpx2.AsyncClient(timeout=600),
    )
    return OpenAIChatModel(
        route.model,
        provider=OpenAIProvider(openai_client=client),
        profile={"openai_chat_streaming_requires_finish_reason": True},
    )
