"""How much of a game the explorer reaches, beside held random input and an earlier autoplay.

    python -m benchmarks.hunt.depth GAME... [--seconds 1800] [--released PATH/TO/playproof]

Memory and processor time take in the games only with PLAYPROOF_SANDBOX=bubblewrap.

Random input gets as many frames as the explorer ran, its replays included. A line is deep if a
minute of random input does not reach it. A fault planted there is found just when it runs.
The released autoplay reports no lines, so "unreached" counts those of functions never entered.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from random import Random

from benchmarks.measuring import processor_seconds, shared_megabytes
from core.engines import detect
from core.judge.verifier import Verifier
from core.play.autoplay import START
from core.play.explore.explorer import Plan, explore
from core.play.explore.lane import Guide
from core.play.explore.moves import HOLDS
from core.play.live import LiveGame, Mark, Steps
from core.play.observation import Observation
from core.play.session import PlaySession
from core.play.steps import Click, Hold, Wait
from core.verdict import Function
from workspace.git.folder import private_snapshot
from workspace.git.tree import Tree

MINUTE = 3600
RELEASED_SECONDS = 540
"""The most that its settings allow."""


def random_move(random: Random, view: Observation) -> Steps:
    widgets = [widget for widget in view.widgets if not (widget.obstacle or widget.quits)]
    if widgets and (not view.inputs or random.random() < 0.3):
        return Click(click=random.choice(widgets).target, within=0), Wait(wait=10)
    if not view.inputs or ("click" in view.gestures and random.random() < 0.2):
        x, y = (random.randint(0, side) for side in view.window)
        return Click(click=(x, y)), Wait(wait=10)
    held = random.sample(view.inputs, min(len(view.inputs), random.choice((1, 1, 2, 3))))
    return (Hold(hold=tuple(held), frames=random.choice(HOLDS)),)


def held_random(session: PlaySession, tree: Tree, frames: float) -> list[Mark]:
    """Where each run ended. It starts again every minute."""
    random, ends = Random(1), list[Mark]()
    while (left := frames - sum(max(end.frames, 60) for end in ends)) > 0:
        with LiveGame(session, tree, START) as live:
            while live.mark(snapshot=False).frames < min(left, MINUTE) and not live.here.ended:
                progress = live.perform(random_move(random, live.observe()))
                if progress.unverified:
                    break
                if progress.failure:
                    live.perform([Wait(wait=10)])
            ends.append(live.here)
    return ends


def released_functions(command: str, folder: Path, seconds: int) -> set[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        game = shutil.copytree(folder, Path(scratch, "game"))
        settings = f"autoplay: {{seconds: {min(seconds, RELEASED_SECONDS)}}}"
        (game / "playproof.yaml").write_text(settings)
        argv = [command, "verify", str(game), "--only", "autoplay", "--json"]
        verdict = json.loads(subprocess.run(argv, capture_output=True, check=False).stdout)
    return {(file, name) for file, names in verdict["reached"].items() for name in names}


def unreached(functions: list[Function], entered: set[tuple[str, str]]) -> int:
    return sum(one.last_line - one.line for one in functions if (one.file, one.name) not in entered)


def compare(
    session: PlaySession, tree: Tree, functions: list[Function], seconds: int
) -> dict[str, object]:
    guide = Guide(tree=tree, functions=functions, replay_share=1, restarts=True, stages=True)
    began = processor_seconds(os.getpid())
    memory: list[float] = []
    plan = Plan(
        start=START,
        seconds=seconds,
        max_processor_seconds=seconds,
        progress=lambda _: memory.append(shared_megabytes(os.getpid())),
    )
    found = explore(session, guide, plan)
    spent = processor_seconds(os.getpid()) - began
    ends = held_random(session, tree, found.explored + found.replayed)
    by_chance = set().union(*(end.functions for end in ends))
    random_lines, shallow = set().union(*(end.lines for end in ends)), ends[0].lines
    unstaged = (entry.mark for entry in found.entries if not entry.mark.staged)
    routes = repr([entry.mark.steps for entry in found.entries])
    return {
        "digest of the routes": hashlib.sha256(routes.encode()).hexdigest()[:8],
        "game-seconds": round((found.explored + found.replayed) / 60),
        "processor seconds": round(spent),
        "most MiB, games included": round(max(memory)),
        "lines: explorer": len(found.lines),
        "lines: explorer, unstaged": len(set().union(*(mark.lines for mark in unstaged))),
        "lines: random": len(random_lines),
        "unreached: explorer": unreached(functions, found.functions),
        "unreached: random": unreached(functions, by_chance),
        "deep: explorer": len(found.lines - shallow),
        "deep: random": len(random_lines - shallow),
    }


def measure(folder: Path, seconds: int, released: str | None) -> dict[str, object]:
    tree = private_snapshot(folder)
    engine, _ = detect(tree)
    functions = engine.reader.functions(tree)
    with Verifier(engine, owner="benchmark", cache=None, keep=str(folder)) as verifier:
        verifier.verify(tree, only=["build"])
        row = verifier.play(
            tree, lambda session, shown: compare(session, shown, functions, seconds)
        )
    if released:
        entered = released_functions(released, folder, seconds)
        row["unreached: released"] = unreached(functions, entered)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, nargs="+")
    parser.add_argument("--seconds", type=int, default=1800)
    parser.add_argument("--released", help="the command of Playproof 0.1.0")
    options = parser.parse_args()
    for folder in options.games:
        row = measure(folder.resolve(), options.seconds, options.released)
        print(folder.name, json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
