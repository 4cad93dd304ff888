"""Says when a project's hunt has got further, or its bugs have changed."""

from channels.db import database_sync_to_async
from django.db.models import Max

from services.accounts.models import User
from services.bugs.hunts import group_of
from services.projects.access import project_for
from web.sockets.projects import OutlineFeed


class BugFeed(OutlineFeed):
    def __init__(self, user: User, project_id: int) -> None:
        self._project = project_for(user, project_id)
        super().__init__(group_of(project_id), project_id)

    @database_sync_to_async
    def _read(self) -> dict[str, object]:
        hunt = self._project.hunts.order_by("id").values("id", "status", "played", "kept").last()
        changed = self._project.bugs.aggregate(at=Max("updated_at"))["at"]
        return {"hunt": hunt, "last_change": changed and changed.isoformat()}
