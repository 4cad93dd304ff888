"""Runs jobs on threads of the server's own process: the embedded default."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings

from services.jobs import queue
from services.jobs.models import Job, Queue
from workers.runner import Worker

CAPACITY: dict[str, int] = {Queue.AGENT: 20, Queue.VERIFY: 3}


def with_streams(capacity: dict[str, int]) -> dict[str, int]:
    """Whoever runs games for verdicts also streams them, on threads apart from those."""
    streams = Queue.VERIFY in capacity and settings.STREAMS
    return capacity | {Queue.PLAY: streams} if streams else capacity


@contextmanager
def running_jobs() -> Iterator[Worker]:
    """The caller holds the home's lock, so any job still marked as running has lost its worker."""
    worker = Worker(with_streams(CAPACITY))
    pools = {name: ThreadPoolExecutor(size, name) for name, size in worker.capacity.items()}

    def wake(queue_name: str) -> None:
        with suppress(RuntimeError):  # The pool is shutting down; the job waits for the next start.
            pools[queue_name].submit(worker.work_and_tidy, queue_name)

    def on_job_queued(job: Job, **_: object) -> None:
        wake(job.queue)

    queue.requeue_abandoned(silent_for=timedelta())
    queue.job_queued.connect(on_job_queued)
    worker.start_watchdog(wake)
    try:
        yield worker
    finally:
        queue.job_queued.disconnect(on_job_queued)
        worker.stop()
        for pool in pools.values():
            pool.shutdown(cancel_futures=True)
