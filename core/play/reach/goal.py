"""What `reach` is after, and how near a moment of play is to it."""

import math
import re
from collections.abc import Iterator

from core.play.live import LiveGame
from core.play.observation import Observation, Thing
from core.play.playtest import FOLDER
from workspace.git.tree import Tree
from workspace.messages import joined, say

ARRIVED = {2: 32.0, 3: 1.0}
"""By the number of dimensions: in pixels, and in world units."""
LARGEST_SOURCE = 4 << 20
NAME = re.compile(r"%?[^\W\d][\w /-]*")
BOTH = re.compile(r"\band\b|&&")
EITHER = re.compile(r"\b(or|if)\b|\|\||\?")
COMPARED = re.compile(r"(?<![=!<>])(?:[<>]=?|===?)(?![<>])")
NESTED = re.compile(r"""'[^']*'|"[^"]*"|\([^()]*\)|\[[^][]*\]""")


class Goal:
    def __init__(self, live: LiveGame, text: str) -> None:
        self.text = text
        [value] = live.evaluate([text])
        self.is_node = bool(NAME.fullmatch(text)) and not isinstance(value.json, bool)
        self.is_place = self.is_node or "position" in text
        self.least = math.inf
        self._error, self._nearest = value.error, ""
        self._parts = [(part, _sides(part)) for part in _conditions(text)]
        self._seen: dict[str, dict[str, Thing]] = {}
        """By scene, where each node of that name last was. A coin is gone once it is reached."""

    def is_target(self, thing: Thing) -> bool:
        if self.is_node:
            return f"/{thing.name}".endswith(f"/{self.text.lstrip('%/')}")
        return bool(re.search(rf"\b{re.escape(thing.name.rpartition('/')[2])}\b", self.text))

    def targets(self, view: Observation) -> list[Thing]:
        """What it may be worth walking to."""
        if self.is_node:
            return list(self._seen.get(view.scene, {}).values())
        return list(filter(self.is_target, view.things))

    def distance(
        self, live: LiveGame, view: Observation, player: Thing | None, *, airborne: bool
    ) -> float:
        """Zero when it is met, and infinite when there is no telling."""
        return self._to_node(live, view, player, airborne) if self.is_node else self._to_truth(live)

    def is_unheard_of(self, tree: Tree) -> bool:
        """It is about a node that was not seen and that no file names, as before that is added."""
        if self.least < math.inf or any(self._seen.values()) or not (self.is_node or self._error):
            return False
        paths = [self.text] if self.is_node else re.findall(r'node\("([^"]+)"', self.text)
        names = {re.sub(r"[\d_]+$", "", path.rpartition("/")[2].lstrip("%")) for path in paths}
        for path in tree.files if names else ():
            file = tree.file(path)
            if file and tree.size(file) < LARGEST_SOURCE and not path.lower().startswith(FOLDER):
                content = tree.read(path).lower()
                names = {name for name in names if name.lower().encode() not in content}
        return bool(names)

    def forget_nearest(self) -> None:
        """Something else may have been taken for the player so far."""
        if self.is_node:
            self.least, self._nearest = math.inf, ""

    def missed(self, seconds: float) -> str:
        none = say(
            "reach-none", "No way was found in {seconds} game-seconds.", seconds=round(seconds)
        )
        if self._nearest or not self.is_node:
            return joined([none, self._nearest or self._error])
        if any(self._seen.values()):
            return joined([none, say("reach-no-player", "Nothing moved with the inputs.")])
        never = say("reach-no-node", "Nothing named {name} was ever seen.", name=self.text)
        return joined([none, never])

    def _to_node(
        self, live: LiveGame, view: Observation, player: Thing | None, airborne: bool
    ) -> float:
        present = {thing.name: thing for thing in view.things if self.is_target(thing)}
        seen = self._seen.setdefault(view.scene, {})
        if not present and (place := live.locate(self.text)):
            name = next(iter(seen), self.text)
            present[name] = Thing(name=name, position=place)
        seen |= present
        apart = {name: _apart(target, player) for name, target in seen.items()}
        if not player or (distance := min(apart.values(), default=math.inf)) == math.inf:
            return math.inf
        near = ARRIVED[len(player.position)]
        for name, target in seen.items():
            # The centres of a hero and a coin are still apart when they touch.
            is_close = target.kind != "other" and apart[name] <= 3 * near
            is_trigger = target.kind == "trigger"
            there = live.touches(player.name, name) if is_close and is_trigger else None
            if there is None:
                # To fall past a ledge is not to get there.
                there = apart[name] <= near and (is_trigger or not airborne)
            if there or (is_close and name not in present):
                return 0
        if (distance < self.least and not airborne) or not self._nearest:
            self.least = distance
            self._nearest = say(
                "reach-nearest-place",
                "The nearest that {player} came was {distance} away, at {place}.",
                player=player.name.rpartition("/")[2],
                distance=f"{distance:.4g}",
                place=f"({', '.join(f'{round(part or 0, 2):.4g}' for part in player.position)})",
            )
        return max(distance, near / 10)

    def _to_truth(self, live: LiveGame) -> float:
        """The sum of what its comparisons lack. Any other part that is false counts as one."""
        asked = [self.text, *(text for part, sides in self._parts for text in (part, *sides))]
        asked = list(dict.fromkeys(asked))
        values = dict(zip(asked, live.evaluate(asked), strict=True))
        if values[self.text].json and not values[self.text].error:
            return 0
        distance, lacking = 1e-6, []
        for part, sides in self._parts:
            numbers = [values[one].json for one in sides if type(values[one].json) in (int, float)]
            if values[part].error:
                self._error = values[part].error  # In the whole, an earlier part may hide it.
                return math.inf
            if not values[part].json:
                distance += abs(numbers[0] - numbers[1]) if numbers[1:] else 1
                lacking.append(sides[0] if numbers[1:] else part)
        if not any(sides for _, sides in self._parts) and not self._parts[1:]:
            return math.inf
        if distance < self.least:
            self.least = distance
            self._nearest = joined(
                say(
                    "reach-nearest-value",
                    "At the nearest, {expression} was {value}.",
                    expression=text,
                    value=values[text].text,
                )
                for text in lacking
            )
        return distance


def _apart(one: Thing, other: Thing | None) -> float:
    if not other or len(one.position) != len(other.position):
        return math.inf
    if None in (*one.position, *other.position):
        return math.inf
    return math.dist(one.position, other.position)  # type: ignore[arg-type]


def _conditions(text: str) -> list[str]:
    """Those that all have to hold."""
    return [text] if EITHER.search(_top(text)) else list(_split(text, BOTH))


def _sides(condition: str) -> list[str]:
    sides = list(_split(condition, COMPARED))
    return sides if len(sides) == 2 and not EITHER.search(_top(condition)) else []


def _split(text: str, operator: re.Pattern[str]) -> Iterator[str]:
    start = 0
    for found in operator.finditer(_top(text)):
        yield text[start : found.start()].strip()
        start = found.end()
    yield text[start:].strip()


def _top(text: str) -> str:
    """With all that is in quotes or brackets blanked."""
    while (blanked := NESTED.sub(lambda found: "_" * len(found[0]), text)) != text:
        text = blanked
    return text
