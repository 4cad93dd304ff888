"""Processor time and memory of a running process. Linux only, since they are read from /proc."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path


def own_seconds(process: int) -> float:
    """By the clock that clock_getcpuclockid(3) gives. The figures in /proc are only in ticks."""
    return time.clock_gettime(~process << 3 | 2)


def processor_seconds(process: int) -> float:
    """With all its descendants, which takes in bubblewrap's sandboxes, but not Docker's."""
    with suppress(OSError):
        fields = Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2].split()
        ended = sum(map(int, fields[13:15])) / os.sysconf("SC_CLK_TCK")
        return own_seconds(process) + ended + sum(map(processor_seconds, _children(process)))
    return 0


def _children(process: int) -> list[int]:
    children: list[int] = []
    for thread in Path(f"/proc/{process}/task").iterdir():
        with suppress(OSError):
            children += map(int, (thread / "children").read_text().split())
    return children


def shared_megabytes(process: int) -> float:
    """What it and its descendants hold now. A page that several share is counted once in all."""
    with suppress(OSError):
        if found := re.search(r"Pss:\s*(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text()):
            return int(found[1]) / 1024 + sum(map(shared_megabytes, _children(process)))
    return 0


def peak_megabytes(process: int) -> float:
    """The most that it has held in memory, or 0 once it has ended."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text()):
            return int(found[1]) / 1024
    return 0


def forget_peak(process: int) -> None:
    Path(f"/proc/{process}/clear_refs").write_text("5")
