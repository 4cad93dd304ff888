"""Plays the same routes on a base and a candidate, and gathers what differs."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from core.judge.code_change import CodeChange
from core.judge.differences import cost, in_passing, lost_code, lost_things
from core.judge.differences.behaviour import behaviour
from core.judge.differences.dead_inputs import dead_inputs
from core.judge.differences.difference import Difference, difference, replay_text
from core.judge.differences.pairs import Pair, base_routes, paired
from core.judge.differences.pictures import Pictures
from core.judge.expectations import Expected, conditions_of
from core.judge.mends import why_only_silenced, why_skipped
from core.judge.player import Player
from core.judge.replays import REPLAY_SECONDS, replay_of
from core.judge.traces import Route
from core.play.game import Line
from core.play.playtest import Playtest, load
from core.verdict import Finding, Verdict
from workspace.git.tree import Tree
from workspace.messages import aside, say

MAX_DRAWN = 3


class SideBySide:
    def __init__(
        self,
        player: Player,
        change: CodeChange,
        trees: tuple[Tree, Tree],
        verdicts: tuple[Verdict, Verdict],
        deep: Sequence[Playtest],
    ) -> None:
        """`deep`: routes to play beside those of the base's verdict."""
        self._deep = deep
        self.player, self.change = player, change
        self.base, self.candidate = trees
        self.before, self.after = verdicts
        self.routes: list[Pair] = []
        self.planned: dict[str, Pair] = {}
        """The plan's playtests, by their paths."""

    def play(self, base_with_saves: Tree, planned: Collection[str], *, old_routes: bool) -> None:
        """All of the base comes first, since a sandbox holds one tree at a time."""
        player, playtests = self.player, [load(self.candidate, path) for path in planned]
        routes = [Route(playtest, conditions=conditions_of(playtest)) for playtest in playtests]
        timed = [(route, REPLAY_SECONDS) for route in routes]
        old = (
            base_routes(player, self.change, self.base, self.before, self.after, self._deep)
            if old_routes
            else []
        )
        red = player.traces(base_with_saves, timed)
        green = player.traces(self.candidate, timed)
        self.planned = {
            path: Pair(route, before, after, base_with_saves, self.candidate)
            for path, route, before, after in zip(planned, routes, red, green, strict=True)
        }
        self.routes = paired(player, old, self.base, self.candidate)

    @property
    def unverified(self) -> str:
        traces = [pair.after for pair in self._all] + [
            pair.before for pair in self.planned.values()
        ]
        return next((trace.unverified for trace in traces if trace.unverified), "")

    @cached_property
    def expected(self) -> Expected:
        return Expected(list(self.planned.values()))

    @cached_property
    def reached_before(self) -> set[Line]:
        return self.before.lines_reached.union(*(pair.before.lines for pair in self._all))

    @cached_property
    def reached_now(self) -> set[Line]:
        return self.after.lines_reached.union(*(pair.after.lines for pair in self._all))

    @property
    def to_be_drawn(self) -> dict[str, Playtest]:
        """The plan's playtests that are green, by their paths."""
        green = [path for path, pair in self.planned.items() if pair.after.ran_through]
        return {path: self.planned[path].route.playtest for path in green[:MAX_DRAWN]}

    def new_errors(self) -> Iterator[Finding]:
        """Those that only the base's routes, or its saves, raise in the candidate."""
        old = [error for pair in self._all for error in pair.before.errors]
        known = {
            (one.file, one.fault) for one in (*self.before.findings, *self.after.findings, *old)
        }
        for pair in self.routes:
            for at, point in enumerate(pair.after.checkpoints):
                for error in point.errors:
                    if (error.file, error.fault) not in known and error.code != "push-error":
                        known.add((error.file, error.fault))
                        yield _raised_on(pair.route, at, error)

    def silenced(self, error: Finding) -> Difference | None:
        """For an error of the base that is gone."""
        if (error.file, error.line) in self.reached_before:
            same_play = self._reached_in_place_of(error)
            text = why_only_silenced(error, self.change, same_play, self.reached_now | same_play)
        else:
            text = why_skipped(error, self.change, None)
        if not text:
            return None
        return difference("behaviour", text, regression=True, file=error.file, replay=error.replay)

    def lost_code(self, mended: Collection[Finding]) -> Iterator[Difference]:
        """A line that raised an error may well be guarded, and run no more."""
        change, pairs = self.change, self._unstaged
        guarded = {change.line_now((error.file or "", error.line or 0)) for error in mended}
        reached = self.reached_now | set(filter(None, guarded))

        def losses() -> lost_code.Lost:
            lost = lost_code.unreached(change, pairs, reached)
            return lost_code.unexpected(change, lost, pairs, self.expected)

        if (lost := losses()) and self.after.check("autoplay").complete:
            # Other inputs may still get there.
            aim = {change.line_now(line) for lines in lost.values() for line in lines}
            verdicts = self.after, self.before
            reached |= self.player.sought(self.candidate, verdicts, frozenset(filter(None, aim)))
        return lost_code.no_longer_reached(change, losses(), pairs)

    def differences(self, request: str) -> Iterator[Difference]:
        pairs = self._unstaged
        yield from lost_things.no_longer_visible(pairs, self.expected)
        yield from lost_things.no_longer_moving(pairs, self.expected)
        yield from lost_things.no_longer_heard(self.change, pairs, request)
        yield from cost.costlier_frames(self.player, self._all, self.change)
        yield from behaviour(self.player, self.routes, is_about_saves=self.expected.is_about_saves)

    def changed_in_passing(self, request: str, mended: Collection[Finding]) -> list[Difference]:
        proofs = [pair.route for pair in self.planned.values()]
        proofs += [replay_of(error) for error in mended if error.replay]
        parts = in_passing.unasked(self.change, request, self.expected, mended)
        is_shown = bool(self.planned or mended)
        return list(
            in_passing.differences(self.player, parts, proofs, self.routes, is_shown=is_shown)
        )

    def dead_inputs(self, request: str) -> list[Difference]:
        pairs = [pair for pair in self.planned.values() if not pair.after.staged][:1]
        return [
            one for pair in pairs for one in dead_inputs(self.player, pair, self.change, request)
        ]

    def pictures(self, routes: int) -> tuple[Pictures, list[Difference]]:
        """Of the routes that run the most changed code."""
        fresh = [
            pair for pair in self.routes if not pair.route.storage and pair.before.started_cleanly
        ]
        fresh.sort(key=lambda pair: -len(pair.after.lines & self.change.added))
        pictures = Pictures(self.player, self.expected)
        pictures.compare(fresh[:routes], [*self.to_be_drawn.values()])
        counts = [
            (old.seen.counts, new.seen.counts)
            for pair in self.routes
            for old, new in pair.checkpoints
            if old.seen and new.seen and old.seen.scene == new.seen.scene
        ]
        return pictures, [*cost.larger_counts(counts + pictures.counts), *pictures.differences()]

    def _reached_in_place_of(self, error: Finding) -> set[Line]:
        """On the candidate, by the play that raised it on the base."""
        raising = [pair.after for pair in self._all if error.place in _places(pair.before.errors)]
        if error.replay:
            raising = [self.player.trace(self.candidate, replay_of(error), 0, REPLAY_SECONDS)]
        return set().union(*(trace.lines for trace in raising)) if raising else self.reached_now

    @property
    def _all(self) -> list[Pair]:
        return [*self.routes, *self.planned.values()]

    @property
    def _unstaged(self) -> list[Pair]:
        return [*self.routes, *(pair for pair in self.planned.values() if not pair.after.staged)]


def _raised_on(route: Route, checkpoint: int, error: Finding) -> Finding:
    if route.storage:
        how = say("with-old-save", "(With a save that the base wrote.)")
        return error.model_copy(update={"check": "autoplay", "message": error.message + aside(how)})
    return error.model_copy(
        update={"check": "autoplay", "replay": replay_text(route.up_to(checkpoint))}
    )


def _places(errors: Collection[Finding]) -> set[str]:
    return {error.place for error in errors}
