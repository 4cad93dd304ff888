"""Says when a webhook's deliveries have changed."""

from channels.db import database_sync_to_async
from django.db.models import Max, Sum

from services.accounts.models import User
from services.projects.models import Role
from services.webhooks.hooks import webhook_for
from web.sockets.projects import OutlineFeed


class WebhookFeed(OutlineFeed):
    needed = Role.MAINTAINER

    def __init__(self, user: User, project_id: int, webhook_id: int) -> None:
        self._webhook = webhook_for(user, project_id, webhook_id)
        super().__init__(f"webhook.{webhook_id}", project_id)

    @database_sync_to_async
    def _read(self) -> dict[str, object]:
        return self._webhook.deliveries.aggregate(last_delivery=Max("id"), attempts=Sum("attempts"))
