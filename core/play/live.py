"""A running game with a memory of how it got there, so that it can go back.

The state is the route: the tree, the start and the steps so far. The process and its snapshots
only save replaying that, and may be lost at any time.
"""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

from core.config import ProjectConfig
from core.play.game import Ending, Frame, Game, Line, Options, Progress, Recording, Value, merged
from core.play.observation import Observation
from core.play.playtest import Playtest
from core.play.steps import Remember, Restart, Step
from core.play.tracing import Tracing
from core.verdict import Finding
from workspace.git.tree import Tree
from workspace.messages import joined, say

Steps = tuple[Step, ...]
MAX_PRINTED = 200


class Opener(Protocol):
    def open(
        self, tree: Tree, start: Playtest, options: Options, storage: Mapping[str, bytes]
    ) -> Game: ...


class Diverged(Exception):
    """The same steps did not lead to the same place. The game depends on something else too."""


@dataclass(frozen=True)
class Mark:
    """A place in a game, and all that happened on the way there."""

    steps: Steps = ()
    frames: float = 0
    lines: frozenset[Line] = frozenset()
    functions: frozenset[tuple[str, str]] = frozenset()
    findings: Mapping[Finding, int] = field(default_factory=dict)
    """Each with the number of steps that had begun when it was first raised."""
    staged: tuple[str, ...] = ()
    ended: Ending = ""
    printed: tuple[str, ...] = ()
    """The latest lines."""
    printed_count: int = 0
    values: Mapping[str, object] = field(default_factory=dict)
    """What `remember` has kept, as JSON."""

    def after(self, steps: Sequence[Step], progress: Progress) -> "Mark":
        return Mark(
            (*self.steps, *steps),
            progress.frames,
            self.lines | progress.reached if progress.reached else self.lines,
            self.functions | progress.functions if progress.functions else self.functions,
            merged(self.findings, progress.findings, len(self.steps))
            if progress.findings
            else self.findings,
            (*self.staged, *progress.staged),
            progress.ended,
            (*self.printed, *progress.printed)[-MAX_PRINTED:] if progress.printed else self.printed,
            self.printed_count + len(progress.printed),
            progress.values or self.values,
        )


