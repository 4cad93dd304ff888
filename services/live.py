"""Wakes the sockets that watch something. A wake-up carries no data: they read the database."""

import asyncio
import logging
import threading
from concurrent.futures import Future
from functools import cache

from channels.layers import InMemoryChannelLayer, get_channel_layer
from django.db import transaction

logger = logging.getLogger(__name__)
_server_loop: asyncio.AbstractEventLoop | None = None


def publish_on(loop: asyncio.AbstractEventLoop | None) -> None:
    """The in-process channel layer may only be used from the loop of the server that reads it."""
    global _server_loop
    _server_loop = loop


def announce(group: str) -> None:
    """Sends `{"type": "wake"}` to a group once the current transaction has been committed."""
    transaction.on_commit(lambda: _send(group))


def _send(group: str) -> None:
    layer = get_channel_layer()
    if isinstance(layer, InMemoryChannelLayer) and group not in layer.groups:
        return  # Nobody watches, and whoever starts to will read the database first.
    sending = layer.group_send(group, {"type": "wake"})
    future = asyncio.run_coroutine_threadsafe(sending, _server_loop or _own_loop())
    future.add_done_callback(_log_failure)


def _log_failure(future: Future[None]) -> None:
    if not future.cancelled() and (error := future.exception()):
        logger.warning("Live views were not woken: %s", error)


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="announcer", daemon=True).start()
    return loop
