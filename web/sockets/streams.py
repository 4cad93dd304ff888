"""Carries a streamed game's pictures to a page, and a person's inputs back."""

import asyncio
import json
import logging
import time
from contextlib import suppress
from typing import Annotated, Any, Literal

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from django.http import QueryDict
from django.utils import translation
from pydantic import BaseModel, Field, ValidationError

from core.play.hands import Event
from services.errors import Forbidden, NotFound
from services.previews import streams
from services.previews.models import Preview, Share
from services.previews.previews import preview_for
from services.previews.shares import find_share
from services.projects.models import Role
from web.callers import Caller, identify, still_admitted
from web.portal.text import said
from web.sockets.protocol import ACCESS_ENDED, TRY_AGAIN
from workspace.errors import PlayproofError
from workspace.messages import restored, say

logger = logging.getLogger(__name__)

CHECK_SECONDS = 2.0
MESSAGES_A_SECOND = 300
BAD_MESSAGE = 1008
REPLACED = say("stream-replaced", "You are playing in another tab, so this game was closed.")
FOR_GUESTS = say("stream-closed", "The game was closed.")


class FromPage(BaseModel, extra="forbid"):
    do: Literal["inputs", "seen", "restart", "reopen"]
    number: Annotated[int, Field(ge=0, lt=2**31)] = 0
    to: Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Field(max_length=2)] = []
    events: Annotated[list[Event], Field(max_length=50)] = []


class Player(AsyncWebsocketConsumer):
    channel_layer_alias = None  # Its own subscription is made before the job is.
    _player: Caller | Share
    _previews: list[Preview]

    def __init__(self) -> None:
        super().__init__()
        self._line, self._layer = streams.new_line(), get_channel_layer()
        self._work: asyncio.Task[None] | None = None
        self._allowance, self._counted_at = float(MESSAGES_A_SECOND), time.monotonic()

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            if self._work:
                self._work.cancel()
                await asyncio.wait([self._work])
                await database_sync_to_async(self._line.end)()

    async def connect(self) -> None:
        self._query = QueryDict(self.scope["query_string"])
        if await self._admit():
            await self.accept()
            self._work = asyncio.create_task(self._play())
        else:
            await self.close()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        now = time.monotonic()
        earned, self._counted_at = (now - self._counted_at) * MESSAGES_A_SECOND, now
        # Several seconds' worth, since a connection that stalls then delivers all at once.
        self._allowance = min(self._allowance + earned, 5 * MESSAGES_A_SECOND) - 1
        try:
            message = FromPage.model_validate_json(text_data or "")
        except ValidationError:
            message = None
        if message is None or self._allowance < 0:
            await self.close(BAD_MESSAGE)
        else:
            await self._layer.group_send(self._line.to_game, message.model_dump(mode="json"))

    @database_sync_to_async
    def _admit(self) -> bool:
        where = self.scope["url_route"]["kwargs"]
        if "secret" in where:
            if (share := find_share(where["secret"])) and share.preview.is_streamed:
                self._player, self._previews = share, [share.preview]
                return True
            return False
        beside = self._query.get("beside", "")
        if not (caller := identify(self.scope)) or not (beside or "0").isdecimal():
            return False
        try:
            ids = dict.fromkeys([where["id"], int(beside[:9] or where["id"])])
            self._player, self._previews = caller, [preview_for(caller.user, one) for one in ids]
        except (NotFound, Forbidden):
            return False
        return len({preview.project_id for preview in self._previews}) == 1

    async def _play(self) -> None:
        channel, code = await self._layer.new_channel(), TRY_AGAIN
        try:
            await self._layer.group_add(self._line.to_page, channel)
            who = self._player if isinstance(self._player, Share) else self._player.user
            receipts = await database_sync_to_async(self._start)(who)
            await self._say(kind="waiting", receipts=receipts)
            async with asyncio.TaskGroup() as both:
                relay = both.create_task(self._relay(channel))
                code = await self._watch_over(relay)
                relay.cancel()
        except PlayproofError as refusal:
            await self._say(kind="closed", text=str(refusal))
        except Exception:
            logger.exception("A stream failed")
        finally:
            with suppress(Exception):  # An error here would take the place of a cancellation.
                await self._layer.group_discard(self._line.to_page, channel)
        with suppress(OSError):
            await self.close(code)

    def _start(self, who: Any) -> dict[int, str]:
        with translation.override(self._language):
            return streams.start(self._line, who, self._previews)

    async def _relay(self, channel: str) -> None:
        """Ends when the worker says that the stream has."""
        with suppress(OSError):
            while (message := await self._layer.receive(channel))["kind"] != "closed":
                if message["kind"] == "picture":
                    await self.send(bytes_data=self._packed(message))
                else:
                    await self._say(**message)
            # Why a game could not start may quote its sources.
            is_private = isinstance(self._player, Share) and not message.get("is_public")
            await self._say(
                kind="closed", text=FOR_GUESTS if is_private else restored(message)["text"]
            )

    async def _watch_over(self, relay: asyncio.Task[None]) -> int:
        """Gives the code to close with."""
        was_gone = False
        while not (await asyncio.wait([relay], timeout=CHECK_SECONDS))[0]:
            if not await self._is_still_admitted():
                return ACCESS_ENDED
            # A job that ends by itself has said why, and that may still be on its way.
            if was_gone:
                await self._say(kind="closed", text=REPLACED)
                break
            was_gone = await database_sync_to_async(self._line.worker)() is None
            await self._layer.group_send(self._line.to_game, {"do": "stay"})
        return 1000

    @database_sync_to_async
    def _is_still_admitted(self) -> bool:
        if isinstance(self._player, Share):
            return find_share(self.scope["url_route"]["kwargs"]["secret"]) is not None
        return bool(still_admitted(self._previews[0].project_id, Role.VIEWER, [self._player]))

    def _packed(self, message: dict[str, Any]) -> bytes:
        """A line of JSON, then the images whose lengths it gives."""
        images = [game.pop("image", b"") for game in message["games"]]
        for game, image in zip(message["games"], images, strict=True):
            game["length"] = len(image)
            if isinstance(self._player, Share):
                game["errors"] = []
        return b"".join([json.dumps(message).encode(), b"\n", *images])

    async def _say(self, **message: Any) -> None:
        if "text" in message:
            with translation.override(self._language):
                message["text"] = said(message["text"])
        with suppress(OSError):
            await self.send(json.dumps(message))

    @property
    def _language(self) -> str:
        with suppress(LookupError):
            return translation.get_supported_language_variant(self._query.get("language", "en"))
        return "en"
