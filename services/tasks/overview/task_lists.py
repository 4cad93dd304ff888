"""What pages list, each in a fixed number of queries."""

import re
from collections.abc import Collection

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from services.accounts.models import User
from services.projects.access import visible_projects
from services.projects.models import Project
from services.tasks.access import visible_tasks
from services.tasks.models import Event, Task
from services.tasks.overview.inbox import NEEDS_A_PERSON
from services.tasks.states import AWAITING, ENDED, WORKING, State

MAX_WORDS = 10
STATUSES = {
    "open": (_("Not ended"), set(State) - ENDED),
    "waiting": (_("Needs a person"), {*AWAITING, State.BLOCKED}),
    "working": (_("Running"), WORKING),
    "applied": (_("Applied"), {State.APPLIED}),
    "ended": (_("Ended"), ENDED),
}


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


def matching(tasks: QuerySet[Task], words: str, status: str, kind: str) -> QuerySet[Task]:
    """Every word has to be in its title, its request or its author's name, or be its #number."""
    for word in words.split()[:MAX_WORDS]:
        found = Q(title__icontains=word) | Q(request__icontains=word) | Q(author__username=word)
        is_number = re.fullmatch(r"#?\d{1,9}", word)
        tasks = tasks.filter(found | Q(id=int(word.lstrip("#"))) if is_number else found)
    if status in STATUSES:
        tasks = tasks.filter(state__in=STATUSES[status][1])
    return tasks.filter(kind=kind) if kind else tasks


def lasting_events(task: Task) -> QuerySet[Event]:
    """The log without streamed text, which the reply that follows it repeats."""
    return task.events.exclude(kind="delta")
