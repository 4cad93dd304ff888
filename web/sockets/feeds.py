"""One reader for each watched thing in a process, shared by all the sockets that watch it."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from typing import Any, ClassVar, Self

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer

from services.projects.models import Role
from web.callers import Caller, still_admitted

logger = logging.getLogger(__name__)

POLL_SECONDS = 2.0
"""A wake-up can be lost, so a feed also looks by itself this often."""
ACCESS_SECONDS = 1.0
"""Access is checked before a read, unless it was checked as recently as this."""
SUBSCRIPTION_SECONDS = 3600
"""Channel layers forget a group's members after a day."""


class Feed:
    needed = Role.VIEWER
    _open: ClassVar[dict[str, Any]] = {}

    def __init__(self, group: str, project_id: int | None) -> None:
        self.group, self.project_id = group, project_id
        self.key = group
        """Sockets share a feed whose key is the same."""
        self._dismissals: dict[Callable[[], object], Caller] = {}
        self._checked_at = time.monotonic()
        self._woken, self._news = asyncio.Event(), asyncio.Event()
        self._jobs: list[asyncio.Task[None]] = []

    async def refresh(self) -> bool:
        """Reads the database once, and says whether there was anything new."""
        raise NotImplementedError

    def messages(self, after: int) -> AsyncIterator[str]:
        raise NotImplementedError

    @contextmanager
    def joined(self, caller: Caller, dismiss: Callable[[], object]) -> Iterator[Self]:
        """Gives the group's running feed, or else starts this one."""
        feed = self._open.setdefault(self.key, self)
        if not feed._jobs:
            feed._jobs = [_detached(feed._listen()), _detached(feed._follow())]
        feed._dismissals[dismiss] = caller
        try:
            yield feed
        finally:
            del feed._dismissals[dismiss]
            if not feed._dismissals:
                del self._open[self.key]
                for job in feed._jobs:
                    job.cancel()

    def wake(self) -> None:
        self._woken.set()

    async def news(self) -> None:
        await self._news.wait()

    async def _follow(self) -> None:
        while True:
            self._woken.clear()
            try:
                await self._check_access()
                if await self.refresh():
                    self._news.set()
                    self._news.clear()
            except Exception:
                logger.exception("Could not read %s, and will try again", self.group)
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._woken.wait()

    async def _check_access(self) -> None:
        if time.monotonic() - self._checked_at < ACCESS_SECONDS:
            return
        watching, started = dict(self._dismissals), time.monotonic()
        admitted = await database_sync_to_async(still_admitted)(
            self.project_id, self.needed, set(watching.values())
        )
        self._checked_at = started
        for dismiss, caller in watching.items():
            if caller not in admitted:
                dismiss()

    async def _listen(self) -> None:
        while True:
            try:
                await self._subscribe()
            except Exception as error:
                logger.warning("No wake-ups for %s, so it is polled: %s", self.group, error)
                await asyncio.sleep(POLL_SECONDS)

    async def _subscribe(self) -> None:
        layer = get_channel_layer()
        channel = await layer.new_channel()
        try:
            await layer.group_add(self.group, channel)
            with suppress(TimeoutError):
                async with asyncio.timeout(SUBSCRIPTION_SECONDS):
                    while True:
                        # The first round covers what happened before the subscription began.
                        self.wake()
                        await layer.receive(channel)
        finally:
            with suppress(Exception):  # An error here would take the place of a cancellation.
                await layer.group_discard(self.group, channel)


def _detached(work: Coroutine[None, None, None]) -> asyncio.Task[None]:
    """A feed outlives the socket that started it, so it takes none of that one's context."""
    return asyncio.create_task(work, context=Context())
