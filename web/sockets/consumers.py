import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import URLRouter
from django.http import QueryDict
from django.urls import path, re_path

from services.errors import Forbidden, NotFound
from web.callers import Caller, identify
from web.sockets.bugs import BugFeed
from web.sockets.feeds import Feed
from web.sockets.projects import ProjectFeed
from web.sockets.protocol import ACCESS_ENDED, PROTOCOLS, TRY_AGAIN
from web.sockets.queue import QueueFeed
from web.sockets.streams import Player
from web.sockets.tasks import TaskFeed
from web.sockets.webhooks import WebhookFeed

logger = logging.getLogger(__name__)


class Watcher(AsyncWebsocketConsumer):
    channel_layer_alias = None  # The feed subscribes once, for all of its sockets.

    def __init__(self, open_feed: Callable[..., Feed]) -> None:
        super().__init__()
        self._open_feed = open_feed
        self._relay: asyncio.Task[None] | None = None

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            if self._relay:
                self._relay.cancel()

    async def connect(self) -> None:
        asked = self.scope.get("subprotocols") or []
        agreed = next((name for name in asked if name in PROTOCOLS), None)
        if (agreed or not asked) and (admission := await self._admit()):
            await self.accept(agreed)
            self._relay = asyncio.create_task(self._watch(*admission))
        else:
            await self.close()

    @database_sync_to_async
    def _admit(self) -> tuple[Caller, Feed, int] | None:
        after = QueryDict(self.scope["query_string"]).get("after") or "0"
        caller = identify(self.scope)
        if caller is None or not (after.isdecimal() and len(after) < 100):
            return None
        try:
            feed = self._open_feed(caller.user, *self.scope["url_route"]["kwargs"].values())
        except (NotFound, Forbidden):
            return None
        return caller, feed, int(after)

    async def _watch(self, caller: Caller, feed: Feed, after: int) -> None:
        try:
            with feed.joined(caller, self._dismiss) as shared:
                async for message in shared.messages(after):
                    await self.send(message)
        except OSError:
            return  # The other end has gone.
        except Exception:
            logger.exception("A socket on %s failed", feed.group)
            await self._end(TRY_AGAIN)
        else:
            await self._end(ACCESS_ENDED)

    def _dismiss(self) -> None:
        if self._relay and self._relay.cancel():
            self._relay = asyncio.create_task(self._end(ACCESS_ENDED))

    async def _end(self, code: int) -> None:
        with suppress(OSError):
            await self.close(code)


class Refusal(AsyncWebsocketConsumer):
    channel_layer_alias = None

    async def connect(self) -> None:
        await self.close()


router = URLRouter(
    [
        path("ws/tasks/<int:id>/", Watcher.as_asgi(open_feed=TaskFeed)),
        path("ws/projects/<int:id>/", Watcher.as_asgi(open_feed=ProjectFeed)),
        path("ws/projects/<int:id>/webhooks/<int:hook>/", Watcher.as_asgi(open_feed=WebhookFeed)),
        path("ws/projects/<int:id>/bugs/", Watcher.as_asgi(open_feed=BugFeed)),
        path("ws/queue/", Watcher.as_asgi(open_feed=QueueFeed)),
        path("ws/previews/<int:id>/", Player.as_asgi()),
        path("ws/play/<str:secret>/", Player.as_asgi()),
        re_path("", Refusal.as_asgi()),
    ]
)
