"""One signal that stops a piece of work, whatever it is waiting for."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from workspace.errors import Cancelled


class Cancellation:
    def __init__(self) -> None:
        self._requested = threading.Event()
        self._lock = threading.Lock()
        self._interrupts: list[Callable[[], object]] = []

    @property
    def requested(self) -> bool:
        return self._requested.is_set()

    def request(self) -> None:
        with self._lock:
            self._requested.set()
            interrupts = list(self._interrupts)
        for interrupt in interrupts:
            interrupt()

    def check(self) -> None:
        if self.requested:
            raise Cancelled("Stopped on request.")

    def sleep(self, seconds: float) -> None:
        self._requested.wait(seconds)
        self.check()

    @contextmanager
    def interrupting(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Calls `interrupt`, from another thread, if a stop is requested during the block."""
        with self._lock:
            self.check()
            self._interrupts.append(interrupt)
        try:
            yield
        finally:
            with self._lock:
                self._interrupts.remove(interrupt)
