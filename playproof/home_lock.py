"""One embedded server holds a home, and leaves word there of how other commands can reach it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from playproof.home import home, made_home
from workspace.atomic_write import write_whole
from workspace.errors import PlayproofError, Unavailable

LONGEST_START_SECONDS = 120


class Taken(PlayproofError):
    """Another process is this home's server."""


class RunningServer(NamedTuple):
    url: str
    token: str
    temporary: bool
    """Started by `playproof run`, and gone when that ends."""


@contextmanager
def holding() -> Iterator[None]:
    lock = FileLock(made_home() / "server.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise Taken(f"Another server is using {home()}.") from None
    try:
        _notice().unlink(missing_ok=True)
        yield
    finally:
        lock.release()


@contextmanager
def announcing(server: RunningServer) -> Iterator[None]:
    write_whole(_notice(), json.dumps(server._asdict()).encode(), flush=True)
    try:
        yield
    finally:
        _notice().unlink(missing_ok=True)


def running_server() -> RunningServer | None:
    """Waits for one that is starting or stopping. A killed server's notice is removed."""
    deadline = time.monotonic() + LONGEST_START_SECONDS
    while time.monotonic() < deadline:
        with suppress(Taken), holding():
            return None
        with suppress(FileNotFoundError):
            return RunningServer(**json.loads(_notice().read_text()))
        time.sleep(0.05)
    raise Unavailable(f"Another server holds {home()}, and does not answer.")


def _notice() -> Path:
    return home() / "server.json"
