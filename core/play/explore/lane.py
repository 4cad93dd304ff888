"""Explores on one live game: a run of moves until nothing is new, then back to an entry."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from random import Random
from typing import NamedTuple

from core.play.explore import features
from core.play.explore.archive import Archive, Entry
from core.play.explore.controls import Controls
from core.play.explore.features import Feature, Tally
from core.play.explore.moves import Moves
from core.play.explore.policy import Context, Lesson, Policy
from core.play.explore.situation import Situation
from core.play.explore.staging import Staging
from core.play.explore.thresholds import Thresholds
from core.play.game import Progress
from core.play.live import Diverged, LiveGame, Steps
from core.play.moment import Moment
from core.play.observation import Observation, Thing
from core.play.playtest import Playtest
from core.play.steps import MAX_FRAMES, Hold, Press, Restart, Step
from core.play.unroller import MAX_STEPS
from core.verdict import Finding, Function
from workspace.git.tree import Tree
from workspace.messages import code_of

NEWS = 0.25
"""The least worth that keeps a run going."""
KEPT = 0.15
"""The least worth that makes an entry."""
PATIENCE = {40: 8, 120: 4, 360: 2, 1080: 1}
"""How many frames a run may go without news, and how often: many short tries, and a few long."""
FIRST_PATIENCE = 900
FOLLOWING_FRAMES = 120
"""How often it looks, on a route that it was given."""
DEAD_ENDS = ("crashed-without-graphics",)
"""What the sandbox lacks ends a route there, and casts no doubt on the others."""
MAX_SNAPSHOT_SPACING = 600
MAX_MOMENTS = 400
MAX_ROUTE_FRAMES = MAX_FRAMES // 2
MAX_ROUTE_STEPS = MAX_STEPS - 100


class Sighting(NamedTuple):
    finding: Finding
    route: Playtest
    """Up to the step that raised it."""
    cold: bool
    """The game had come there from its start, with no going back."""
    hung: bool
    after: Entry
    player: str


class Run(NamedTuple):
    route: Playtest
    """Up to where the run began."""
    moments: list[Moment]
    """The first is that place itself."""


@dataclass
class Report:
    """What a lane has done since it was last asked."""

    entries: list[Entry] = field(default_factory=list)
    lessons: list[Lesson] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Guide:
    """What all lanes are told."""

    tree: Tree
    functions: Sequence[Function] = ()
    aimed_files: frozenset[str] = frozenset()
    replay_share: float = 0.25
    """Of the frames explored, how many more may be spent on replaying routes to go back."""
    restarts: bool = False
    """Whether to try closing the game and starting it again with what it saved."""
    stages: bool = False
    """Whether to take a tester's shortcuts, late in the budget."""

    @cached_property
    def thresholds(self) -> Thresholds:
        files = dict.fromkeys(function.file for function in self.functions if self.stages)
        return Thresholds(map(self.tree.text, files))

    def look(self, live: LiveGame) -> Observation:
        return live.glance()

    def sense(self, live: LiveGame, view: Observation, controls: Controls) -> list[Feature]:
        """Further features of this moment."""
        return []

    def lure(self, thing: Thing, usual: float) -> float:
        """How much it is worth walking to."""
        return usual * (4 if thing.file in self.aimed_files else 1)


