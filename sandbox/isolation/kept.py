"""Workspaces that outlive their sandbox: one user at a time, and gone after two weeks unused."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from sandbox.errors import Unavailable
from sandbox.isolation.backend import Backend
from sandbox.isolation.toolchain import cache_folder

LONGEST_UNUSED = 14 * 24 * 3600


class Kept(NamedTuple):
    name: str
    secret: str


@contextmanager
def claim(backend: Backend, key: str) -> Iterator[Kept | None]:
    """Gives None while another sandbox has the workspace: starting cold beats waiting for it."""
    record = _records(backend) / f"{_hash(key)}.secret"
    lock = _lock(record)
    try:
        lock.acquire()
    except Timeout:
        yield None
        return
    try:
        if not record.exists() or not record.stat().st_size:
            record.write_text(os.urandom(16).hex())
        record.touch()
        discard_unused(backend)
        yield _read(record)
    finally:
        lock.release()


def discard_unused(backend: Backend) -> None:
    for record in _records(backend).glob("*.secret"):
        with suppress(OSError, Unavailable):
            if time.time() - record.stat().st_mtime > LONGEST_UNUSED:
                with _lock(record):
                    backend.discard(_read(record).name)
                    record.unlink()


def _records(backend: Backend) -> Path:
    return cache_folder(f"kept-{backend.name}")


def _read(record: Path) -> Kept:
    """Named after the secret, so that two machines on one Docker engine never share one."""
    secret = record.read_text()
    return Kept(_hash(secret), secret)


def _lock(record: Path) -> FileLock:
    return FileLock(record.with_suffix(".lock"), timeout=0, thread_local=False)


def _hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]
