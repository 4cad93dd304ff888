"""Reading the audit log."""

from django.db.models import Case, Count, OuterRef, Q, QuerySet, Subquery, Sum, When

from services.accounts.models import User
from services.audit.models import Entry
from services.projects.access import project_for, require_administrator
from services.projects.models import Role
from services.tasks.models import Spend


def entries(
    user: User, project_id: int | None = None, action: str = "", actor: str = "", token: str = ""
) -> QuerySet[Entry]:
    """A project's for its maintainers, or all for an administrator. `action` may be a thing.

    The start of a task has what that task has `spent` until now, in dollars and in `requests`.
    """
    spends = Spend.objects.filter(task=OuterRef("task_id")).values("task")
    totals = {"spent": Sum("cost"), "requests": Count("id")}
    found: QuerySet[Entry] = Entry.objects.order_by("-id")
    for name, total in totals.items():
        of_task = Subquery(spends.annotate(total=total).values("total"))
        found = found.annotate(**{name: Case(When(action="task.created", then=of_task))})
    if project_id is None:
        require_administrator(user)
    else:
        found = found.filter(project_id=project_for(user, project_id, Role.MAINTAINER).id)
    if action:
        found = found.filter(Q(action=action) | Q(action__startswith=f"{action}."))
    return found.filter(
        **{name: value for name, value in [("actor", actor), ("token", token)] if value}
    )
