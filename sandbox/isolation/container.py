"""The connection to one Docker container."""

import socket
import struct
from contextlib import suppress
from typing import Any

from docker.errors import DockerException

_STANDARD_ERROR = 2


class Container:
    def __init__(self, api: Any, container: str) -> None:
        self._api, self._id = api, container
        streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
        self._attachment = api.attach_socket(container, streams)
        # A Unix or TCP socket comes wrapped for reading only; a named pipe or TLS socket does not.
        self._socket = getattr(self._attachment, "_sock", self._attachment)
        self._socket.settimeout(None)
        self._unread = bytearray()
        self._errors = b""
        api.start(container)

    def read(self, size: int) -> bytes:
        while len(self._unread) < size and len(header := self._receive(8)) == 8:
            stream, length = struct.unpack(">BxxxI", header)
            if stream == _STANDARD_ERROR:
                self._errors = (self._errors + self._receive(length))[-2000:]
            else:
                self._unread += self._receive(length)
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def write(self, data: bytes) -> None:
        self._socket.sendall(data)

    def complaint(self) -> str:
        return self._errors.decode(errors="replace")

    def close(self, *, force: bool) -> None:
        if force:
            remove_container(self._api, self._id)
        with suppress(Exception):  # A Windows pipe raises no OSError.
            self._socket.shutdown(socket.SHUT_RDWR)
        with suppress(Exception):
            # Or Python 3.13 prints a traceback when it collects the response, over a closed socket.
            self._attachment._response.close()
        with suppress(Exception):
            self._attachment.close()
            self._socket.close()
        self._api.close()

    def _receive(self, size: int) -> bytes:
        data = b""
        while len(data) < size and (more := self._socket.recv(size - len(data))):
            data += more
        return data


def remove_container(api: Any, container: str) -> None:
    with suppress(DockerException, OSError):  # It is already going, or Docker is.
        api.remove_container(container, force=True, v=True)
