"""Measures how the player moves, by trying each input from one place."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from core.play.explore.controls import LIKELIHOOD, Vector, dot, role_of
from core.play.live import LiveGame
from core.play.observation import Observation, Thing
from core.play.steps import Hold, Release, Wait

MAX_INPUTS = 24
STRIDE_FRAMES = 10
HALF = Wait(wait=12)
LANDING = Wait(wait=90)

Trace = list[Thing]
"""The player after each half of holding an input, and once it has had time to land."""


@dataclass(frozen=True)
class Gait:
    role: str
    jumps: tuple[str, ...] = ()
    ways: tuple[tuple[tuple[str, ...], Vector], ...] = ()
    """Inputs to hold together, and which way that goes."""
    speed: float = 0
    """Along the ground, in a frame."""
    rise: float = 0
    """About how high a jump goes."""
    outlook: Vector = 0
    """The way that the camera looked when this was measured."""

    @property
    def stride(self) -> float:
        """Places nearer together than this are one."""
        return self.speed * STRIDE_FRAMES

    def player(self, view: Observation) -> Thing | None:
        return _player(view, self.role)

    def ground(self, thing: Thing) -> Vector:
        x, *_, last = (part or 0 for part in thing.position)
        is_side_view = self.jumps and len(thing.position) == 2
        return complex(x, 0 if is_side_view else last)

    def height(self, thing: Thing) -> float:
        return _height(thing) if self.jumps or len(thing.position) == 3 else 0

    def towards(self, way: Vector, view: Observation, player: Thing) -> tuple[str, ...]:
        """In 3D the controls mostly turn with a camera that circles the player."""
        if self.outlook and (outlook := _outlook(view, player)):
            way *= self.outlook / outlook
        return max(self.ways, key=lambda one: dot(one[1], way))[0]


def measure(live: LiveGame, guessed: dict[str, Vector]) -> Gait | None:
    """`guessed` is for the directions that a wall blocks here. Leaves the game where it was."""
    origin, view = live.mark(), live.observe()
    seen = {}
    for name in ("", *view.inputs[:MAX_INPUTS]):
        seen[name] = list(_tried(live, name))
        live.back_to(origin)
    if not (player := _steered(view, seen)):
        return None
    role, traces = role_of(player), {}
    for name, views in seen.items():
        if len(trace := [found for one in views if (found := _player(one, role))]) == 3:
            traces[name] = trace
    if not (rest := traces.pop("", None)):
        return None
    jumps = {name: rise for name, trace in traces.items() if (rise := _jump(trace, rest))}
    # Putting the player back at the start also lifts it, and so does a second key for jumping.
    best = sorted(jumps, key=lambda name: ("jump" not in name.lower(), len(name)))
    best = best[:1] if best and "jump" in best[0].lower() else best
    gait = Gait(role, tuple(best), rise=max(map(jumps.__getitem__, best), default=0))
    moved = {}
    for name, trace in traces.items():
        first, second, _ = (
            gait.ground(a) - gait.ground(b) for a, b in zip(trace, rest, strict=True)
        )
        if name not in gait.jumps and abs(second) > 1.2 * abs(first):
            moved[name] = second - first
    if not (farthest := max(map(abs, moved.values()), default=0)):
        return None
    units: dict[str, Vector] = {}
    for name in sorted(
        moved, key=lambda name: (-round(4 * abs(moved[name]) / farthest), len(name))
    ):
        way = moved[name] / abs(moved[name]) if abs(moved[name]) > farthest / 4 else 0
        if way and all(dot(way, other) < 0.8 for other in units.values()):
            units[name] = way
    idle = {name: way for name, way in guessed.items() if name not in (*moved, *jumps)}
    for way in list(units.values()):
        name = min(idle, key=lambda name: dot(idle[name], way), default="")
        if (
            name
            and dot(idle[name], way) < 0
            and all(dot(way, one) > -0.8 for one in units.values())
        ):
            units[name] = -way
    held: dict[tuple[str, ...], Vector] = {(name,): way for name, way in units.items()}
    for one, other in combinations(units, 2):
        if abs(dot(units[one], units[other])) < 0.5:
            held[one, other] = (units[one] + units[other]) / abs(units[one] + units[other])
    live.perform([Hold(hold=(max(moved, key=lambda name: abs(moved[name])),), frames=30)])
    follows = _camera(live.observe()) != _camera(view)
    live.back_to(origin)
    outlook = _outlook(view, player) * follows
    return replace(gait, ways=tuple(held.items()), speed=farthest / HALF.wait, outlook=outlook)


def _tried(live: LiveGame, name: str) -> Iterator[Observation]:
    down, up = ([Hold(hold=(name,))], [Release(release=(name,))]) if name else ([], [])
    for steps in ([*down, HALF], [HALF], [*up, LANDING]):
        progress = live.perform(steps)
        if progress.failure or progress.ended:
            return
        yield live.glance()


def _steered(view: Observation, seen: dict[str, list[Observation]]) -> Thing | None:
    """What the inputs put in the most different places. Its parts and followers come after it."""
    places = defaultdict(set)
    for views in seen.values():
        for thing in views[1].things if views[1:] else ():
            places[thing.name].add(thing.position)
    steered = [one for one in view.things if len(places[one.name]) > 1 and None not in one.position]
    return max(
        steered,
        key=lambda one: (LIKELIHOOD[one.kind], len(places[one.name]), -one.name.count("/")),
        default=None,
    )


def _jump(trace: Trace, rest: Trace) -> float:
    """How high it went, if it came down again by itself."""
    first, second, last = (_height(a) - _height(b) for a, b in zip(trace, rest, strict=True))
    rise, least = max(first, second), 4 if len(rest[0].position) == 2 else 0.1
    has_landed = last < rise / 2 or (trace[2].grounded and not trace[0].grounded)
    return rise if rise > least and has_landed else 0


def _player(view: Observation, role: str) -> Thing | None:
    found = (one for one in view.things if role_of(one) == role and None not in one.position)
    return next(found, None)


def _height(thing: Thing) -> float:
    return (thing.position[1] or 0) * (1 if len(thing.position) == 3 else -1)


def _camera(view: Observation) -> tuple[float | None, ...]:
    return next((one.position for one in view.things if one.kind == "camera"), ())


def _outlook(view: Observation, player: Thing) -> Vector:
    """Zero in 2D, and for a camera that is in the player's head or right above it."""
    if not len(camera := _camera(view)) == len(player.position) == 3:
        return 0
    x, y, z = ((a or 0) - (b or 0) for a, b in zip(player.position, camera, strict=True))
    way = complex(x, z)
    return way / abs(way) if abs(way) > max(1, abs(y) / 3) else 0
