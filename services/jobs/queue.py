"""The queue of record. Celery or a thread pool only tells a worker to come and look at it."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from sandbox.cancellation import Cancellation
from sandbox.errors import Cancelled
from services.jobs.models import Job, Queue, Worker

SILENCE_ALLOWED = timedelta(seconds=20)

job_queued = Signal()
"""Sent with `job` after commit. The wiring answers it by waking a worker."""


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
        if not self._row.exists():
            raise Cancelled("The job was withdrawn, or given to another worker.")

    def note_progress(self) -> None:
        if self.job.failures:
            self.job.failures = 0
            self._row.update(failures=0)

    def finish(self) -> None:
        self._row.delete()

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
    reserved_for: str = "",
) -> None:
    """Takes the place of any job that the subject has, which ends that job's claim."""
    with transaction.atomic(savepoint=False):
        withdraw(subject)
        job = Job.objects.create(
            name=name,
            queue=queue,
            subject=subject,
            arguments=arguments,
            project_id=project_id,
            priority=priority,
            reserved_for=reserved_for,
        )
    transaction.on_commit(lambda: job_queued.send_robust(Job, job=job))


def withdraw(subject: str) -> None:
    Job.objects.filter(subject=subject).delete()


def claimable(queue: str, worker: str) -> QuerySet[Job]:
    now = timezone.now()
    others = Worker.objects.filter(seen_at__gt=now - SILENCE_ALLOWED).exclude(name=worker)
    waiting = Job.objects.filter(queue=queue, worker="", run_after__lte=now)
    return waiting.filter(~Q(reserved_for__in=others.values("name"))).order_by("-priority", "id")


def claim_next(queue: str, worker: str) -> Claim | None:
    while job := claimable(queue, worker).first():
        unclaimed = Job.objects.filter(id=job.id, attempt=job.attempt, worker="")
        job.attempt, job.worker = job.attempt + 1, worker
        if unclaimed.update(attempt=job.attempt, worker=worker, heartbeat_at=timezone.now()):
            return Claim(job)
    return None


def beat(worker: str, claims: list[Claim]) -> None:
    """Shows that a worker and its jobs are alive."""
    now = timezone.now()
    Worker.objects.update_or_create(name=worker, defaults={"seen_at": now})
    running = Job.objects.filter(worker=worker, id__in=[claim.job.id for claim in claims])
    running.update(heartbeat_at=now)


def ended(claims: list[Claim]) -> list[Claim]:
    running = Job.objects.filter(id__in=[claim.job.id for claim in claims]).exclude(worker="")
    held = set(running.values_list("id", "attempt"))
    return [claim for claim in claims if (claim.job.id, claim.job.attempt) not in held]


def requeue_abandoned(*, silent_for: timedelta = SILENCE_ALLOWED) -> None:
    cutoff = timezone.now() - silent_for
    abandoned = Job.objects.exclude(worker="").filter(heartbeat_at__lte=cutoff)
    abandoned.update(worker="", failures=F("failures") + 1)
    Worker.objects.filter(seen_at__lte=cutoff).delete()


def sign_off(worker: str) -> None:
    Worker.objects.filter(name=worker).delete()
