"""Messages to sockets. Most only wake those that watch something, which then read the database."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache
from queue import SimpleQueue
from typing import Any

from channels.layers import InMemoryChannelLayer, get_channel_layer
from django.db import transaction

logger = logging.getLogger(__name__)
SUBSCRIBING_SECONDS = 30
_server_loop: asyncio.AbstractEventLoop | None = None


def publish_on(loop: asyncio.AbstractEventLoop | None) -> None:
    """The in-process channel layer may only be used from the loop of the server that reads it."""
    global _server_loop
    _server_loop = loop


def announce(group: str) -> None:
    """Sends `{"type": "wake"}` to a group once the current transaction has been committed."""
    transaction.on_commit(lambda: send(group, {"type": "wake"}))


def send(group: str, message: dict[str, Any]) -> None:
    """From any thread, without waiting."""
    layer = get_channel_layer()
    if isinstance(layer, InMemoryChannelLayer) and group not in layer.groups:
        return  # Nobody watches, and whoever starts to will read the database first.
    sending = layer.group_send(group, message)
    future = asyncio.run_coroutine_threadsafe(sending, _server_loop or _own_loop())
    future.add_done_callback(_log_failure)


@contextmanager
def listening(group: str) -> Iterator[SimpleQueue[dict[str, Any]]]:
    """For a thread: what is sent to the group during the block."""
    inbox: SimpleQueue[dict[str, Any]] = SimpleQueue()
    subscribed = threading.Event()

    async def listen() -> None:
        layer = get_channel_layer()
        channel = await layer.new_channel()
        try:
            await layer.group_add(group, channel)
            subscribed.set()
            while True:
                inbox.put(await layer.receive(channel))
        finally:
            with suppress(Exception):  # An error here would take the place of a cancellation.
                await layer.group_discard(group, channel)

    future = asyncio.run_coroutine_threadsafe(listen(), _server_loop or _own_loop())
    future.add_done_callback(_log_failure)
    try:
        subscribed.wait(SUBSCRIBING_SECONDS)
        yield inbox
    finally:
        future.cancel()


def _log_failure(future: Future[None]) -> None:
    if not future.cancelled() and (error := future.exception()):
        logger.warning("Live views were not woken: %s", error)


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="announcer", daemon=True).start()
    return loop
