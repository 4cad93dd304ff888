"""Writes blobs as loose objects. libgit2 would compress every asset, which is slow and vain."""

import hashlib
import os
import struct
import uuid
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

import pygit2

from workspace.errors import BadInput
from workspace.messages import say

MAX_FILES = 200_000
MAX_FILE_BYTES = 2 << 30
MAX_PROJECT_BYTES = 8 << 30
CHUNK = 1 << 20

_ZLIB_START = b"\x78\x01"
_LAST_BLOCK = b"\x01\x00\x00\xff\xff"


class WrongSize(BadInput):
    """A stream did not hold as many bytes as was announced."""


def blob_id(content: bytes) -> str:
    digest = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest()


def check_size(sizes: Iterable[tuple[str, int]], what: str) -> None:
    total = 0
    for count, (path, size) in enumerate(sizes, 1):
        total += size
        if size > MAX_FILE_BYTES:
            raise BadInput(
                say(
                    "size-of-file",
                    "{path} is larger than {limit} GiB.",
                    path=path,
                    limit=MAX_FILE_BYTES >> 30,
                )
            )
        check_totals(count, total, what)


def check_totals(count: int, total: int, what: str) -> None:
    if total > MAX_PROJECT_BYTES:
        raise BadInput(
            say(
                "size-of-project",
                "{what} holds more than {limit} GiB.",
                what=what,
                limit=MAX_PROJECT_BYTES >> 30,
            )
        )
    if count > MAX_FILES:
        raise BadInput(
            say(
                "size-in-files",
                "{what} holds more than {limit} files.",
                what=what,
                limit=f"{MAX_FILES:,}",
            )
        )


def store_blob(git: pygit2.Repository, stream: IO[bytes], size: int) -> str:
    """Takes the next `size` bytes of the stream, a chunk at a time. Safe from several threads."""
    objects = Path(git.path, "objects")
    header = b"blob %d\0" % size
    digest = hashlib.sha1(header, usedforsecurity=False)
    partial = objects / f"tmp_obj_{uuid.uuid4().hex}"
    checksum = zlib.adler32(header)
    try:
        with partial.open("wb") as output:
            output.write(_ZLIB_START + _stored_blocks(header))
            while size:
                if not (chunk := stream.read(min(size, CHUNK))):
                    raise WrongSize("A file ended before its announced size.")
                size -= len(chunk)
                digest.update(chunk)
                checksum = zlib.adler32(chunk, checksum)
                output.write(_stored_blocks(chunk))
            output.write(_LAST_BLOCK + struct.pack(">I", checksum))
        blob = digest.hexdigest()
        if not touch(git, blob):
            target = loose_path(git, blob)
            target.parent.mkdir(exist_ok=True)
            partial.replace(target)
        return blob
    finally:
        partial.unlink(missing_ok=True)


def loose_path(git: pygit2.Repository, object_id: str) -> Path:
    return Path(git.path, "objects", object_id[:2], object_id[2:])


def loose_objects(git: pygit2.Repository) -> dict[str, Path]:
    files = Path(git.path, "objects").glob("??/" + "?" * 38)
    return {file.parent.name + file.name: file for file in files}


def touch(git: pygit2.Repository, object_id: str) -> bool:
    """Keeps a loose object from being collected. False if it is not one."""
    file = loose_path(git, object_id)
    with suppress(FileNotFoundError):
        if file.stat().st_size:
            os.utime(file)
            return True
        remove_file(file)  # A power cut has emptied it.
    return False


def remove_file(file: Path) -> None:
    file.chmod(0o600)  # libgit2's files are read-only, which on Windows bars removing them.
    file.unlink()


def _stored_blocks(data: bytes) -> bytes:
    """Deflate's uncompressed blocks (RFC 1951, 3.2.4). zlib's level 0 costs more than the hash."""
    pieces: list[bytes | memoryview] = []
    for start in range(0, len(data), 0xFFFF):
        block = memoryview(data)[start : start + 0xFFFF]
        pieces += struct.pack("<BHH", 0, len(block), len(block) ^ 0xFFFF), block
    return b"".join(pieces)


def is_binary(content: bytes | memoryview) -> bool:
    """Git's own rule: a NUL among the first 8,000 bytes."""
    return b"\0" in bytes(content[:8000])
