"""This user's cache. Every PLAYPROOF_HOME shares it, and all in it can be made again."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

DAY = 24 * 3600


def cache_folder(name: str) -> Path:
    folder = user_cache_path("playproof", appauthor=False) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def mark_used(entry: Path) -> bool:
    """Keeps `prune` off it from now on. False if there is no such entry."""
    with _lock(entry.parent), suppress(FileNotFoundError):
        os.utime(entry)
        return True
    return False


def prune(folder: Path, days: int) -> None:
    """Removes the entries that were neither changed nor marked for so long, each in one step."""
    with (
        suppress(OSError),
        tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as trash,
        _lock(folder),
    ):
        for entry in list(folder.iterdir()):
            with suppress(OSError):
                if entry.suffix != ".lock" and time.time() - entry.stat().st_mtime > days * DAY:
                    entry.rename(Path(trash, entry.name))


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / "use.lock")
