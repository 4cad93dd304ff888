"""Runs an engine's checks on one tree after another, in a sandbox that stays warm."""

import hashlib
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Literal, TypeVar

from sandbox import isolation, paths
from sandbox.config import ProjectConfig
from sandbox.engines import Engine, Outcome, Session
from sandbox.errors import BadInput, Cancelled, Unavailable
from sandbox.git.tree import Tree
from sandbox.knowledge import notes_for
from sandbox.play.frame_rates import NOTHING_TO_PLAY, compare_frame_rates
from sandbox.play.session import PlaySession
from sandbox.repeats import without_repeats
from sandbox.verdict import CHECKS, EXTENTS, Check, CheckName, Status, Verdict

T = TypeVar("T")
Results = dict[CheckName, tuple[Outcome, float]]
PLAYED: tuple[CheckName, ...] = ("playtests", "autoplay")


@cache
def verifier_version() -> str:
    """A digest of this package, so that no verdict outlives the code that reached it."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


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
        recipe = self.engine.recipe(paths.visible(tree))
        return verifier_version(), isolation.toolchain_id(recipe, self._progress) + recipe.brought

    def verify(
        self,
        tree: Tree,
        *,
        only: Collection[str] = (),
        trusted: bool = False,
        frame_rates: bool = False,
    ) -> Verdict:
        """`trusted`: a revision of the project, from which the cache may be filled.

        `frame_rates`: the playtests check also looks for a speed that depends on the frame rate.
        """
        names = _chosen([*only, "playtests"] if only and frame_rates else only)
        shown = paths.visible(tree)
        results = self._lint(shown, names)
        sandboxed = [name for name in names if name != "lint"]
        if not sandboxed:
            return self._verdict(tree, "", results)

        def run(session: Session) -> Verdict:
            results.update(_run_checks(session, shown, sandboxed))
            if frame_rates:
                rates = _timed(partial(_frame_rates, session), shown)
                results["playtests"] = _joined(results["playtests"], rates)
            if self._only_trusted and session.cache:
                session.fill_cache(shown)
            toolchain = session.sandbox.toolchain + self.engine.recipe(shown).brought
            verdict = self._verdict(tree, toolchain, results)
            played = any(not results[name][0].skipped for name in PLAYED if name in results)
            if played and isinstance(session, PlaySession):
                reached = set().union(*(outcome.reached for outcome, _ in results.values()))
                verdict.functions = [
                    found.model_copy(update={"reached": True})
                    if (found.file, found.name) in reached
                    else found
                    for found in session.functions(shown)
                ]
            return verdict

        return self._in_sandbox(shown, trusted, run)

    def use(self, tree: Tree, work: Callable[[Session, Tree], T]) -> T:
        """Calls `work` with the warm session and the part of the tree that it holds."""
        shown = paths.visible(tree)
        return self._in_sandbox(shown, False, lambda session: work(session, shown))

    def play(self, tree: Tree, work: Callable[[PlaySession, Tree], T]) -> T:
        """Like `use`, for work that plays the game."""

        def playing(session: Session, shown: Tree) -> T:
            if not isinstance(session, PlaySession):
                raise BadInput(f"{self.engine.title} projects cannot be played with playtests.")
            return work(session, shown)

        return self.use(tree, playing)

    def without_sandbox(self, tree: Tree, cause: str, *, only: Collection[str] = ()) -> Verdict:
        """What can be said when `verify` raised Unavailable."""
        names = _chosen(only)
        results = {name: (Outcome(unverified=cause), 0.0) for name in names}
        return self._verdict(tree, "", results | self._lint(paths.visible(tree), names))

    def complete(self, tree: Tree, base: Tree) -> Tree:
        """Adds the files that the engine makes for new sources; drops those of deleted ones."""
        changes = tree.changes_from(base)
        if deleted := {change.path for change in changes if not change.new}:
            orphans = [path for path in tree.files if self.engine.files.owner_of(path) in deleted]
            tree = tree.with_files(dict.fromkeys(orphans))
        shown = paths.visible(tree)
        added = [change.path for change in changes if not change.old and change.path in shown]
        sources = [path for path in added if self.engine.files.lacks_companion(shown, path)]
        if not sources:
            return tree
        made = self._in_sandbox(shown, False, lambda session: session.companions(shown, sources))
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
                # A warm sandbox may have died since its last use. That deserves a fresh one.
                with suppress(Unavailable), self._holding(tree, trusted) as session:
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
        except (Unavailable, Cancelled):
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
        folder = hashlib.sha256(sandbox.toolchain.encode()).hexdigest()[:16]
        self._session = session = self.engine.session(sandbox, self._cache and self._cache / folder)
        # What a kept workspace held before is not known.
        self._recipe, self._only_trusted = recipe.digest, self._keep is None
        self._refuse_if_closed()
        return session

    def _drop_sandbox(self) -> None:
        session, self._session = self._session, None
        if session:
            session.sandbox.close()

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise Cancelled("Verification was stopped.")

    def _lint(self, tree: Tree, names: list[CheckName]) -> Results:
        return {"lint": _timed(self.engine.lint, tree)} if "lint" in names else {}

    def _verdict(self, tree: Tree, toolchain: str, results: Results) -> Verdict:
        left_out = (Outcome.skip("Not asked for."), 0.0)
        outcomes = [outcome for outcome, _ in results.values()]
        verdict = Verdict(
            engine=self.engine.name,
            tree=tree.id,
            verifier=verifier_version(),
            toolchain=toolchain,
            runtime=next((outcome.runtime for outcome in outcomes if outcome.runtime), ""),
            extent=max((outcome.extent for outcome in outcomes), key=EXTENTS.index),
            checks=[_check(name, *results.get(name, left_out)) for name in CHECKS],
            findings=without_repeats([one for outcome in outcomes for one in outcome.findings]),
            cases=[case for outcome in outcomes for case in outcome.cases],
        )
        said = [error.message for error in verdict.errors]
        said += [case.message for case in verdict.cases if not case.passed]
        if said:
            records = [*ProjectConfig.of(tree).knowledge, *self.engine.guide.knowledge(tree)]
            verdict.notes = notes_for(records, said)
        return verdict


def _chosen(only: Collection[str]) -> list[CheckName]:
    if unknown := sorted(set(only).difference(CHECKS)):
        raise BadInput(f"There is no check {unknown[0]}. Choose from: {', '.join(CHECKS)}.")
    return [name for name in CHECKS if name in only or not only]


def _run_checks(session: Session, tree: Tree, names: Collection[CheckName]) -> Results:
    with ThreadPoolExecutor() as pool:
        started = {
            name: pool.submit(_timed, getattr(session, name), tree)
            for name in names
            if name != "build" and session.runs_at_once > 1
        }
        try:
            results = {
                name: started[name].result()
                if name in started
                else _timed(getattr(session, name), tree)
                for name in names
            }
        except KeyboardInterrupt:
            session.sandbox.close()  # Or the pool would wait for the games to end.
            raise
    # What the game raises as it starts, it raises in every run. Once is enough.
    built = results["build"][0].findings if "build" in results else []
    known = {(found.place, found.message) for found in built}
    for outcome in (results[name][0] for name in ("tests", *PLAYED) if name in results):
        outcome.findings = [
            found for found in outcome.findings if (found.place, found.message) not in known
        ]
    return results


def _frame_rates(session: Session, tree: Tree) -> Outcome:
    if isinstance(session, PlaySession):
        return compare_frame_rates(session, tree)
    return Outcome(unverified=NOTHING_TO_PLAY)


def _joined(first: tuple[Outcome, float], second: tuple[Outcome, float]) -> tuple[Outcome, float]:
    (outcome, seconds), (more, longer) = first, second
    outcome.findings += more.findings
    outcome.steps += more.steps
    outcome.note = f"{outcome.note} {more.note}"
    outcome.unverified, outcome.skipped = outcome.unverified or more.unverified, False
    return outcome, round(seconds + longer, 2)


def _timed(check: Callable[[Tree], Outcome], tree: Tree) -> tuple[Outcome, float]:
    started = time.monotonic()
    return check(tree), round(time.monotonic() - started, 2)


def _check(name: CheckName, outcome: Outcome, seconds: float) -> Check:
    status: Status | Literal["skipped"]
    has_error = any(finding.severity == "error" for finding in outcome.findings)
    if has_error or not all(case.passed for case in outcome.cases):
        status = "failed"
    elif outcome.unverified:
        status = "unverified"
    else:
        status = "skipped" if outcome.skipped else "passed"
    return Check(
        name=name,
        status=status,
        seconds=seconds,
        note=f"{outcome.unverified} {outcome.note}".strip(),
        steps=outcome.steps,
        masked=outcome.masked,
        complete=not outcome.unverified,
    )
