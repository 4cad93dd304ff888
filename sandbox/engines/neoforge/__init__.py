"""Minecraft mods for NeoForge."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.engines.base import Engine, Outcome, Session
from sandbox.engines.neoforge import art, guides, mod
from sandbox.git.tree import Tree
from sandbox.index.outline import Outline
from sandbox.verdict import Check

if TYPE_CHECKING:
    from sandbox.isolation import Sandbox
    from sandbox.isolation.toolchain import Recipe
    from sandbox.knowledge import Record

SCRIPTS = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
PLUGIN = re.compile(r"net\.neoforged\.(moddev(?!\.legacy)|gradle\.userdev)")
TEST = re.compile(
    r"(^|/)src/(test|game[tT]est)/|/gametests?/|GameTests?\.java$"
    r"|/data/[^/]+/test_(instance|environment)/"
)
STAGES = {"compile": "compiled", "boot": "booted", "gametests": "tested"}


class NeoForge(Engine):
    name = "neoforge"
    starters = {"mod": "Minecraft mod"}
    title = "NeoForge"
    marker = "build.gradle and neoforge.mods.toml"
    guide = f"{guides.GUIDE}\n{guides.GAMETESTS}"
    bundles = True
    kind_names = {"fix": "Mod Doctor", "feature": "Feature Workshop"}
    outlined = (".java",)
    asset_formats = {"image": ("png",), "sound": ("ogg",), "model": ("glb",)}
    # Gradle, and beside it a server or the decompiler.
    memory = 8 << 30

    def roots(self, tree: Tree) -> list[str]:
        scripts = [path for path in tree.files if posixpath.basename(path) in SCRIPTS]
        marks = (
            [path for path in tree.files if path.endswith(f"/{mod.MANIFEST}")] if scripts else []
        )
        marks += [path for path in scripts if PLUGIN.search(tree.text(path))]
        builds = {posixpath.dirname(path) for path in scripts}
        return sorted(
            folder
            for folder in builds
            if any(not folder or mark.startswith(f"{folder}/") for mark in marks)
        )

    def recipe(self, tree: Tree) -> "Recipe":
        from sandbox.isolation.toolchain import Recipe

        java = 25 if mod.mod_of(tree).version >= (26,) else 21
        # Maven's own settings say where its central repository is.
        return Recipe("neoforge", (f"openjdk-{java}-jdk-headless", "libmaven3-core-java"))

    def session(self, sandbox: "Sandbox", cache: Path | None) -> Session:
        from sandbox.engines.neoforge.session import ModSession

        return ModSession(sandbox, cache)

    def lint(self, tree: Tree) -> Outcome:
        from sandbox.engines.neoforge.lint import lint

        return lint(tree)

    def outline(self, path: str, content: bytes) -> Outline:
        from sandbox.engines.neoforge.outline import outline

        return outline(path, content)

    def knowledge(self, tree: Tree) -> "Sequence[Record]":
        from sandbox.engines.neoforge.records import records_for

        return records_for(mod.mod_of(tree))

    def explain_log(self, tree: Tree, text: str) -> str:
        from sandbox.engines.neoforge.crashes import explain

        return explain(mod.mod_of(tree), text)

    def extent(self, checks: Sequence[Check]) -> str:
        steps = {step for check in checks for step in check.steps}
        linted = any(check.name == "lint" and check.status != "skipped" for check in checks)
        reached = ["linted"] * linted + [word for step, word in STAGES.items() if step in steps]
        return reached[-1] if reached else ""

    def starter(self, name: str, which: str = "") -> dict[str, bytes]:
        from sandbox.engines.neoforge.starting import starter

        return starter(name)

    def asset_folder(self, tree: Tree, medium: str) -> str:
        return art.folder_for(mod.mod_of(tree), medium)

    def asset_mentions(self, tree: Tree, path: str) -> list[str]:
        return [*super().asset_mentions(tree, path), *art.id_of(path)]

    def is_test(self, path: str) -> bool:
        return bool(TEST.search(path))

    def is_dependency_file(self, path: str) -> bool:
        return mod.steers_gradle(path)

    def is_checked(self, tree: Tree, path: str) -> bool:
        if path not in tree and (data := re.search(r"(.*/data/[^/]+/(?:tags/)?\w+)s(/.+)", path)):
            # Moving a file out of a plural folder is what mends it.
            path = data[1] + data[2]
        if not super().is_checked(tree, path):
            return False
        return not path.endswith(".java") or bool(mod.without_comments(tree.text(path)).strip())


ENGINE = NeoForge()
