"""Carries a spawned process's standard input and output over the host's stream.

Each direction has a thread, so a process that neither reads nor is read holds up no other.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from .wire import STREAM_PIECE, WINDOW, Header


class Pipes:
    def __init__(self, process: int, send: Callable[[Header, bytes], None]) -> None:
        self._process, self._send = process, send
        self._input: SimpleQueue[bytes] = SimpleQueue()
        self._window = threading.Semaphore(WINDOW)
        self._closed = False

    def open(self) -> list[int]:
        """Returns the process's ends, which the caller closes."""
        (stdin, writing), (reading, stdout) = os.pipe(), os.pipe()
        threading.Thread(target=self._to_process, args=(writing,)).start()
        threading.Thread(target=self._to_host, args=(reading,)).start()
        return [stdin, stdout]

    def write(self, data: bytes) -> None:
        self._input.put(data)

    def acknowledge(self, pieces: int) -> None:
        self._window.release(pieces)

    def close(self) -> None:
        self._closed = True
        self._input.put(b"")
        self._window.release()

    def _to_process(self, pipe: int) -> None:
        with suppress(OSError), open(pipe, "wb") as stdin:
            while data := self._input.get():
                stdin.write(data)
                stdin.flush()

    def _to_host(self, pipe: int) -> None:
        while (data := os.read(pipe, STREAM_PIECE)) and self._window.acquire() and not self._closed:
            self._send({"process": self._process}, data)
        os.close(pipe)
        self._send({"process": self._process}, b"")
