"""The queue of record. Celery or a thread pool only tells a worker to come and look at it."""

import time
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal

from django.db import connection, transaction
from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from services import live
from services.errors import Row, first_of
from services.jobs.models import Job, Queue, Quota, Worker, last_position
from workspace.cancellation import Cancellation
from workspace.errors import Cancelled

SILENCE_ALLOWED = timedelta(seconds=20)
BOARD_GROUP = "queue"
WHEN_IDLE = -100
"""The priority of a job that runs only on a worker with nothing else to do in that queue."""
ORDER = ("-priority", "position", "id")
# Asked twice in each step of an agent. The ORM takes far longer to build it than it takes to run.
STILL_CLAIMED = "SELECT 1 FROM jobs_job WHERE id = %s AND attempt = %s AND worker = %s"

job_queued = Signal()
"""Sent with `job` after commit. The wiring answers it by waking a worker."""


class NotYet(Exception):
    """The job waits for something, and holds no worker meanwhile. It then starts over."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass(frozen=True)
class Claim:
    """One attempt at a job. It ends when the job is withdrawn, or given to another attempt."""

    job: Job
    cancellation: Cancellation = field(default_factory=Cancellation)

    @property
    def _row(self) -> QuerySet[Job]:
        return Job.objects.filter(id=self.job.id, attempt=self.job.attempt, worker=self.job.worker)

    def check(self) -> None:
        """Call in each transaction that writes for the job, with the subject's row locked."""
        with connection.cursor() as cursor:
            cursor.execute(STILL_CLAIMED, [self.job.id, self.job.attempt, self.job.worker])
            if not cursor.fetchone():
                raise Cancelled("The job was withdrawn, or given to another worker.")

    def row_of(self, model: type[Row], **conditions: object) -> Row:
        """What the job is about. Once that is gone, the job ends."""
        rows = model._default_manager.filter(id=self.job.arguments["id"], **conditions)
        return first_of(rows, "Nobody needs the job any more.")

    def note_progress(self) -> None:
        if self.job.failures:
            self.job.failures = 0
            self._row.update(failures=0)

    def finish(self) -> None:
        if self._row.delete()[0]:
            live.announce(BOARD_GROUP)

    def give_back(self, *, failed: bool, seconds: float = 0) -> None:
        run_after = timezone.now() + timedelta(seconds=seconds)
        self._row.update(worker="", run_after=run_after, failures=F("failures") + int(failed))


def enqueue(
    name: str,
    queue: Queue,
    subject: str,
    arguments: dict[str, Any],
    *,
    project_id: int | None = None,
    priority: int = 0,
    position: int | None = None,
    reserved_for: str = "",
    line: Literal["join", "stay", "leave"] = "leave",
) -> None:
    """Takes the place of any job that the subject has, which ends that job's claim.

    Of a project's jobs that `join` its line, one runs. Its subject then heads the line, from job
    to job, until it leaves. `stay` keeps the head's place, and means nothing to any other.
    """
    with transaction.atomic(savepoint=False):
        former = Job.objects.select_for_update().filter(subject=subject)
        heads_line = line != "leave" and any(former.values_list("heads_line", flat=True))
        withdraw(subject)
        job = Job.objects.create(
            name=name,
            queue=queue,
            subject=subject,
            arguments=arguments,
            project_id=project_id,
            priority=priority,
            position=last_position() if position is None else position,
            reserved_for=reserved_for,
            in_line=heads_line or line == "join",
            heads_line=heads_line,
        )
    transaction.on_commit(lambda: job_queued.send_robust(Job, job=job))


def withdraw(subject: str) -> None:
    Job.objects.filter(subject=subject).delete()
    live.announce(BOARD_GROUP)


def running() -> QuerySet[Job]:
    return Job.objects.filter(worker__gt="")


def full_projects() -> QuerySet[Job, dict[str, Any]]:
    """A person's play is no part of the project's limit, so that it holds up none of its work."""
    limited = running().exclude(priority=WHEN_IDLE).exclude(queue=Queue.PLAY)
    counted = limited.values("project").annotate(jobs=Count("id"))
    return counted.filter(jobs__gte=F("project__quota__most_jobs")).values("project")


def behind_in_line() -> Q:
    head = Job.objects.filter(project=OuterRef("project"), heads_line=True)
    return Q(Exists(head), in_line=True, heads_line=False)


