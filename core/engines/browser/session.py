"""A browser game's checks in one sandbox, where Chromium stays running."""

import base64
import posixpath
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from core.engines.browser import ENGINE, builds, faults, load_check, project, runs, suites
from core.engines.browser.builds import Built
from core.engines.browser.outline import outlines_of, qualified
from core.engines.playable import PlayableSession
from core.outcome import Outcome
from core.play.pictures import as_clip, clip_interval
from core.play.playtest import Playtest
from core.play.results import Explored, Observed, Played
from core.play.shown import Shown
from core.play.steps import AnyStep
from core.verdict import Case, Finding
from sandbox.isolation import Sandbox
from workspace.errors import BadInput
from workspace.git.tree import Tree

AUTOPLAY_SECONDS = 45
"""Real time. A slow game is played less."""
UNUSED = (
    "The page loads none of the game's sources, so a change to them is not played. If it loads a "
    "bundle, add the command that makes it to package.json, as the `build` script."
)
STEPS: TypeAdapter[Any] = TypeAdapter(tuple[AnyStep, ...])


class BrowserSession(PlayableSession):
    def __init__(self, sandbox: Sandbox, cache: Path | None) -> None:
        super().__init__(sandbox, cache)
        self._held = self._built_from = self._runtime = ""
        self._built = Built()
        self._warned: set[Finding] = set()

    def hold(self, tree: Tree) -> None:
        """Left to the first check, so that its time is counted there."""
        self._held, self._warned = "", set()

    def prepare(self, tree: Tree) -> str:
        # The command that follows may change what was built.
        self._held = self._built_from = ""
        failed = builds.install(self.sandbox, tree, Built(), tools=True)
        return failed.problem if failed else ""

    def build(self, tree: Tree) -> Outcome:
        built = self._site(tree)
        if built.problem:
            return Outcome(built.errors, unverified=built.unverified)
        page = posixpath.join(built.folder, built.page)
        page = page if page in tree else built.page
        observed = load_check.check(tree, page, partial(self._run, tree))
        self._warned = {finding for finding in observed.findings if finding.severity == "warning"}
        note = f"{'Built and loaded' if built.made else 'Loaded'} {built.page}."
        return Outcome(
            observed.findings, note=note, unverified=observed.unverified, runtime=self._runtime
        )

    def tests(self, tree: Tree) -> Outcome:
        try:
            scripts = project.Package.of(tree).scripts
        except BadInput as error:
            return Outcome(unverified=str(error))
        if not suites.script_of(scripts):
            return Outcome.skip("There is no test script in package.json.")
        if failed := builds.install(self.sandbox, tree, self._site(tree), tools=True):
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
        if (built := self._site(tree)).problem:
            return (
                Played(unverified=built.problem)
                if built.unverified
                else Played(failure=built.problem)
            )
        interval = clip_interval(playtest.longest) * pictures
        played = Played()
        seen = self._run(
            tree,
            playtest,
            played,
            fps=fps,
            drawing="all" if pictures else "none",
            clip_interval=interval,
            watch=watch,
            names=_variables(tree) if watch else [],
            impatient=impatient,
        )
        played.failure = seen.get("failure", "The game stopped answering." * played.hung)
        if played.failure and seen["steps"]:
            played.step = seen["steps"] - 1
        played.values, played.motion = seen.get("values", {}), seen.get("motion", [])
        for shown in seen.get("shown", []):
            played.shown.add(Shown.model_validate(shown))
        if pictures and seen:
            named, end = seen["screenshots"], {"end": seen["end"]} if "end" in seen else {}
            shown = named | end if played.failure or not named else named
            played.screenshots = {name: base64.b64decode(data) for name, data in shown.items()}
            played.clip = as_clip(
                [*map(base64.b64decode, [*seen["clip"], *end.values()])], interval
            )
        return played

    def explore(self, tree: Tree, *, start: Playtest | None, seconds: int, seed: int) -> Explored:
        start = start or Playtest(name="Autoplay", seed=seed, steps=())
        explored = Explored(inputs=start)
        if problem := self._site(tree).problem:
            explored.unverified = self._built.unverified or problem.partition(". ")[0] + "."
            return explored
        settings = {"frames": seconds * 60, "seconds": AUTOPLAY_SECONDS, "seed": seed}
        seen = self._run(tree, start, explored, explore=settings | {"keys": runs.keys_named(tree)})
        if "failure" in seen:
            raise BadInput(f"Step {seen['steps']} of {start.name} failed: {seen['failure']}")
        explored.inputs = start.with_steps(
            [*start.steps, *STEPS.validate_python(seen.get("inputs", []))]
        )
        explored.cut_short = "the game is too slow for more" * seen.get("slow", False)
        functions = ENGINE.reader.functions(tree)
        used = {*seen.get("loaded", ()), *(file for file, _ in explored.reached)}
        if in_use := sum(function.file in used for function in functions):
            # Buttons that never went away, and most of the code never run.
            explored.left_menu = not (seen["menu"] and 2 * len(explored.reached) < in_use)
        elif seen and functions and not self._built.made:
            explored.findings.append(Finding(check="autoplay", severity="warning", message=UNUSED))
        return explored

    def bundle(self, tree: Tree) -> dict[str, bytes]:
        self._held = self._built_from = ""
        self.sandbox.put(runs.tools())
        failed = builds.install(self.sandbox, tree, Built())
        built = failed or builds.build(self.sandbox, tree, "release")
        if built.problem:
            raise BadInput(built.problem)
        return builds.site_files(self.sandbox, tree, built)

    def _site(self, tree: Tree) -> Built:
        """Builds, unless nothing but playtests has changed since the last build."""
        if self._held != tree.id:
            source = tree.with_files({"playtests": None}).id
            current = source == self._built_from
            self._built_from = ""
            self.sandbox.put(runs.tools())
            if failed := builds.install(self.sandbox, tree, self._built if current else Built()):
                self._built = failed
            elif not current:
                self._built = builds.build(self.sandbox, tree, "play")
            self._held = tree.id
            self._built_from = "" if failed or self._built.unverified else source
        return self._built

    def _run(
        self, tree: Tree, playtest: Playtest, observed: Observed, **options: Any
    ) -> dict[str, Any]:
        try:
            seen = runs.run(self.sandbox, tree, self._built, playtest, **options)
        except runs.NoRun as cause:
            observed.unverified = str(cause)
            return {}
        self._runtime = f"Chromium {seen['version']:.20}"
        prefix = posixpath.join(self._built.folder, "")
        files = [
            path.removeprefix(prefix)
            for path in (*tree.files, *self._built.made)
            if path.startswith(prefix)
        ]
        faults.judge(seen, tree, files, observed)
        observed.findings = [one for one in observed.findings if one not in self._warned]
        observed.frames, observed.reached = seen["frames"], _named(tree, seen["reached"])
        seen["loaded"] = [prefix + path for path in seen["loaded"]]
        return seen


def _named(tree: Tree, reached: list[list[Any]]) -> set[tuple[str, str]]:
    """From where the functions that ran begin, and what V8 calls them, to the outline's names."""
    starts = defaultdict(list)
    for file, outline in outlines_of(tree, {file for file, _, _ in reached}).items():
        for symbol in outline.symbols:
            if symbol.kind in ("function", "method"):
                starts[file, symbol.line].append(symbol)
    names = set()
    for file, line, name in reached:
        here = starts[file, line]
        named = [one for one in here if name.endswith(one.name)]
        # A class's constructor goes by the name of the class, and a bundler may rename.
        names |= {(file, qualified(one)) for one in named or here[:1] if name or len(here) == 1}
    return names


def _variables(tree: Tree) -> list[str]:
    outlines = outlines_of(tree, project.own_sources(tree)).values()
    names = (one.name for found in outlines for one in found.symbols if one.kind == "variable")
    return list(dict.fromkeys(names))[:200]
