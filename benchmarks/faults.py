"""Breaks a working install at seeded random moments, then checks that nothing came of it.

    python -m benchmarks.faults [--install embedded|compose] [--faults 100] [--seed 1]

The engine, Docker, PostgreSQL and Redis are real; the model is scripted. The install's data is on a
tmpfs of its own, which takes root or sudo to mount. The embedded install obeys PLAYPROOF_SANDBOX.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count, islice, takewhile
from pathlib import Path
from random import Random

from benchmarks.fault_workload import PATIENCE_SECONDS, Fault, Workload
from playproof.stopping import stop_on_signals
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
    install: Install, disk: Path, kinds: Iterable[str], random: Random, at_once: int = 4
) -> tuple[Workload, list[Fault]]:
    faults: list[Fault] = []
    with Workload(install, at_once) as workload:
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


def schedule(kinds: tuple[str, ...], random: Random, faults: int, minutes: float) -> Iterator[str]:
    """Each kind as often as any other."""
    shuffled = (kind for _ in count() for kind in random.sample(kinds, len(kinds)))
    until = time.monotonic() + 60 * minutes
    return takewhile(lambda _: time.monotonic() < until, islice(shuffled, faults))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--install", choices=KINDS, action="append")
    parser.add_argument("--faults", type=int, default=100, help="for each install")
    parser.add_argument("--minutes", type=float, default=60, help="or until this time is up")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tasks", type=int, default=4, help="at once")
    parser.add_argument("--logs", type=Path, help="a folder for the installs' logs")
    stop_on_signals()
    options, sound = parser.parse_args(), True
    for name in options.install or KINDS:
        random = Random(options.seed)
        with (
            tempfile.TemporaryDirectory() as folder,
            small_disk(Path(folder, "disk")) as disk,
            Compose(folder, on_disk(disk))
            if name == "compose"
            else Embedded(folder, home=disk / "home") as install,
        ):
            kinds = schedule(KINDS[name], random, options.faults, options.minutes)
            try:
                workload, faults = trial(install, disk, kinds, random, options.tasks)
            finally:
                if options.logs:
                    (options.logs / f"{name}-{options.seed}.log").write_text(install.log)
        counts = ", ".join(f"{n} {kind}" for kind, n in Counter(f.kind for f in faults).items())
        print(f"{name}, seed {options.seed}: {len(faults)} faults ({counts})")
        print(f"{workload.summary}, {workload.repeats} requests repeated")
        print(*workload.problems or ["No promise was broken."], sep="\n", flush=True)
        sound &= not workload.problems
    sys.exit(not sound)


if __name__ == "__main__":
    main()
