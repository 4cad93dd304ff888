"""The host's end of a forwarded port. Each connection becomes a socket pair: nothing listens."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from sandbox.isolation.guest.wire import MAX_STREAMS, STREAM_PIECE, Header

# All that a sandbox may send out. Requests for packages are small.
LARGEST_UPLOAD = 64 << 20
_PATIENCE = 10


class Streams:
    def __init__(
        self, send: Callable[[Header, bytes], None], serve: Callable[[socket.socket], None]
    ) -> None:
        self._send, self._serve = send, serve
        self._open: dict[int, socket.socket] = {}
        self._places = threading.Semaphore(MAX_STREAMS)
        self._uploaded = 0

    def deliver(self, stream: int, data: bytes) -> None:
        """The sandbox's first piece opens a stream, and its empty one is the last."""
        self._uploaded += len(data)
        if self._uploaded > LARGEST_UPLOAD:
            raise ValueError(f"It sent out more than {LARGEST_UPLOAD >> 20} MiB.")
        ours = self._open.get(stream) or self._start(stream)
        if not data:
            _hang_up(self._open.pop(stream))
            return
        try:
            ours.sendall(data)
        except OSError:
            _hang_up(ours)

    def close(self) -> None:
        for ours in list(self._open.values()):
            _hang_up(ours)

    def _start(self, stream: int) -> socket.socket:
        if not self._places.acquire(blocking=False):
            raise ValueError("It opened too many connections.")
        ours, theirs = socket.socketpair()
        ours.settimeout(_PATIENCE)
        self._open[stream] = ours
        for job in (lambda: self._serve(theirs), lambda: self._answer(stream, ours)):
            threading.Thread(target=job, name="sandbox", daemon=True).start()
        return ours

    def _answer(self, stream: int, ours: socket.socket) -> None:
        header = {"do": "stream", "stream": stream}
        with ours, suppress(OSError):
            while True:
                with suppress(TimeoutError):
                    if not (data := ours.recv(STREAM_PIECE)):
                        break
                    self._send(header, data)
        self._places.release()
        self._send(header, b"")


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
