"""The same routes, played on the base and on the candidate."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain, zip_longest

from core.judge.code_change import CodeChange
from core.judge.player import MAX_SECONDS, Player
from core.judge.traces import Checkpoint, Route, Trace, frames_of
from core.play.explore.corpus import Corpus
from core.play.game import Line
from core.play.playtest import Playtest, load
from core.play.steps import Wait
from core.verdict import Verdict
from workspace.errors import BadInput
from workspace.git.tree import Tree

MIN_ROUTES = 3
MAX_ROUTES = 12
MAX_FRAMES = 60 * 60
IDLE = Playtest(name="No input", steps=(Wait(wait=30), Wait(wait=30)))


@dataclass(frozen=True)
class Pair:
    route: Route
    before: Trace
    after: Trace
    base: Tree
    """With the files that the route needs."""
    candidate: Tree

    @property
    def base_checkpoints(self) -> list[Checkpoint]:
        """Less those that the candidate had no time to get to."""
        return self.before.checkpoints[
            : len(self.after.checkpoints) if self.after.out_of_time else None
        ]

    @property
    def checkpoints(self) -> list[tuple[Checkpoint, Checkpoint]]:
        """Up to the first step that failed on either side, after which they are out of step."""
        both = list(zip(self.before.checkpoints, self.after.checkpoints, strict=False))
        failed = (at for at, sides in enumerate(both) if any(side.failure for side in sides))
        return both[: next(failed, len(both)) + 1]


def base_routes(
    player: Player,
    change: CodeChange,
    base: Tree,
    before: Verdict,
    after: Verdict,
    deep: Sequence[Playtest],
) -> list[tuple[Route, Trace]]:
    """A few of the base's routes, and more while they run code that the change may affect."""
    wanted = _in_question(change, before, after)
    chosen: list[tuple[Route, Trace]] = []
    for playtest in _playtests(base, before)[:MAX_ROUTES]:
        if len(chosen) >= MIN_ROUTES and not wanted:
            break
        trace = player.trace(base, route := Route(shortened(playtest, MAX_FRAMES)))
        if not trace.unverified and (len(chosen) < MIN_ROUTES or wanted & trace.lines):
            chosen.append((route, trace))
            wanted -= trace.lines
    traces = [(route, player.trace(base, route)) for route in map(Route, deep)]
    chosen += [(route, trace) for route, trace in traces if not trace.unverified]
    if saves := [(route, trace.storage) for route, trace in chosen if trace.storage]:
        writer, saved = max(saves, key=lambda save: sum(map(len, save[1].values())))
        loading = writer._replace(storage=saved)
        chosen.append((loading, player.trace(base, loading)))
    return chosen


def paired(
    player: Player, played: Sequence[tuple[Route, Trace]], base: Tree, candidate: Tree
) -> list[Pair]:
    # A candidate that is far slower has shown it long before the end.
    routes = [(route, min(3 * before.seconds + 2, 3 * MAX_SECONDS)) for route, before in played]
    return [
        Pair(route, before, after, base, candidate)
        for (route, before), after in zip(played, player.traces(candidate, routes), strict=True)
    ]


def shortened(playtest: Playtest, frames: int) -> Playtest:
    starts = accumulate(map(frames_of, playtest.steps), initial=0)
    timed = zip(playtest.steps, starts, strict=False)
    return playtest.with_steps(step for step, start in timed if start < frames)


def _in_question(change: CodeChange, before: Verdict, after: Verdict) -> set[Line]:
    """The lines that ran on the base, and are in a changed function or have not run since."""
    reached, changed = after.lines_reached, set(change.changed)
    return {
        line
        for line in before.lines_reached
        if (now := change.line_now(line)) not in reached
        or (now and change.new.function_at(now) in changed)
    }


def _playtests(base: Tree, before: Verdict) -> list[Playtest]:
    """Autoplay's routes and the team's own, in turn."""
    explored = Corpus.from_bytes(before.corpus).playtests or [IDLE]
    return list(filter(None, chain(*zip_longest(explored, _green_playtests(base, before)))))


def _green_playtests(base: Tree, before: Verdict) -> Iterator[Playtest]:
    for case in before.cases:
        if case.check == "playtests" and case.passed and case.file:
            with suppress(BadInput):
                yield load(base, case.file)
