"""Runs lanes side by side, in rounds.

During a round a lane knows only what it has seen itself and what was merged before. The number of
lanes follows from the budget, and they are merged in order. So the result is the same on any
number of cores.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from core.play.explore.archive import Archive, Entry
from core.play.explore.lane import NEWS, Guide, Lane, Run, Sighting
from core.play.explore.staging import statements
from core.play.game import CannotPlay, Line
from core.play.live import Diverged, LiveGame, Opener
from core.play.playtest import Playtest
from workspace.errors import BadInput

MAX_LANES = 8
LANE_SECONDS = 300
"""The least that is worth a lane of its own."""
TURN_FRAMES = 1200
MAX_SHARE = 16
"""A lane that finds what the others do not gets up to this many times their frames."""
MAX_HANGS = 3
STAGING_AFTER = 0.5
OTHER_STARTS_AFTER = 0.6
"""Shares of the budget. Until then, play may still get there by itself."""


class Status(NamedTuple):
    seconds: float
    lines: int
    errors: int


@dataclass(frozen=True, kw_only=True)
class Plan:
    start: Playtest
    """Play begins where its steps end."""
    seconds: float
    max_processor_seconds: float
    pace: float = 0
    """Past that, it goes on while a game-second has cost less processor time than this."""
    routes: Sequence[Playtest] = ()
    """To be followed first, outside the budget of game-seconds."""
    other_starts: Sequence[Playtest] = ()
    until: frozenset[Line] = frozenset()
    """It stops early once all of these have run."""
    one_game: bool = False
    """Two of this game cannot run at once."""
    number: int = 0
    """Varies the choices that are made, and not the game's own seed."""
    threads: int | None = None
    watch: Callable[[Run], None] = lambda run: None
    progress: Callable[[Status], None] = lambda status: None
    afterwards: Callable[["Exploration", LiveGame], None] = lambda found, live: None
    """Gets the first lane's game before it is closed, since its snapshots are worth having."""


@dataclass
class Exploration:
    archive: Archive
    entries: list[Entry] = field(default_factory=list)
    sightings: dict[tuple[str, str], Sighting] = field(default_factory=dict)
    """By place and message, the shortest."""
    lines: set[Line] = field(default_factory=set)
    functions: set[tuple[str, str]] = field(default_factory=set)
    explored: float = 0
    replayed: float = 0
    """Further frames, spent on the given routes and on going back."""
    saw_no_menu: bool = False
    too_slow: bool = False
    unverified: str = ""

    @property
    def hung(self) -> bool:
        return any(one.hung for one in self.sightings.values())


