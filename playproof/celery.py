"""Runs jobs on Celery workers. A message only says which queue to look at."""

import os

from celery import Celery, signals
from django.conf import settings
from django.db import connection

from services.jobs import queue
from services.jobs.models import Job
from workers.runner import Worker

# Django is already set up, and `work` returns its own connection to the pool.
app = Celery("playproof", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    broker_connection_max_retries=None,
    # A request must not hang while Redis is down: each worker's keeper finds the job anyway.
    task_publish_retry=False,
    broker_transport_options={"socket_connect_timeout": 2, "max_retries": 0},
)


def wake(queue_name: str, worker: str = "") -> None:
    app.send_task("work", [queue_name], queue=_inbox(worker) if worker else queue_name, expires=60)


def _on_job_queued(job: Job, **_: object) -> None:
    wake(job.queue, job.reserved_for)


def send_wake_ups() -> None:
    """For every process of a team install that may enqueue a job."""
    queue.job_queued.connect(_on_job_queued)


def run_worker(queue_name: str, concurrency: int) -> None:
    # Threads, because a warm sandbox belongs to the process that opened it.
    worker = Worker({queue_name: concurrency})
    os.environ["C_FORCE_ROOT"] = "1"

    @app.task(name="work")
    def work(name: str) -> None:
        try:
            worker.work(name)
        finally:
            connection.close()

    def on_ready(**_: object) -> None:
        worker.start_keeper(lambda name: wake(name, worker.name))

    def on_shutdown(**_: object) -> None:
        worker.stop()

    signals.worker_ready.connect(on_ready)
    signals.worker_shutting_down.connect(on_shutdown)
    send_wake_ups()
    app.Worker(
        hostname=worker.name,
        pool="threads",
        concurrency=concurrency,
        queues=[queue_name, _inbox(worker.name)],
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
        quiet=True,
    ).start()


def _inbox(worker: str) -> str:
    return f"worker.{worker}"
