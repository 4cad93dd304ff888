"""The one way to ask a model, whichever provider serves it."""

from collections.abc import Callable, Sequence
from typing import Literal

from sandbox.cancellation import Cancellation
from services.providers.catalog import Route
from services.providers.errors import ContextOverflow, ModelRefused, ModelUnavailable
from services.providers.transcript import Entry, Reply, ToolSpec

__all__ = ["ContextOverflow", "ModelRefused", "ModelUnavailable", "OnDelta", "complete"]

OnDelta = Callable[[Literal["text", "reasoning"], str], object]


def complete(
    route: Route,
    system: str,
    history: Sequence[Entry],
    tools: Sequence[ToolSpec] = (),
    *,
    on_delta: OnDelta = lambda kind, text: None,
    cancellation: Cancellation | None = None,
) -> Reply:
    """One attempt at the next reply. `on_delta` is called in the caller's own thread."""
    # Imported here because the model libraries take seconds to load.
    from workers.llm.adapter import ask
    from workers.llm.loop import run

    return run(
        lambda emit: ask(route, system, history, tools, emit),
        on_delta,
        cancellation or Cancellation(),
    )
