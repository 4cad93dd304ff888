"""A few routes that between them reach all that play has reached. It outlives the run."""

import hashlib
import zlib
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Self

from pydantic import BaseModel

from core.play.explore.archive import Entry
from core.play.game import Line
from core.play.playtest import Playtest
from core.play.shrinker import frames_of, tidied
from core.verdict import Function
from workspace.git.tree import Tree

MAX_ROUTES = 24
DEEP_ROUTES = 3
"""Kept for how far they got, although they ran no further line."""
MAX_FRAMES = 20 * 60 * 60
"""Of all the routes."""
MAX_BYTES = 8 << 20
"""Unpacked. As objects, it takes some fifty times as much memory."""


class Route(BaseModel, frozen=True):
    playtest: Playtest
    parts: dict[str, int] = {}
    """The functions (`file:name`) and scenes that it reaches, each after so many steps."""


class Corpus(BaseModel, frozen=True):
    routes: tuple[Route, ...] = ()
    """The one that reaches most comes first."""
    digests: dict[str, str] = {}
    """Of the text of each part, on the tree where the routes were played."""

    @property
    def playtests(self) -> list[Playtest]:
        return [route.playtest for route in self.routes]

    @property
    def functions(self) -> int:
        """How many its routes reach."""
        return sum(part.partition(":")[0] not in ("res", part) for part in self.digests)

    def to_bytes(self) -> bytes:
        """ASCII, so that a verdict's JSON can hold it."""
        return b64encode(zlib.compress(self.model_dump_json(exclude_defaults=True).encode(), 9))

    @classmethod
    def from_bytes(cls, data: bytes | str) -> Self:
        """A corpus only saves time, so one that cannot be read counts as empty."""
        try:
            text = zlib.decompressobj().decompress(b64decode(data), MAX_BYTES)
            return cls.model_validate_json(text)
        except (zlib.error, ValueError):
            return cls()

    @classmethod
    def of(
        cls, worth: Mapping[Entry, float], tree: Tree, functions: Sequence[Function]
    ) -> "Corpus":
        routes: list[Route] = []
        frames = 0.0
        for entry in _covering(worth):
            if not routes or frames + entry.mark.frames <= MAX_FRAMES:
                frames += entry.mark.frames
                routes.append(_route_to(entry))
        parts = {part for route in routes for part in route.parts}
        return cls(routes=tuple(routes), digests=_digests(parts, tree, functions))

    def changed(
        self, tree: Tree, functions: Sequence[Function], aim: Collection[Line] = ()
    ) -> set[str]:
        """The parts that differ on this tree, or hold a line that is aimed at."""
        now = _digests(self.digests, tree, functions)
        aimed = {
            _part(function.file, function.name)
            for function in functions
            if any((function.file, line) in aim for line in _lines(function))
        }
        parts = aimed | {part for part, digest in now.items() if digest != self.digests[part]}
        # A function that no route has run is most likely called from its own file.
        files = {part.partition(":")[0] for part in aimed - self.digests.keys()}
        return parts | {part for part in self.digests if part.partition(":")[0] in files}

    def reaching(self, parts: Collection[str], max_frames: float) -> list[Playtest]:
        """Routes that reach as many of these as they can, each cut short after the last."""
        left, chosen = set(parts), []
        while left:
            cuts = []
            for route in self.routes:
                if reached := left & route.parts.keys():
                    steps = route.playtest.steps[: max(route.parts[part] for part in reached)]
                    if frames_of(steps) <= max_frames:
                        cuts.append((reached, route.playtest.with_steps(steps)))
            if not cuts:
                break
            reached, cut = max(cuts, key=lambda one: (len(one[0]), -frames_of(one[1].steps)))
            left -= reached
            max_frames -= frames_of(cut.steps)
            chosen += [cut] * bool(cut.steps)
        return chosen


def _covering(worth: Mapping[Entry, float]) -> list[Entry]:
    """Greedily by lines, then by whatever else was new on the way."""
    parents = {ancestor for entry in worth for ancestor in list(entry.ancestry())[1:]}
    ends = [entry for entry in worth if entry not in parents]
    chosen: list[Entry] = []
    lines: frozenset[Line] = frozenset()
    while ends and len(chosen) < MAX_ROUTES - DEEP_ROUTES:
        end = max(ends, key=lambda entry: (len(entry.mark.lines - lines), -entry.mark.frames))
        if end.mark.lines <= lines:
            break
        lines |= end.mark.lines
        chosen.append(end)
    for _ in range(DEEP_ROUTES):
        passed = {ancestor for entry in chosen for ancestor in entry.ancestry()}
        gains = {
            end: sum(worth.get(one, 0) for one in end.ancestry() if one not in passed)
            for end in ends
        }
        if max(gains.values(), default=0) > 1:
            chosen.append(max(gains, key=gains.__getitem__))
    return chosen


def _route_to(end: Entry) -> Route:
    parts: dict[str, int] = {}
    for entry in end.ancestry():
        scenes = [str(one.detail) for one in entry.features if one.kind == "scene"]
        reached = [*(_part(*function) for function in entry.mark.functions), *scenes]
        parts |= dict.fromkeys(reached, len(entry.mark.steps))
    playtest = end.start.with_steps(map(tidied, end.mark.steps))
    return Route(playtest=playtest, parts=dict(sorted(parts.items())))


def _digests(parts: Iterable[str], tree: Tree, functions: Sequence[Function]) -> dict[str, str]:
    """A part that is gone has none."""
    by_part = {_part(function.file, function.name): function for function in functions}
    files: dict[str, list[bytes]] = {}
    digests = {}
    for part in sorted(parts):
        if function := by_part.get(part):
            if function.file not in files:
                files[function.file] = tree.read(function.file).splitlines()
            text = b"\n".join(files[function.file][function.line - 1 : function.last_line])
        elif (path := part.removeprefix("res://")) in tree:
            text = tree.read(path)
        else:
            continue
        digests[part] = hashlib.sha256(text).hexdigest()[:8]
    return digests


def _part(file: str, name: str) -> str:
    return f"{file}:{name}"


def _lines(function: Function) -> range:
    return range(function.line, function.last_line + 1)
