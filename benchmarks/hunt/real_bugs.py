"""Hunts the real bugs of real_bugs.yaml, each in the parent of the commit that fixed it.

    python -m benchmarks.hunt.real_bugs CLONES tuning|held-out [--seconds 1800] [--only FIX]...

CLONES holds a clone of each repository, with its history, as OWNER/NAME. A game is hunted only if a
plain verdict misses the bug. The finding is printed, since a match still has to be read.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import soundfile
import yaml

from core.engines import detect
from core.judge.verifier import Verifier
from core.play.autoplay import Hunt
from core.verdict import Finding, Verdict
from workspace.errors import BadInput
from workspace.git.folder import snapshot
from workspace.git.repository import Repository
from workspace.git.tree import Tree

BUGS = Path(__file__).with_suffix(".yaml")


def before_fix(clones: Path, bug: dict[str, str], scratch: Path) -> Tree:
    """A clone may lack its largest files. Where one is a sound, silence stands in for it."""
    git = ["git", "-C", str(clones / bug["repository"])]
    argv = [*git, "ls-tree", "-rz", f"{bug['fix']}^:{bug.get('folder', '')}"]
    for entry in subprocess.check_output(argv, text=True).split("\0")[:-1]:
        facts, _, path = entry.partition("\t")
        file = scratch / "game" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        argv = [*git, "cat-file", "blob", facts.split()[2]]
        if not (read := subprocess.run(argv, capture_output=True, check=False)).returncode:
            file.write_bytes(read.stdout)
        elif file.suffix in (".mp3", ".ogg", ".wav"):
            soundfile.write(file, [0.0] * 44100, 44100)
    return snapshot(scratch / "game", Repository.open(scratch / "repository"))


def matching(verdict: Verdict, sign: str) -> Finding | None:
    def matches(finding: Finding) -> bool:
        texts = finding.code, f"{finding.severity} {finding.file} {finding.message}"
        return any(re.search(sign, text) for text in texts)

    return next(filter(matches, verdict.findings), None)


def search(whole: Tree, sign: str, seconds: int) -> tuple[str, str]:
    engine, root = detect(whole)
    tree = whole.subtree(root)
    with Verifier(engine, owner="benchmark", cache=None) as verifier:
        for name, only, hunt in ("verify", [], None), ("hunt", ["autoplay"], Hunt(seconds)):
            verdict = verifier.verify(tree, only=only, hunt=hunt)
            if found := matching(verdict, sign):
                return name, f"{found.check} {found.severity} {found.place}: {found.message:.150}"
    return "missed", f"{len(verdict.findings)} other findings. {verdict.checks[-1].note:.200}"


def main() -> None:
    halves = yaml.safe_load(BUGS.read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("half", choices=halves)
    parser.add_argument("--seconds", type=int, default=1800)
    parser.add_argument("--only", action="append", default=[""], help="how a fix's id begins")
    options, results = parser.parse_args(), Counter[str]()
    for bug in halves[options.half]:
        if not bug["fix"].startswith(tuple(options.only[1:] or options.only)):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            tree = before_fix(options.clones, bug, Path(scratch))
            try:
                result, detail = search(tree, bug["sign"], options.seconds)
            except BadInput as refusal:
                result, detail = "missed", str(refusal)
        results[result] += 1
        print(f"{bug['repository']} {bug['fix']}: {result}. {detail}", flush=True)
    print(dict(results))


if __name__ == "__main__":
    main()
