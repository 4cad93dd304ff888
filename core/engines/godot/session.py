"""Godot's checks in one sandbox."""

import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from core.engines.godot import ENGINE
from core.engines.godot.api.classes import api_of
from core.engines.godot.api.manual import look_up_as_of
from core.engines.godot.binary.versions import Versions
from core.engines.godot.build import build
from core.engines.godot.exports.bundle import bundle
from core.engines.godot.exports.check import with_exports
from core.engines.godot.play.drawing import ShaderCache
from core.engines.godot.play.launcher import Launcher
from core.engines.godot.play.starts import other_starts
from core.engines.godot.project import COMPANIONS, SCRIPTS, refusal, version
from core.engines.godot.scenes import camera
from core.engines.godot.suites.check import has_suites, run_suites, try_suites
from core.engines.godot.suites.frameworks import FOLDERS
from core.engines.godot.warm import last_autoplay
from core.engines.godot.warm.imports import Imports
from core.engines.godot.warm.notes import Notes
from core.engines.godot.warm.stages import Stages
from core.engines.playable import PlayableSession
from core.index.store import index_of
from core.outcome import Outcome
from core.play.game import CannotPlay, Game, Options
from core.play.playtest import Playtest
from core.play.view import Framing, View
from core.verdict import Case
from sandbox.isolation import Sandbox
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import joined, say

LISTENERS = ("TCPServer", "UDPServer", "PacketPeerUDP", "create_server", "create_host_bound")


class GodotSession(PlayableSession):
    def __init__(self, sandbox: Sandbox, cache: Path | None) -> None:
        super().__init__(sandbox, cache)
        self._notes = Notes(sandbox)
        self._imports = Imports(sandbox, self._notes, cache)
        self._stages = Stages(sandbox, self._notes, self._imports)
        self._versions = Versions(sandbox)
        self._shaders = ShaderCache(sandbox, cache)
        self._wrong_godot = ""
        self._imported = False
        self._preparing = threading.RLock()
        self._problem: str | None = None
        self._launcher: Launcher | None = None
        self._building = threading.Lock()
        self._built: Outcome | None = None

    def hold(self, tree: Tree) -> None:
        """The files are left to `prepare`, so that the import counts in the check that needs it."""
        self._imports.faults, self._wrong_godot = [], ""
        self._imported, self._problem, self._built = False, None, None
        if self._launcher and self._launcher.tree.id != tree.id:
            self._launcher.close()
            self._launcher = None
        # The runs share one loopback, where only one of them could have the game's port.
        self.runs_alone = _may_listen(tree)
        self.runs_at_once = 1 if self.runs_alone else min(os.cpu_count() or 1, 3)
        try:
            self._versions.choose(tree)
        except BadInput as error:
            self._wrong_godot = str(error)

    def prepare(self, tree: Tree) -> str:
        """Every check starts here. The first imports if need be, and undoes what games wrote.

        Returns why the project cannot be run, if so.
        """
        with self._preparing:
            if self._problem is None:
                self._problem = self._refusal(tree) or self._imports.hold(tree)
                self._imported = not self._problem
            return self._problem

    def build(self, tree: Tree) -> Outcome:
        with self._building:
            self._built = self._built or self._build(tree)
            return replace(self._built)

    def unless_played(self, tree: Tree, plan: str, play: Callable[[], Outcome]) -> Outcome:
        if self.prepare(tree):
            return play()
        launcher = self._launcher_of(tree)
        scripts = launcher.scripts
        terms = sha256(repr((plan, launcher.facts, scripts.traits)).encode()).hexdigest()
        if known := last_autoplay.recall(self._notes, tree, terms, scripts.lines):
            built = self.build(tree)
            if not (built.unverified or any(one.severity == "error" for one in built.findings)):
                return known
        outcome = play()
        last_autoplay.remember(self._notes, tree, terms, outcome, scripts.ever_run.copy())
        return outcome

    def tests(self, tree: Tree) -> Outcome:
        if not has_suites(tree):
            return Outcome.skip(say("no-suite", "There is no GUT or gdUnit4 suite."))
        if problem := self.prepare(tree):
            return Outcome(unverified=problem)
        return run_suites(self._stages, tree)

    def try_tests(self, tree: Tree, paths: list[str]) -> list[Case]:
        if not any(path.endswith(SCRIPTS) for path in paths):
            return super().try_tests(tree, paths)
        if problem := self.prepare(tree):
            raise BadInput(f"The tests cannot be run. {problem}")
        return [*super().try_tests(tree, paths), *try_suites(self._stages, tree, paths)]

    def open(
        self, tree: Tree, start: Playtest, options: Options, storage: Mapping[str, bytes]
    ) -> Game:
        if problem := self.prepare(tree):
            raise CannotPlay(problem)
        if options.draws:
            self._shaders.load()
        return self._launcher_of(tree).open(start, options, storage)

    def view(self, tree: Tree, framing: Framing) -> View:
        if problem := self.prepare(tree):
            raise CannotPlay(problem)
        self._shaders.load()
        return camera.view(self._launcher_of(tree), framing)

    def bundle(self, tree: Tree, target: str = "") -> dict[str, bytes]:
        if problem := self.prepare(tree) or self._wrong_godot:
            raise BadInput(problem)
        return bundle(self.sandbox, tree, target, self._versions.in_use())

    def other_starts(self, tree: Tree) -> list[Playtest]:
        return other_starts(tree)

    def _build(self, tree: Tree) -> Outcome:
        if problem := self.prepare(tree):
            return Outcome(self._imports.faults, unverified=problem)
        outcome = build(self.sandbox, self._launcher_of(tree), self._notes)
        outcome = with_exports(outcome, self.sandbox, self._notes, tree)
        outcome.unverified = joined([outcome.unverified, self._wrong_godot])
        return outcome

    def _launcher_of(self, tree: Tree) -> Launcher:
        with self._preparing:
            self._launcher = self._launcher or Launcher(self._stages, tree)
            return self._launcher

    def _refusal(self, tree: Tree) -> str:
        """Debian's Godot stands in for a newer one that cannot be had, as far as it can."""
        stands_in = not self._wrong_godot or self._versions.is_behind(tree)
        wrong_godot = "" if stands_in else self._wrong_godot
        return refusal(tree) or wrong_godot or self._versions.clash(tree)

    def look_up(self, tree: Tree, query: str) -> str:
        return look_up_as_of(api_of(self.sandbox), query, version(tree))

    def fill_cache(self, tree: Tree) -> None:
        if self._imported:
            self._imports.save()
            self._shaders.save()

    def companions(self, tree: Tree, sources: list[str]) -> dict[str, bytes]:
        uids = [f"{source}.uid" for source in sources if source.endswith(SCRIPTS)]
        if self._refusal(tree) or self._imports.hold(tree, uids):
            return {}
        held = self._imports.held
        paths = [source + suffix for source in sources for suffix in COMPANIONS]
        return {path: held.read(path) for path in paths if path in held}


def _may_listen(tree: Tree) -> bool:
    outlines = index_of(ENGINE, tree).outlines
    paths = (path for name in LISTENERS for path in outlines.mentioning(name))
    return any(not path.startswith(FOLDERS) for path in paths)
