"""Godot's checks in one sandbox."""

import os
import threading
from pathlib import Path

from sandbox.engines.base import Outcome, Session
from sandbox.engines.godot.api.classes import api_of
from sandbox.engines.godot.api.manual import look_up
from sandbox.engines.godot.build import build
from sandbox.engines.godot.imports import Imports
from sandbox.engines.godot.playing import Player
from sandbox.engines.godot.project import COMPANIONS, SCRIPTS, refusal
from sandbox.git.tree import Tree
from sandbox.isolation import Sandbox
from sandbox.play.playtest import Playtest
from sandbox.play.results import Explored, Played
from sandbox.verdict import Function


class GodotSession(Session):
    plays = True
    runs_at_once = min(os.cpu_count() or 1, 3)
    in_background = ("playtests", "autoplay")

    def __init__(self, sandbox: Sandbox, cache: Path | None) -> None:
        super().__init__(sandbox, cache)
        self._imports = Imports(sandbox, cache)
        self._imported = False
        self._preparing = threading.RLock()
        self._problem: str | None = None
        self._player: Player | None = None

    def hold(self, tree: Tree) -> None:
        """Left to `prepare`, so that the import's time is counted in the check that needs it."""
        self._imported, self._problem, self._player = False, None, None

    def prepare(self, tree: Tree) -> str:
        """Every check starts here. The first imports if need be, and undoes what games wrote.

        Returns why the project cannot be run, if so.
        """
        with self._preparing:
            if self._problem is None:
                self._problem = refusal(tree) or self._imports.hold(tree)
                self._imported = not self._problem
            return self._problem

    def build(self, tree: Tree) -> Outcome:
        if reason := refusal(tree):
            return Outcome(unverified=reason)
        if problem := self.prepare(tree):
            return Outcome(self._imports.faults, unverified=problem)
        return build(self.sandbox, tree)

    def play(
        self,
        tree: Tree,
        playtest: Playtest,
        *,
        fps: int | None = None,
        pictures: bool = False,
        watch: bool = False,
        impatient: bool = False,
    ) -> Played:
        if problem := self.prepare(tree):
            return Played(unverified=problem)
        player = self._player_of(tree)
        return player.play(playtest, fps=fps, pictures=pictures, watch=watch, impatient=impatient)

    def explore(
        self, tree: Tree, *, start: Playtest | None, seconds: int, seed: int
    ) -> Explored | None:
        if problem := self.prepare(tree):
            return Explored(inputs=Playtest(name="Autoplay", steps=()), unverified=problem)
        return self._player_of(tree).explore(start, seconds, seed)

    def functions(self, tree: Tree) -> list[Function]:
        return self._player_of(tree).game.functions

    def _player_of(self, tree: Tree) -> Player:
        with self._preparing:
            self._player = self._player or Player(self.sandbox, tree)
            return self._player

    def look_up(self, tree: Tree, query: str) -> str:
        return look_up(api_of(self.sandbox), query)

    def fill_cache(self, tree: Tree) -> None:
        if self._imported:
            self._imports.save()

    def companions(self, tree: Tree, sources: list[str]) -> dict[str, bytes]:
        uids = [f"{source}.uid" for source in sources if source.endswith(SCRIPTS)]
        made = {} if refusal(tree) or self._imports.hold(tree, uids) else self._imports.made
        paths = [source + suffix for source in sources for suffix in COMPANIONS]
        return {path: tree.blob(made[path]) for path in paths if path in made}