def lanes_for(seconds: float) -> int:
    return min(max(int(seconds // LANE_SECONDS), 1), MAX_LANES)


def explore(session: Opener, guide: Guide, plan: Plan) -> Exploration:
    """Raises what opening the game does, and Diverged if the steps of the start fail."""
    count = 1 if plan.one_game else lanes_for(plan.seconds)
    seed = plan.start.seed + plan.number
    with ExitStack() as stack:
        games = [stack.enter_context(_OneGame(session, guide)) for _ in range(count)]
        lanes = [
            Lane(game.open, guide, f"{seed} {number}", patient=count > 1 and not number)
            for number, game in enumerate(games)
        ]
        pool = stack.enter_context(ThreadPoolExecutor(plan.threads or os.cpu_count()))
        found = _Rounds(lanes, plan, pool, Exploration(Archive(guide.aimed_files))).play()
        for game in games[1:]:
            game.close()
        plan.afterwards(found, lanes[0].live)
        return found


def _doubt_and_length(sighting: Sighting) -> tuple[int, int]:
    return len(statements(sighting.route.steps)), len(sighting.route.steps)


class _OneGame(ExitStack):
    """A lane's game. Opening another closes it."""

    def __init__(self, session: Opener, guide: Guide) -> None:
        super().__init__()
        self._new = partial(LiveGame, session, guide.tree)

    def open(self, start: Playtest) -> LiveGame:
        self.close()
        return self.enter_context(self._new(start))


class _Rounds:
    def __init__(
        self, lanes: list[Lane], plan: Plan, pool: ThreadPoolExecutor, result: Exploration
    ) -> None:
        self._lanes, self._plan, self._pool, self._result = lanes, plan, pool, result
        self._shares = [1.0] * len(lanes)
        self._other_starts = list(plan.other_starts)
        self._hangs = 0

    def play(self) -> Exploration:
        result, budget = self._result, self._plan.seconds * 60
        self._round(self._begin)
        while result.explored < budget and self._may_go_on():
            if result.explored > budget * STAGING_AFTER:
                for lane in self._lanes:
                    lane.allow_staging()
            late = result.explored > budget * OTHER_STARTS_AFTER
            starts = self._starts_for_this_round() if late else {}
            frames = min(TURN_FRAMES * len(self._lanes), budget - result.explored)
            self._round(partial(self._turn, frames, starts))
        self._merge(last=True)
        result.too_slow = result.explored < budget and not (self._hangs or result.unverified)
        return result

    def _begin(self, number: int, lane: Lane) -> None:
        lane.archive.add_start(lane.begin(self._plan.start))
        for route in self._plan.routes[number :: len(self._lanes)]:
            if self._has_time(lane):
                try:
                    lane.follow(route)
                except BadInput:  # It was made on another version, whose scene may be gone.
                    lane.start_over(self._plan.start)

    def _turn(self, frames: float, starts: dict[int, Playtest], number: int, lane: Lane) -> None:
        if number in starts:
            try:
                lane.start_over(starts[number])
            except (BadInput, CannotPlay, Diverged):
                lane.start_over(self._plan.start)
        share = self._shares[number] / sum(self._shares)
        lane.play(lane.explored + frames * share, partial(self._has_time, lane))

    def _starts_for_this_round(self) -> dict[int, Playtest]:
        """The first half of the lanes stay where they are."""
        played = {feature.detail for entry in self._result.entries for feature in entry.features}
        waiting = [
            start
            for start in self._other_starts
            if start.start == self._plan.start.start or start.start not in played
        ]
        numbers = range(len(self._lanes) // 2, len(self._lanes))
        self._other_starts = waiting[len(numbers) :]
        for number in numbers[: len(waiting)]:
            self._shares[number] = max(self._shares) / 2
        return dict(zip(numbers, waiting, strict=False))

    def _round(self, turn: Callable[[int, Lane], None]) -> None:
        list(self._pool.map(turn, range(len(self._lanes)), self._lanes))
        found = self._merge()
        # Where no lane finds anything, the one that last did may be on the way to more.
        for number, worth in enumerate(found) if max(found) >= NEWS else ():
            share = self._shares[number] * (4 if worth >= NEWS else 0.5)
            self._shares[number] = min(max(share, 1), MAX_SHARE)
        result = self._result
        errors = sum(one.finding.severity == "error" for one in result.sightings.values())
        self._plan.progress(Status(result.explored / 60, len(result.lines), errors))

    def _merge(self, *, last: bool = False) -> list[float]:
        """Returns the worth of what each lane was the first to find."""
        result, found = self._result, []
        for lane in self._lanes:
            report = lane.report(last=last)
            found.append(sum(map(result.archive.add, report.entries)))
            result.entries += report.entries
            for entry in report.entries:
                result.lines |= entry.mark.lines
            for sighting in report.sightings:
                key = sighting.finding.place, sighting.finding.message
                both = result.sightings.get(key, sighting), sighting
                shortest = min(both, key=_doubt_and_length)
                result.sightings[key] = shortest._replace(cold=any(one.cold for one in both))
            self._hangs += sum(lesson.ended == "hung" for lesson in report.lessons)
            for run in report.runs:
                self._plan.watch(run)
            for other in self._lanes:
                if other is not lane:
                    other.hear(report)
            result.functions |= lane.functions
            result.saw_no_menu |= lane.saw_no_menu
            result.unverified = result.unverified or lane.unverified
        result.explored = sum(lane.explored for lane in self._lanes)
        result.replayed = sum(lane.replayed for lane in self._lanes)
        return found

    def _may_go_on(self) -> bool:
        spent = sum(lane.processor_seconds for lane in self._lanes)
        hangs_left = self._hangs < min(MAX_HANGS, len(self._lanes))
        in_time = self._is_in_time(spent, self._result.explored)
        if self._plan.until and self._plan.until <= self._result.lines:
            return False
        return hangs_left and in_time and not any(lane.stopped for lane in self._lanes)

    def _has_time(self, lane: Lane) -> bool:
        return self._is_in_time(lane.processor_seconds, lane.explored)

    def _is_in_time(self, spent: float, frames: float) -> bool:
        return spent < max(self._plan.max_processor_seconds, self._plan.pace * frames / 60)