class Lane:
    def __init__(
        self, open_game: Callable[[Playtest], LiveGame], guide: Guide, seed: str, *, patient: bool
    ) -> None:
        """A `patient` lane stays on its route for much longer, for what only time brings."""
        self.archive = Archive(guide.aimed_files)
        self.explored = self.replayed = self.processor_seconds = 0.0
        self.functions: set[tuple[str, str]] = set()
        self.unverified = ""
        self.stopped = self.saw_no_menu = False
        self._open_game, self._guide, self._patient = open_game, guide, patient
        self._random = Random(seed)
        self._policy = Policy()
        self._controls = Controls(cache(lambda file: _reads_input(guide.tree, file)))
        self._now = Situation(Observation())
        has_saved = (lambda: bool(self.live.storage())) if guide.restarts else None
        self._staging = Staging(guide.thresholds, lambda *names: self.live.placing(*names))
        self._moves = Moves(
            self._now,
            self._random,
            self._policy,
            self._controls,
            self._lure,
            has_saved,
            self._staging,
        )
        self._unreached: dict[str, set[str]] = {}
        for function in guide.functions:
            self._unreached.setdefault(function.file, set()).add(function.name)
        self._live: LiveGame | None = None
        self._returned, self._cold, self._forks = 0.0, True, False
        self._returns = 0
        self._spot: object = None
        self._snapshots: set[Entry] = set()
        self._made: dict[Entry, list[str]] = {}
        self._report = Report()
        self._run: Run | None = None
        self._playing: Iterator[None] | None = None

    @property
    def live(self) -> LiveGame:
        assert self._live
        return self._live

    @property
    def player(self) -> Thing | None:
        return self._now.player

    def ways(self) -> list[str]:
        """The inputs that move the player."""
        return self._moves.ways()

    def begin(self, start: Playtest) -> Entry:
        """Starts a run where the steps of `start` end. Raises Diverged if they fail."""
        self._open(start)
        self.live.go_to(start.steps)
        here = self.live.mark()
        self._arrive(Entry(self.live.start, here))
        seen = Progress(reached=set(here.lines), functions=set(here.functions))
        self._look((), replace(seen, findings=dict(here.findings), ended=here.ended), 0)
        if self._forks:
            self._snapshots.add(self._entry)
        if reason := self.live.opening.unverified:
            self.unverified, self.stopped = reason, bool(here.ended)
        return self._entry

    def follow(self, route: Playtest) -> None:
        """Plays as much of a route as still works, and keeps what is new on the way."""
        self.begin(route.with_steps(()))
        explored = self.explored
        for steps in _in_parts(route.steps):
            progress = self._perform(steps, "")
            if progress.failure or progress.unverified or self.live.here.ended:
                break
        self.replayed += self.explored - explored
        self.explored = explored
        # Its end may lie just short of something new.
        self.archive.add_start(self._keep(()))

    def play(self, until: float, going: Callable[[], bool] = lambda: True) -> None:
        """Until it has explored so many frames in all. The next call goes on in mid-move."""
        self._playing = self._playing or self._runs()
        while self.explored < until and not self.stopped and going():
            next(self._playing)

    def allow_staging(self) -> None:
        self._now.may_stage = self._guide.stages

    def start_over(self, start: Playtest) -> Entry:
        self._playing = None
        return self.begin(start)

    def report(self, *, last: bool = False) -> Report:
        if last:
            self._end_run()
            self._report.entries.append(self._keep(()))
        report, self._report = self._report, Report()
        return report

    def hear(self, report: Report) -> None:
        for entry in report.entries:
            self.archive.add(entry)
            self._reached(entry.mark.functions)
        for lesson in report.lessons:
            self._learn(lesson)

    def _runs(self) -> Iterator[None]:
        patience: float = FIRST_PATIENCE
        while True:
            began = self.explored
            while self._goes_on(patience, self.explored - began):
                offers = self._moves.offered()
                choices = [offer.choice for offer in offers]
                at_entry = len(self.live.steps) == len(self._entry.mark.steps)
                made = self._made.setdefault(self._entry, []) if at_entry else []
                offer = offers[self._policy.choose(self._random, self._context, choices, made)]
                made.append(offer.choice.key)
                for part, steps in enumerate(offer.play()):
                    progress = self._perform(steps, offer.choice.key, first=not part)
                    yield
                    if progress.failure or progress.ended or self._now.stale > 2 * patience + 60:
                        break
            cost = self._go_back()
            [patience] = self._random.choices(list(PATIENCE), list(PATIENCE.values()))
            # The dearer the way back, the longer it is worth staying.
            patience = max(patience, cost, 0 if self._forks else FIRST_PATIENCE)
            self.explored += 1  # Even a game that ends at once uses up the budget.
            yield

    def _goes_on(self, patience: float, length: float) -> bool:
        here, stale = self.live.here, self._now.stale
        if here.ended or here.frames > MAX_ROUTE_FRAMES or len(here.steps) > MAX_ROUTE_STEPS:
            return False
        return stale < (2 * max(FIRST_PATIENCE, length - stale) if self._patient else patience)

    def _go_back(self) -> float:
        """Returns how many frames that took."""
        allowance = self.explored * self._guide.replay_share - self._returned
        entry = self.archive.choose(self._random, self._cost, max(allowance, 60))
        cost = self._cost(entry)
        self._returned += cost
        self._returns += 1
        self.replayed += cost
        self._open(entry.start)
        spent, replayed = self.live.processor_seconds, self.live.replayed_frames
        try:
            self.live.go_to(entry.mark.steps)
        except Diverged:
            entry = self._wherever_it_is()
        self.processor_seconds += self.live.processor_seconds - spent
        if self.live.replayed_frames > replayed:
            self.live.mark()
        if self._forks and not _restarts(entry.mark.steps):
            self._snapshots.add(entry)
        self._arrive(entry)
        self._cold = False
        return cost

    def _wherever_it_is(self) -> Entry:
        """For a game that is not repeatable. Each step that fails again shortens the route."""
        while True:
            with suppress(Diverged):
                return Entry(self.live.start, self.live.mark())

    def _cost(self, entry: Entry) -> float:
        """As if no snapshot were ever dropped, since that depends on the machine."""
        nearest = next((one for one in entry.ancestry() if one in self._snapshots), None)
        return entry.mark.frames - (nearest.mark.frames if nearest else -30)

    def _open(self, start: Playtest) -> None:
        if self._live and self._live.start == start.with_steps(()):
            self._cold = self._cold and not self._live.steps
            return
        self._live, self._snapshots, self._cold = None, set(), True
        self._live = self._open_game(start)
        self.live.mark()
        self._forks = self.live.has_snapshots

    def _arrive(self, entry: Entry) -> None:
        now = self._now
        self._entry = entry
        self._tally: Tally = entry.tally or {}
        self._chapter = entry.chapter
        now.view = Observation() if self.live.here.ended else self._guide.look(self.live)
        now.player, now.stale = self._controls.player(now.view), 0
        now.blocked, now.is_held_up = frozenset(), False
        self._context: Context = features.screen_of(now.view), False
        self._on_this_run = set(features.shown(now.view, ()))
        self._start_run()

    def _start_run(self) -> None:
        self._end_run()
        self._run = Run(self.live.route, [Moment((), Progress(), self._now.view)])

    def _end_run(self) -> None:
        if self._run and self._run.moments[1:]:
            self._report.runs.append(self._run)
        self._run = None

    def _perform(self, steps: Steps, key: str, *, first: bool = True) -> Progress:
        before, view, context = self.live.here, self._now.view, self._context
        progress = self.live.perform(steps)
        self.processor_seconds += progress.processor_seconds
        if progress.unverified and code_of(progress.unverified) not in DEAD_ENDS:
            # It is no pass, but a game that goes on may still show something.
            self.unverified, self.stopped = progress.unverified, bool(progress.ended)
            if self.stopped:
                return progress
        if progress.failure and not progress.ended:
            try:
                self.live.mark()  # Back to before the step that failed.
            except Diverged:
                self._arrive(self._wherever_it_is())
                before = self.live.here
        frames = max(self.live.here.frames - before.frames, 1)
        self.explored += frames
        self._now.played = self.explored
        held = _held(steps) if key else ()
        after = view if progress.ended else self._guide.look(self.live)
        motions = self._controls.motions(view, after, frames) if held and steps[0].longest else []
        worth = self._look(self.live.steps[len(before.steps) :], progress, frames, after)
        lesson = Lesson(
            key, first, context, self._context, frames, worth, progress.ended, held, motions
        )
        self._learn(lesson)
        self._report.lessons.append(lesson)
        self._follow_player(held)
        return progress

    def _follow_player(self, held: tuple[str, ...]) -> None:
        now = self._now
        before, now.player = now.player, self._controls.player(now.view)
        if before and now.player and now.player.stands_at(before):
            ways = set(self.ways())
            now.blocked = now.blocked.union(ways.intersection(held))
            # A corner blocks two ways, which in a side view is all of them.
            now.is_held_up = len(now.blocked) > 2 or (len(ways) == 2 and now.blocked == ways)
        else:
            now.blocked, now.is_held_up = frozenset(), False

    def _look(
        self, steps: Steps, progress: Progress, frames: float, view: Observation | None = None
    ) -> float:
        """Takes in how the game stands, and returns what was new in that."""
        now, live = self._now, self.live
        before, now.view = now.view, view or now.view
        view, screen = now.view, features.screen_of(now.view)
        now.is_still = bool(steps) and features.is_still(before, view)
        self._context = screen, now.is_still
        self.saw_no_menu |= not screen[2] and live.here.frames > 30
        if self._run and steps:
            held_up = now.player.name if now.player and now.is_held_up else ""
            self._run.moments.append(Moment(steps, progress, view, held_up))
            if len(self._run.moments) > MAX_MOMENTS:
                self._start_run()
        for finding in progress.findings:
            route = live.start.with_steps(live.steps[: live.here.findings.get(finding)])
            hung = progress.ended == "hung"
            cold = self._cold or not self._forks
            player = now.player.name if now.player else ""
            self._report.sightings.append(Sighting(finding, route, cold, hung, self._entry, player))
        self._reached(progress.functions)
        if self._guide.stages and not live.here.staged:
            self._staging.note(view)

        place = features.standing(before, view, frames, self._controls)
        if not now.player:
            now.board.learn(before, view, _held(steps))
            place = now.board.standing(view)
        changed, last_screen = features.changes(before, view), features.screen_of(before)
        self._tally, again = features.repeated(last_screen, screen, changed, self._tally)
        seen = [*features.shown(view, changed), *filter(None, [place])]
        fresh = self.archive.value(one for one in seen if one not in self._on_this_run) >= 2 * NEWS
        self._on_this_run.update(seen)
        seen += self._in_chapter(seen, view) if self._guide.stages else []
        seen += self._lines_in(progress)
        seen += [*again, Feature("time", view.scene, live.here.frames // 600)]
        seen += [] if progress.ended else self._guide.sense(live, view, self._controls)
        self._spot = screen, place
        self.archive.visits[self._spot] += 1
        new = self.archive.unseen(seen)
        # Doing a thing again is a reason to keep the place, but not to favour the move.
        reward = self.archive.value(one for one in new if one.kind not in ("again", "time", "anew"))
        if (worth := self.archive.value(new)) >= KEPT:
            self.archive.add(entry := self._keep(new))
            self._report.entries.append(entry)
        else:
            self.archive.note(new)
        # What is only new to this run may be the way to something that is new to all.
        now.stale = 0 if worth >= NEWS else now.stale + frames * (0.3 if fresh else 1)
        return reward + 0.1 * fresh

    def _lines_in(self, progress: Progress) -> list[Feature]:
        """What a shortcut has reached is still news when play alone gets there."""
        lines = [Feature("line", *line) for line in sorted(progress.reached)]
        if not self.live.here.staged:
            return lines
        return [one._replace(detail=("staged", one.detail)) for one in self.archive.unseen(lines)]

    def _in_chapter(self, seen: list[Feature], view: Observation) -> list[Feature]:
        """The third floor has the screens and places of the first, and is worth crossing again."""
        milestones = self.archive.unseen(self._guide.thresholds.milestones(view.values))
        self._chapter = repr(milestones[0]) if milestones else self._chapter
        again = (one for one in seen if self._chapter and one.kind in ("screen", "place", "value"))
        return [*milestones, *(Feature("anew", self._chapter, one) for one in again)]

    def _keep(self, new: tuple[Feature, ...]) -> Entry:
        since = self._cost(self._entry) + self.live.here.frames - self._entry.mark.frames
        is_due = since >= self._snapshot_spacing()
        mark = self.live.mark(snapshot=is_due)
        self._entry = Entry(
            self.live.start, mark, self._entry, new, self._tally, self._spot, self._chapter
        )
        if is_due and self._forks and not _restarts(mark.steps):
            self._snapshots.add(self._entry)
        return self._entry

    def _snapshot_spacing(self) -> float:
        """A snapshot costs as much as some fifty frames, and pays only if play goes back often."""
        frames_per_return = (self.explored + 2 * FIRST_PATIENCE) / (self._returns + 1)
        return min(frames_per_return / 6, MAX_SNAPSHOT_SPACING)

    def _learn(self, lesson: Lesson) -> None:
        self._policy.learn(lesson)
        self._controls.learn(lesson.held, lesson.motions)

    def _reached(self, functions: set[tuple[str, str]] | frozenset[tuple[str, str]]) -> None:
        for file, name in functions - self.functions:
            self._unreached.get(file, set()).discard(name)
        self.functions |= functions

    def _lure(self, thing: Thing) -> float:
        usual = {"trigger": 1, "body": 0.3, "other": 0.1 if thing.file else 0.03, "camera": 0}[
            thing.kind
        ]
        unreached = bool(self._unreached.get(thing.file)) and thing.kind != "camera"
        return self._guide.lure(thing, usual + unreached)


def _reads_input(tree: Tree, file: str) -> bool:
    return file in tree and bool(re.search(r"\bInput(Event|\.)|(?i:keydown)", tree.text(file)))


def _held(steps: Steps) -> tuple[str, ...]:
    """The inputs to which what moved can be put down."""
    match steps:
        case (Hold(hold=names, frames=int()), *_) | (Press(press=names), *_):
            return names
    return ()


def _restarts(steps: Steps) -> bool:
    return any(isinstance(step, Restart) for step in steps)


def _in_parts(steps: Steps) -> Iterator[Steps]:
    part: list[Step] = []
    for step in steps:
        part.append(step)
        if sum(one.longest or 4 for one in part) >= FOLLOWING_FRAMES:
            yield tuple(part)
            part = []
    if part:
        yield tuple(part)
