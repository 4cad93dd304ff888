"""The places where play saw something new, and the choice of which to go back to."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from random import Random

from core.play.explore.features import Feature, Kind, Tally
from core.play.live import Mark
from core.play.playtest import Playtest

WORTH: dict[Kind, tuple[float, float]] = {
    "line": (1, math.inf),
    "scene": (4, math.inf),
    "screen": (2, 20),
    "place": (1, 150),
    "text": (0.7, 10),
    "value": (0.4, 4),
    "again": (0.6, 8),
    "time": (0.15, math.inf),
    "nearer": (3, math.inf),
    "anew": (0.5, 20),
}
"""What a new feature is worth, and after how many of its family that is halved."""
AIMED = 4
"""How much more a line is worth in a file that play is aimed at."""
POOLS: dict[Kind, str] = {
    "line": "code",
    "scene": "code",
    "place": "map",
    "value": "count",
    "nearer": "goal",
    "anew": "goal",
    "time": "late",
}
LEADING: tuple[Kind, ...] = ("nearer", "line", "scene", "place", "value")
"""The first of these that an entry has decides its pool. Texts alone are often mere browsing."""
SHARES = {"code": 4, "map": 3, "goal": 3, "count": 2, "other": 1, "late": 0.5, "start": 0.5}
"""Of the returns, so that thousands of places cannot crowd out a few new lines."""
SLOW_RETURN = 600
"""An entry that takes this many frames to replay is half as attractive."""


@dataclass(frozen=True, eq=False)
class Entry:
    start: Playtest
    mark: Mark
    parent: "Entry | None" = None
    """The one before it on its route."""
    features: tuple[Feature, ...] = ()
    """Those that were new here."""
    tally: Tally | None = None
    spot: object = None
    """Its screen and cell."""
    chapter: str = ""
    """The last milestone that its route was the first to pass."""

    def ancestry(self) -> "Iterator[Entry]":
        """From this one back to the start."""
        entry: Entry | None = self
        while entry:
            yield entry
            entry = entry.parent


class Archive:
    def __init__(self, aimed_files: Collection[str] = ()) -> None:
        self.worth: dict[Entry, float] = {}
        self.visits: Counter[object] = Counter()
        """Of each spot. Play that starts where it has often been will mostly repeat itself."""
        self._aimed_files = aimed_files
        self._seen: set[Feature] = set()
        self._families: Counter[tuple[Kind, str]] = Counter()
        self._pools: dict[str, list[Entry]] = {name: [] for name in SHARES}
        self._returns: Counter[Entry] = Counter()

    def unseen(self, features: Iterable[Feature]) -> tuple[Feature, ...]:
        return tuple(dict.fromkeys(one for one in features if one not in self._seen))

    def value(self, features: Iterable[Feature]) -> float:
        """A hundred lines that ran at once are one discovery, if a large one."""
        return sum(map(math.log1p, self._by_kind(features).values())) / math.log(2)

    def note(self, features: Collection[Feature]) -> None:
        self._seen.update(features)
        self._families.update((one.kind, one.family) for one in features)

    def add(self, entry: Entry) -> float:
        """Returns what it is worth, which is nothing if another has shown the same since."""
        features = self.unseen(entry.features)
        by_kind, worth = self._by_kind(features), self.value(features)
        self.note(features)
        if by_kind and not entry.mark.ended:
            leading = (POOLS[kind] for kind in LEADING if kind in by_kind)
            pool = next(leading, POOLS.get(max(by_kind, key=by_kind.__getitem__), "other"))
            self._pools[pool].append(entry)
        if by_kind:
            self.worth[entry] = worth
        return worth

    def add_start(self, entry: Entry) -> None:
        self._pools["start"].append(entry)

    def has(self, kind: Kind) -> int:
        return sum(count for family, count in self._families.items() if family[0] == kind)

    def choose(self, random: Random, cost: Callable[[Entry], float], most: float) -> Entry:
        """`cost`: the frames that it takes to get there. The first start is never too dear."""
        pools = {name: entries for name, entries in self._pools.items() if entries}
        while pools:
            [name] = random.choices(list(pools), [self._share(name) for name in pools])
            costs = ((entry, cost(entry)) for entry in pools.pop(name))
            weights = {
                entry: self._appeal(entry, rank) / (1 + frames / SLOW_RETURN)
                for rank, (entry, frames) in enumerate(costs, 1)
                if frames <= most
            }
            if weights:
                [entry] = random.choices(list(weights), list(weights.values()))
                self._returns[entry] += 1
                return entry
        return self._pools["start"][0]

    def _share(self, pool: str) -> float:
        """It shrinks as the pool's entries are used up, and grows with a new one."""
        least = min(self._returns[entry] for entry in self._pools[pool])
        return SHARES[pool] / (1 + least)

    def _appeal(self, entry: Entry, rank: int) -> float:
        """What was found late was hard to find, and is more likely to border on the unknown."""
        worth = self.worth.get(entry, 1)
        return worth * rank**0.5 / (1 + self._returns[entry]) / (1 + self.visits[entry.spot]) ** 0.5

    def _by_kind(self, features: Iterable[Feature]) -> dict[Kind, float]:
        sums: dict[Kind, float] = {}
        for kind, family, _ in features:
            worth, half_life = WORTH[kind]
            worth *= AIMED if kind == "line" and family in self._aimed_files else 1
            sums[kind] = sums.get(kind, 0) + worth / (1 + self._families[kind, family] / half_life)
        return sums
