"""Who did what. An entry is written in the transaction of the change, and never altered."""

import logging
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from services.accounts.models import User
from services.audit.models import Entry
from services.projects.access import project_for, require_administrator
from services.projects.models import Project, Role

logger = logging.getLogger(__name__)


def record(
    user: User | None,
    action: str,
    target: str,
    project: Project | None = None,
    /,
    *,
    task_id: int | None = None,
    **details: Any,
) -> None:
    """`action` is `thing.verb`. Secrets have no place in `target` or `details`."""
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


def entries(
    user: User, project_id: int | None = None, action: str = "", actor: str = ""
) -> QuerySet[Entry]:
    """A project's for its maintainers, or all for an administrator. `action` may be a thing."""
    found = Entry.objects.order_by("-id")
    if project_id is None:
        require_administrator(user)
    else:
        found = found.filter(project_id=project_for(user, project_id, Role.MAINTAINER).id)
    if action:
        found = found.filter(Q(action=action) | Q(action__startswith=f"{action}."))
    return found.filter(actor=actor) if actor else found
