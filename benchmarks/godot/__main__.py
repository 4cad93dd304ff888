"""Godot verification beside the usual recipe: import, run 600 frames, search the log.

    python -m benchmarks.godot faults FOLDER [--games N] [--seed N]
    python -m benchmarks.godot speed FOLDER [--games N] [--seed N] [--edits N] [--edit KIND]
    python -m benchmarks.godot playtests DODGE_THE_CREEPS [--other PLAYPROOF]
    python -m benchmarks.godot large [--files N] [--megabytes N]

The games are drawn from FOLDER by the seed, and only read. Both sides use the same toolchain in a
sandbox that is already running, with the project already imported.
"""

import argparse
import ctypes
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from benchmarks.games import write_godot_game
from benchmarks.godot.faults import KINDS, planted
from benchmarks.godot.health import games_in
from benchmarks.measuring import processor_seconds
from core.engines import ENGINES
from core.judge.comparison import compare
from core.judge.verifier import Verifier
from sandbox.isolation import Sandbox, open_sandbox
from workspace.git.folder import snapshot
from workspace.git.repository import Repository
from workspace.git.tree import Tree

GODOT = ENGINES["godot"]
IMPORT = "godot --headless --import"
RECIPE = f"{IMPORT}; godot --headless --fixed-fps 60 --quit-after 600"
OWN = Path(sys.executable).with_name("playproof")
PR_SET_CHILD_SUBREAPER = 36
EDITS = {
    "reached": "\nvar edited: int = {}\n",
    "unreached": "\nfunc edited() -> int:\n\treturn {}\n",
}


class Cost(NamedTuple):
    clock: float
    processor: float


def usual_recipe(sandbox: Sandbox, tree: Tree, script: str = RECIPE) -> set[str]:
    """The error lines of the log."""
    sandbox.hold(tree, spare=[".godot", "**.import", "**.uid", "**.translation"])
    result = sandbox.run(["sh", "-c", script], timeout=3600)
    return set(re.findall(r"ERROR: .*", re.sub(r"\d+", "", result.stdout + result.stderr)))


@contextmanager
def opened(game: Path) -> Iterator[tuple[Tree, Verifier, Sandbox]]:
    with tempfile.TemporaryDirectory() as scratch:
        tree = snapshot(game, Repository.open(Path(scratch, "git")))
        with (
            Verifier(GODOT, owner="benchmark", cache=None) as verifier,
            open_sandbox(GODOT.recipe(tree), owner="benchmark") as sandbox,
        ):
            yield tree, verifier, sandbox


def faults(games: Iterator[tuple[str, Path]], count: int, seed: int, recipe: bool) -> None:
    tally: Counter[tuple[str, str]] = Counter()
    for name, game in games:
        with opened(game) as (tree, verifier, sandbox):
            if (base := verifier.verify(tree)).status != "passed":
                print(f"{name}: passed over, since it is {base.status} as it is", flush=True)
                continue
            known = usual_recipe(sandbox, tree) | usual_recipe(sandbox, tree) if recipe else set()
            for fault in planted(tree, f"{seed} {name}"):
                faulty = tree.with_files({fault.path: fault.text.encode()})
                # An error from these two would be in the whole verdict too.
                for only in (["lint"], ["build"], []):
                    if (verdict := verifier.verify(faulty, only=only)).errors:
                        break
                added = compare(base, verdict, tree, faulty, GODOT).added
                ours = "error" if verdict.errors else "warning" if added else "missed"
                theirs = recipe and bool(usual_recipe(sandbox, faulty) - known)
                tally.update((fault.kind, key) for key in ("planted", ours, "recipe" * theirs))
                place = f"{name}/{fault.path}:{fault.line}"
                print(f"{place}  {fault.kind}: {ours}{', recipe too' * theirs}", flush=True)
        if not (count := count - 1):
            break
    columns = ("planted", "error", "warning", "missed", *["recipe"] * recipe)
    print(f"\n{'':18}", *(f"{column:>8}" for column in columns))
    for label, kinds in (*((kind, [kind]) for kind in KINDS), ("all", KINDS)):
        sums = (sum(tally[kind, column] for kind in kinds) for column in columns)
        print(f"{label:18}", *(f"{number:8}" for number in sums))


