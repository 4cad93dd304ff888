"""The one way to ask a model, whichever provider serves it."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Literal

from services.providers.catalog import Route
from services.providers.codex import turns as codex
from services.providers.errors import ContextOverflow, ModelRefused, ModelUnavailable
from services.providers.transcript import Entry, Reply, ToolSpec
from workers.llm import masking
from workspace.cancellation import Cancellation

__all__ = [
    "ContextOverflow",
    "ModelRefused",
    "ModelUnavailable",
    "OnDelta",
    "complete",
    "has_price",
    "preload",
]

OnDelta = Callable[[Literal["text", "reasoning"], str], object]


def complete(
    route: Route,
    system: str,
    history: Sequence[Entry],
    tools: Sequence[ToolSpec] = (),
    *,
    on_delta: OnDelta = lambda kind, text: None,
    cancellation: Cancellation | None = None,
    keys: frozenset[str] = frozenset(),
) -> Reply:
    """One attempt at the next reply. `on_delta` is called in the caller's own thread.

    `keys` are masked in the request, as is all that looks like a key.
    """
    system, history = masking.masked(system, keys), masking.masked_history(history, keys)
    if route.protocol == "codex":
        return codex.complete(route, system, history, tools, on_delta, cancellation)
    # Imported here because the model libraries take a second to load.
    from workers.llm.adapter import Request
    from workers.llm.clients import model_for
    from workers.llm.context import require_room
    from workers.llm.loop import run

    request = Request(route, model_for(route), system, history, tools)
    require_room(route, request.model, system, history, tools)
    return run(request.send, on_delta, cancellation or Cancellation())


def has_price(route: Route) -> bool:
    from workers.llm import costs

    return costs.has_price(route)


def preload() -> None:
    """Loads the model libraries, so that a worker's first task does not wait for them."""
    import_module("workers.llm.adapter")
    masking.scanner()
