"""Minecraft mods for NeoForge."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from core.engines.base import Engine, Session
from core.engines.neoforge import art, guides, mod, new_mod
from core.engines.parts import Assets, Files, Guide, Reader, Starter
from core.index.outline import Outline
from core.outcome import Outcome
from workspace.git.tree import Tree
from workspace.messages import say, term

if TYPE_CHECKING:
    from core.knowledge import Record
    from sandbox.isolation import Sandbox
    from sandbox.isolation.toolchain import Recipe

SCRIPTS = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
PLUGIN = re.compile(r"net\.neoforged\.(moddev(?!\.legacy)|gradle\.userdev)")
TEST = re.compile(
    r"(^|/)src/(test|game[tT]est)/|/gametests?/|GameTests?\.java$"
    r"|/data/[^/]+/test_(instance|environment)/"
)
# What only another loader's mod has: its manifest, or its Gradle plugin.
OTHER_LOADERS = {
    "Quilt": ("/quilt.mod.json", "org.quiltmc.loom"),
    "Fabric": ("/fabric.mod.json", "fabric-loom"),
    "Forge": ("/META-INF/mods.toml", "net.minecraftforge.gradle"),
}


class ModFiles(Files):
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


class ModReader(Reader):
    suffixes = (".java",)

    def outline(self, path: str, content: bytes) -> Outline:
        from core.engines.neoforge.outline import outline

        return outline(path, content)


class ModGuide(Guide):
    project = f"{guides.GUIDE}\n{guides.GAMETESTS}"

    def knowledge(self, tree: Tree) -> "Sequence[Record]":
        from core.engines.neoforge.records import records_for

        return records_for(mod.mod_of(tree))

    def explain_log(self, tree: Tree, text: str) -> str:
        from core.engines.neoforge.crashes import explain

        return explain(mod.mod_of(tree), text)


class ModAssets(Assets):
    ascii_names = True
    formats = {"image": ("png",), "sound": ("ogg",), "model": ("glb",)}

    def folder(self, tree: Tree, medium: str) -> str:
        return art.folder_for(mod.mod_of(tree), medium)

    def mentions(self, tree: Tree, path: str) -> list[str]:
        return [*super().mentions(tree, path), *art.id_of(path)]


class NeoForge(Engine):
    name = "neoforge"
    title = "NeoForge"
    marker = "build.gradle and neoforge.mods.toml"
    kind_names = {"fix": "Mod Doctor", "feature": "Feature Workshop"}
    starters = {
        "mod": Starter(term("Minecraft 26.1 mod"), new_mod.starter),
        "mod-1.21.1": Starter(term("Minecraft 1.21.1 mod"), new_mod.starter_for_1_21_1),
    }
    files = ModFiles()
    reader = ModReader()
    guide = ModGuide()
    assets = ModAssets()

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

    def why_unsupported(self, tree: Tree) -> str:
        scripts = mod.mod_of(tree).scripts
        for loader, (manifest, plugin) in OTHER_LOADERS.items():
            if plugin in scripts or any(path.endswith(manifest) for path in tree.files):
                return say(
                    "other-mod-loader",
                    "This is a {loader} mod. Playproof builds only NeoForge mods, for Minecraft "
                    "1.21.1 and later.",
                    loader=loader,
                )
        return ""

    def recipe(self, tree: Tree) -> "Recipe":
        from sandbox.isolation.toolchain import Recipe

        java = 25 if mod.mod_of(tree).version >= (26,) else 21
        # Maven's own settings say where its central repository is.
        packages = (f"openjdk-{java}-jdk-headless", "libmaven3-core-java")
        return Recipe("neoforge", packages, memory=mod.MEMORY)

    def session(self, sandbox: "Sandbox", cache: Path | None) -> Session:
        from core.engines.neoforge.session import ModSession

        return ModSession(sandbox, cache)

    def lint(self, tree: Tree) -> Outcome:
        from core.engines.neoforge.lint import lint

        return lint(tree)


ENGINE = NeoForge()
