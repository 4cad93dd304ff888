"""Workspaces that outlive their sandbox: one user at a time, and gone after two weeks unused."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from sandbox.isolation.backend import Backend
from workspace.cache import DAY, cache_folder
from workspace.errors import Unavailable

LONGEST_UNUSED = 14 * DAY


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
            discard_unused(backend)
        record.touch()
        yield _read(record)
    finally:
        lock.release()


def discard_unused(backend: Backend) -> None:
    """Workspaces and toolchains alike. It is called whenever there is one more of either."""
    names = set()
    for record in _records(backend).glob("*.secret"):
        with suppress(OSError, Unavailable):
            names.add(_read(record).name)
            if time.time() - record.stat().st_mtime > LONGEST_UNUSED:
                with _lock(record):
                    backend.discard(_read(record).name)
                    record.unlink()
    with suppress(Unavailable):
        backend.prune(names)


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
