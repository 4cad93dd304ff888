"""Whether `reach` finds its way in real games, and what that costs.

python -m benchmarks.reach FOLDER_OF_GAMES [NAME...]
"""

import argparse
import os
import shutil
from functools import partial
from pathlib import Path

import yaml

from benchmarks.measuring import processor_seconds
from core.engines import detect
from core.judge.verifier import Verifier
from core.play.playtest import Playtest
from core.play.session import PlaySession
from core.play.steps import Reach
from workspace.git.folder import private_snapshot
from workspace.git.tree import Tree

GOALS = Path(__file__).with_suffix(".yaml")


def attempt(goal: str, session: PlaySession, tree: Tree) -> str:
    session.play(tree, Playtest(name="Import", steps=()))
    shutil.rmtree(Path(tree.git.path, "reach"), ignore_errors=True)
    began = processor_seconds(os.getpid())
    played = session.play(tree, Playtest(name=goal, steps=(Reach(reach=goal),)))
    spent = processor_seconds(os.getpid()) - began
    steps = len(played.route.steps) if played.route else 0
    found = played.failure or played.unverified or f"{steps} steps, {played.frames} frames"
    return f"{goal}: {found} ({spent:.0f} processor seconds)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("only", nargs="*", default=[""], help="parts of games' or goals' names")
    options = parser.parse_args()
    for game, goals in yaml.safe_load(GOALS.read_text()).items():
        chosen = [goal for goal in goals if any(part in f"{game} {goal}" for part in options.only)]
        if not chosen:
            continue
        folder = options.folder.resolve() / str(game)
        tree = private_snapshot(folder)
        with Verifier(detect(tree)[0], owner="benchmark", cache=None, keep=str(folder)) as verifier:
            for goal in chosen:
                print(game, verifier.play(tree, partial(attempt, goal)), flush=True)


if __name__ == "__main__":
    main()