class LiveGame:
    """For one thread. Opening it raises BadInput or CannotPlay, as `PlaySession.open` does."""

    def __init__(
        self,
        session: Opener,
        tree: Tree,
        start: Playtest,
        options: Options = Options(),  # noqa: B008 (it is frozen)
        storage: Mapping[str, bytes] | None = None,
    ) -> None:
        """The steps of `start` are not played. `storage` takes the place of its `files`."""
        self.session, self.tree, self.start = session, tree, start.with_steps(())
        self._config = ProjectConfig.of(tree)
        always = (*self._config.always, *start.always, *options.always)
        self.options = replace(options, always=tuple(dict.fromkeys(always)))
        self.start_storage = start.stored_files(tree) if storage is None else storage
        self.processor_seconds = 0.0
        """All that its steps have cost, replays included."""
        self.replayed_frames = 0.0
        """How many frames were played only to get back somewhere."""
        self.here = Mark()
        """Where the game is. After a failed step, it tells of that step's frames too."""
        self._strayed: Steps = ()
        """The failed step that has taken the process off the route."""
        self._snapshots: dict[int, tuple[Mark, Hashable]] = {}
        self._earlier_frames = 0.0
        self._drawn: LiveGame | None = None
        self.opening = self._open()
        """What happened as the game started."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def steps(self) -> Steps:
        return self.here.steps

    @property
    def route(self) -> Playtest:
        """Played from a cold start, it comes to where this game is."""
        return self.start.with_steps(self.steps)

    @property
    def has_snapshots(self) -> bool:
        """Whether going back to the marks made so far is quick."""
        return bool(self._snapshots)

    def perform(self, steps: Sequence[Step]) -> Progress:
        """A step that fails is no part of the route, and the next call starts from before it.

        Until then the game stays as that step left it, to be looked at.
        """
        if self._strayed:
            self.go_to(self.steps)
        restart = next((at for at, step in enumerate(steps) if isinstance(step, Restart)), None)
        if restart is None:
            return self._perform(steps)
        progress = self._perform(steps[:restart])
        stopped = progress.failure or progress.unverified or progress.ended in ("crashed", "hung")
        if stopped or progress.done + bool(progress.ended) < restart:
            return progress
        progress = replace(progress, done=restart).then(self._restart(steps[restart]))
        return progress.then(self.perform(steps[restart + 1 :]))

    def evaluate(self, expressions: Sequence[str]) -> list[Value]:
        return self._game.evaluate(expressions)

    def observe(self) -> Observation:
        return self._game.observe()

    def glance(self) -> Observation:
        return self._game.glance()

    def locate(self, name: str) -> tuple[float, ...] | None:
        return self._game.locate(name)

    def floors(self, body: str, spacing: float, radius: float) -> list[tuple[float, ...]]:
        return self._game.floors(body, spacing, radius)

    def touches(self, thing: str, trigger: str) -> bool | None:
        return self._game.touches(thing, trigger)

    def placing(self, thing: str, target: str) -> str:
        return self._game.placing(thing, target)

    def storage(self) -> dict[str, bytes]:
        return self._game.storage()

    def recording(self) -> Recording:
        return self._game.recording()

    def picture(self) -> bytes:
        """A game that does not draw has its route played by one that does."""
        if self.options.draws:
            return self._game.picture()
        if not self._drawn:
            drawing = replace(self.options, draws=True)
            self._drawn = LiveGame(self.session, self.tree, self.start, drawing, self.start_storage)
        self._drawn.go_to(self.steps)
        self._drawn.perform(self._strayed)
        return self._drawn.picture()

    def trace(self, since: int, expressions: Sequence[str]) -> Tracing:
        """Of the route from that step on, and any step that failed. Another game plays them."""
        options = replace(self.options, traced=True, snapshots=False)
        with LiveGame(self.session, self.tree, self.start, options, self.start_storage) as twin:
            steps = (*self.steps, *self._strayed)
            restarts = [at + 1 for at, step in enumerate(steps) if isinstance(step, Restart)]
            twin.go_to(steps[: max([since, *restarts])])
            return twin._game.trace(steps[len(twin.steps) :], expressions)

    def frame(self, longest_side: int, plain: bool) -> Frame:
        return self._game.frame(longest_side, plain)

    def mark(self, *, snapshot: bool = True) -> Mark:
        """Any game on the same tree and start can go to it. This one may keep a snapshot."""
        if self._strayed:
            self.go_to(self.steps)
        may_keep = self.options.snapshots and self._game is self._first and not self.here.ended
        is_wanted = snapshot and id(self.here) not in self._snapshots
        if may_keep and is_wanted and (taken := self._game.snapshot()) is not None:
            self._snapshots[id(self.here)] = self.here, taken
        return self.here

    def back_to(self, mark: Mark) -> None:
        """Raises Diverged if it had to be replayed, and came out differently."""
        if (mark is self.here and not self._strayed) or self._restore(mark):
            return
        self.go_to(mark.steps)
        if (self.here.frames, self.here.lines) != (mark.frames, mark.lines):
            raise Diverged(say("other-code", "The same steps ran other code when played again."))

    def go_to(self, steps: Sequence[Step]) -> None:
        """Plays as little as it can to be at the end of this route. Raises Diverged if it fails."""
        steps = tuple(steps)
        on_the_way = [mark for mark, _ in self._snapshots.values() if _begins(steps, mark)]
        if not self._strayed and _begins(steps, self.here):
            on_the_way.insert(0, self.here)
        for mark in sorted(on_the_way, key=lambda mark: -len(mark.steps)):
            if (mark is self.here and not self._strayed) or self._restore(mark):
                break
        else:
            self._leave_restarted()
            self._first.close()
            self._open()
        if rest := steps[len(self.steps) :]:
            before = self.here.frames
            progress = self.perform(rest)
            self.replayed_frames += progress.frames - before
            if len(self.steps) < len(steps):
                said = say(
                    "not-replayed",
                    "Step {number} could not be played again.",
                    number=len(self.steps) + 1,
                )
                raise Diverged(joined([said, progress.failure or progress.unverified]))

    def close(self) -> None:
        self._game.close()
        self._first.close()
        if self._drawn:
            self._drawn.close()

    def _perform(self, steps: Sequence[Step]) -> Progress:
        if self.here.ended:
            return Progress(ended=self.here.ended, frames=self.here.frames)
        progress = self._game.perform(steps)
        self.processor_seconds += progress.processor_seconds
        if self._game is not self._first:
            progress.frames += self._earlier_frames
            progress.reached -= self.here.lines
            progress.functions -= self.here.functions
        progress.findings = {
            found: at
            for found, at in progress.findings.items()
            if not self._config.dismisses(found)
        }
        nothing_happened = not (progress.done or progress.findings or progress.ended)
        if progress.failure and nothing_happened and progress.frames == self.here.frames:
            return progress
        # The step in which the game ended is how it got there.
        taken = progress.done + bool(progress.ended)
        self.here = self.here.after(steps[:taken], progress)
        if progress.failure and not progress.ended:
            self._strayed = tuple(steps[taken : taken + 1])
        return progress

    def _restart(self, step: Step) -> Progress:
        """The first process stays, for its snapshots."""
        saved = self.storage()
        self._leave_restarted()
        if not self._snapshots:
            self._first.close()
        self._game = self.session.open(self.tree, self.start, self.options, saved)
        self._earlier_frames = self.here.frames
        self.here = replace(self.here, steps=(*self.steps, step), ended="")
        progress = self._perform(())
        if kept := {name: json.dumps(value) for name, value in self.here.values.items()}:
            self._game.perform([Remember.model_construct(remember=kept)])
        return replace(progress, done=1, findings=dict.fromkeys(progress.findings, 1))

    def _leave_restarted(self) -> None:
        if self._game is not self._first:
            self._game.close()
            self._game = self._first

    def _open(self) -> Progress:
        self._game = self._first = self.session.open(
            self.tree, self.start, self.options, self.start_storage
        )
        self._snapshots, self._strayed = {}, ()
        try:
            opening = self._game.perform(())
        except BaseException:
            self._game.close()
            raise
        self.processor_seconds += opening.processor_seconds
        self.here = Mark().after((), opening)
        return opening

    def _restore(self, mark: Mark) -> bool:
        if id(mark) not in self._snapshots:
            return False
        if not self._first.restore(self._snapshots[id(mark)][1]):
            del self._snapshots[id(mark)]
            return False
        self._leave_restarted()
        self.here, self._strayed = mark, ()
        return True


def _begins(steps: Steps, mark: Mark) -> bool:
    return steps[: len(mark.steps)] == mark.steps
