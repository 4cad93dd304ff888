"""Times each feature at a usual size and at ten times that: `python -m benchmarks.features`.

Each size gets a new embedded server. Every answer is checked, so a feature that fails is not timed.
"""

import argparse
import os
import sys
import tempfile
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.features import assets, commands, play, projects, tasks
from benchmarks.features.bench import Bench, Cost
from playproof.embedded import set_up_django
from tests.server import Server
from workers.llm.replay import Answer, RecordedModel

SERVED = [*projects.FEATURES, *tasks.FEATURES, *assets.FEATURES, *play.SERVED]
FEATURES = {feature.__name__: feature for feature in [*SERVED, *play.COMMANDS, *commands.FEATURES]}
WARM_UP = 0.1


def measure(names: list[str], scale: int, game: Path | None) -> list[Cost]:
    script: deque[Answer] = deque()
    with (
        tempfile.TemporaryDirectory() as folder,
        RecordedModel(lambda _: script.popleft() if script else Answer("Done.")) as model,
        Server(folder, model.environment | {"PLAYPROOF_GODOT_MIRROR": "off"}) as server,
    ):
        os.environ.update(server.environment)
        set_up_django()
        with Bench(server, script, WARM_UP) as small, Bench(server, script, scale, game) as bench:
            for name in names:
                print(f"{name}, size {scale}", file=sys.stderr)
                if FEATURES[name] in SERVED:
                    FEATURES[name](small)  # The server loads its libraries on first use.
                FEATURES[name](bench)
        if "Traceback" in server.log:
            raise RuntimeError(server.log)
        return bench.costs


def shown(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=FEATURES, help="may be repeated")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    parser.add_argument("--game", type=Path, help="a real project, in place of the Godot game")
    options = parser.parse_args()
    names, game = options.only or list(FEATURES), options.game and options.game.resolve()
    runs = []
    for scale in [1] if game else [1, 10]:
        # Django is bound to one home for the life of a process.
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            runs.append(pool.submit(measure, names, scale, game).result())
    columns = ["Feature", "Usual size", "Time", *["Ten times", "Growth"] * (not game), "Memory"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for costs in zip(*runs, strict=True):
        seconds = [cost.processor if options.cpu else cost.clock for cost in costs]
        growth = [f"{seconds[1] / seconds[0]:.1f}x"] if not game else []
        cells = [costs[0].feature, costs[0].size, *map(shown, seconds), *growth, costs[-1].memory]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