def hasten(subject: str) -> None:
    """What its job was waiting for has happened."""
    Job.objects.filter(subject=subject).update(run_after=timezone.now())


def claimable(queue: str, worker: str) -> QuerySet[Job]:
    now = timezone.now()
    others = Worker.objects.filter(seen_at__gt=now - SILENCE_ALLOWED).exclude(name=worker)
    return (
        Job.objects.filter(queue=queue, worker="", run_after__lte=now)
        .exclude(reserved_for__in=others.values("name"))
        .exclude(project__in=() if queue == Queue.PLAY else full_projects())
        .exclude(behind_in_line())
        .exclude(Exists(Job.objects.filter(queue=queue, worker=worker)), priority=WHEN_IDLE)
    )


def most_urgent(queue: str, worker: str) -> QuerySet[Job]:
    """Of all the projects' jobs, those for idle workers come last."""
    ready = claimable(queue, worker)
    if not Job.objects.filter(queue=queue, worker="", priority=WHEN_IDLE).exists():
        return ready
    return urgent if (urgent := ready.exclude(priority=WHEN_IDLE)).exists() else ready


def any_unclaimed(queue: str) -> bool:
    """Most looks at a queue find it empty, and `claimable` is a costly query to build."""
    return Job.objects.filter(queue=queue, worker="").exists()


def claim_next(queue: str, worker: str) -> Claim | None:
    while any_unclaimed(queue):
        if not (projects := _in_turn(queue, ready := most_urgent(queue, worker))):
            break
        for project_id in projects:
            if job := _take(ready.filter(project=project_id), project_id, queue, worker):
                live.announce(BOARD_GROUP)
                return Claim(job)
    return None


def _in_turn(queue: str, ready: QuerySet[Job]) -> list[int | None]:
    """The projects with a job ready: the least busy first, then the one passed over longest."""
    oldest = dict(ready.values_list("project").annotate(Min("id")))
    if len(oldest) < 2:
        return list(oldest)
    busy = dict(running().filter(queue=queue).values_list("project").annotate(Count("id")))
    shares = Quota.objects.filter(project__in=oldest).values_list("project", "served")
    served = {project: times.get(queue, 0) for project, times in shares}
    return sorted(oldest, key=lambda one: (busy.get(one, 0), served.get(one, 0), oldest[one]))


@transaction.atomic
def _take(ready: QuerySet[Job], project_id: int | None, queue: str, worker: str) -> Job | None:
    """With the quota locked, no other worker can fill the project's limit or head its line."""
    quota = None
    if project_id is not None:
        quota, _new = Quota.objects.select_for_update().get_or_create(project_id=project_id)
    job = ready.order_by("-heads_line", *ORDER).first()
    if job is None:
        return None
    unclaimed = Job.objects.filter(id=job.id, attempt=job.attempt, worker="")
    job.attempt, job.worker, job.heads_line = job.attempt + 1, worker, job.in_line
    if not unclaimed.update(
        attempt=job.attempt, worker=worker, heads_line=job.in_line, heartbeat_at=timezone.now()
    ):
        return None
    if quota:
        quota.served[queue] = time.time()
        quota.save(update_fields=["served"])
    return job


def beat(worker: str, claims: list[Claim]) -> None:
    """Shows that a worker and its jobs are alive."""
    now = timezone.now()
    Worker.objects.update_or_create(name=worker, defaults={"seen_at": now})
    own = Job.objects.filter(worker=worker, id__in=[claim.job.id for claim in claims])
    own.update(heartbeat_at=now)


def ended(claims: list[Claim]) -> list[Claim]:
    jobs = running().filter(id__in=[claim.job.id for claim in claims])
    held = set(jobs.values_list("id", "attempt"))
    return [claim for claim in claims if (claim.job.id, claim.job.attempt) not in held]


def requeue_abandoned(*, silent_for: timedelta = SILENCE_ALLOWED) -> None:
    cutoff = timezone.now() - silent_for
    abandoned = running().filter(heartbeat_at__lte=cutoff)
    abandoned.update(worker="", failures=F("failures") + 1)
    Worker.objects.filter(seen_at__lte=cutoff).delete()


def sign_off(worker: str) -> None:
    Worker.objects.filter(name=worker).delete()
