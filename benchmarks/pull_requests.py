"""What `verify --base` says of real commits, and of regressions that raise no error.

python -m benchmarks.pull_requests history CLONE [--commits 30] [--hunt SECONDS]
python -m benchmarks.pull_requests planted GAMES [--timed] [--report FOLDER]
python -m benchmarks.pull_requests unchanged GAME SCRIPT [--runs 20]

GAMES is as for benchmarks.changes. Times are processor time, under bubblewrap.
"""

import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import typer
import yaml

from benchmarks.measuring import processor_seconds
from core.engines import detect
from core.judge.code_change import CodeChange
from core.judge.comparison import Comparison
from core.judge.verifier import Verifier
from core.play.autoplay import Hunt
from playproof.folder_judge import judge_and_report, judge_folder
from playproof.folder_verdict import verdict_on
from workspace.git.folder import private_snapshot
from workspace.git.tree import Tree

DOCS = re.compile(r"(?i)\.md$|licen[cs]e|screenshot|screencap|^\.github/")
SCRIPTS = (".gd", ".js")
PLANTED = Path(__file__).with_name("silent_regressions.yaml")

app = typer.Typer()


@app.command()
def history(clone: Path, commits: int = 30, hunt: int = 0, only: list[str] | None = None) -> None:
    """Judges each of the last commits against its parent. What failed has to be read.

    With `hunt`, a parent whose functions are changed is first hunted for so many game-seconds.
    """
    tally: Counter[str] = Counter()
    with TemporaryDirectory() as scratch:
        git = partial(_git, folder := Path(scratch))
        git("clone", "-q", "--shared", str(clone.resolve()), ".")
        listed = git("log", "--first-parent", "--min-parents=1", f"-{commits}", "--format=%h %s")
        for line in reversed(listed.splitlines()):
            if not only or line.startswith(tuple(only)):
                tally += (counted := _judge_commit(folder, line, hunt))
                print(f"  {dict(counted)}", flush=True)
    print(*(f"{what}: {count}" for what, count in sorted(tally.items())), sep="\n")


def _judge_commit(folder: Path, line: str, hunt: int) -> Counter[str]:
    def checked_out(commit: str) -> Tree:
        _git(folder, "checkout", "-qf", commit)
        return private_snapshot(folder)

    commit, hunted = line.split()[0], {}
    candidate, base = checked_out(commit), checked_out(f"{commit}^")
    engine, root = detect(candidate)
    change = CodeChange(base, candidate, engine)
    if hunt and not root and change.changed:
        hunted = verdict_on(folder, only=["autoplay"], hunt=Hunt(hunt)).reached
    checked_out(commit)
    _show(line, comparison := judge_folder(folder, "HEAD^").comparison)
    tally = Counter([comparison.status])
    others = (one.path for one in candidate.changes_from(base) if not DOCS.search(one.path))
    if not (change.added or change.removed) and all(one.endswith(SCRIPTS) for one in others):
        tally["only comments or docs"] += 1
        tally["only comments or docs, and a difference"] += bool(comparison.differences)
    missed = {(one.file, one.line) for one in comparison.unreached_lines}
    for at in filter(change.new.is_statement, () if comparison.added_errors else change.added):
        function = change.new.function_at(at)
        if function and function.name in hunted.get(function.file, ()):
            tally["changed lines in hunted functions"] += 1
            if at in missed or function in comparison.unreached:
                tally["changed lines in hunted functions, not reached"] += 1
                print(f"  not reached: {at[0]}:{at[1]}: {change.new.code(at)}")
    return tally


@app.command()
def planted(games: Path, only: str = "", timed: bool = False, report: Path | None = None) -> None:
    """Makes each edit of silent_regressions.yaml. The base is judged once, as for a next push."""
    for game, edits in yaml.safe_load(PLANTED.read_text()).items():
        if only not in game:
            continue
        with TemporaryDirectory() as scratch:
            shutil.copytree(base := games / game, folder := Path(scratch, "game"))
            for name, (path, old, new) in edits.items():
                text = (base / path).read_text()
                assert old in text, name
                (folder / path).write_text(text.replace(old, new, 1))
                whole = _seconds(partial(_judge, name, folder, base, report and report / name))
                (folder / path).write_text(text)
                print(f"  {whole:.1f} s", flush=True)
            for run in range(3 * timed):
                (folder / path).write_text(text + "\n" * (run + 1))
                print(f"a plain verdict: {_seconds(partial(verdict_on, folder)):.1f} s", flush=True)


@app.command()
def unchanged(game: Path, script: str, runs: int = 20) -> None:
    """Each run adds another empty line to a script, so that the candidate is played anew."""
    with TemporaryDirectory() as scratch:
        shutil.copytree(game, folder := Path(scratch, "game"))
        for run in range(1, runs + 1):
            (folder / script).write_text((game / script).read_text() + "\n" * run)
            _judge(f"run {run}, at a load of {os.getloadavg()[0]:.0f}", folder, game, None)


def _judge(name: str, folder: Path, base: Path, report: Path | None) -> None:
    _show(name, judge_and_report(folder, str(base), (), report).comparison)


def _show(name: str, comparison: Comparison) -> None:
    print(f"{name}: {comparison.status} {comparison.note}", flush=True)
    for finding in comparison.added:
        print(f"  {finding.severity}: {finding.place}: {finding.message}")
    for difference in comparison.differences:
        print(f"  {difference.kind}: {difference.text}", flush=True)


def _seconds(work: Callable[[], object]) -> float:
    """Read just before the sandbox closes: its processes are killed, and their time is lost."""
    readings, close = [processor_seconds(os.getpid())], Verifier.close

    def read_and_close(verifier: Verifier) -> None:
        readings.append(processor_seconds(os.getpid()))
        close(verifier)

    with patch.object(Verifier, "close", read_and_close):
        work()
    return readings[-1] - readings[0]


def _git(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True)


if __name__ == "__main__":
    app()
