"""Learns which thing is the player, and which way each input moves it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from core.play import names
from core.play.observation import Observation, Thing

Vector = complex
"""Along the screen in 2D, and along the ground in 3D."""

MAX_TRACKED = 12
SPEED_SAMPLES = 9
CELL_FRAMES = 30
"""A cell of the map is at most as wide as the player goes in this time."""
LIKELIHOOD = {"body": 1.0, "other": 0.8, "trigger": 0.7, "camera": 0.5}


class Motion(NamedTuple):
    """What one thing did during one move."""

    role: str
    likelihood: float
    reads_input: bool
    velocity: Vector
    was_grounded: bool
    took_off: bool


@dataclass
class _Response:
    """How one thing has answered the inputs."""

    directions: dict[str, Vector] = field(default_factory=dict)
    samples: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    jumps: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    speeds: list[float] = field(default_factory=list)
    lands: bool = False
    score: float = 0


class Controls:
    def __init__(self, reads_input: Callable[[str], bool]) -> None:
        self._reads_input = reads_input
        self._responses: dict[str, _Response] = {}

    def motions(self, before: Observation, after: Observation, frames: float) -> list[Motion]:
        """Of the few things that are most likely to be the player."""
        earlier = {thing.name: thing for thing in before.things}
        found = []
        for thing in after.things if frames > 0 and before.scene == after.scene else ():
            old = earlier.get(thing.name)
            if not old or (
                old.position == thing.position and role_of(thing) not in self._responses
            ):
                continue
            start, end = place_of(old), place_of(thing)
            if start is not None and end is not None:
                found.append(
                    Motion(
                        role_of(thing),
                        LIKELIHOOD[thing.kind],
                        bool(thing.file) and self._reads_input(thing.file),
                        (end - start) / frames,
                        bool(old.grounded),
                        bool(old.grounded) and not thing.grounded,
                    )
                )
        found.sort(key=lambda one: -(self._score(one.role) + one.likelihood + one.reads_input))
        return found[:MAX_TRACKED]

    def learn(self, held: tuple[str, ...], motions: Iterable[Motion]) -> None:
        for motion in motions if held else ():
            response = self._responses.setdefault(motion.role, _Response())
            response.lands |= motion.was_grounded
            speed = abs(motion.velocity)
            heading = motion.velocity / speed if speed else 0j
            error = heading - sum(response.directions.get(name, 0j) for name in held)
            for name in held:
                response.samples[name] += 1
                # Standing still says little, since there may be a wall or a dialogue in the way.
                rate = max(0.15, 1 / (1 + response.samples[name])) * (1 if speed else 0.2)
                known = response.directions.get(name, 0j)
                response.directions[name] = known + error * rate / len(held)
                if motion.was_grounded:
                    response.jumps[name] += (motion.took_off - response.jumps[name]) / 3 / len(held)
            if speed and len(response.speeds) < SPEED_SAMPLES:
                response.speeds.append(speed)
            # Enemies move too, but only the player goes opposite ways for different inputs.
            ways = [(way.real, way.imag) for way in response.directions.values() if abs(way) > 0.1]
            opposed = -min([a * c + b * d for (a, b), (c, d) in combinations(ways, 2)], default=0)
            hint = 0.2 * (motion.reads_input and bool(response.speeds))
            score = motion.likelihood * (max(opposed, 0) + hint)
            response.score = max(score, response.score * (0.9 if speed else 1))

    def player(self, view: Observation) -> Thing | None:
        likely = {role: one for role, one in self._responses.items() if one.score >= 0.15}
        known = [
            (response.score, thing)
            for thing in (view.things if likely else ())
            if (response := likely.get(role_of(thing)))
        ]
        # Its parts, such as a sprite or a camera, move as it does.
        best = max(known, key=lambda one: (round(one[0], 2), -len(one[1].name)), default=None)
        return best[1] if best and place_of(best[1]) is not None else None

    def direction(self, player: Thing | None, name: str) -> Vector:
        """Up to 1 long: the longer, the surer."""
        response = self._responses.get(role_of(player)) if player else None
        samples = response.samples.get(name, 0) if response else 0
        seen = response.directions[name] * samples if response and samples else 0
        return (seen + names.heading(name)) / (samples + 2)

    def jumps(self, player: Thing | None, name: str) -> float:
        """How often this input has taken the player off the ground."""
        return self._responses[role_of(player)].jumps.get(name, 0) if player else 0

    def speed(self, player: Thing) -> float:
        speeds = sorted(self._responses[role_of(player)].speeds)
        return speeds[len(speeds) * 2 // 3]

    def cell_size(self, player: Thing) -> float:
        """A power of two, so that it stays the same while the speed is still being learnt."""
        return float(2.0 ** math.floor(math.log2(self.speed(player) * CELL_FRAMES)))

    def is_airborne(self, player: Thing) -> bool:
        """Seen from above, nothing ever stands on a floor."""
        return player.grounded is False and self._responses[role_of(player)].lands

    def _score(self, role: str) -> float:
        return self._responses[role].score if role in self._responses else 0


def role_of(thing: Thing) -> str:
    """The same for the player of every level."""
    return f"{thing.file} {thing.name.rpartition('/')[2]}"


def place_of(thing: Thing) -> Vector | None:
    match thing.position:
        case (float(x), float(y)) | (float(x), float(), float(y)):
            return complex(x, y)
    return None


def dot(one: Vector, other: Vector) -> float:
    return (one * other.conjugate()).real
