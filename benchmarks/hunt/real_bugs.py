"""Hunts the real bugs of real_bugs.yaml, each in the parent of the commit that fixed it.

    python -m benchmarks.hunt.real_bugs CLONES tuning|held-out [--seconds 1800] [--only FIX]...

CLONES holds a clone of each repository, with its history, as OWNER/NAME. A game is hunted unless a
plain verdict has a finding that matches. Every match is printed, since it still has to be read.
"""

import argparse
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import soundfile
import yaml

from benchmarks.hunt.findings import described
from benchmarks.measuring import processor_seconds
from core.engines import detect
from core.judge.verifier import Verifier
from core.play.autoplay import Hunt
from core.verdict import Finding, Verdict
from workspace.errors import BadInput
from workspace.git.folder import snapshot
from workspace.git.repository import Repository
from workspace.git.tree import Tree

BUGS = Path(__file__).with_suffix(".yaml")
MAX_SHOWN = 8


def before_fix(clones: Path, bug: dict[str, str], scratch: Path) -> Tree:
    """A clone may lack its largest files. Where one is a sound, silence stands in for it."""
    git = ["git", "-C", str(clones / bug["repository"])]
    argv = [*git, "ls-tree", "-rz", f"{bug['fix']}^:{bug.get('folder', '')}"]
    for entry in subprocess.check_output(argv, text=True).split("\0")[:-1]:
        facts, _, path = entry.partition("\t")
        if path.endswith(".gitignore"):
            continue  # Git tracks them all, whatever it says.
        file = scratch / "game" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        argv = [*git, "cat-file", "blob", facts.split()[2]]
        if not (read := subprocess.run(argv, capture_output=True, check=False)).returncode:
            file.write_bytes(read.stdout)
        elif file.suffix in (".mp3", ".ogg", ".wav"):
            soundfile.write(file, [0.0] * 44100, 44100)
    return snapshot(scratch / "game", Repository.open(scratch / "repository"))


def matching(verdict: Verdict, sign: str) -> list[Finding]:
    def matches(finding: Finding) -> bool:
        texts = finding.code, f"{finding.severity} {finding.file} {finding.message}"
        return any(re.search(sign, text) for text in texts)

    return list(filter(matches, verdict.findings))


def search(whole: Tree, sign: str, seconds: int) -> tuple[str, list[str]]:
    """What first found it, and what there is to read."""
    engine, root = detect(whole)
    tree = whole.subtree(root)
    with Verifier(engine, owner="benchmark", cache=None, keep=f"bug {tree.id}") as verifier:
        began = processor_seconds(os.getpid())
        verdict = verifier.verify(tree)
        found = dict.fromkeys(map(described, matching(verdict, sign)), "verify")
        if seconds and not found:
            verdict = verifier.verify(tree, only=["autoplay"], hunt=Hunt(seconds))
            found = dict.fromkeys(map(described, matching(verdict, sign)), "hunt")
        spent = f"{processor_seconds(os.getpid()) - began:.0f} processor-seconds."
    lines = [f"{spent} {verdict.check('autoplay').note}"]
    if found:
        return max(found.values()), lines + [f"{by}: {text}" for text, by in found.items()]
    return "missed", [*lines, *map(described, verdict.findings[:MAX_SHOWN])]


def main() -> None:
    halves = yaml.safe_load(BUGS.read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("half", choices=halves)
    parser.add_argument("--seconds", type=int, default=1800, help="with 0, nothing is hunted")
    parser.add_argument("--only", action="append", default=[""], help="how a fix's id begins")
    options, results = parser.parse_args(), Counter[str]()
    for bug in halves[options.half]:
        if not bug["fix"].startswith(tuple(options.only[1:] or options.only)):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            tree = before_fix(options.clones, bug, Path(scratch))
            try:
                result, lines = search(tree, bug["sign"], options.seconds)
            except BadInput as refusal:
                result, lines = "missed", [str(refusal)]
        results[result] += 1
        print(f"{bug['repository']} {bug['fix']}: {result}", *lines, sep="\n    ", flush=True)
    print(dict(results))


if __name__ == "__main__":
    main()
