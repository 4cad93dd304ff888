"""Finds inputs that make a condition true, or that take the player to a node."""

import math
import re
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from core.play.explore.controls import Controls
from core.play.explore.features import Feature
from core.play.explore.lane import Guide, Lane
from core.play.live import LiveGame, Opener, Steps
from core.play.observation import Observation, Thing
from core.play.shrinker import Trials, frames_of, shrink, tidied
from workspace.messages import say

SECONDS = 600
MAX_PROCESSOR_SECONDS = 60
RETRIES = 2
SHRINK_FRAMES = 400 * 60
ARRIVED = {2: 32.0, 3: 1.0}
"""By the number of dimensions: in pixels, and in world units."""
NAME = re.compile(r"%?[^\W\d][\w /-]*")
COMPARISON = re.compile(r"([^<>=!&|]+?)\s*(?:[<>]=?|===?)\s*([^<>=!&|]+)")


class Reached(NamedTuple):
    steps: Steps | None
    """From where the game was. None if no way was found."""
    nearest: str = ""
    """How near it came, or why it could not look."""


_kept: WeakKeyDictionary[Opener, dict[str, tuple[Steps, str]]] = WeakKeyDictionary()
"""By session, route and goal: the way found, and the player. It is used until it fails."""


def reach(live: LiveGame, text: str) -> Reached:
    """Leaves the game where it was. Raises Diverged if it is not repeatable."""
    origin, key = live.mark(), f"{live.route.as_yaml()}{text}"
    [value] = live.evaluate([text])
    goal = _Goal(text, bool(NAME.fullmatch(text)) and not isinstance(value.json, bool))
    trials, kept = Trials(live), _kept.setdefault(live.session, {})
    goal.distance(live, "")

    def trial(steps: Steps) -> Steps | None:
        arrived = trials.play((*origin.steps, *steps)) and not live.here.ended
        return steps if arrived and goal.distance(live, goal.player) == 0 else None

    known, goal.player = kept.get(key, (None, ""))
    if known is None or trial(known) is None:
        live.back_to(origin)
        lane = _search(live, goal)
        if goal.route is None:
            live.back_to(origin)
            return Reached(None, lane.unverified or goal.missed(lane.explored / 60, value.error))
        found = tuple(map(tidied, goal.route[len(origin.steps) :]))
        known = shrink(found, trial, SHRINK_FRAMES, trials.cost)
        kept[key] = known, goal.player
    live.back_to(origin)
    return Reached(known)


def _search(live: LiveGame, goal: "_Goal") -> Lane:
    origin, aim = live.route, _Aim(tree=live.tree, replay_share=1, goal=goal)
    lane = Lane(lambda _: live, aim, goal.text, patient=False)
    lane.archive.add_start(lane.begin(origin))

    def going(best: Steps | None) -> bool:
        lane.report()  # Nobody reads it, and it would only grow.
        return goal.route is best and lane.processor_seconds < MAX_PROCESSOR_SECONDS

    lane.play(SECONDS * 60, partial(going, None))
    # The first way has all the learning in it. One that knows the controls is more direct.
    for _ in range(RETRIES):
        if not (best := goal.route):
            break
        lane.start_over(origin)
        lane.play(lane.explored + frames_of(best[len(origin.steps) :]), partial(going, best))
    return lane


@dataclass
class _Goal:
    text: str
    is_node: bool
    route: Steps | None = None
    player: str = ""
    least: float = math.inf
    nearest: str = ""
    places: dict[str, tuple[float | None, ...]] = field(default_factory=dict)
    """Where the node was last seen in each scene. A coin is gone as soon as it is reached."""

    def is_target(self, thing: Thing) -> bool:
        if self.is_node:
            return f"/{thing.name}".endswith(f"/{self.text.lstrip('%/')}")
        return bool(re.search(rf"\b{re.escape(thing.name.rpartition('/')[2])}\b", self.text))

    def distance(self, live: LiveGame, player: str, view: Observation | None = None) -> float:
        """Zero when it is met, and infinite when there is no telling."""
        if not self.is_node:
            return self._to_condition(live)
        view = view or live.observe()
        return self._to_node(view, next((one for one in view.things if one.name == player), None))

    def missed(self, seconds: float, error: str) -> str:
        none = say(
            "reach-none", "No way was found in {seconds} game-seconds.", seconds=round(seconds)
        )
        if self.nearest:
            return none + " " + self.nearest
        if self.is_node and not self.places:
            never = say("reach-no-node", "Nothing named {name} was ever seen.", name=self.text)
            return none + " " + never
        if self.is_node:
            return none + " " + say("reach-no-player", "Nothing moved with the inputs.")
        return none + (f" {error}" if error else "")

    def _to_node(self, view: Observation, player: Thing | None) -> float:
        if target := next(filter(self.is_target, view.things), None):
            self.places[view.scene] = target.position
        there = self.places.get(view.scene, ())
        if not player or len(there) != len(player.position) or None in (*there, *player.position):
            return math.inf
        distance = math.dist(there, player.position)  # type: ignore[arg-type]
        if (distance < self.least and player.grounded is not False) or not self.nearest:
            self.least = distance
            self.nearest = say(
                "reach-nearest-place",
                "The nearest that {player} came was {distance} away, at {place}.",
                player=player.name.rpartition("/")[2],
                distance=f"{distance:.4g}",
                place=f"({', '.join(f'{part:.4g}' for part in player.position)})",
            )
        # The centres of a hero and a coin are still apart when they touch.
        return 0 if distance <= ARRIVED[len(there)] * (1 if target else 3) else distance

    def _to_condition(self, live: LiveGame) -> float:
        compared = COMPARISON.fullmatch(self.text)
        value, *sides = live.evaluate([self.text, *(compared.groups() if compared else ())])
        if value.json and not value.error:
            return 0
        numbers = [side.json for side in sides if isinstance(side.json, int | float)]
        if not compared or len(numbers) < 2:
            return math.inf
        if (distance := abs(numbers[0] - numbers[1]) + 1e-6) < self.least:
            self.least = distance
            self.nearest = say(
                "reach-nearest-value",
                "At the nearest, {expression} was {value}.",
                expression=compared[1].strip(),
                value=sides[0].text,
            )
        return float(distance)


@dataclass(frozen=True, kw_only=True)
class _Aim(Guide):
    goal: _Goal

    def look(self, live: LiveGame) -> Observation:
        """The goal may be a mere picture."""
        return live.observe()

    def sense(self, live: LiveGame, view: Observation, controls: Controls) -> list[Feature]:
        goal, player, least = self.goal, controls.player(view), self.goal.least
        distance = goal.distance(live, name := player.name if player else "", view)
        if distance == 0 and (goal.route is None or len(live.steps) < len(goal.route)):
            goal.route, goal.player = live.steps, name
        if 0 < distance < least * 0.97 and not (player and controls.is_airborne(player)):
            return [Feature("nearer", view.scene, distance)]
        return []

    def lure(self, thing: Thing, usual: float) -> float:
        if not self.goal.is_target(thing):
            return usual
        return 12 if self.goal.is_node else usual + 2
