"""Godot's checks in one sandbox."""

from pathlib import Path

from sandbox.engines.base import Outcome, Session
from sandbox.engines.godot.build import build, refusal
from sandbox.engines.godot.imports import Imports
from sandbox.engines.godot.project import COMPANIONS, SCRIPTS
from sandbox.git.tree import Tree
from sandbox.isolation import Sandbox


class GodotSession(Session):
    def __init__(self, sandbox: Sandbox, cache: Path | None) -> None:
        super().__init__(sandbox, cache)
        self._imports = Imports(sandbox, cache)
        self._imported = False

    def hold(self, tree: Tree) -> None:
        """Left to `prepare`, so that the import's time is counted in the check that needs it."""
        self._imported = False

    def prepare(self, tree: Tree) -> str:
        """Every check starts here: it imports if need be, and undoes what earlier runs wrote.

        Returns why the project cannot be run, if so.
        """
        problem = refusal(tree) or self._imports.hold(tree)
        self._imported = not problem
        return problem

    def build(self, tree: Tree) -> Outcome:
        if reason := refusal(tree):
            return Outcome(unverified=reason)
        if problem := self.prepare(tree):
            return Outcome(self._imports.faults, unverified=problem)
        return build(self.sandbox, tree)

    def fill_cache(self, tree: Tree) -> None:
        if self._imported:
            self._imports.save()

    def companions(self, tree: Tree, sources: list[str]) -> dict[str, bytes]:
        uids = [f"{source}.uid" for source in sources if source.endswith(SCRIPTS)]
        made = {} if refusal(tree) or self._imports.hold(tree, uids) else self._imports.made
        paths = [source + suffix for source in sources for suffix in COMPANIONS]
        return {path: tree.blob(made[path]) for path in paths if path in made}
