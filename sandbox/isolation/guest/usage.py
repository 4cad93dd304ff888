"""What the sandbox's processes are, and how much memory and disk they take."""

import os
import resource
import stat
import threading
import time
from contextlib import suppress

from . import files
from .wire import WORK

_PAGE = os.sysconf("SC_PAGE_SIZE")
_BLOCK = 512
_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_RLIMIT_LOCKS = 10
# Fields of /proc/PID/stat, counted from the one after the name.
_STATE, _TIMES, _THREADS = 0, slice(11, 15), 17


def process_ids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]


def label(pid: int) -> int | None:
    """The number of the run that the process descends from. See `processes._LAUNCH`."""
    try:
        return resource.prlimit(pid, _RLIMIT_LOCKS)[1]
    except OSError:
        return None


def labels() -> dict[int, int | None]:
    """For each living process."""
    return {
        pid: label(pid)
        for pid in process_ids()
        if (fields := _status(pid)) and (fields[_STATE] != b"Z" or int(fields[_THREADS]) > 1)
    }


def processor_seconds(run: int) -> float:
    """Of the run's processes, and of the children that they have waited for."""
    times = (_status(pid)[_TIMES] for pid in process_ids() if label(pid) == run)
    return sum(int(ticks) for each in times for ticks in each) / _TICKS_PER_SECOND


def _status(pid: int) -> list[bytes]:
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def over_memory(limit: int) -> bool:
    """Counts memory in use, not address space, of which engines reserve terabytes."""
    room = limit - _used("/tmp") - _used("/dev/shm") - _unattached_segments()
    resident = {
        pid: int(fields[1]) * _PAGE
        for pid in process_ids()
        if (fields := _read(f"/proc/{pid}/statm").split())
    }
    if sum(resident.values()) <= room:
        return False
    # Slower, but counts shared pages once and leaves out mapped programs.
    return room < sum(
        _numbers(f"/proc/{pid}/smaps_rollup", b"Pss_Anon:", b"Pss_Shmem:") * 1024 or size
        for pid, size in resident.items()
    )


def _unattached_segments() -> int:
    """System V shared memory stays when no process has it."""
    rows = (line.split() for line in _read("/proc/sysvipc/shm").splitlines()[1:])
    return sum(int(row[14]) for row in rows if not int(row[6]))


def kernel_memory_kills() -> int:
    events = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")
    return sum(_numbers(path, b"oom_kill ") for path in events)


class Disk:
    """Counts /work when the file system has filled by enough to matter, and now and then."""

    def __init__(self, limit: int) -> None:
        self._limit = self._room = limit
        self._filled = _used(WORK)
        self._due = time.monotonic() + 2
        self._counting = threading.Lock()

    def is_over(self, *, routine: bool) -> bool:
        """Once over, always over."""
        with self._counting:
            started, filled = time.monotonic(), _used(WORK)
            due = filled - self._filled > self._room / 2 or (routine and started > self._due)
            if due and self._room >= 0:
                self._filled, self._room = filled, self._limit - self._count()
                self._due = started + max(2, 50 * (time.monotonic() - started))
            return self._room < 0

    def _count(self) -> int:
        try:
            found = [status for _, status in files.walk(WORK)]
        except OSError:  # What is hidden, or nested too deep to be counted, could be any size.
            return self._limit + 1
        for pid in process_ids():
            with suppress(OSError):
                for entry in os.scandir(f"/proc/{pid}/fd"):
                    with suppress(OSError):
                        if stat.S_ISREG((status := entry.stat()).st_mode) and not status.st_nlink:
                            found.append(status)
        blocks = {(status.st_dev, status.st_ino): status.st_blocks for status in found}
        # An empty file still takes an inode.
        return sum(max(count, 8) for count in blocks.values()) * _BLOCK


def _used(mount: str) -> int:
    status = os.statvfs(mount)
    return (status.f_blocks - status.f_bfree) * status.f_frsize


def _numbers(path: str, *names: bytes) -> int:
    return sum(int(line.split()[1]) for line in _read(path).splitlines() if line.startswith(names))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
