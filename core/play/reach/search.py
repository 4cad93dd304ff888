"""Finds the way to a goal, or says how near it came."""

import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from core.play.explore.controls import Controls, Vector
from core.play.explore.features import Feature
from core.play.explore.lane import Guide, Lane
from core.play.game import Options
from core.play.live import Diverged, LiveGame, Opener, Steps
from core.play.observation import Observation, Thing
from core.play.reach.course import Course
from core.play.reach.gait import Gait, measure
from core.play.reach.goal import Goal
from core.play.reach.kept import KeptRoutes, Route
from core.play.reach.respawns import respawns_on
from core.play.reach.walker import Walker
from core.play.shrinker import Trials, frames_of, shrink, tidied, with_waits_joined
from core.play.steps import Wait

SECONDS = 1800
"""Of the game, in all."""
FIRST_SHARE, COURSE_SHARE = 0.02, 0.8
"""Of those: for the explorer to find the player, and for going from foothold to foothold."""
MAX_PROCESSOR_SECONDS = 90
RETRIES = 2
SHRINK_FRAMES = 100 * 60


class Reached(NamedTuple):
    steps: Steps | None
    """From where the game was. None if no way was found."""
    nearest: str = ""
    """How near it came, or why it could not look."""


@dataclass
class _Effort:
    """A playtest is played several times over, also side by side. One search does for all."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    missed: dict[str, str] = field(default_factory=dict)
    """By tree."""


_efforts: WeakKeyDictionary[Opener, dict[str, _Effort]] = WeakKeyDictionary()


def reach(live: LiveGame, text: str) -> Reached:
    """Leaves the game where it was. Raises Diverged if it is not repeatable."""
    origin, options = live.mark(), Options(fps=live.options.fps)
    if live.options.draws or live.options.watch:
        with LiveGame(live.session, live.tree, live.start, options, live.start_storage) as quick:
            quick.go_to(origin.steps)
            return reach(quick, text)
    kept = KeptRoutes(live, text)
    effort = _efforts.setdefault(live.session, defaultdict(_Effort))[str(kept.file)]
    with effort.turn:
        search = _Search(live, text)
        route = next(filter(search.arrives, [Route(steps=()), *kept.read()]), None)
        if route is None and live.tree.id not in effort.missed:
            route = search.find()
            if route is None and not search.unverified:
                effort.missed[live.tree.id] = search.goal.missed(search.explored / 60)
        if route and route.steps:
            kept.add(route)
    live.back_to(origin)
    if route:
        return Reached(route.steps)
    return Reached(None, search.unverified or effort.missed[live.tree.id])


class _Search:
    def __init__(self, live: LiveGame, text: str) -> None:
        self._live, self._origin, self._spent = live, live.mark(), live.processor_seconds
        self.goal, self._trials = Goal(live, text), Trials(live)
        self.goal.distance(live, live.observe(), None, airborne=False)
        self._sensed = _Sensed(self.goal)
        guide = _Aim(tree=live.tree, replay_share=1, sensed=self._sensed)
        self._lane = Lane(lambda _: live, guide, text, patient=False)
        self._walker: Walker | None = None

    @property
    def explored(self) -> float:
        return self._lane.explored + (self._walker.explored if self._walker else 0)

    @property
    def unverified(self) -> str:
        return self._lane.unverified

    def arrives(self, route: Route) -> bool:
        live = self._live
        if not self._trials.play((*self._origin.steps, *route.steps)) or live.here.ended:
            return False
        view = live.observe()
        player = next((one for one in view.things if one.name == route.player), None)
        airborne = route.stands and not (player and player.grounded)
        if self.goal.distance(live, view, player, airborne=airborne):
            return False
        if not (self.goal.is_place and route.player):
            return True
        live.back_to(self._origin)
        return not respawns_on(live, route.player, route.steps)

    def find(self) -> Route | None:
        self._live.back_to(self._origin)
        start = self._live.route
        self._lane.archive.add_start(self._lane.begin(start))
        self._explore(SECONDS * 60 * FIRST_SHARE)
        if not self._sensed.route and self.goal.is_unheard_of(self._live.tree):
            return None
        while not self._sensed.stands and self._may_explore():
            self._explore(self._lane.explored + 600)
        if self._sensed.route and not self.arrives(self._sensed.route):
            self._sensed.route = None
            self._lane.start_over(start)
        if not self._sensed.route and self._has_time(COURSE_SHARE):
            if (route := self._cross()) and self.arrives(route):
                return route
            self._lane.start_over(start)
        self._explore(SECONDS * 60)
        # The first way has all the learning in it. One that knows the controls is more direct.
        for _ in range(RETRIES):
            if best := self._sensed.route:
                self._lane.start_over(start)
                self._explore(self._lane.explored + frames_of(self._own(best.steps)), best)
        found = self._sensed.route
        return self._shrunk(found) if found and self.arrives(found) else None

    def _has_time(self, share: float = 1) -> bool:
        spent = (self._live.processor_seconds - self._spent) / MAX_PROCESSOR_SECONDS
        return max(spent, self.explored / 60 / SECONDS) < share

    def _may_explore(self, best: Route | None = None) -> bool:
        self._lane.report()  # Nobody reads it, and it would only grow.
        return self._sensed.route is best and not self._lane.stopped and self._has_time()

    def _explore(self, until: float, best: Route | None = None) -> None:
        self._lane.play(until, lambda: self._may_explore(best))

    def _cross(self) -> Route | None:
        """From the first place at which the player can be steered."""
        live, sensed = self._live, self._sensed
        settled = (*self._origin.steps, Wait(wait=60))
        for steps in (settled, *sensed.stands[:1], *sensed.stands[1:][-1:]):
            with suppress(Diverged):
                live.go_to(steps)
                gait = None if live.here.ended else measure(live, sensed.ways)
                found = gait and gait.player(live.observe())
                # The pieces of a board game answer the inputs too.
                if gait and found and (self.goal.is_node or gait.jumps or found.kind == "body"):
                    sensed.gait = gait
                    self.goal.forget_nearest()
                    self._walker = walker = Walker(live, self.goal, gait, found)
                    Course(walker).search(lambda: self._has_time(COURSE_SHARE))
                    if walker.route is None:
                        return None
                    steps = with_waits_joined(self._own(walker.route))
                    return _route(steps, gait.player(live.observe()))
        return None

    def _shrunk(self, route: Route) -> Route:
        def trial(steps: Steps) -> Steps | None:
            return steps if self.arrives(route.model_copy(update={"steps": steps})) else None

        steps = shrink(self._own(route.steps), trial, SHRINK_FRAMES, self._trials.cost)
        return route.model_copy(update={"steps": steps})

    def _own(self, steps: Steps) -> Steps:
        return tuple(map(tidied, steps[len(self._origin.steps) :]))


def _route(steps: Steps, player: Thing | None) -> Route:
    name, stands = (player.name, bool(player.grounded)) if player else ("", False)
    return Route(steps=(), player=name, stands=stands).model_copy(update={"steps": steps})


@dataclass
class _Sensed:
    """What the explorer has come across. Its steps are from the game's start."""

    goal: Goal
    route: Route | None = None
    gait: Gait | None = None
    ways: dict[str, Vector] = field(default_factory=dict)
    stands: list[Steps] = field(default_factory=list)
    """Places where the player stood, each nearer than the one before."""


