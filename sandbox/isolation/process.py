"""A process in a sandbox that the host talks to while it runs."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from sandbox.isolation.channel import PATIENCE, Channel
from sandbox.isolation.guest.wire import PIECE, STREAM_PIECE, WINDOW, Header
from sandbox.isolation.result import Result
from workspace.errors import BadInput, Unavailable

MAX_LINE = 64 << 20
_KILLED = 128 + 9


class Process:
    """It has ended once the program that was started has: its descendants are killed then.

    If the sandbox itself is closed or lost, every call but `close` raises as `Sandbox.run` does.
    """

    def __init__(
        self,
        channel: Channel,
        command: Header,
        idle_seconds: float,
        on_end: Callable[[Result], object],
    ) -> None:
        self._channel, self._on_end = channel, on_end
        self._changed = threading.Condition()
        self._pieces: deque[bytes] = deque()
        self._unacknowledged = 0
        self._unread = bytearray()
        self._output_ended = False
        self._result: Result | None = None
        self._readers = 0
        self._started = self._used = time.monotonic()
        self._idled = False
        self._closing = threading.Lock()
        self._closed = threading.Event()
        self._id = channel.subscribe(self)
        channel.call({**command, "do": "spawn", "process": self._id}, upload=None)
        threading.Thread(
            target=self._close_when_idle, args=(idle_seconds,), name="sandbox", daemon=True
        ).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def send(self, data: bytes) -> None:
        """Does not wait for the process to read. What is sent to an ended one is dropped."""
        self._used = time.monotonic()
        for start in range(0, len(data), PIECE):
            self._channel.post({"do": "input", "process": self._id}, data[start : start + PIECE])
        self._channel.check()

    def readline(self, patience: float) -> bytes:
        """The next line with its newline, or b"" once the process has ended and all is read.

        Raises TimeoutError after `patience` seconds, and can then be called again.
        """
        deadline, searched = time.monotonic() + patience, 0
        self._readers += 1
        try:
            while not (end := self._unread.find(b"\n", searched, MAX_LINE + 1) + 1):
                if (searched := len(self._unread)) > MAX_LINE:
                    self._unread.clear()
                    self.close()
                    raise BadInput(f"The process wrote a line of over {MAX_LINE >> 20} MiB.")
                if not (piece := self._next_piece(deadline)):
                    end = searched
                    break
                self._unread += piece
            line = bytes(self._unread[:end])
            del self._unread[:end]
            return line
        finally:
            self._used = time.monotonic()
            self._readers -= 1

    def processor_seconds(self) -> float:
        """Of the process and its descendants, living or not, in steps of about 10 ms."""
        answer, _ = self._channel.call({"do": "measure", "process": self._id})
        return float(answer["seconds"])

    def close(self) -> Result:
        """Kills the process and its descendants. `timed_out` says that it was closed as idle."""
        with self._closing:
            if not self._closed.is_set():
                self._closed.set()
                self._channel.post({"do": "kill", "process": self._id})
            with self._changed:
                self._changed.wait_for(lambda: self._result or not self._channel.alive, PATIENCE)
            if self._result is None:
                self._channel.end(Unavailable("The sandbox stopped answering."))
                self._result = Result(_KILLED, "", "", time.monotonic() - self._started)
            self._channel.unsubscribe(self._id)
            self.wake()
            return replace(self._result, timed_out=self._idled)

    def deliver(self, header: Header, body: bytes) -> None:
        with self._changed:
            if "exit_code" in header:
                self._result = Result.from_frame(header, body)
                self._on_end(self._result)
            elif not body:
                self._output_ended = True
            elif len(body) > STREAM_PIECE or len(self._pieces) >= WINDOW:
                raise ValueError("It sent more output than was asked for.")
            else:
                self._pieces.append(body)
            self._changed.notify_all()

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _next_piece(self, deadline: float) -> bytes:
        def is_ready() -> bool:
            ended = self._result and (self._output_ended or self._closed.is_set())
            return bool(self._pieces or ended or not self._channel.alive)

        with self._changed:
            if not self._changed.wait_for(is_ready, deadline - time.monotonic()):
                raise TimeoutError("The process wrote no whole line in time.")
            if not self._pieces:
                self._channel.check()
                return b""
            piece = self._pieces.popleft()
        self._unacknowledged += 1
        if self._unacknowledged == WINDOW // 2:
            self._unacknowledged = 0
            self._channel.post({"do": "acknowledge", "process": self._id, "pieces": WINDOW // 2})
        return piece

    def _close_when_idle(self, idle_seconds: float) -> None:
        left = idle_seconds
        while not self._closed.wait(min(left, 10)) and self._channel.alive:
            left = idle_seconds - (0 if self._readers else time.monotonic() - self._used)
            if left <= 0:
                self._idled = self._result is None
                self.close()
