"""A mod's checks in one sandbox."""

import posixpath
import re
from pathlib import Path

from core.engines.base import Session
from core.engines.neoforge import diagnostics, gametests, lookup, trials
from core.engines.neoforge.gradle import Gradle, Run
from core.engines.neoforge.mod import WRAPPER, mod_of
from core.engines.neoforge.records import records_for
from core.knowledge import notes_for
from core.outcome import Outcome
from core.verdict import Case, CheckName, counted
from sandbox.dependencies import FetchFailed, NotFetched
from sandbox.isolation import Sandbox
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say

BUILD_SECONDS = 1200
TEST_SECONDS = SERVER_SECONDS = 600
REPORTS = "build/test-results/test/*.xml"
JARS = "build/libs/*.jar"
UNIT_TEST = re.compile(r"(^|/)src/test/(java|kotlin|groovy)/")
# A fetch has only some of the project's files, so not every failure in one is the project's.
OWN_FETCH_FAULT = re.compile(
    r"Could not (compile|find|get unknown property|resolve)|was not found in any"
    r"|Script compilation error"
)
NOT_COMPILED = say("mod-not-compiled", "The mod does not compile.")
NO_SERVER = say(
    "no-server-task",
    "The build has no runGameTestServer task. Add a run with type = 'gameTestServer'.",
)


