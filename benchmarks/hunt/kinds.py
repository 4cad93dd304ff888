"""Looks for one fault of each kind, and sees that the mended game is left alone.

    python -m benchmarks.hunt.kinds CASES [--seconds 1800] [--only NAME]...

Each folder in CASES holds a small game twice, in `broken` and in `fixed`. Both get a verdict with
the frame-rate comparison. Where that finds nothing in `broken`, both are hunted.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.hunt.findings import described
from core.engines import detect
from core.judge.verifier import Verifier
from core.play.autoplay import Hunt
from core.verdict import Finding
from workspace.git.folder import snapshot
from workspace.git.repository import Repository


def findings(case: Path, seconds: int) -> tuple[str, list[Finding], list[Finding]]:
    """How far it had to go, and what it found in `broken` and in `fixed`."""
    with tempfile.TemporaryDirectory() as scratch:
        repository = Repository.open(Path(scratch, "git"))
        trees = [snapshot(case / side, repository) for side in ("broken", "fixed")]
        engine, _ = detect(trees[0])
        with Verifier(engine, owner="benchmark", cache=None) as verifier:
            ways = {
                "lint": lambda tree: verifier.verify(tree, only=["lint"]),
                "verify": lambda tree: verifier.verify(tree, frame_rates=True),
                "hunt": lambda tree: verifier.verify(tree, hunt=Hunt(seconds)),
            }
            for name in ["verify", "hunt"] if engine.guide.playtests else ["lint"]:
                broken, fixed = (ways[name](tree).findings for tree in trees)
                if broken or fixed:
                    break
    return name, broken, fixed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--seconds", type=int, default=1800)
    parser.add_argument("--only", action="append")
    options = parser.parse_args()
    names = options.only or sorted(path.parent.name for path in options.cases.glob("*/broken"))
    found = quiet = 0
    for name in names:
        way, broken, fixed = findings(options.cases / name, options.seconds)
        found += bool(broken)
        quiet += not fixed
        lines = [f"broken: {described(one)}" for one in broken]
        lines += [f"FIXED: {described(one)}" for one in fixed]
        print(f"{name}: {way if broken else 'missed'}", *lines, sep="\n    ", flush=True)
    print(f"Of {len(names)}, {found} were reported, and {quiet} are quiet once fixed.")


if __name__ == "__main__":
    main()
