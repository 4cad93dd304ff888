"""Carries connections to one loopback port over the host's stream. An empty piece ends one."""

import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

from .wire import MAX_STREAMS, STREAM_PIECE, Header

if TYPE_CHECKING:
    from queue import SimpleQueue
    from socket import socket

# Pieces that may wait for slow readers before the host is made to wait too.
_BACKLOG = 2048


class Relay:
    def __init__(self, send: Callable[[Header, bytes], None]) -> None:
        self._send = send
        self._waiting: dict[int, SimpleQueue[bytes]] = {}
        self._backlog = threading.Semaphore(_BACKLOG)
        self._places = threading.Semaphore(MAX_STREAMS)

    def listen(self, port: int) -> None:
        import socket  # Most sandboxes never listen, and start sooner without it.

        server = socket.create_server(("127.0.0.1", port))
        threading.Thread(target=self._accept, args=(server,)).start()

    def deliver(self, stream: int, data: bytes) -> None:
        self._backlog.acquire()
        self._waiting[stream].put(data)

    def _accept(self, server: "socket") -> None:
        from queue import SimpleQueue

        for stream in count():
            self._places.acquire()
            client, _ = server.accept()
            self._waiting[stream] = SimpleQueue()
            for job in (self._to_host, self._to_client):
                threading.Thread(target=job, args=(stream, client.dup())).start()
            client.close()

    def _to_host(self, stream: int, client: "socket") -> None:
        with client, suppress(OSError):
            while data := client.recv(STREAM_PIECE):
                self._send({"stream": stream}, data)
        self._send({"stream": stream}, b"")

    def _to_client(self, stream: int, client: "socket") -> None:
        from socket import IPPROTO_TCP, SHUT_RDWR, TCP_NODELAY

        client.setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)
        while data := self._waiting[stream].get():
            self._backlog.release()
            with suppress(OSError):
                client.sendall(data)
        with client, suppress(OSError):
            client.shutdown(SHUT_RDWR)
        del self._waiting[stream]
        self._backlog.release()
        self._places.release()
