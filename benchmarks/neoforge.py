"""The NeoForge engine's figures.

python -m benchmarks.neoforge faults [MOD_FOLDER...]   lint on each mod, then on planted faults
python -m benchmarks.neoforge speed [--rounds N]       edit to verdict, beside a cold Gradle
"""

import argparse
import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from core.engines.neoforge import fetch_step
from core.engines.neoforge.gradle import Gradle
from core.judge.verifier import Verifier
from sandbox.isolation import open_sandbox
from tests.neoforge.repository import ENGINE, loopback_mirrors, ruby_works
from tests.trees import folder_tree, make_tree
from workspace.git.tree import Tree

Changes = dict[str, str | bytes | None]
Fault = Callable[[Tree, str], Changes | None]


def deleted(tree: Tree, path: str) -> Changes:
    return {path: None}


def moved(old: str, new: str) -> Fault:
    return lambda tree, path: {path: None, re.sub(old, new, path, count=1): tree.read(path)}


def edited(old: str, new: str) -> Fault:
    """`OWN` stands for the mod's id."""

    def plant(tree: Tree, path: str) -> Changes | None:
        own = re.search(r"(?m)^mod_id\s*=\s*(\w+)", tree.text("gradle.properties"))
        pattern = old.replace("OWN", own[1] if own else "(?!minecraft|c:|neoforge)[a-z_0-9]+")
        text, count = re.subn(pattern, new, tree.text(path), count=1)
        return {path: text} if count else None

    return plant


MISSPELT = edited(r'"(OWN:[\w/]+)"', r'"\1x"')
# Each is planted blindly in files that fit, so some do no harm, and count as missed all the same.
FAULTS: dict[str, tuple[str, Fault]] = {
    "client item deleted": (r"assets/\w+/items/.*json", deleted),
    "model deleted": (r"assets/\w+/models/(item|block)/.*json", deleted),
    "texture deleted": (r"assets/\w+/textures/(item|block)/.*png$", deleted),
    "blockstate deleted": (r"assets/\w+/blockstates/.*json", deleted),
    "loot table deleted": (r"loot_table/blocks/.*json", deleted),
    "sound deleted": (r"assets/\w+/sounds/.*ogg", deleted),
    "name misspelt": (r"lang/en_us.json", edited(r'"((?:item|block)\.OWN\.\w+)"', r'"\1x"')),
    "model's reference misspelt": (r"assets/\w+/(items|blockstates|models)/.*json", MISSPELT),
    "recipe's id misspelt": (r"data/\w+/recipe/.*json", edited(r'("id": "OWN:\w+)', r"\1x")),
    "tag's id misspelt": (r"/tags/(item|block)/.*json", MISSPELT),
    "loot's id misspelt": (r"/loot_table/.*json", edited(r'("name": "OWN:\w+)', r"\1x")),
    "plural folder": (
        r"data/\w+/(recipe|loot_table)/.*json",
        moved("/(recipe|loot_table)/", r"/\1s/"),
    ),
    "capital in a name": (r"assets/\w+/blockstates/.*json", moved(r"(\w)\.json", r"\1X.json")),
    "broken JSON": (r"/(lang|models|recipe|tags)/.*json", edited(r"\s*\}\s*$", ",}")),
    "old result format": (r"data/\w+/recipe/.*json", edited('"id":', '"item":')),
    "pattern without its key": (r"/recipe/.*json", edited(r'("pattern": \[\s*").', r"\1~")),
    "manifest: no license": (r"neoforge.mods.toml", edited(r"(?m)^license", "#")),
    "manifest: other modId": (r"neoforge.mods.toml", edited(r"(?m)^modId ?=.*", 'modId="other"')),
    "manifest: unknown placeholder": (r"neoforge.mods.toml", edited("mod_version", "mod_release")),
    "manifest: broken TOML": (r"neoforge.mods.toml", edited(r"(?m)^\[\[mods\]\]", "[[mods]")),
    "mixin class misspelt": (r"mixins\.json", edited(r'("mixins": \[\s*"[\w.]+)', r"\1x")),
}


def planted(tree: Tree, each: int) -> Iterator[tuple[str, str, Tree]]:
    for name, (pattern, fault) in FAULTS.items():
        paths = [
            path for path in tree.files if path.startswith("src/") and re.search(pattern, path)
        ]
        random.Random(name).shuffle(paths)
        changes = ((path, change) for path in paths if (change := fault(tree, path)))
        for _, (path, change) in zip(range(each), changes, strict=False):
            yield name, path, make_tree(change, tree)


def faults(folders: list[Path], each: int) -> None:
    mods = {folder.name: folder_tree(folder) for folder in folders}
    for name, tree in (mods or {"ruby_works": make_tree(ruby_works())}).items():
        started = time.monotonic()
        before = ENGINE.lint(tree).findings
        print(f"{name}: {len(tree.files)} files linted in {time.monotonic() - started:.2f} s")
        for finding in (finding for finding in before if finding.severity == "error"):
            print(f"  error {finding.place}: {finding.message}")
        known = {(finding.file, finding.message) for finding in before}
        results: Counter[str] = Counter()
        for fault, path, broken in planted(tree, each):
            after = ENGINE.lint(broken).findings
            new = [found.severity for found in after if (found.file, found.message) not in known]
            results[min(new, default="missed")] += 1
            if not new:
                print(f"  missed {fault}: {path}")
        print(f"  {results.total()} planted: {dict(results)}")


def speed(rounds: int) -> None:
    def with_class(number: int, value: int) -> Changes:
        source = f"package parts;\nclass Part{number} {{ int size() {{ return {value}; }} }}\n"
        return {f"src/main/java/parts/Part{number}.java": source}

    parts = {path: text for number in range(200) for path, text in with_class(number, 0).items()}
    base = make_tree({**ruby_works(), **parts})
    times: dict[str, list[float]] = {"lint and build": [], "all checks": [], "--no-daemon": []}

    def timed(name: str, work: Callable[[], bool]) -> None:
        started = time.monotonic()
        assert work(), name
        times[name].append(time.monotonic() - started)

    with (
        loopback_mirrors(),
        Verifier(ENGINE, owner="benchmarks", cache=None) as verifier,
        open_sandbox(ENGINE.recipe(base), owner="benchmarks") as plain,
    ):
        gradle = Gradle(plain)
        gradle.hold(base)
        plain.put(fetch_step.guest_files())
        command = [f"{fetch_step.INSTALLATION}/bin/gradle", "--no-daemon", "--offline", "build"]
        command += fetch_step.common_arguments(gradle.mirror)

        def reaches(extent: str, tree: Tree, only: list[str]) -> bool:
            return verifier.verify(tree, only=only).extent == extent

        def cold_build() -> bool:
            return not plain.run(
                command, timeout=600, env={"GRADLE_USER_HOME": fetch_step.HOME}
            ).exit_code

        # Both sides keep their caches, and the first round, which fills them, is not counted.
        for number in range(rounds + 1):
            first, second = (make_tree(with_class(7, 2 * number + n), base) for n in (1, 2))
            timed("lint and build", partial(reaches, "compiled", first, ["lint", "build"]))
            timed("all checks", partial(reaches, "tested", second, []))
            plain.hold(first, spare=fetch_step.build_folders(first))
            timed("--no-daemon", cold_build)
    medians = {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
    for name, seconds in medians.items():
        print(f"{name:<15} {seconds:6.2f} s  {medians['--no-daemon'] / seconds:5.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["faults", "speed"])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--each", type=int, default=5, help="files for each kind of fault")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if options.what == "faults":
        faults(options.folders, options.each)
    else:
        speed(options.rounds)
