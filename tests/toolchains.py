"""Builds every toolchain that the tests use, so that no test waits for one."""

import tempfile

import pygit2

from core.engines import ENGINES
from sandbox.isolation import toolchain_id
from tests.godot import templates
from tests.isolation.support import PLAIN
from workspace.git.tree import Tree

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        empty = Tree.empty(pygit2.init_repository(folder, bare=True))
        for recipe in (
            PLAIN,
            templates.RECIPE,
            *(engine.recipe(empty) for engine in ENGINES.values()),
        ):
            print(toolchain_id(recipe, print))