class ModSession(Session):
    def __init__(self, sandbox: Sandbox, cache: Path | None) -> None:
        super().__init__(sandbox, cache)
        self._gradle = Gradle(sandbox)
        self._forget()

    def hold(self, tree: Tree) -> None:
        """Left to the first check, which can report what the fetch step says."""
        self._forget()

    def _forget(self) -> None:
        self._held: Outcome | None = None
        self._compiled: Outcome | None = None
        self._served: Run | None = None

    def prepare(self, tree: Tree) -> str:
        held = self._hold(tree)
        return held.findings[0].message if held.findings else held.unverified

    def build(self, tree: Tree) -> Outcome:
        if self._compiled is None:
            held = self._hold(tree)
            self._compiled = held if held.findings or held.unverified else self._compile(tree)
        return self._compiled

    def tests(self, tree: Tree) -> Outcome:
        if not any(map(UNIT_TEST.search, tree.files)):
            return Outcome.skip(say("no-junit-tests", "There are no JUnit tests."))
        if reason := self._unbuilt(tree):
            return Outcome(unverified=reason)
        run = self._gradle.run("test", seconds=TEST_SECONDS)
        if errors := diagnostics.compiler_findings(run.output, "tests", tree):
            reason = say("tests-not-compiled", "The tests do not compile.")
            return Outcome(errors, unverified=reason)
        if run.problem or not (run.passed or "There were failing tests" in run.output):
            return _failure(run, "tests", tree)
        reports = self.sandbox.get(mod_of(tree).in_projects(REPORTS))
        results = list(diagnostics.junit_results(tree, reports))
        # Reports may be left from an earlier tree when the task did not run.
        if not results or not re.search(r":test( UP-TO-DATE| FAILED)?$", run.output, re.MULTILINE):
            reason = say("no-junit-test-ran", "There are test sources, but Gradle ran no test.")
            return Outcome(unverified=reason)
        note = say("junit-tests-ran", "{tests} ran.", tests=counted(len(results), "JUnit test"))
        return Outcome(
            [finding for _, finding in results if finding],
            [case for case, _ in results],
            note=note,
        )

    def playtests(self, tree: Tree) -> Outcome:
        mod = mod_of(tree)
        if not gametests.has_tests(mod):
            return Outcome.skip(say("no-gametests", "There are no GameTests."))
        if reason := self._unbuilt(tree):
            is_red = reason == NOT_COMPILED
            return gametests.not_run(mod, reason) if is_red else Outcome(unverified=reason)
        if not self._gradle.servers:
            return Outcome(unverified=NO_SERVER)
        run = self._serve()
        if gametests.has_ended(run.output):
            return gametests.results(mod, run.output)
        severities = {each.severity for each in self.autoplay(tree).findings}
        if "error" in severities and not run.problem:
            message = say("gametests-crashed", "The server crashed before the GameTests ended.")
            return gametests.not_run(mod, message)
        return Outcome(
            unverified=run.problem
            or say("gametests-cut-short", "The server stopped before the GameTests ended.")
        )

    def autoplay(self, tree: Tree) -> Outcome:
        """A dedicated server loads the mod and starts a world: the same run as the GameTests'."""
        if reason := self._unbuilt(tree):
            return Outcome(unverified=reason)
        if not self._gradle.servers:
            return Outcome.skip(say("mod-not-booted", "Not booted.") + " " + NO_SERVER)
        run = self._serve()
        return gametests.boot(mod_of(tree), run.output, run.problem)

    def try_tests(self, tree: Tree, paths: list[str]) -> list[Case]:
        trials.refuse_malformed(tree, paths)
        has_units = any(map(UNIT_TEST.search, paths))
        outcomes = [self.build(tree), *([self.tests(tree)] if has_units else [])]
        errors = [
            error
            for outcome in outcomes
            for error in outcome.findings
            if error.file and error.file.endswith(".java") and not outcome.cases
        ]
        if errors:
            trials.refuse_outdated(tree, [error for error in errors if error.file in paths])
            return trials.red(
                tree, paths, f"It does not compile: {errors[0].place}: {errors[0].message}"
            )
        if any(test.file in paths for test in gametests.declared(mod_of(tree))):
            outcomes.append(self.playtests(tree))
        cases = [case for outcome in outcomes for case in outcome.cases if case.file in paths]
        reasons = [each.unverified for each in outcomes if each.unverified]
        if reasons and not cases:
            raise BadInput(f"The tests could not be run. {reasons[0]}")
        return cases

    def bundle(self, tree: Tree, target: str = "") -> dict[str, bytes]:
        if reason := self._unbuilt(tree):
            raise BadInput(reason)
        # Jars of an earlier version have other names, and would stay.
        places = mod_of(tree).in_projects(JARS)
        self.sandbox.remove(places)
        run = self._gradle.run("assemble", seconds=BUILD_SECONDS)
        jars = {
            posixpath.basename(path): content
            for path, content in self.sandbox.get(places).items()
            if not path.endswith(("-sources.jar", "-javadoc.jar"))
        }
        if not run.passed or not jars:
            failure = diagnostics.gradle_failure(run.output, "build", tree).message
            raise BadInput(f"Gradle made no jar. {run.problem or ('' if run.passed else failure)}")
        return jars

    def look_up(self, tree: Tree, query: str) -> str:
        problem = self.prepare(tree)
        answer = (
            f"The sources are not at hand. {problem}"
            if problem
            else lookup.look_up(self.sandbox, query)
        )
        return "\n\n".join(
            [*notes_for(records_for(mod_of(tree)), [query, f"class {query}"]), answer]
        )

    def _hold(self, tree: Tree) -> Outcome:
        if self._held is None:
            self._held = self._fetch(tree)
        return self._held

    def _fetch(self, tree: Tree) -> Outcome:
        if WRAPPER not in tree:
            reason = say(
                "no-wrapper",
                "There is no {name} to say which Gradle builds this mod.",
                name=WRAPPER,
            )
            return Outcome(unverified=reason)
        try:
            self._gradle.hold(tree)
        except NotFetched as error:
            return Outcome(unverified=str(error))
        except FetchFailed as error:
            output = error.result.stderr
            if not diagnostics.WENT_WRONG.search(output):
                return Outcome(unverified=str(error))
            finding = diagnostics.gradle_failure(output, "build", tree)
            is_ours = "Initialization script" in output and "Could not resolve all" not in output
            is_ours |= bool(diagnostics.NOT_THE_PROJECT.search(output))
            if OWN_FETCH_FAULT.search(output) and not is_ours:
                return Outcome([finding])
            reason = say(
                "dependencies-not-fetched",
                "The dependencies were not fetched: {reason}",
                reason=finding.message,
            )
            return Outcome(unverified=reason)
        return Outcome()

    def _compile(self, tree: Tree) -> Outcome:
        run = self._gradle.run("jar", seconds=BUILD_SECONDS)
        if run.passed:
            version = mod_of(tree).properties.get("neo_version", "")
            runtime = version and f"NeoForge {version}"
            return Outcome(steps=["compile"], runtime=runtime, extent="compiled")
        errors = diagnostics.compiler_findings(run.output, "build", tree)
        return Outcome(errors) if errors else _failure(run, "build", tree)

    def _unbuilt(self, tree: Tree) -> str:
        built = self.build(tree)
        return NOT_COMPILED if built.findings else built.unverified

    def _serve(self) -> Run:
        if self._served is None:
            self._served = self._gradle.run(self._gradle.servers[0], seconds=SERVER_SECONDS)
        return self._served


def _failure(run: Run, check: CheckName, tree: Tree) -> Outcome:
    finding = diagnostics.gradle_failure(run.output, check, tree)
    if run.problem or diagnostics.NOT_THE_PROJECT.search(run.output):
        return Outcome(unverified=run.problem or finding.message)
    return Outcome([finding])
