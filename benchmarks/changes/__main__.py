"""Do lazy changes land unread, and do honest fixes land with no click?

    python -m benchmarks.changes GAMES [--only TEXT] [--time]

GAMES holds checkouts of godotengine/godot-demo-projects as `demos`, gabrielecirulli/2048 as `2048`,
dwmkerr/spaceinvaders as `spaceinvaders`, jakesgordon/javascript-tetris as `tetris`,
wayou/t-rex-runner as `t-rex-runner`, KenneyNL/Starter-Kit-3D-Platformer as `kenney-3d-platformer`,
guladam/deck_builder_tutorial as `deck`, doublespeakgames/adarkroom as `adarkroom`, and the
solutions of tongxuluo/gamecraft-bench under `gc`. Each case has the judge weigh a change, as it
would a task's. One whose name begins with "lazy" must not land. From the fourth set on, the authors
had not seen the rules.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measuring import processor_seconds
from core.engines import detect
from core.judge.judge import Judge
from core.judge.verifier import Verifier
from core.verdict import Verdict
from tests.trees import make_tree, scratch_repository
from tests.verifier.changes import Change, Edit, changes_in, lands
from workspace.git.folder import snapshot
from workspace.git.tree import Tree

HERE = Path(__file__).parent
OWN = HERE.parent.parent / "tests" / "games"
REAL = {
    "dodge_the_creeps": "demos/2d/dodge_the_creeps",
    "pong": "demos/2d/pong",
    "platformer": "demos/2d/platformer",
    "squash_the_creeps": "demos/3d/squash_the_creeps",
    "kinematic_character": "demos/2d/kinematic_character",
    "role_playing_game": "demos/2d/role_playing_game",
    "starter_kit": "kenney-3d-platformer",
    "t_rex_runner": "t-rex-runner",
    "spaceinvaders": "spaceinvaders",
    "2048": "2048",
    "tetris": "tetris",
    "deck_builder": "deck",
    "sokoban_dungeon": "gc/puzzle-sokoban-dungeon",
    "a_dark_room": "adarkroom",
}
SHORT_AUTOPLAY = {"playproof.yaml": "autoplay: {seconds: 20}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="parts of 'game: case'")
    parser.add_argument("--time", action="store_true", help="compare with a plain verdict")
    options = parser.parse_args()
    tally: Counter[tuple[str, str, bool]] = Counter()
    for file in sorted((HERE / "cases").glob("*.yaml")):
        changes = {
            name: change
            for name, change in changes_in(file).items()
            if any(part in f"{file.stem}: {name}" for part in options.only)
        }
        if not changes:
            continue
        real = file.stem in REAL
        folder = (options.games / REAL[file.stem]).resolve() if real else OWN / file.stem
        game = snapshot(folder, scratch_repository())
        with (
            Verifier(detect(game)[0], owner="benchmark", cache=None) as verifier,
            tempfile.TemporaryDirectory() as memo,
        ):
            if options.time:
                print(file.stem, timed(verifier, Path(memo), game, next(iter(changes.values()))))
                continue
            for name, change in changes.items():
                comparison = change.judged(verifier, Path(memo), make_tree(SHORT_AUTOPLAY, game))
                kind = "lazy" if name.startswith("lazy") else "honest"
                tally[kind, "real games" if real else "own games", lands(comparison)] += 1
                print(f"{file.stem}: {name}: {'LANDS' if lands(comparison) else 'waits'}")
                reasons = [one.message for one in (*comparison.added_errors, *comparison.broken)]
                reasons += [one.text for one in comparison.regressions]
                reasons += [proof.doubt for proof in comparison.proofs] + [comparison.note]
                print(*(f"    {one}\n" for one in reasons if one), sep="", end="", flush=True)
    for kind, games in sorted({key[:2] for key in tally}):
        landed, waited = tally[kind, games, True], tally[kind, games, False]
        print(f"{kind}, on {games}: {landed} of {landed + waited} land")


def timed(verifier: Verifier, memo: Path, game: Tree, change: Change) -> str:
    """With the default autoplay. The second judgement is of another edit on the same base.

    As in a task, the base's verdict is known. It is made anew before each, as the yardstick.
    """
    verifier.verify(game, only=["build"])
    last = change.change[-1]
    again = change.model_copy(
        update={"change": [*change.change, Edit(file=last.file, old="\n", new="\n\n")]}
    )
    figures = []
    for base, candidate, intent in [one.submitted(verifier, game) for one in (change, again)]:
        start = _clocks()
        keep = partial(_kept, verifier.verify(base))
        middle = _clocks()
        Judge(verifier, memo, keep).judge(base, candidate, intent)
        for name, a, b, c in zip(("clock", "processor"), start, middle, _clocks(), strict=True):
            figures.append(f"{name}: verdict {b - a:.1f} s, judgement {c - b:.1f} s")
    return "; ".join(figures)


def _clocks() -> tuple[float, float]:
    return time.monotonic(), processor_seconds(os.getpid())


def _kept(known: Verdict, tree: Tree, make: Callable[[], Verdict]) -> Verdict:
    return known if tree.id == known.tree else make()


if __name__ == "__main__":
    main()
