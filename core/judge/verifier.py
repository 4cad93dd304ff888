"""Runs an engine's checks on one tree after another, in a sandbox that stays warm."""

import hashlib
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from core.config import ProjectConfig
from core.engines import Engine, Session
from core.judge import checks
from core.judge.duplicates import without_repeats
from core.judge.left_out import allowing_for_left_out
from core.knowledge import notes_for
from core.outcome import Outcome
from core.play.autoplay import Hunt, Search
from core.play.explore.corpus import Corpus
from core.play.game import Line
from core.play.session import PlaySession
from core.verdict import CHECKS, EXTENTS, CheckName, Verdict
from core.version import verifier_version
from sandbox import isolation
from workspace import paths
from workspace.cache import mark_used, prune
from workspace.errors import BadInput, Cancelled, Unavailable
from workspace.git.tree import Tree
from workspace.messages import say

T = TypeVar("T")
UNUSED_DAYS = 14
"""After which a project's cache for some other toolchain is removed."""


class Verifier:
    def __init__(
        self,
        engine: Engine,
        *,
        owner: str,
        cache: Path | None,
        keep: str | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        self.engine = engine
        self._owner, self._cache, self._keep, self._progress = owner, cache, keep, progress
        self._busy = threading.RLock()
        self._closed = False
        self._session: Session | None = None
        self._recipe = ""
        self._only_trusted = True

    def identity(self, tree: Tree) -> tuple[str, str]:
        """The verifier version and toolchain that a verdict for this tree would carry now."""
        recipe = self.engine.recipe(paths.runnable(tree))
        return verifier_version(), isolation.toolchain_id(recipe, self._progress) + recipe.brought

    def verify(
        self,
        tree: Tree,
        *,
        only: Collection[str] = (),
        trusted: bool = False,
        frame_rates: bool = False,
        corpus: Corpus | None = None,
        aim: Collection[Line] = (),
        hunt: Hunt | None = None,
    ) -> Verdict:
        """`trusted`: a revision of the project, from which the cache may be filled.

        `frame_rates`: the playtests check also looks for a speed that depends on the frame rate.

        Autoplay begins with the routes of `corpus` that reach what has changed since they were
        played, or the lines of `aim`. With `hunt`, it follows them all, and goes on for longer.
        """
        search = Search(corpus or Corpus(), aim, hunt)
        names = checks.chosen([*only, "playtests"] if only and frame_rates else only)
        shown = paths.runnable(tree)
        linted = self._lint(shown, names)
        sandboxed = [name for name in names if name != "lint"]
        if not sandboxed:
            return self._verdict(tree, "", linted)

        def run(session: Session) -> Verdict:
            outcomes = linted | checks.run(self.engine, session, shown, sandboxed, search)
            if frame_rates:
                outcomes["playtests"] = checks.with_frame_rates(
                    outcomes["playtests"], session, shown
                )
            if self._only_trusted and session.cache:
                session.fill_cache(shown)
            toolchain = session.sandbox.toolchain + self.engine.recipe(shown).brought
            verdict = self._verdict(tree, toolchain, outcomes)
            verdict.functions, verdict.reached = checks.coverage(self.engine, shown, outcomes)
            verdict.lines = checks.lines_reached(outcomes)
            return verdict

        return self._in_sandbox(shown, trusted, run)

    def use(self, tree: Tree, work: Callable[[Session, Tree], T], *, trusted: bool = False) -> T:
        """Calls `work` with the warm session and the part of the tree that it holds."""
        shown = paths.runnable(tree)

        def run(session: Session) -> T:
            result = work(session, shown)
            if self._only_trusted and session.cache:
                session.fill_cache(shown)
            return result

        return self._in_sandbox(shown, trusted, run)

    def play(
        self, tree: Tree, work: Callable[[PlaySession, Tree], T], *, trusted: bool = False
    ) -> T:
        """Like `use`, for work that plays the game."""

        def playing(session: Session, shown: Tree) -> T:
            if not isinstance(session, PlaySession):
                raise BadInput(f"{self.engine.title} projects cannot be played with playtests.")
            return work(session, shown)

        return self.use(tree, playing, trusted=trusted)

    def without_sandbox(self, tree: Tree, cause: str, *, only: Collection[str] = ()) -> Verdict:
        """What can be said when `verify` raised Unavailable."""
        names = checks.chosen(only)
        outcomes = {name: Outcome(unverified=cause) for name in names}
        return self._verdict(tree, "", outcomes | self._lint(paths.runnable(tree), names))

    def complete(self, tree: Tree, base: Tree) -> Tree:
        """Adds the files that the engine makes for new sources; drops those of deleted ones."""
        changes = tree.changes_from(base)
        if deleted := {change.path for change in changes if not change.new}:
            orphans = [path for path in tree.files if self.engine.files.owner_of(path) in deleted]
            tree = tree.with_files(dict.fromkeys(orphans))
        shown = paths.runnable(tree)
        added = [change.path for change in changes if not change.old and change.path in shown]
        sources = {path for path in added if self.engine.files.lacks_companion(shown, path)}
        if not sources:
            return tree
        made = self._in_sandbox(shown, False, lambda held: held.companions(shown, sorted(sources)))
        # Project code has run where these come from, so they get no say in their own paths.
        return tree.with_files(
            {
                path: content
                for path, content in made.items()
                if self.engine.files.owner_of(path) in sources and path not in tree
            }
        )

    def close(self) -> None:
        """From any thread: a running check raises Cancelled, and so does every later one."""
        self._closed = True
        self._drop_sandbox()

    def __enter__(self) -> "Verifier":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _in_sandbox(self, tree: Tree, trusted: bool, work: Callable[[Session], T]) -> T:
        with self._busy:
            if self._session:
                # A warm sandbox may have died since its last use, or the repository may have
                # dropped an object that only its session names. That deserves a fresh one.
                with suppress(Unavailable, KeyError), self._holding(tree, trusted) as session:
                    return work(session)
            with self._holding(tree, trusted) as session:
                return work(session)

    @contextmanager
    def _holding(self, tree: Tree, trusted: bool) -> Iterator[Session]:
        try:
            session = self._open(tree)
            self._only_trusted &= trusted
            session.hold(tree)
            yield session
        except (Unavailable, Cancelled, KeyError):
            self._drop_sandbox()
            self._refuse_if_closed()
            raise

    def _open(self, tree: Tree) -> Session:
        self._refuse_if_closed()
        recipe = self.engine.recipe(tree)
        if (session := self._session) and session.sandbox.alive and recipe.digest == self._recipe:
            return session
        self._drop_sandbox()
        limits = isolation.Limits(memory=recipe.memory or isolation.Limits.memory)
        sandbox = isolation.open_sandbox(
            recipe, owner=self._owner, keep=self._keep, limits=limits, progress=self._progress
        )
        self._session = session = self.engine.session(sandbox, self._cache_for(sandbox.toolchain))
        # What a kept workspace held before is not known.
        self._recipe, self._only_trusted = recipe.digest, self._keep is None
        self._refuse_if_closed()
        return session

    def _cache_for(self, toolchain: str) -> Path | None:
        if self._cache is None:
            return None
        folder = self._cache / hashlib.sha256(toolchain.encode()).hexdigest()[:16]
        with suppress(OSError):
            if self._cache.exists():
                mark_used(folder)
                prune(self._cache, UNUSED_DAYS)
        return folder

    def _drop_sandbox(self) -> None:
        session, self._session = self._session, None
        if session:
            session.sandbox.close()

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise Cancelled("Verification was stopped.")

    def _lint(self, tree: Tree, names: list[CheckName]) -> checks.Outcomes:
        return {"lint": checks.timed(self.engine.lint, tree)} if "lint" in names else {}

    def _verdict(self, tree: Tree, toolchain: str, results: checks.Outcomes) -> Verdict:
        left_out = Outcome.skip(say("not-asked-for", "Not asked for."))
        outcomes = results.values()
        for outcome in outcomes:
            outcome.findings = [
                found for found in outcome.findings if not ProjectConfig.of(tree).dismisses(found)
            ]
        verdict = Verdict(
            engine=self.engine.name,
            tree=tree.id,
            verifier=verifier_version(),
            toolchain=toolchain,
            runtime=next((outcome.runtime for outcome in outcomes if outcome.runtime), ""),
            extent=max((outcome.extent for outcome in outcomes), key=EXTENTS.index),
            checks=[checks.judged(name, results.get(name, left_out)) for name in CHECKS],
            findings=without_repeats([one for outcome in outcomes for one in outcome.findings]),
            corpus=results.get("autoplay", left_out).corpus,
            cases=[case for outcome in outcomes for case in outcome.cases],
        )
        said = [error.message for error in verdict.errors]
        said += [case.message for case in verdict.cases if not case.passed]
        if said:
            records = [*ProjectConfig.of(tree).knowledge, *self.engine.guide.knowledge(tree)]
            verdict.notes = notes_for(records, said)
        return allowing_for_left_out(verdict, tree)
