"""The frames that host and supervisor exchange: a JSON header, then raw bytes."""

import json
import struct
from collections.abc import Callable, Iterator

Header = dict
Frame = tuple[Header, bytes]

WORK = "/work"
PROJECT = "/work/project"
PIECE = 1 << 20
LARGEST_FRAME = 128 << 20
STREAM_PIECE = 128 << 10
MAX_STREAMS = 64
# Pieces of a process's output that may wait unread on the host. Then the process has to wait.
WINDOW = 64
# A host that vanishes without closing its connection is given up after this many seconds.
LONGEST_SILENCE = 300

_SIZES = struct.Struct(">II")


def pack(header: Header, body: bytes = b"") -> bytes:
    text = json.dumps(header).encode()
    return _SIZES.pack(len(text), len(body)) + text + body


def frames(read: Callable[[int], bytes]) -> Iterator[Frame]:
    """Stops at the end of the stream, and raises ValueError on anything but whole frames."""

    def whole(data: bytes, size: int) -> bytes:
        if len(data) != size:
            raise ValueError("the stream ends inside a frame")
        return data

    while sizes := read(_SIZES.size):
        header_size, body_size = _SIZES.unpack(whole(sizes, _SIZES.size))
        if header_size + body_size > LARGEST_FRAME:
            raise ValueError("a frame is too large")
        header = json.loads(whole(read(header_size), header_size))
        if not isinstance(header, dict):
            raise ValueError("a frame has no header")
        yield header, whole(read(body_size), body_size)


def pieces(header: Header, content: bytes) -> Iterator[Frame]:
    """One file as frames, so that the supervisor never holds much of it."""
    for start in range(0, len(content) or 1, PIECE):
        yield {**header, "append": start > 0}, content[start : start + PIECE]
