"""Finds controls that feel different at another frame rate, by holding one direction at four.

A playtest's moves are too short and too mixed to show how fast the player gathers speed or turns.
"""

import cmath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, pairwise
from statistics import median
from typing import NamedTuple

from core.play.autoplay import START
from core.play.explore.controls import Vector, place_of
from core.play.explore.lane import Guide, Lane
from core.play.frame_rates import STEP
from core.play.game import CannotPlay, Options
from core.play.live import Diverged, LiveGame, Steps
from core.play.playtests import side_by_side
from core.play.session import PlaySession
from core.play.shrinker import tidied
from core.play.steps import Hold, Release, Wait
from core.verdict import Finding
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say

RATES = (30, 60, 120, 240)
SEARCH_FRAMES = 40 * 60
SAMPLES = 10
TENTH = Wait(wait=6)
LAG = 0.12
"""Seconds. At 30 FPS a healthy game already answers a frame or two later than at 240."""
SLIGHT_TURN = 5
"""Degrees a second."""


class Course(NamedTuple):
    route: Steps
    """Through the menus, to where the player can be steered."""
    player: str
    holds: list[tuple[str, ...]]


class Handling(NamedTuple):
    top_speed: float = 0
    start: float = 0
    """The seconds that it loses in gathering speed."""
    stop: float = 0
    """How far it coasts, in seconds at its top speed."""
    turn: float = 0


def compare_handling(session: PlaySession, tree: Tree) -> list[Finding]:
    """Nothing, for a game in which no player was seen to follow the inputs."""
    with suppress(BadInput, CannotPlay, Diverged):
        if (course := _course(session, tree)) and (found := _faults(session, tree, course, 1)):
            again = _faults(session, tree, course, 2)
            # One cause shows in every direction.
            return [finding for key, finding in found.items() if key in again][:1]
    return []


def _course(session: PlaySession, tree: Tree) -> Course | None:
    with LiveGame(session, tree, START) as live:
        lane = Lane(lambda _: live, Guide(tree=tree), "handling", patient=False)
        lane.archive.add_start(lane.begin(START))
        lane.play(SEARCH_FRAMES, lambda: not (lane.player and len(lane.ways()) > 1))
        if not (lane.player and (ways := lane.ways()[:4])) or live.here.ended:
            return None
        # Two at once, for what has to move in order to turn.
        holds = [*((way,) for way in ways), *list(combinations(ways, 2))[1:3]]
        return Course(tuple(map(tidied, live.steps)), lane.player.name, holds)


def _faults(session: PlaySession, tree: Tree, course: Course, seed: int) -> dict[str, Finding]:
    def drive(fps: int) -> list[Handling]:
        start = START.model_copy(update={"seed": seed})
        with LiveGame(session, tree, start, Options(fps=fps)) as live:
            live.go_to((*course.route, Wait(wait=60)))
            return [_measured(live, course.player, held) for held in course.holds]

    by_hold = list(zip(*side_by_side(session, drive, RATES), strict=True))
    fastest = max(run.top_speed for runs in by_hold for run in runs)
    found: dict[str, Finding] = {}
    for held, runs in zip(course.holds, by_hold, strict=True):
        # Against a wall there is only the last of an earlier drift, and its ratios mean nothing.
        moves = max(run.top_speed for run in runs) > fastest / 5
        for what, values in _differences(runs) if moves else ():
            message = say(
                "handling-follows-fps",
                "The controls depend on the frame rate. Holding {inputs} at 30, 60, 120 and 240 "
                "FPS, {what} of {player} is {values}.",
                inputs=" + ".join(held),
                what=what,
                player=course.player,
                values=", ".join(f"{value:.3g}" for value in values),
            )
            # A player who does not move at all may only have met a wall at that rate.
            found[f"{held} {what}"] = Finding(
                check="playtests",
                severity="error" if runs[-1].top_speed else "warning",
                message=message,
                step=STEP,
            )
    return found


def _measured(live: LiveGame, player: str, held: tuple[str, ...]) -> Handling:
    live.perform([Hold(hold=held)])
    pushed = _velocities(live, player)
    live.perform([Release(release=held)])
    coasting = _velocities(live, player)
    speeds = [abs(velocity) for velocity in pushed]
    # The fastest may be a jump across the screen's edge, or back to the start.
    if len(speeds) < SAMPLES or not (top := sorted(speeds)[-2]):
        return Handling()
    full = next(at for at, speed in enumerate(speeds) if speed >= 0.95 * top)
    turns = [abs(cmath.phase(later / one)) for one, later in pairwise(pushed) if one and later]
    return Handling(
        top,
        sum(1 - speed / top for speed in speeds[:full]) / 10,
        sum(min(abs(velocity) / top, 1) for velocity in coasting) / 10,
        median(turns or [0]) * 10 * 180 / cmath.pi,
    )


def _velocities(live: LiveGame, player: str) -> list[Vector]:
    """A second of them, or fewer if the player goes."""
    places: list[Vector] = []
    while len(places) <= SAMPLES and not live.here.ended:
        things = (thing for thing in live.observe().things if thing.name == player)
        if (place := next(map(place_of, things), None)) is None:
            break
        places.append(place)
        live.perform([TENTH] * (len(places) <= SAMPLES))
    return [(later - place) * 10 for place, later in pairwise(places)]


def _differences(runs: Sequence[Handling]) -> Iterator[tuple[str, Sequence[float]]]:
    speeds, starts, stops, turns = zip(*runs, strict=True)
    if _follows_rate(speeds):
        yield say("handling-top-speed", "the top speed"), speeds
    elif min(speeds) > 0.7 * max(speeds):
        if _drifts(starts):
            yield say("handling-start", "the time lost in gathering speed"), starts
        if _drifts(stops):
            yield say("handling-stop", "the time taken to stop"), stops
        if min(turns) > SLIGHT_TURN and _follows_rate(turns):
            yield say("handling-turn", "the rate of turn"), turns


def _follows_rate(values: Sequence[float]) -> bool:
    """It may fall to nothing at the highest, as a step does that is rounded to whole pixels."""
    rises = all(later >= 0.9 * one for one, later in pairwise(values))
    falls = all(one >= 0.9 * later for one, later in pairwise(values))
    return min(values[:-1]) > 0 and (rises or falls) and max(values) > 1.9 * min(values)


def _drifts(seconds: Sequence[float]) -> bool:
    steps = [later - one for one, later in pairwise(seconds)]
    return abs(sum(steps)) >= LAG and (min(steps) > 0.01 or max(steps) < -0.01)
