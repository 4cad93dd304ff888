"""Who did what. An entry is written in the transaction of the change, and never altered."""

import logging
from typing import Any, Protocol

from django.db import transaction

from services.accounts.models import User
from services.audit.actions import ACTIONS
from services.audit.models import Entry

logger = logging.getLogger(__name__)


class Named(Protocol):
    id: int
    name: str


def record(
    user: User | None,
    action: str,
    target: str,
    project: Named | None = None,
    /,
    *,
    task_id: int | None = None,
    **details: Any,
) -> None:
    """Secrets have no place in `target` or `details`."""
    assert action in ACTIONS, f"{action} needs its words in services/audit/actions.py."
    entry = Entry.objects.create(
        action=action,
        actor=user.username if user else "",
        token=user.token.name if user and user.token else "",
        project_id=project.id if project else None,
        project_name=project.name if project else "",
        task_id=task_id,
        target=target,
        details=details,
    )
    facts = {"actor": entry.actor, "project": entry.project_id, "entry": entry.id}
    transaction.on_commit(lambda: logger.info(action, extra={"facts": facts}))


def change(before: object, after: object) -> dict[str, object]:
    return {"from": before, "to": after}