@dataclass(frozen=True, kw_only=True)
class _Aim(Guide):
    sensed: _Sensed

    def look(self, live: LiveGame) -> Observation:
        """The goal may be a mere picture."""
        return live.observe()

    def sense(self, live: LiveGame, view: Observation, controls: Controls) -> list[Feature]:
        sensed, player, least = self.sensed, controls.player(view), self.sensed.goal.least
        airborne = bool(player and controls.is_airborne(player))
        if sensed.gait:
            player = sensed.gait.player(view)
            airborne = bool(sensed.gait.jumps and player and player.grounded is False)
        distance = sensed.goal.distance(live, view, player, airborne=airborne)
        if distance == 0 and (not sensed.route or len(live.steps) < len(sensed.route.steps)):
            sensed.route = _route(live.steps, player)
        is_nearer = 0 < distance < least * 0.97 and not airborne
        if player and not (airborne or sensed.gait):
            ways = {name: controls.direction(player, name) for name in view.inputs}
            sensed.ways = {name: way for name, way in ways.items() if abs(way) > 0.2}
            sensed.stands += [live.steps] * (is_nearer or not sensed.stands)
        return [Feature("nearer", view.scene, distance)] * is_nearer

    def lure(self, thing: Thing, usual: float) -> float:
        if not self.sensed.goal.is_target(thing):
            return usual
        return 12 if self.sensed.goal.is_node else usual + 2
