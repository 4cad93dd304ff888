"""Where a new property goes. Godot sets them in the file's order, and some undo earlier ones."""

import math
from collections.abc import Sequence

from core.engines.godot.api.classes import Api
from core.engines.godot.text.document import Section

# Properties that a class adds to those which it declares, by the start of their names.
_ADDED_BY = {"theme_override_": "Control", "libraries": "AnimationMixer"}
# A tile set drops what its tiles hold for layers that it has not met yet.
_LAST_IN_CLASS = ("sources/", "tile_proxies/", "pattern_")


class PropertyOrder:
    """The classes from the base down, then the script, its variables, and metadata."""

    def __init__(self, api: Api, kind: str, variables: Sequence[str]) -> None:
        self._classes = api.ancestry(kind)[::-1]
        self._is_scripted = bool(variables)
        self._ranks: dict[str, tuple[int, float]] = {
            member.name: (depth, at)
            for depth, name in enumerate(self._classes)
            for at, member in enumerate(api.classes[name].members)
            if member.kind == "property"
        }
        for at, name in enumerate(["script", *variables]):
            self._ranks[name] = (len(self._classes), at)

    def index_for(self, section: Section, key: str) -> int:
        rank, group = self._rank(key), key.partition("/")[0] + "/"
        keys = list(enumerate((item.key for item in section.properties), 1))
        alike = [at for at, other in keys if other.startswith(group)]
        return max(alike or [at for at, other in keys if self._rank(other) <= rank], default=0)

    def _rank(self, key: str) -> tuple[float, float]:
        if key in self._ranks:
            return self._ranks[key]
        if key.startswith("metadata/"):
            return math.inf, 0
        for start, owner in _ADDED_BY.items():
            if key.startswith(start) and owner in self._classes:
                return self._classes.index(owner) + 0.5, 0
        if self._is_scripted:  # The script may be what takes it.
            return len(self._classes), math.inf
        return len(self._classes) - 0.5, key.startswith(_LAST_IN_CLASS)
