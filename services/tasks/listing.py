"""What pages list, each in a fixed number of queries."""

from django.db.models import Count, Q, QuerySet

from services.accounts.models import User
from services.projects.access import visible_projects
from services.projects.models import Project
from services.tasks.access import visible_tasks
from services.tasks.models import Event, Task
from services.tasks.states import AWAITING, WORKING, State


def projects_with_task_counts(user: User) -> QuerySet[Project]:
    """Each has `working` and `waiting`: its tasks that run, and those that need a person."""
    return (
        visible_projects(user)
        .annotate(
            working=Count("tasks", filter=Q(tasks__state__in=WORKING)),
            waiting=Count("tasks", filter=Q(tasks__state__in=[*AWAITING, State.BLOCKED])),
        )
        .order_by("-id")
    )


def tasks_of(user: User, project_id: int) -> QuerySet[Task]:
    return visible_tasks(user).filter(project_id=project_id).order_by("-id")


def lasting_events(task: Task) -> QuerySet[Event]:
    """The log without streamed text, which the reply that follows it repeats."""
    return task.events.exclude(kind="delta")
