"""Builds every toolchain that the tests use, so that no test waits for one."""

import tempfile
from concurrent.futures import ThreadPoolExecutor

import pygit2

from core.engines import ENGINES
from sandbox.isolation import toolchain_id
from tests.godot import templates
from tests.isolation.support import PLAIN
from workspace.git.tree import Tree

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        empty = Tree.empty(pygit2.init_repository(folder, bare=True))
        recipes = [*(engine.recipe(empty) for engine in ENGINES.values()), templates.RECIPE, PLAIN]
        with ThreadPoolExecutor(3) as pool:
            print(*pool.map(lambda recipe: toolchain_id(recipe, print), recipes), sep="\n")
