"""One worker process: claims jobs, runs them, retries them, and keeps their heartbeat."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Mapping

from django.db import close_old_connections, connection

from sandbox.errors import Cancelled, PlayproofError, Unavailable
from services.errors import NotFound
from services.jobs import queue
from services.jobs.queue import Claim
from workers.handlers import HANDLERS
from workers.sandboxes import WarmSandboxes

logger = logging.getLogger(__name__)

RETRY_SECONDS: tuple[float, ...] = (1, 3, 10, 30, 60, 120)
LONGEST_RETRY_SECONDS = 900
TICK_SECONDS = 0.25
BEAT_SECONDS = 3


class Worker:
    def __init__(self, capacity: Mapping[str, int]) -> None:
        """`capacity` is how many jobs of each queue the caller can run at once."""
        self.name = f"{socket.gethostname()}-{os.getpid()}-{uuid.uuid4().hex[:6]}"
        self.capacity = capacity
        self.sandboxes = WarmSandboxes(self.name)
        self._claims: list[Claim] = []
        self._stopping = threading.Event()

    def work(self, queue_name: str) -> None:
        """Runs jobs until the queue has none. Celery and the embedded pool both call this."""
        while not self._stopping.is_set() and (claim := queue.claim_next(queue_name, self.name)):
            self._claims.append(claim)
            try:
                self._attempt(claim)
            finally:
                self._claims.remove(claim)

    def start_keeper(self, wake: Callable[[str], object]) -> None:
        """`wake(queue)` must get `work(queue)` called, for jobs whose own wake-up was lost."""
        threading.Thread(target=self._keep, args=[wake], name="keeper", daemon=True).start()

    def stop(self) -> None:
        """Interrupts what runs. Those jobs go back to the queue."""
        self._stopping.set()
        for claim in list(self._claims):
            claim.cancellation.request()
        self.sandboxes.close()
        queue.sign_off(self.name)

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
            foreseen = isinstance(error, PlayproofError)
            if not foreseen:
                logger.exception("The job for %s failed", claim.job.subject)
                close_old_connections()
            cause = str(error) if foreseen else "Playproof itself failed. See the server's log."
            passing = isinstance(error, Unavailable) or not foreseen
            if passing and claim.job.failures < len(RETRY_SECONDS):
                asked = min(getattr(error, "retry_after", None) or 0, LONGEST_RETRY_SECONDS)
                seconds = max(asked, RETRY_SECONDS[claim.job.failures])
                handler.report_retry(claim, f"{cause} Trying again in {seconds:g} s.")
                claim.give_back(failed=True, seconds=seconds)
                return
            handler.give_up(claim, cause)
        claim.finish()

    def _keep(self, wake: Callable[[str], object]) -> None:
        next_beat = 0.0
        while not self._stopping.wait(TICK_SECONDS):
            try:
                claims = list(self._claims)
                for claim in queue.ended(claims):
                    claim.cancellation.request()
                for name, capacity in self.capacity.items():
                    running = sum(claim.job.queue == name for claim in claims)
                    worth_a_look = running < capacity and queue.any_unclaimed(name)
                    if worth_a_look and queue.claimable(name, self.name).exists():
                        wake(name)
                if time.monotonic() >= next_beat:
                    next_beat = time.monotonic() + BEAT_SECONDS
                    queue.beat(self.name, claims)
                    queue.requeue_abandoned()
                    self.sandboxes.retire_unwanted()
            except Exception as error:
                logger.warning("The queue could not be tended: %r", error)
                connection.close()
                self._stopping.wait(BEAT_SECONDS)
        connection.close()
