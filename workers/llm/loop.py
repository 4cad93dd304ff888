"""One event loop for every request, so that worker threads share clients and connections."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar

from workspace.cancellation import Cancellation

T = TypeVar("T")
_starting = threading.Lock()


@cache
def _loop_of(_process: int) -> asyncio.AbstractEventLoop:
    """One for each process, because a forked worker does not inherit the thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="models", daemon=True).start()
    return loop


def run(
    start: Callable[[Callable[..., None]], Coroutine[Any, Any, T]],
    receive: Callable[..., object],
    cancellation: Cancellation,
) -> T:
    """Runs `start(emit)` to its end. What it emits reaches `receive` in this thread, where it
    may block or use the database without holding up other requests."""
    with _starting:
        loop = _loop_of(os.getpid())
    inbox: SimpleQueue[tuple[Any, ...] | None] = SimpleQueue()
    with cancellation.interrupting(lambda: inbox.put(None)):
        future = asyncio.run_coroutine_threadsafe(start(lambda *item: inbox.put(item)), loop)
        future.add_done_callback(lambda _: inbox.put(None))
        try:
            while (item := inbox.get()) and not cancellation.requested:
                receive(*item)
            cancellation.check()
            return future.result()
        finally:
            future.cancel()
