"""Steers the player as a person would: hold some inputs, look, and correct."""

import math
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from core.play.explore.controls import Vector
from core.play.live import LiveGame, Steps
from core.play.observation import Observation, Thing
from core.play.reach.gait import Gait
from core.play.reach.goal import Goal
from core.play.reach.respawns import is_put_back
from core.play.steps import Hold, Release, Step, Wait

SHORTEST_HOLD, LONGEST_HOLD = 5, 20
COASTING_FRAMES = 4
"""How far ahead it steers, since most players do not stop at once."""
LONGEST_WALK, LONGEST_FLIGHT, LONGEST_WAIT = 120, 160, 480
MAX_ROUTE_STEPS = 3000


class Now(NamedTuple):
    view: Observation
    player: Thing
    held: tuple[str, ...]
    distance: float
    velocity: Vector = 0
    stands: bool = True


class Over(Exception):
    """This try has ended: at the goal, or with the player gone."""


class Walker:
    def __init__(self, live: LiveGame, goal: Goal, gait: Gait, player: Thing) -> None:
        self.live, self.goal, self.gait = live, goal, gait
        self.on_standing: Callable[[], None] = lambda: None
        self.movers: set[str] = set()
        """What goes somewhere by itself, and so might carry the player."""
        self.explored = 0.0
        """Frames."""
        self.route: Steps | None = None
        view = live.observe()
        self.now = Now(view, player, (), goal.distance(live, view, player, airborne=False))

    @property
    def ground(self) -> Vector:
        return self.gait.ground(self.now.player)

    def ground_of(self, name: str, otherwise: Vector) -> Vector:
        return self.gait.ground(thing) if (thing := self._found(name)) else otherwise

    def away(self, name: str) -> float:
        if not (thing := self._found(name)):
            return math.inf
        rise = self.gait.height(thing) - self.gait.height(self.now.player)
        return math.hypot(abs(self.gait.ground(thing) - self.ground), rise)

    def go(self, pick: Random, aim: Callable[[], Vector], jumps: int) -> None:
        """Until it is there or has landed. The timing is left to chance."""
        jump = (pick.choice(self.gait.jumps),) if jumps and self.gait.jumps else ()
        whole_way = abs(aim() - self.ground) / self.gait.speed
        run_up = pick.choice((0, 1, 1)) * pick.uniform(0, whole_way / 2)
        self._walk(aim, round(run_up) if jump else LONGEST_WALK)
        # Frames from the take-off: when the key comes up, and when it goes down again.
        let_go = pick.choice((14, 18, 22, 30) if jumps > 1 else (6, 60, 60, 60))
        again = let_go + 2 if jumps > 1 else LONGEST_FLIGHT
        # Straight up at first, as is needed from under a ledge.
        upright = pick.choice((0, 0, 0, 8, 16)) * len(jump)
        lowest = self.gait.height(self.now.player) - self.gait.rise * pick.choice((2, 2, 2, 20))
        flown = 0
        while flown < LONGEST_FLIGHT and self.gait.height(self.now.player) >= lowest:
            if self.now.stands and (flown > SHORTEST_HOLD or not jump):
                return
            way, frames = self._steering(aim()) if flown >= upright else ((), LONGEST_HOLD)
            frames = min([frames, *(at - flown for at in (let_go, again, upright) if at > flown)])
            self._hold(way + jump * (not let_go <= flown < again), frames)
            flown += frames

    def wait(self, frames: int) -> None:
        for _ in range(frames // LONGEST_HOLD):
            self._hold((), LONGEST_HOLD)

    def wait_for(self, name: str, near: float) -> None:
        """Until it is that near, or as near as it comes."""
        before, approaches = math.inf, False
        for _ in range(LONGEST_WAIT // LONGEST_HOLD):
            away = self.away(name)
            if away < near or away == math.inf or (approaches and away >= before):
                return
            before, approaches = away, away < before < math.inf
            self._hold((), LONGEST_HOLD)

    def _walk(self, aim: Callable[[], Vector], most: int) -> None:
        while most > 0 and self.now.stands:
            way, frames = self._steering(aim())
            if not way:
                return
            self._hold(way, min(frames, most))
            most -= frames if abs(self.now.velocity) > self.gait.speed / 10 else most

    def _steering(self, place: Vector) -> tuple[tuple[str, ...], int]:
        """What to hold, and for how long."""
        way = place - self.ground - self.now.velocity * COASTING_FRAMES
        if (frames := abs(way) / self.gait.speed) < SHORTEST_HOLD / 2:
            return (), 2 * SHORTEST_HOLD
        held = self.gait.towards(way, self.now.view, self.now.player)
        return held, min(max(round(frames * 0.8), SHORTEST_HOLD), LONGEST_HOLD)

    def _hold(self, inputs: tuple[str, ...], frames: int) -> None:
        live, gait, before = self.live, self.gait, self.now
        progress = live.perform([*_changing(before.held, inputs), Wait(wait=frames)])
        self.explored += frames
        if progress.failure or progress.ended or len(live.steps) > MAX_ROUTE_STEPS:
            raise Over
        view = live.glance()
        if self.goal.is_place and is_put_back(before.player.name, before.view, view, frames):
            raise Over
        player = gait.player(view)
        stands = bool(player and self._stands(player, frames))
        distance = self.goal.distance(live, view, player, airborne=not stands)
        if distance == 0:
            self.route = (*live.steps, *_changing(inputs, ()))
        if distance == 0 or not player:
            raise Over
        velocity = (gait.ground(player) - self.ground) / frames
        self.now = Now(view, player, inputs, distance, velocity, stands)
        self._note_movers(before, frames)
        if stands:
            self.on_standing()

    def _stands(self, player: Thing, frames: int) -> bool:
        if not self.gait.jumps or player.grounded is not None:
            return bool(player.grounded or not self.gait.jumps)
        climb = self.gait.height(player) - self.gait.height(self.now.player)
        return abs(climb) / frames < self.gait.speed / 20

    def _note_movers(self, before: Now, frames: int) -> None:
        """What follows the player moves too, so all but bodies count only while it stands still."""
        is_idle = before.player.position == self.now.player.position and not before.velocity
        earlier = {thing.name: thing for thing in before.view.things}
        for thing in self.now.view.things:
            may_carry = thing.kind == "body" or (is_idle and thing.kind == "other" and thing.file)
            if may_carry and not f"{thing.name}/".startswith(f"{self.now.player.name}/"):
                sides = zip(earlier.get(thing.name, thing).position, thing.position, strict=False)
                if max(abs((a or 0) - (b or 0)) for a, b in sides) / frames > self.gait.speed / 20:
                    self.movers.add(thing.name)

    def _found(self, name: str) -> Thing | None:
        return next((thing for thing in self.now.view.things if thing.name == name), None)


def _changing(held: tuple[str, ...], wanted: tuple[str, ...]) -> Iterator[Step]:
    """An input that stays down is left alone, since a second press would be a second jump."""
    if up := tuple(name for name in held if name not in wanted):
        yield Release(release=up)
    if down := tuple(name for name in wanted if name not in held):
        yield Hold(hold=down)
