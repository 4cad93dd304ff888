"""The sandboxes that a worker keeps warm: one for each task or MCP client, never shared."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from django.conf import settings

from core.judge.verifier import Verifier
from services.jobs.queue import Claim
from services.projects.models import Project
from services.tasks.events import record
from services.tasks.lifecycle import claimed, locked
from services.tasks.models import Task
from services.tasks.states import AT_REST

MAX_IDLE = 4
IDLE_SECONDS = 600
Holder = int | str
"""A task's id, or the name of a client of /mcp."""


def sandbox_owner() -> str:
    """Marks this install's sandboxes, so that a sweep touches no other's."""
    return hashlib.sha256(f"sandboxes {settings.SECRET_KEY}".encode()).hexdigest()[:16]


def new_verifier(project: Project, progress: Callable[[str], None] | None = None) -> Verifier:
    cache = project.folder / "cache"
    return Verifier(project.game_engine, owner=sandbox_owner(), cache=cache, progress=progress)


class WarmSandboxes:
    def __init__(self, worker: str) -> None:
        self.worker = worker
        self._lock = threading.Lock()
        self._idle: dict[Holder, tuple[Verifier, float]] = {}

    @contextmanager
    def for_task(self, claim: Claim, task: Task) -> Iterator[Verifier]:
        """Cancelling the claim during the block kills the sandbox."""
        if task.sandbox_holder != self.worker:
            with claimed(claim) as held:
                task.sandbox_holder = held.sandbox_holder = self.worker
        with self._warm(claim, task.id, task.project, _progress_of(task.id)) as verifier:
            yield verifier

    def for_caller(
        self, claim: Claim, project: Project, caller: str
    ) -> AbstractContextManager[Verifier]:
        """For a client of /mcp, whose game waits between its calls."""
        return self._warm(claim, caller, project, None)

    @contextmanager
    def single_use(self, claim: Claim, project: Project) -> Iterator[Verifier]:
        with (
            closing(new_verifier(project)) as verifier,
            claim.cancellation.interrupting(verifier.close),
        ):
            yield verifier

    def retire_unwanted(self) -> None:
        with self._lock:
            used = {holder: when for holder, (_, when) in self._idle.items()}
        tasks = [holder for holder in used if isinstance(holder, int)]
        active = Task.objects.filter(id__in=tasks).exclude(state__in=AT_REST)
        stale = {holder for holder in used if used[holder] < time.monotonic() - IDLE_SECONDS}
        self._retire(stale | (set(tasks) - set(active.values_list("id", flat=True))))

    def close(self) -> None:
        self._retire(set(self._idle))

    @contextmanager
    def _warm(
        self, claim: Claim, holder: Holder, project: Project, progress: Callable[[str], None] | None
    ) -> Iterator[Verifier]:
        with self._lock:
            warm = self._idle.pop(holder, None)
        verifier = warm[0] if warm else new_verifier(project, progress)
        try:
            with claim.cancellation.interrupting(verifier.close):
                yield verifier
        finally:
            if claim.cancellation.requested:
                verifier.close()
            else:
                self._rest(holder, verifier)

    def _rest(self, holder: Holder, verifier: Verifier) -> None:
        self._retire({holder})
        with self._lock:
            self._idle[holder] = verifier, time.monotonic()
            oldest = list(self._idle)[:-MAX_IDLE]
        self._retire(set(oldest))

    def _retire(self, holders: set[Holder]) -> None:
        with self._lock:
            retired = [self._idle.pop(holder) for holder in holders & self._idle.keys()]
        for verifier, _ in retired:
            verifier.close()


def _progress_of(task_id: int) -> Callable[[str], None]:
    def progress(text: str) -> None:
        with locked(task_id) as task:
            record(task, "notice", text=text)

    return progress
