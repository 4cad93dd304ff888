"""Reading the audit log."""

from django.db.models import Q, QuerySet

from services.accounts.models import User
from services.audit.models import Entry
from services.projects.access import project_for, require_administrator
from services.projects.models import Role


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
