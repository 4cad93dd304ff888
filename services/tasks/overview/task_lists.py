"""What pages list, each in a fixed number of queries."""

from collections.abc import Collection

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from services.accounts.models import User
from services.projects.access import visible_projects
from services.projects.models import Project
from services.tasks.access import visible_tasks
from services.tasks.models import Event, Task
from services.tasks.overview.inbox import NEEDS_A_PERSON
from services.tasks.states import WORKING


def projects_with_task_counts(user: User) -> QuerySet[Project]:
    """Each has `working` and `waiting`: its tasks that run, and those that need a person."""
    counts = {"working": _count(WORKING), "waiting": _count(NEEDS_A_PERSON)}
    return visible_projects(user).annotate(**counts).order_by("-id")


def _count(states: Collection[str]) -> Coalesce:
    """A subquery reads only the open tasks' index entries, where a join would read every task."""
    tasks = Task.objects.filter(project=OuterRef("id"), state__in=states).values("project")
    return Coalesce(Subquery(tasks.annotate(count=Count("id")).values("count")), 0)


def tasks_of(user: User, project_id: int) -> QuerySet[Task]:
    return visible_tasks(user).filter(project_id=project_id).order_by("-id")


def lasting_events(task: Task) -> QuerySet[Event]:
    """The log without streamed text, which the reply that follows it repeats."""
    return task.events.exclude(kind="delta")
