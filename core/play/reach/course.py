"""Crosses a level from foothold to foothold. Each try is one aimed walk, jump or ride.

Every place where the player has stood is kept with the steps that led there, so a fall costs only
that try. A try aims at the goal, at something that moves, or at a floor that nobody has stood on.
It is chosen for looking easy and having seldom failed, and half the time for being near the goal.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import NamedTuple

from core.play.explore.controls import Vector
from core.play.live import Steps
from core.play.observation import Thing
from core.play.reach.walker import Now, Over, Walker

LEAP_FRAMES = 70
"""How far a jump is taken to go, in the time that it takes to walk that far."""
RETURN_FRAMES = 30
"""What going back to a foothold counts as, beside the frames that are replayed."""
MAX_SIGHTS = 40
WANDERING = 0.03
"""The weight of a try that aims at nothing, which finds springs, doors and hidden ways."""


class Cell(NamedTuple):
    scene: str
    x: int
    y: int
    level: int
    lacking: int | None = None
    """What a goal that counts something still lacks."""


class Sight(NamedTuple):
    """Something to aim at."""

    key: Cell | str
    """A floor's cell, or a thing's name."""
    ground: Vector
    ease: float
    rise: float = 0


@dataclass
class Foothold:
    steps: Steps
    frames: float
    now: Now
    tries: int = 0
    sights: list[Sight] | None = None


class Course:
    def __init__(self, walker: Walker) -> None:
        """It starts where the game is."""
        self._walker, self._live, self._gait = walker, walker.live, walker.gait
        self._random = Random(walker.goal.text)
        self._leap = self._gait.speed * LEAP_FRAMES
        self._footholds: dict[Cell, Foothold] = {}
        self._floors: dict[Cell, tuple[Vector, float]] = {}
        self._surveyed: set[Cell] = set()
        self._trodden: set[Cell | str] = set()
        self._failures: Counter[Cell | str] = Counter()
        self._latest: Foothold | None = None
        walker.on_standing = self._keep
        self._keep()

    def search(self, going: Callable[[], bool]) -> None:
        """Raises Diverged if the game is not repeatable."""
        walker, live = self._walker, self._live
        while walker.route is None and going():
            foothold, known = self._chosen(), len(self._footholds)
            foothold.tries += 1
            replayed = live.replayed_frames
            live.go_to(foothold.steps)
            live.mark()
            walker.explored += RETURN_FRAMES
            walker.explored += 0 if live.has_snapshots else live.replayed_frames - replayed
            walker.now, self._latest = foothold.now, None
            if foothold.sights is None:
                self._survey()
                foothold.sights = list(self._sights())
            sights = [*foothold.sights, None]
            [sight] = self._random.choices(sights, [self._worth(one) for one in sights])
            with suppress(Over):
                self._try(sight)
            if sight:
                self._failures[sight.key] += 1
                if len(self._footholds) > known and sight.key in walker.movers:
                    self._failures[sight.key] //= 2

    def _chosen(self) -> Foothold:
        if self._latest and self._random.random() < 0.6:
            return self._latest
        ranked = sorted(self._footholds.values(), key=lambda one: one.now.distance)
        greed = self._random.choice((0, 1.2)) * (ranked[0].now.distance < math.inf)
        weights = [self._promise(one) * rank**-greed for rank, one in enumerate(ranked, 1)]
        return self._random.choices(ranked, weights)[0]

    def _promise(self, foothold: Foothold) -> float:
        best = 0.3 if foothold.sights is None else max(map(self._worth, [*foothold.sights, None]))
        return best**2 / (1 + foothold.tries)

    def _worth(self, sight: Sight | None) -> float:
        if not sight:
            return WANDERING
        is_done = sight.key in self._trodden
        return 0 if is_done else sight.ease / (1 + self._failures[sight.key] / 2)

    def _try(self, sight: Sight | None) -> None:
        walker, pick = self._walker, self._random
        is_carried = abs(walker.now.velocity) > 0 and not walker.now.held
        if pick.random() < (0.3 if is_carried else 0.02 + 0.1 * bool(walker.movers and not sight)):
            walker.wait(pick.choice((40, 100, 200)))
        if not sight:
            place = walker.ground + self._somewhere(self._leap * pick.uniform(0.2, 1.2))
            walker.go(pick, lambda: place, pick.choice((0, 1, 2)))
            return
        name = sight.key if isinstance(sight.key, str) else ""
        if name in walker.movers:
            walker.wait_for(name, self._leap * pick.uniform(0.2, 0.7))
        miss = self._somewhere(self._gait.stride * pick.choice((0, 0, 1)))
        jumps = pick.choice((1, 2, 2) if sight.rise > self._gait.rise / 3 else (0, 1, 1, 2, 2))
        walker.go(pick, lambda: walker.ground_of(name, sight.ground) + miss, jumps)
        if name in walker.movers and walker.now.stands and walker.away(name) < self._leap / 2:
            walker.wait(pick.choice((120, 300)))

    def _sights(self) -> Iterator[Sight]:
        walker, gait, (view, player, *_) = self._walker, self._gait, self._walker.now
        targets = walker.goal.targets(view)
        for thing in dict.fromkeys([*view.things, *targets]):
            is_own = f"{thing.name}/".startswith(f"{player.name}/") or thing.kind == "camera"
            if is_own or len(thing.position) != len(player.position):
                continue
            sight = self._sight(thing.name, gait.ground(thing), gait.height(thing))
            if thing in targets:
                yield sight._replace(ease=6 * sight.ease + WANDERING)
            elif thing.name in walker.movers and walker.away(thing.name) < 3 * self._leap:
                yield sight._replace(ease=(3 if thing.kind == "body" else 0.5) * sight.ease + 0.2)
            elif (thing.kind != "other" or not self._floors) and sight.ease > WANDERING:
                yield sight._replace(ease=sight.ease / 2)
        floors = [
            self._sight(cell, *place)
            for cell, place in self._floors.items()
            if cell.scene == view.scene and cell not in self._trodden
            if abs(place[0] - walker.ground) < 1.4 * self._leap
        ]
        yield from sorted(floors, key=lambda one: -one.ease)[:MAX_SIGHTS]

    def _sight(self, key: Cell | str, ground: Vector, height: float) -> Sight:
        rise = height - self._gait.height(self._walker.now.player)
        jumps = max(0, rise) / (self._gait.rise or self._gait.stride)
        ease = math.exp(-1.2 * (abs(ground - self._walker.ground) / self._leap) ** 2)
        # What is level is mostly more of the same floor, and what is below was mostly passed.
        ease *= (
            0.02 if jumps > 2.3 else 1 if jumps > 0.3 else 0.6 if rise > -self._gait.rise else 0.2
        )
        return Sight(key, ground, ease, rise)

    def _survey(self) -> None:
        gait, player = self._gait, self._walker.now.player
        region = self._cell_of(player, self._leap)
        if region in self._surveyed or not gait.jumps:
            return
        self._surveyed.add(region)
        spacing = gait.stride if len(player.position) == 3 else gait.stride / 3
        for place in self._live.floors(player.name, spacing, 2.2 * self._leap):
            floor = Thing(name="", position=place)
            self._floors.setdefault(self._cell_of(floor), (gait.ground(floor), gait.height(floor)))

    def _keep(self) -> None:
        now, here = self._walker.now, self._live.here
        cell, lack = self._cell_of(now.player), round(now.distance, 4)
        around = product((-1, 0, 1), (-1, 0, 1), (0,) if len(now.player.position) == 2 else (-1, 0))
        self._trodden.update(
            cell._replace(x=cell.x + x, y=cell.y + y, level=cell.level + up) for x, y, up in around
        )
        if float(lack).is_integer() and not self._walker.goal.is_node:
            cell = cell._replace(lacking=int(lack))
        if not (known := self._footholds.get(cell)):
            self._latest = self._footholds[cell] = Foothold(here.steps, here.frames, now)
        # One that has led nowhere may have been about to slip, or badly timed.
        elif here.frames < known.frames + 300 * (known.tries % 4 == 3):
            known.steps, known.frames, known.now = here.steps, here.frames, now

    def _cell_of(self, thing: Thing, size: float = 0) -> Cell:
        size = size or self._gait.stride
        ground, level = self._gait.ground(thing) / size, round(2 * self._gait.height(thing) / size)
        return Cell(self._walker.now.view.scene, round(ground.real), round(ground.imag), level)

    def _somewhere(self, length: float) -> Vector:
        return length * self._random.choice(self._gait.ways)[1]
