"""Plants faults in browser games, and counts those that a verdict and a plain page load find.

python -m benchmarks.web GAME... [--faults 3] [--seed 1]     # --faults 0 only times play
"""

import argparse
import posixpath
import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from core.engines import ENGINES
from core.engines.browser import project, syntax
from core.engines.browser.outline import facts_of, outlines_of
from core.judge.verifier import Verifier
from core.play.playtest import Playtest
from core.play.session import PlaySession
from core.play.steps import Wait
from workspace.git.folder import snapshot
from workspace.git.repository import Repository
from workspace.git.tree import Tree

LOAD_AND_WAIT = Playtest(name="Load the page and wait", steps=(Wait(wait=600),))
LOOKUPS = ("getElementById", "querySelector")
LOADED = (".js", ".css", ".png", ".jpg", ".svg", ".json", ".mp3", ".ogg", ".wav")

Edit = tuple[str, int, int, str]


def edits(tree: Tree) -> Iterator[tuple[str, Edit]]:
    """Every place for each kind of fault, whether or not play can reach it."""
    for path, outline in outlines_of(tree, project.own_sources(tree)).items():
        if not outline.facts:
            continue
        source, declared = tree.read(path), facts_of(outline).declared
        is_page = path.endswith(project.PAGES)
        for script in syntax.Markup(source.decode()).scripts if is_page else [source]:
            body = script.lstrip() if is_page else script
            offset = source.index(body)
            for node, parent, place in syntax.walk(syntax.parse(body, path)):
                start, end, word = (
                    offset + node.start_byte,
                    offset + node.end_byte,
                    syntax.text(node),
                )
                call = parent.parent
                called = syntax.text(call and call.child_by_field_name("function"))
                misspelt = (path, start, end, word + word[-1:])
                if node.type == "identifier" and place == "object" and word in declared:
                    yield "undeclared name", misspelt
                elif place == "property" and called == syntax.text(parent):
                    yield "misspelt method", misspelt
                elif (
                    node.type == "string"
                    and parent.type == "arguments"
                    and called.endswith(LOOKUPS)
                ):
                    yield "wrong selector", (path, end - 1, end - 1, "x")
                elif node.type == "statement_block" and "function" in parent.type:
                    yield "null at run time", (path, start + 1, start + 1, "[].at(0).x;")
                    yield "rejection", (path, start + 1, start + 1, "Promise.reject(Error('no'));")
                    yield "syntax error", (path, end - 1, end, "")


def faults(tree: Tree, each: int, pick: random.Random) -> Iterator[tuple[str, str, Tree]]:
    places: dict[str, list[Edit]] = {}
    for kind, edit in edits(tree):
        places.setdefault(kind, []).append(edit)
    for kind, found in places.items():
        for path, start, end, text in pick.sample(found, min(each, len(found))):
            old = tree.read(path)
            line = old[:start].count(b"\n") + 1
            new = old[:start] + text.encode() + old[end:]
            yield kind, f"{path}:{line}", tree.with_files({path: new})
    sources = "".join(map(tree.text, project.own_sources(tree)))
    used = [path for path in tree.files if path.endswith(LOADED) and path in sources]
    for path in pick.sample(used, min(each, len(used))):
        folder, name = posixpath.split(path)
        renamed = {posixpath.join(folder, name.title()): tree.file(path)}
        kind, more = pick.choice([("missing file", {}), ("letter case", renamed)])
        yield kind, path, tree.with_files({path: None, **more})


def load_and_wait(session: PlaySession, tree: Tree) -> bool:
    return not session.play(tree, LOAD_AND_WAIT).passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+", type=Path)
    parser.add_argument("--faults", type=int, default=3, help="of each kind, in each game")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    planted: Counter[str] = Counter()
    ours: Counter[str] = Counter()
    usual: Counter[str] = Counter()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Verifier(ENGINES["web"], owner="benchmark", cache=None) as verifier,
    ):
        repository = Repository.open(Path(scratch))
        for folder in options.games:
            tree = snapshot(folder, repository)
            healthy = verifier.verify(tree)
            started = time.monotonic()
            verifier.verify(tree, only=["autoplay"])
            seconds = time.monotonic() - started
            print(f"{folder.name}: {healthy.status}, {len(healthy.errors)} errors", end="; ")
            print(f"60 game-seconds in {seconds:.2f} s, {60 / seconds:.0f}x real time", flush=True)
            if healthy.status != "passed":
                continue
            for kind, place, broken in faults(tree, options.faults, random.Random(options.seed)):
                # The same as a full verdict, but it ends at the first check that fails.
                found = (
                    verifier.verify(broken, only=["lint", "build"]).errors
                    or verifier.verify(broken, only=["autoplay"]).errors
                )
                planted[kind] += 1
                ours[kind] += bool(found)
                usual[kind] += verifier.play(broken, load_and_wait)
                if not found:
                    print(f"  missed: {kind} at {place}", flush=True)
    if planted:
        print(f"{'Fault':20}{'Planted':>9}{'Playproof':>11}{'Load and wait':>15}")
        for kind in planted:
            print(f"{kind:20}{planted[kind]:9}{ours[kind]:11}{usual[kind]:15}")
        print(f"{'All':20}{planted.total():9}{ours.total():11}{usual.total():15}")


if __name__ == "__main__":
    main()
