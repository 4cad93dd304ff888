"""Keeps /work/project equal to a git tree, at the cost of one `stat` for each unchanged file."""

import fcntl
import hashlib
import marshal
import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress

from . import files
from .wire import PIECE, PROJECT, WORK, Frame

RECORD = f"{WORK}/.record"
_CLOCK_OF_FILE_TIMES = 5  # CLOCK_REALTIME_COARSE
_SECOND = 10**9
_SEAL_SIZE = 64


class Workspace:
    def __init__(self, secret: str | None) -> None:
        """A kept workspace has a secret, which seals its record against project code."""
        self._secret = secret
        self._spare = files.matcher([])
        self.tree: str | None = None
        self._wanted: dict[str, tuple[str, bool]] = {}
        # Path -> (blob, executable, inode, change time, modification time) when last checked.
        # Only root can set a change time, so a file with the same one has the same bytes.
        self._known: dict[str, tuple[str, bool, int, int, int]] = {}

        # Waits for the supervisor of a host that was killed a moment ago.
        fcntl.flock(os.open(WORK, os.O_RDONLY), fcntl.LOCK_EX)
        if not self._load():
            files.wipe()
        with files.folder(PROJECT, make=True):
            pass

    def hold(self, tree: str, changes: dict, whole: bool, spare: list[str]) -> list[str]:
        """Removes what does not belong, and returns the paths that `receive` must be given."""
        if whole:
            self._wanted = {}
        for path, file in changes.items():
            if file:
                self._wanted[f"{PROJECT}/{path}"] = tuple(file)
            else:
                self._wanted.pop(f"{PROJECT}/{path}", None)
        self.tree, self._spare = tree, files.matcher(spare)
        # A file that left the tree goes even where it is spare.
        for path in self._known.keys() - self._wanted.keys():
            del self._known[path]
            with suppress(OSError), files.folder(os.path.dirname(path)) as inside:
                os.unlink(os.path.basename(path), dir_fd=inside)
        stale, strays, stray_folders = self._survey()
        for path in strays:
            os.unlink(path)
        for path in reversed(stray_folders):
            with suppress(OSError):  # It holds spare files.
                os.rmdir(path)
        return _relative(stale)

    def receive(self, frames: Iterable[Frame]) -> None:
        now = time.time_ns()
        for header, content in frames:
            path = f"{PROJECT}/{header['path']}"
            if not header["append"]:
                # Engines compare times in whole seconds, so each version gets a second of its own.
                known = self._known.get(path)
                modified = max(now, known[4] + _SECOND) if known else now
            files.write({**header, "modified": modified}, content)
            if header["last"]:
                self._known[path] = self._stamp(path, os.lstat(path))
        self._save()
        # A write within the same tick of the clock would leave a change time as it is.
        finished = time.time_ns()
        for _ in range(20):
            if time.clock_gettime_ns(_CLOCK_OF_FILE_TIMES) > finished:
                break
            time.sleep(0.001)

    def changed(self) -> list[str]:
        stale, strays, _ = self._survey()
        return _relative({*stale, *strays})

    def forget(self) -> None:
        """Makes the next sandbox on this workspace start from nothing."""
        self._secret = None
        with suppress(OSError):
            files.remove(RECORD)

    def _survey(self) -> tuple[list[str], list[str], list[str]]:
        """The tree's files that are wrong or missing, then other files, then other folders."""
        with files.folder(PROJECT, make=True):
            pass
        folders = {PROJECT}
        for path in self._wanted:
            while (path := path.rpartition("/")[0]) not in folders:
                folders.add(path)
        intact, strays, stray_folders = set(), [], []
        for path, status in files.walk(PROJECT, lambda at: at in folders or not self._spare(at)):
            if stat.S_ISDIR(status.st_mode):
                if path not in folders and not self._spare(path):
                    stray_folders.append(path)
            elif path in self._wanted:
                if self._is_intact(path, status):
                    intact.add(path)
            elif not self._spare(path):
                strays.append(path)
        return [path for path in self._wanted if path not in intact], strays, stray_folders

    def _is_intact(self, path: str, status: os.stat_result) -> bool:
        known, stamp = self._known.get(path), self._stamp(path, status)
        if known == stamp:
            return True
        blob, executable = self._wanted[path]
        mode = stat.S_IFREG | (0o755 if executable else 0o644)
        if not known or known[0] != blob or status.st_mode != mode:
            return False
        digest = hashlib.sha1(b"blob %d\0" % status.st_size)
        with files.reading(path) as file:
            while content := file.read(PIECE):
                digest.update(content)
        if digest.hexdigest() != blob:
            return False
        self._known[path] = stamp
        return True

    def _stamp(self, path: str, status: os.stat_result) -> tuple[str, bool, int, int, int]:
        return (*self._wanted[path], status.st_ino, status.st_ctime_ns, status.st_mtime_ns)

    def _seal(self, record: bytes) -> bytes:
        return hashlib.blake2b(record, key=str(self._secret).encode()).digest()

    def _save(self) -> None:
        if self._secret:
            record = marshal.dumps((self.tree, self._wanted, self._known))
            files.write({"path": f"{RECORD}.new"}, self._seal(record) + record)
            os.replace(f"{RECORD}.new", RECORD)

    def _load(self) -> bool:
        with suppress(OSError), files.reading(RECORD) as file:
            seal, record = file.read(_SEAL_SIZE), file.read(256 << 20)
            if self._secret and seal == self._seal(record):
                self.tree, self._wanted, self._known = marshal.loads(record)
                return True
        return False


def _relative(paths: Iterable[str]) -> list[str]:
    return sorted(path.removeprefix(f"{PROJECT}/") for path in paths)
