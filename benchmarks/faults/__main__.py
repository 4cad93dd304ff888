"""Breaks a working install at seeded random moments, then checks that nothing came of it.

    python -m benchmarks.faults [--install embedded|compose] [--faults 100] [--seed 1]

The engine, Docker, PostgreSQL and Redis are real; the model is scripted. The install's data is on a
tmpfs of its own, which takes root or sudo to mount. The embedded install obeys PLAYPROOF_SANDBOX.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice, takewhile
from pathlib import Path
from random import Random

from benchmarks.faults.trial import KINDS, on_disk, small_disk, trial
from playproof.shutdown import stop_on_signals
from tests.compose.installs import Compose, Embedded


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
                workload, faults = trial(install, disk, kinds, random, options.tasks, plays=True)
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