def speed(
    name: str, game: Path, edits: int, kind: str, other: Path | None
) -> dict[str, Cost] | None:
    """Writes in `game`. None for one with no script, or that does not play for 60 game-seconds."""
    with opened(game) as (tree, verifier, sandbox):
        started = time.monotonic()
        first = verifier.verify(tree)
        verdict = time.monotonic() - started
        imported = cost_of(partial(usual_recipe, sandbox, tree, IMPORT)).clock
        print(f"{name}: first verdict {verdict:.2f} s; Godot's first import {imported:.2f} s")
        if (
            not first.reached
            or first.status != "passed"
            or "Played 60" not in first.checks[-1].note
        ):
            print(f"{name}: passed over ({first.status}. {first.checks[-1].note})", flush=True)
            return None
        script = max(sorted(first.reached), key=lambda path: len(tree.read(path)))

        def edit(number: int) -> Tree:
            text = (tree.text(script) + EDITS[kind].format(number)).encode()
            (game / script).write_bytes(text)
            return tree.with_files({script: text})

        def command_line(program: Path, _: Tree) -> None:
            subprocess.run([program, "verify", game], check=True, capture_output=True)

        ways: dict[str, Callable[[Tree], object]] = {
            "usual recipe": partial(usual_recipe, sandbox),
            "in a task": verifier.verify,
            "command line": partial(command_line, OWN),
        }
        ways |= {"other command line": partial(command_line, other)} if other else {}
        medians = {}
        for side, way in ways.items():
            # The first round also pays for the import.
            _, *costs = [cost_of(partial(way, edit(number))) for number in range(1 + edits)]
            medians[side] = Cost(*map(statistics.median, zip(*costs, strict=True)))
    shown = (f"{side} {a:.2f} s ({b:.2f} s of processor)" for side, (a, b) in medians.items())
    print(f"{name}: {'; '.join(shown)}", flush=True)
    return medians


def sixty_playtests(game: Path, programs: list[Path]) -> None:
    """Writes in `game`, which is Dodge the Creeps. They part after one or two shared steps."""
    (game / "playtests").mkdir()
    moves = product(("move_left", "move_right", "move_up", "move_down"), range(10, 85, 5))
    for move, frames in moves:
        steps = [
            {"click": "Start"},
            {"remember": {"was": 'node("Player").position'}},
            {"hold": move, "frames": frames},
            {"expect": 'node("Player").position != was'},
        ]
        playtest = json.dumps({"name": f"{move} {frames}", "steps": steps})
        (game / f"playtests/{move}-{frames}.yaml").write_text(playtest)
    for program in programs:
        verify = partial(subprocess.run, check=True, capture_output=True)
        verify([program, "verify", game, "--only", "build"])
        cost = cost_of(partial(verify, [program, "verify", game, "--only", "playtests"]))
        print(f"{program.name}: {cost.clock:.1f} s ({cost.processor:.1f} s of processor)")


def cost_of(work: Callable[[], object]) -> Cost:
    clock, processor = time.monotonic(), processor_seconds(os.getpid())
    work()
    return Cost(time.monotonic() - clock, processor_seconds(os.getpid()) - processor)


def print_ratios(results: list[dict[str, Cost]]) -> None:
    for side in list(results[0])[1:] if results else ():
        for index, measure in enumerate(Cost._fields):
            ratios = [one["usual recipe"][index] / max(one[side][index], 0.01) for one in results]
            spread = f"{min(ratios):.1f} to {max(ratios):.1f}"
            print(f"{side}, by {measure}: {statistics.median(ratios):.1f}x ({spread})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("faults", "speed", "playtests", "large"))
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--games", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--edits", type=int, default=3)
    parser.add_argument("--edit", choices=EDITS, default="reached", help="whether play meets it")
    parser.add_argument("--other", type=Path, help="another version's `playproof`, to time too")
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--megabytes", type=int, default=1024)
    parser.add_argument("--no-recipe", action="store_true", help="for faults: only Playproof")
    options = parser.parse_args()
    games = list(games_in(options.folder).items()) if options.what in ("faults", "speed") else []
    random.Random(options.seed).shuffle(games)
    if options.what == "faults":
        return faults(iter(games), options.games, options.seed, not options.no_recipe)
    if sys.platform == "linux":
        # The sandbox of a command that has ended then stays a descendant, with its time.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    results: list[dict[str, Cost] | None] = []
    timed = partial(speed, edits=options.edits, kind=options.edit, other=options.other)
    with tempfile.TemporaryDirectory() as scratch:
        if options.what == "playtests":
            copy = Path(shutil.copytree(options.folder, Path(scratch, "game")))
            sixty_playtests(copy, [OWN, *filter(None, [options.other])])
        if options.what == "large":
            write_godot_game(Path(scratch), options.files, options.megabytes)
            results.append(timed(f"{options.files} files", Path(scratch)))
        for number, (name, game) in enumerate(games):
            if sum(map(bool, results)) < options.games:
                copy = Path(shutil.copytree(game, Path(scratch, str(number))))
                results.append(timed(name, copy))
    return print_ratios([result for result in results if result])


if __name__ == "__main__":
    main()
