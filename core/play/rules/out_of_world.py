"""The player falls past everything, and nothing brings them back."""

import math
from collections.abc import Iterator, Sequence

from core.play import names
from core.play.live import LiveGame, Mark, Steps
from core.play.moment import Moment
from core.play.observation import Observation, Thing
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import RuleOut
from workspace.messages import say

FALL_SECONDS = 20
FAR = {2: 1000, 3: 25}
"""How far below its last foothold a body is suspected, in pixels and in world units."""


class OutOfWorld(Rule):
    """An endless faller is healthy: its world comes along with the player."""

    code = "out-of-world"
    tries = 2

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        footholds: dict[str, float] = {}
        for at, moment in enumerate(moments):
            for thing in moment.observation.things:
                if thing.kind != "body" or not thing.file or (depth := _depth(thing)) is None:
                    continue
                if thing.grounded or thing.name not in footholds:
                    footholds[thing.name] = depth
                elif depth - footholds[thing.name] > FAR[len(thing.position)]:
                    yield Suspicion(at, thing.file, thing.name)

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        route, first = live.steps, live.observe()
        if not (faller := lab.thing_named(first, test.about)):
            return None
        last = first
        for _ in range(FALL_SECONDS // 2):
            seen = lab.wait(live, 120)
            if not seen or not _fell(last, seen, test.about) or lab.words(seen) - lab.words(first):
                return None
            last = seen
        if lab.screen(last) != lab.screen(first) or not _is_alone(last, test.about):
            return None
        place = live.mark()
        keys = [key for key in lab.key_offers(last) if not _pauses(lab.inputs_of(key))]
        for seen in lab.each_tried(live, keys):
            if not seen or not _fell(last, seen, test.about):
                return None
        if not (_is_steered(live, place, test.about) and _stood(live, route, test.about)):
            return None
        live.back_to(place)
        said = say(
            "out-of-world",
            "{name} falls out of the world, and nothing ends the fall.",
            name=test.about,
        )
        return Fault(said, file=faller.file or None)


def _depth(thing: Thing | None) -> float | None:
    """Down is +y in 2D, and -y in 3D."""
    if not thing or len(thing.position) not in FAR or (y := thing.position[1]) is None:
        return None
    return y if len(thing.position) == 2 else -y


def _fell(before: Observation, now: Observation, name: str) -> bool:
    old, new = (_depth(lab.thing_named(seen, name)) for seen in (before, now))
    return old is not None and new is not None and new > old


def _pauses(inputs: list[str]) -> bool:
    return any(map(names.pauses, inputs))


def _is_alone(seen: Observation, name: str) -> bool:
    [faller] = [thing for thing in seen.things if thing.name == name][:1]
    here = [number or 0 for number in faller.position]
    return not any(
        math.dist(here, [number or 0 for number in other.position]) < FAR[len(here)]
        for other in seen.things
        if other.kind in ("body", "trigger")
        and len(other.position) == len(here)
        and not other.name.startswith(name)
    )


def _is_steered(live: LiveGame, place: Mark, name: str) -> bool:
    """Whether it is the player's. A crate or an enemy that falls for ever harms nobody."""
    live.back_to(place)
    seen = live.observe()
    idle = lab.wait(live, 20)
    for move in lab.key_offers(seen):
        live.back_to(place)
        held = None if _pauses(lab.inputs_of(move)) else lab.after(live, *move)
        if idle and held and ("thing", name) in lab.changes(idle, held):
            return True
    return False


def _stood(live: LiveGame, route: Steps, name: str) -> bool:
    """Whether there was ever a world to fall out of."""
    on_the_way = lab.history(live, route, len(route))
    live.go_to(())
    early = [seen for _ in range(8) if (seen := lab.wait(live, 15))]
    things = (lab.thing_named(seen, name) for seen in (*early, *on_the_way))
    return any(thing and thing.grounded is not False for thing in things)
