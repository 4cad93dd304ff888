"""A task's events: the newest from memory, and older ones from the database."""

import json
from collections import deque
from collections.abc import AsyncIterator

from channels.db import database_sync_to_async

from services.accounts.models import User
from services.tasks.access import task_for
from services.tasks.events import PAGE, events_after, group_of
from web.sockets.feeds import Feed


class TaskFeed(Feed):
    def __init__(self, user: User, task_id: int) -> None:
        task = task_for(user, task_id)
        super().__init__(group_of(task.id), task.project_id)
        self._task_id, self._newest = task.id, task.last_event
        self._recent: deque[str] = deque(maxlen=PAGE)

    async def refresh(self) -> bool:
        events = await self._read(self._newest)
        self._recent.extend(events)
        self._newest += len(events)
        if len(events) == PAGE:
            self.wake()
        return bool(events)

    async def messages(self, after: int) -> AsyncIterator[str]:
        """Numbers have no gaps. A slow socket has no queue to grow: it only falls behind."""
        while True:
            behind = self._newest - after
            if behind <= 0:
                await self.news()
            elif behind <= len(self._recent):
                yield self._recent[-behind]
                after += 1
            elif older := await self._read(after):
                for event in older:
                    yield event
                after += len(older)
            else:
                return  # The task was deleted.

    @database_sync_to_async
    def _read(self, after: int) -> list[str]:
        return [json.dumps(event) for event in events_after(self._task_id, after)]
