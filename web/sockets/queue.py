"""Says when the board that one person sees has changed."""

import asyncio
import zlib

from channels.db import database_sync_to_async

from services.accounts.models import User
from services.jobs.queue import BOARD_GROUP
from services.previews import reports
from services.tasks.overview.board import board
from web.sockets.projects import OutlineFeed

PAUSE_SECONDS = 0.25


class QueueFeed(OutlineFeed):
    def __init__(self, user: User) -> None:
        super().__init__(BOARD_GROUP, None)
        self.key = f"{BOARD_GROUP} {user.id} {user.token and user.token.id}"
        self._user = user

    async def refresh(self) -> bool:
        # A busy queue wakes it hundreds of times a second.
        await asyncio.sleep(PAUSE_SECONDS)
        return await super().refresh()

    @database_sync_to_async
    def _read(self) -> dict[str, object]:
        self._user.refresh_from_db(fields=["is_active", "is_superuser"])
        columns = board(self._user).columns
        order = [
            (card.task and (card.task.id, card.task.state, card.task.priority), card.waits_for)
            for column in columns.values()
            for card in column.cards
        ]
        counts: dict[str, object] = {name: column.count for name, column in columns.items()}
        waiting = reports.waiting_for(self._user).count()
        return counts | {"version": zlib.crc32(repr([order, waiting]).encode())}
