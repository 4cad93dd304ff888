"""How much a model can be sent. A request that is too long is refused here, and so is shortened.

Ollama would not refuse it: it drops the oldest messages, and with them the request itself.
"""

import json
from collections.abc import Sequence
from contextlib import suppress

import httpx
from pydantic_ai.models import Model

from services.providers.addresses import may_use_proxy
from services.providers.catalog import Route
from services.providers.errors import ContextOverflow
from services.providers.transcript import Entry, Reply, ToolSpec
from workspace.messages import say

CHARACTERS_A_TOKEN = 3.3
IMAGE_TOKENS = 1500
REPLY_SHARE = 0.15
OLLAMA_UNLOADED = 64_000
"""What the manual asks for. Ollama tells the real size only once it has loaded the model."""


def require_room(
    route: Route, model: Model, system: str, history: Sequence[Entry], tools: Sequence[ToolSpec]
) -> None:
    size = _ollama_context(route) if route.provider == "ollama" else model.context_window
    if size and _tokens(system, history, tools) > size * (1 - REPLY_SHARE):
        said = say(
            "model-context-full",
            "The conversation is too long for {model}, whose context holds {tokens} tokens.",
            model=route.name,
            tokens=f"{size:,}",
        )
        remedy = say("ollama-context", "Start Ollama with OLLAMA_CONTEXT_LENGTH=64000 or more.")
        raise ContextOverflow(said + " " + remedy if route.provider == "ollama" else said)


def _tokens(system: str, history: Sequence[Entry], tools: Sequence[ToolSpec]) -> float:
    characters = len(system) + len(json.dumps([vars(tool) for tool in tools]))
    images = 0
    for entry in history:
        characters += len(entry.text)
        if isinstance(entry, Reply):
            characters += sum(len(call.arguments) for call in entry.calls)
        else:
            images += len(entry.images)
    return characters / CHARACTERS_A_TOKEN + images * IMAGE_TOKENS


def _ollama_context(route: Route) -> int:
    headers = {"Authorization": f"Bearer {route.key}"} if route.key else {}
    address = f"{route.url.removesuffix('/v1')}/api/ps"
    with suppress(httpx.HTTPError, ValueError, LookupError, TypeError):
        answer = httpx.get(address, headers=headers, trust_env=may_use_proxy(route.url))
        for loaded in answer.json()["models"]:
            if loaded["name"] in (route.model, f"{route.model}:latest"):
                return int(loaded["context_length"])
    return OLLAMA_UNLOADED
