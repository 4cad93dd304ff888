"""What runs, what waits and what needs a person, in a fixed number of queries."""

from dataclasses import dataclass
from datetime import datetime

from django.db import models
from django.db.models import Count, ExpressionWrapper, F, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from services.accounts.models import User
from services.jobs import queue
from services.jobs.models import Job, Queue
from services.projects.access import project_for, visible_projects
from services.projects.models import Project
from services.tasks.models import Task
from services.tasks.overview.inbox import NEEDS_A_PERSON

SHOWN = 30


class Wait(models.TextChoices):
    WORKER = "worker", _("Waits for a free worker")
    LIMIT = "limit", _("Waits: the project is at its limit of jobs")
    LINE = "line", _("Waits for another change to land")
    RETRY = "retry", _("Will be tried again shortly")


@dataclass(frozen=True)
class Card:
    project: Project
    task: Task | None
    job: str = ""
    """The job's name. Some, such as verifying a revision, belong to no task."""
    waits_for: Wait | None = None


@dataclass(frozen=True)
class Column:
    count: int
    cards: list[Card]


@dataclass(frozen=True)
class Board:
    needs_person: Column
    running: Column
    waiting: Column
    """Each project's next job, then each one's second, and so on."""

    @property
    def columns(self) -> dict[str, Column]:
        return vars(self)


def board(user: User, project_id: int | None = None, limit: int = SHOWN) -> Board:
    projects = visible_projects(user)
    if project_id is not None:
        projects = projects.filter(id=project_for(user, project_id).id)
    # Between two looks at a pull request, it is the task that waits.
    resting = Q(name="fetch_remote", worker="", run_after__gt=timezone.now())
    jobs = Job.objects.filter(~resting, project__in=projects)
    tasks = Task.objects.select_related("project", "author").defer("request", "goals", "answer")
    held = Task.objects.filter(project__in=projects, state__in=NEEDS_A_PERSON)
    counts = jobs.aggregate(all=Count("id"), waiting=Count("id", filter=Q(worker="")))
    running = list(jobs.exclude(worker="").order_by("project", "position")[:limit])
    waiting = _next_to_run(jobs, limit)
    held_ids = list(held.order_by("-priority", "updated_at").values_list("id", flat=True)[:limit])
    shown = tasks.in_bulk({*held_ids, *(_task_id(job) for job in running + waiting), 0})
    owners = Project.objects.in_bulk({job.project_id for job in running + waiting} | {0})
    full, now = {row["project"] for row in queue.full_projects()}, timezone.now()

    def cards(jobs: list[Job]) -> list[Card]:
        return [
            Card(owners[job.project_id], shown.get(_task_id(job)), job.name, _wait(job, full, now))
            for job in jobs
            if job.project_id in owners
        ]

    held_cards = [Card(shown[id].project, shown[id]) for id in held_ids if id in shown]
    return Board(
        Column(held.count(), held_cards),
        Column(counts["all"] - counts["waiting"], cards(running)),
        Column(counts["waiting"], cards(waiting)),
    )


def _next_to_run(jobs: QuerySet[Job], limit: int) -> list[Job]:
    turn = Window(RowNumber(), partition_by=F("project"), order_by=("-heads_line", *queue.ORDER))
    behind = ExpressionWrapper(queue.behind_in_line(), models.BooleanField())
    waiting = jobs.filter(worker="").annotate(turn=turn, behind=behind)
    return list(waiting.order_by("turn", "position")[:limit])


def _task_id(job: Job) -> int:
    kind, _colon, number = job.subject.partition(":")
    return int(number) if kind == "task" else 0


def _wait(job: Job, full: set[int], now: datetime) -> Wait | None:
    if job.worker:
        return None
    if job.run_after > now:
        return Wait.RETRY
    if getattr(job, "behind", False):
        return Wait.LINE
    return Wait.LIMIT if job.project_id in full and job.queue != Queue.PLAY else Wait.WORKER
