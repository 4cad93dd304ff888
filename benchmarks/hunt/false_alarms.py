"""Hunts Godot games that are taken to be healthy, and prints all that play reported of them.

    python -m benchmarks.hunt.false_alarms FOLDER [--count 30] [--seconds 120] [--skip N]

The games are the first of a seeded shuffle. Whether a finding is false still has to be judged.
"""

import argparse
from collections import Counter
from pathlib import Path
from random import Random

from benchmarks.godot.health import games_in
from benchmarks.hunt.findings import described
from core.engines import ENGINES
from core.judge.verifier import Verifier
from core.play.autoplay import Hunt
from workspace.git.folder import private_snapshot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--skip", type=int, default=0, help="to go on with a run that was stopped")
    options, totals = parser.parse_args(), Counter[str]()
    games = list(games_in(options.folder).items())
    Random(1).shuffle(games)
    for name, game in games[options.skip : options.count]:
        with Verifier(ENGINES["godot"], owner="benchmark", cache=None, keep=str(game)) as verifier:
            tree = private_snapshot(game)
            verdict = verifier.verify(tree, only=["autoplay"], hunt=Hunt(options.seconds))
        totals.update(["games", *(finding.severity for finding in verdict.findings)])
        head = f"{name}: {verdict.status}. {verdict.check('autoplay').note:.100}"
        print(head, *map(described, verdict.findings), sep="\n    ", flush=True)
    print(dict(totals))


if __name__ == "__main__":
    main()
