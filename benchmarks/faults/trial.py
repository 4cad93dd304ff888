"""The faults, and one trial of them on an install at work."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from benchmarks.faults.workload import PATIENCE_SECONDS, Fault, Workload
from tests.compose.installs import Compose, Embedded

KINDS = {
    "embedded": ("server", "sandbox", "disk", "stream"),
    "compose": ("web", "agent", "verify", "redis", "postgres", "sandbox", "disk", "stream"),
}
Install = Embedded | Compose


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    as_root = [] if os.getuid() == 0 else ["sudo"]
    folder.mkdir()
    subprocess.run([*as_root, "mount", "-t", "tmpfs", "-o", "size=400m", "x", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run([*as_root, "umount", folder], check=True)


def on_disk(disk: Path) -> dict[str, str]:
    """Compose's settings for keeping the repositories and the database there."""
    return {f"PLAYPROOF_{name}_VOLUME": str(disk / name.lower()) for name in ("DATA", "POSTGRES")}


@contextmanager
def filled(disk: Path) -> Iterator[None]:
    """Also takes whatever is freed meanwhile."""
    over = threading.Event()

    def fill() -> None:
        with tempfile.TemporaryFile(dir=disk, buffering=0) as filler:
            while not over.is_set():
                try:
                    filler.write(bytes(1 << 22))
                except OSError:
                    full.set()
                    over.wait(0.05)

    full, filling = threading.Event(), threading.Thread(target=fill)
    filling.start()
    try:
        full.wait()
        yield
    finally:
        over.set()
        filling.join()


def strike(kind: str, install: Install, disk: Path, random: Random) -> bool:
    """Returns whether there was anything to hit."""
    # One outage in ten outlasts the silence after which a worker is given up for dead.
    seconds = random.uniform(21, 25) if random.random() < 0.1 else random.uniform(0, 4)
    if kind == "sandbox":
        return any(install.sandboxes.kill(one) for one in install.sandboxes.ids())
    if kind == "stream":
        install.model.post("/cut")
        return True
    with filled(disk) if kind == "disk" else install.killed(kind, random):
        time.sleep(seconds)
    return True


def trial(
    install: Install,
    disk: Path,
    kinds: Iterable[str],
    random: Random,
    at_once: int = 4,
    *,
    plays: bool = False,
) -> tuple[Workload, list[Fault]]:
    """With `plays`, each task also plays its game live, and hunts and a stream run beside them."""
    faults: list[Fault] = []
    with Workload(install, at_once, plays=plays) as workload:
        for kind in kinds:
            deadline = time.monotonic() + PATIENCE_SECONDS
            # A fault counts only if it hits an install that is back at work.
            workload.wait_for_progress(deadline)
            time.sleep(random.uniform(0, 2))
            seed, began = random.random(), time.time()
            while time.monotonic() < deadline:
                if strike(kind, install, disk, Random(seed)):
                    faults.append(Fault(kind, began, time.time()))
                    print(f"{len(faults):4} {kind:9} {workload.summary}", flush=True)
                    break
                time.sleep(0.5)
            else:
                workload.problems.append(f"Work stood still after fault {len(faults)}.")
                break
        workload.drain()
    workload.check(faults)
    return workload, faults
