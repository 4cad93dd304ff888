"""A browser game's checks in one sandbox, where Chromium stays running."""

import threading
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

from core.engines.browser import builds, drivers, load_check, lookup, project, suites
from core.engines.browser.builds import Built
from core.engines.browser.game import BrowserGame
from core.engines.browser.site import Site
from core.engines.playable import PlayableSession
from core.outcome import Outcome
from core.play.game import CannotPlay, Options
from core.play.playtest import Playtest
from core.verdict import Case
from sandbox.isolation import Sandbox
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say

LOAD = Playtest(name="Load", steps=())


class BrowserSession(PlayableSession):
    def __init__(self, sandbox: Sandbox, cache: Path | None) -> None:
        super().__init__(sandbox, cache)
        self._held = self._built_from = ""
        self._built = Built()
        self._site: Site | None = None
        self._building = threading.Lock()
        self._drivers = drivers.Drivers(sandbox)

    def hold(self, tree: Tree) -> None:
        """Left to the first check, so that its time is counted there."""
        self._held = ""
        if self._site:
            self._site.warned.clear()

    def prepare(self, tree: Tree) -> str:
        # The command that follows may change what was built.
        self._held = self._built_from = ""
        failed = builds.install(self.sandbox, tree, Built(), tools=True)
        return failed.problem if failed else ""

    def build(self, tree: Tree) -> Outcome:
        built = self._build(tree)
        if built.problem or not (site := self._site):
            return Outcome(built.errors, unverified=built.unverified)
        try:
            with closing(self.open(tree, LOAD, Options(), {})) as game:
                outcome = load_check.check(game, site)
        except CannotPlay as cause:
            outcome = Outcome(unverified=str(cause))
        warnings = (one for one in outcome.findings if one.severity == "warning")
        site.warned |= {(one.place, one.fault) for one in warnings}
        outcome.note = (
            say("page-built", "Built and loaded {page}.", page=built.page)
            if built.made
            else say("page-loaded", "Loaded {page}.", page=built.page)
        )
        outcome.runtime = self._drivers.runtime
        return outcome

    def tests(self, tree: Tree) -> Outcome:
        try:
            scripts = project.Package.of(tree).scripts
        except BadInput as error:
            return Outcome(unverified=str(error))
        if not suites.script_of(scripts):
            return Outcome.skip(say("no-test-script", "There is no test script in package.json."))
        if failed := builds.install(self.sandbox, tree, self._build(tree), tools=True):
            return Outcome(unverified=failed.problem)
        before = self.sandbox.fingerprint(self._built.made)
        outcome = suites.run(self.sandbox, tree, scripts)
        self._held = ""
        if self.sandbox.fingerprint(self._built.made) != before:
            self._built_from = ""
        return outcome

    def try_tests(self, tree: Tree, paths: list[str]) -> list[Case]:
        cases = super().try_tests(tree, paths)
        if any(project.TEST.search(path) for path in paths if not path.startswith("playtests/")):
            cases += [case for case in self.tests(tree).cases if case.file in paths]
        return cases

    def open(
        self, tree: Tree, start: Playtest, options: Options, storage: Mapping[str, bytes]
    ) -> BrowserGame:
        built = self._build(tree)
        if built.problem or not self._site:
            raise CannotPlay(built.problem, at_fault=not built.unverified)
        hold = partial(self._build, tree)
        return BrowserGame(self._drivers, self._site, hold, start, options, storage)

    def other_starts(self, tree: Tree) -> list[Playtest]:
        return [] if self._build(tree).problem or not self._site else self._site.other_starts()

    def look_up(self, tree: Tree, query: str) -> str:
        built, packages = self._build(tree), project.Package.of(tree).dependencies
        return "\n".join(
            filter(None, [lookup.look_up(self.sandbox, packages, query), built.problem])
        )

    def bundle(self, tree: Tree, target: str = "") -> dict[str, bytes]:
        self._held = self._built_from = ""
        self.sandbox.put(drivers.tools())
        failed = builds.install(self.sandbox, tree, Built())
        built = failed or builds.build(self.sandbox, tree, "release")
        if built.problem:
            raise BadInput(built.problem)
        return builds.site_files(self.sandbox, tree, built)

    def _build(self, tree: Tree) -> Built:
        """Builds, unless nothing but playtests has changed since the last build."""
        with self._building:
            if self._held == tree.id:
                return self._built
            source = tree.with_files({"playtests": None}).id
            current = source == self._built_from
            self._built_from = ""
            self.sandbox.put(drivers.tools())
            if failed := builds.install(self.sandbox, tree, self._built if current else Built()):
                self._built = failed
            elif not current:
                self._built = builds.build(self.sandbox, tree, "play")
                self._site = Site(tree, self._built)
            self._held = tree.id
            self._built_from = "" if failed or self._built.unverified else source
            return self._built
