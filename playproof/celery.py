"""Runs jobs on Celery workers. A message only says which queue to look at."""

import logging
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache
from queue import Full
from queue import Queue as Mailbox

from celery import Celery, signals
from django.conf import settings

from services.jobs import queue
from services.jobs.models import Job
from workers.runner import Worker

logger = logging.getLogger(__name__)

# Django is already set up, and a worker returns its own connection to the pool.
app = Celery("playproof", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_max_retries=None,
    # A wake-up that is lost is not sent again: each worker's watchdog finds the job anyway.
    task_publish_retry=False,
    broker_transport_options={"socket_connect_timeout": 2, "max_retries": 0},
)


def send_wake_ups() -> None:
    """For every process of a team install that may enqueue a job."""
    queue.job_queued.connect(_on_job_queued)


def run_worker(capacity: dict[str, int]) -> None:
    # Threads, because a warm sandbox belongs to the process that opened it.
    worker, concurrency = Worker(capacity), sum(capacity.values())
    os.environ["C_FORCE_ROOT"] = "1"

    @app.task(name="work")
    def work(name: str) -> None:
        worker.work_and_tidy(name)

    def on_shutdown(**_: object) -> None:
        worker.stop()

    # What the watchdog finds does not go through Redis, so jobs run on while that is down.
    with ThreadPoolExecutor(concurrency, "job") as found, ExitStack() as at_the_end:
        at_the_end.callback(worker.stop)
        worker.start_watchdog(lambda name: found.submit(worker.work_and_tidy, name))
        signals.worker_shutting_down.connect(on_shutdown)
        send_wake_ups()
        app.Worker(
            hostname=worker.name,
            pool="threads",
            concurrency=concurrency,
            queues=[*map(str, capacity), _inbox(worker.name)],
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
            quiet=True,
        ).start()


def _on_job_queued(job: Job, **_: object) -> None:
    with suppress(Full):
        _outbox().put_nowait(job)


@cache
def _outbox() -> Mailbox[Job]:
    """A thread of its own sends, so that no request or job waits for a Redis that is away."""
    outbox: Mailbox[Job] = Mailbox(100)

    def send() -> None:
        while job := outbox.get():
            to = _inbox(job.reserved_for) if job.reserved_for else job.queue
            try:
                app.send_task("work", [job.queue], queue=to, expires=60)
            except Exception as error:
                logger.warning("No worker was woken: %s", error)

    threading.Thread(target=send, name="wake-ups", daemon=True).start()
    return outbox


def _inbox(worker: str) -> str:
    return f"worker.{worker}"
