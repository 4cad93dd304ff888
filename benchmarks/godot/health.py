"""Verifies every Godot game under a folder, and prints each error for a person to account for.

    python -m benchmarks.godot.health FOLDER [--record FILE] [--again GAME]...

With a record, a stopped run goes on where it was. The games are only read.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from core.engines import ENGINES
from core.judge.verifier import Verifier
from core.verdict import Verdict, counted
from workspace.git.folder import snapshot
from workspace.git.repository import Repository


def games_in(folder: Path) -> dict[str, Path]:
    games = sorted(path.parent for path in folder.rglob("project.godot"))
    return {game.relative_to(folder).as_posix(): game for game in games}


def cold_verdict(game: Path) -> Verdict:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Verifier(ENGINES["godot"], owner="benchmark", cache=None) as verifier,
    ):
        return verifier.verify(snapshot(game, Repository.open(Path(scratch, "git"))))


def line(name: str, verdict: Verdict) -> str:
    said = [f"{error.check} {error.place}: {error.message}" for error in verdict.errors]
    said += [f"{case.name} is red" for case in verdict.cases if not case.passed]
    said += dict.fromkeys(check.note for check in verdict.checks if not check.complete)
    return " | ".join([f"{verdict.status:10} {name}", *said]).replace("\n", " ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--record", type=Path, help="each verdict is added to it, as a JSON line")
    parser.add_argument("--again", action="append", help="verify only this game, even if recorded")
    options = parser.parse_args()
    verdicts: dict[str, Verdict] = {}
    if options.record and options.record.exists():
        entries = map(json.loads, options.record.read_text("utf-8").splitlines())
        verdicts = {entry["game"]: Verdict.model_validate(entry["verdict"]) for entry in entries}
    for name, game in games_in(options.folder).items():
        if options.again and name not in options.again:
            continue
        if options.again or name not in verdicts:
            started = time.monotonic()
            verdicts[name] = cold_verdict(game)
            entry = {"game": name, "seconds": round(time.monotonic() - started, 1)}
            entry["verdict"] = verdicts[name].model_dump()
            if options.record:
                with options.record.open("a", encoding="utf-8") as record:
                    record.write(json.dumps(entry) + "\n")
        print(line(name, verdicts[name]), flush=True)
    statuses = Counter(verdict.status for verdict in verdicts.values())
    errors = sum(len(verdict.errors) for verdict in verdicts.values())
    print(f"{counted(len(verdicts), 'game')}: {dict(statuses)}; {counted(errors, 'error')}")


if __name__ == "__main__":
    main()
