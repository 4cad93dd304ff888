"""One worker process: claims jobs, runs them, retries them, and keeps their heartbeat."""

import logging
import os
import shutil
import socket
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, close_old_connections, connection

from sandbox import isolation
from services import housekeeping
from services.bugs import hunts
from services.errors import NotFound
from services.jobs import queue
from services.jobs.models import Queue
from services.jobs.queue import Claim
from services.remotes import tracked_branch
from workers.handlers import HANDLERS
from workers.sandboxes import WarmSandboxes, sandbox_owner
from workspace.errors import Cancelled, PlayproofError, Unavailable

logger = logging.getLogger(__name__)

RETRY_SECONDS: tuple[float, ...] = (1, 3, 10, 30, 60, 120)
LONGEST_RETRY_SECONDS = 900
TICK_SECONDS = 0.25
BEAT_SECONDS = 3
SWEEP_SECONDS = 30
TIDY_SECONDS = 300
LEAST_FREE_BYTES = 32 << 20


def disk_is_full() -> bool:
    return shutil.disk_usage(settings.HOME).free < LEAST_FREE_BYTES


class Worker:
    def __init__(self, capacity: Mapping[str, int]) -> None:
        """`capacity` is how many jobs of each queue the caller can run at once."""
        self.name = f"{socket.gethostname()}-{os.getpid()}-{uuid.uuid4().hex[:6]}"
        self.capacity = capacity
        self.sandboxes = WarmSandboxes(self.name)
        self._room = {name: threading.Semaphore(jobs) for name, jobs in capacity.items()}
        self._claims: list[Claim] = []
        self._dropped: list[Claim] = []
        """Attempts whose end the database could not be told of."""
        self._stopping = threading.Event()

    def work(self, queue_name: str) -> None:
        """Runs jobs until the queue has none."""
        if not self._room[queue_name].acquire(blocking=False):
            return
        try:
            while self._may_start() and (claim := queue.claim_next(queue_name, self.name)):
                self._claims.append(claim)
                try:
                    self._attempt(claim)
                except Exception:
                    self._dropped.append(claim)
                    raise
                finally:
                    self._claims.remove(claim)
        finally:
            self._room[queue_name].release()

    def work_and_tidy(self, queue_name: str) -> None:
        """`work`, for a thread of a pool. Celery and the embedded server both call this."""
        try:
            self.work(queue_name)
        except Exception:
            logger.exception("A job was dropped, and will be picked up again")
        finally:
            connection.close()

    def start_watchdog(self, wake: Callable[[str], object]) -> None:
        """`wake(queue)` must get `work(queue)` called, for jobs whose own wake-up was lost."""
        threading.Thread(target=self._watch, args=[wake], name="watchdog", daemon=True).start()
        self._every(TIDY_SECONDS, housekeeping.tidy)
        if Queue.AGENT in self.capacity:
            self._every(tracked_branch.POLL_SECONDS, tracked_branch.queue_due_fetches)
        if Queue.VERIFY in self.capacity:
            self._every(hunts.LOOK_SECONDS, hunts.queue_due_work)
            threading.Thread(target=self._sweep, name="sweeper", daemon=True).start()

    def stop(self) -> None:
        """Interrupts what runs. Those jobs go back to the queue."""
        self._stopping.set()
        for claim in list(self._claims):
            claim.cancellation.request()
        self.sandboxes.close()
        queue.sign_off(self.name)

    def _may_start(self) -> bool:
        # On a full disk, a model's answer would be paid for and could not be stored.
        return not self._stopping.is_set() and not disk_is_full()

    def _attempt(self, claim: Claim) -> None:
        job, started = claim.job, time.monotonic()
        try:
            self._run(claim)
        except Cancelled:
            claim.give_back(failed=False)
        except queue.NotYet as waiting:
            claim.give_back(failed=False, seconds=waiting.seconds)
        except NotFound:
            claim.finish()
        facts = {"subject": job.subject, "project": job.project_id, "attempt": job.attempt}
        took = {"queue": job.queue, "seconds": round(time.monotonic() - started, 3)}
        logger.info(job.name, extra={"facts": facts | took})

    def _run(self, claim: Claim) -> None:
        handler = HANDLERS[claim.job.name]
        try:
            if claim.job.failures > len(RETRY_SECONDS):
                raise PlayproofError("Its worker died again and again. See the server's log.")
            handler.run(claim, self.sandboxes)
        except (Cancelled, NotFound, queue.NotYet):
            raise
        except Exception as error:
            claim.cancellation.check()
            if disk_is_full():
                raise Cancelled("The job waits for room on the disk.") from error
            foreseen = isinstance(error, PlayproofError)
            if not foreseen:
                logger.exception("The job for %s failed", claim.job.subject)
                close_old_connections()
            cause = str(error) if foreseen else _unforeseen(error)
            passing = isinstance(error, Unavailable) or not foreseen
            if passing and claim.job.failures < len(RETRY_SECONDS):
                asked = min(getattr(error, "retry_after", None) or 0, LONGEST_RETRY_SECONDS)
                seconds = max(asked, RETRY_SECONDS[claim.job.failures])
                handler.report_retry(claim, f"{cause} Trying again in {seconds:g} s.")
                claim.give_back(failed=True, seconds=seconds)
                return
            handler.give_up(claim, cause)
        claim.finish()

    def _watch(self, wake: Callable[[str], object]) -> None:
        next_beat = judge_from = 0.0
        while not self._stopping.wait(TICK_SECONDS):
            try:
                claims = list(self._claims)
                for claim in queue.ended(claims):
                    claim.cancellation.request()
                while self._dropped:
                    self._dropped[0].give_back(failed=not disk_is_full())
                    del self._dropped[0]
                for name, capacity in self.capacity.items():
                    running = sum(claim.job.queue == name for claim in claims)
                    self._make_way(name, claims)
                    worth_a_look = running < capacity and queue.any_unclaimed(name)
                    if worth_a_look and queue.claimable(name, self.name).exists():
                        wake(name)
                if (now := time.monotonic()) >= next_beat:
                    queue.beat(self.name, claims)
                    # After an outage every worker looks dead, until each has had time to beat.
                    if time.monotonic() > next_beat + 2 * BEAT_SECONDS:
                        judge_from = time.monotonic() + 3 * BEAT_SECONDS
                    next_beat = time.monotonic() + BEAT_SECONDS
                    if now >= judge_from:
                        queue.requeue_abandoned()
                    self.sandboxes.retire_unwanted()
                    _report_health()
            except Exception as error:
                logger.warning("The queue could not be tended: %r", error)
                connection.close()
                self._stopping.wait(1)
        connection.close()

    def _make_way(self, queue_name: str, claims: list[Claim]) -> None:
        """Interrupts a job for idle workers, once there is other work. It goes on afterwards."""
        running = [claim for claim in claims if claim.job.queue == queue_name]
        if not (idle := [claim for claim in running if claim.job.priority == queue.WHEN_IDLE]):
            return
        waiting = queue.claimable(queue_name, self.name).exclude(priority=queue.WHEN_IDLE)
        is_full = len(running) >= self.capacity[queue_name]
        if len(idle) < len(running) or (is_full and waiting.exists()):
            for claim in idle:
                claim.cancellation.request()

    def _sweep(self) -> None:
        """A worker that is killed while it starts a sandbox leaves one that never runs or ends."""
        while not self._stopping.wait(SWEEP_SECONDS):
            with suppress(PlayproofError, OSError):
                isolation.sweep(sandbox_owner())

    def _every(self, seconds: float, chore: Callable[[], None]) -> None:
        def repeat() -> None:
            while not self._stopping.wait(seconds):
                try:
                    chore()
                except Exception:
                    logger.exception("%s failed", chore.__name__)
                finally:
                    connection.close()

        threading.Thread(target=repeat, name=chore.__name__, daemon=True).start()


def _unforeseen(error: Exception) -> str:
    what = "The database" if isinstance(error, OperationalError) else "Playproof itself"
    return f"{what} failed. See the server's log."


def _report_health() -> None:
    if disk_is_full():
        logger.warning("The disk of %s is full. Jobs wait until there is room.", settings.HOME)
    elif file := os.environ.get("PLAYPROOF_HEARTBEAT_FILE"):
        Path(file).touch()
