"""Writes out `repeat` and `include` when a playtest is read, so that no engine ever meets them."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field

from core.play.steps import VERBS, AnyStep, verbs_of
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.paths import clean_path
from workspace.yamlfile import load_yaml

MAX_STEPS = 10_000
MAX_INCLUDE_DEPTH = 8
MAX_INCLUDED_BYTES = 1 << 20
"""Of all the files that one playtest includes."""


class Include(BaseModel, extra="forbid", use_attribute_docstrings=True):
    """Plays the steps of another file."""

    include: str
    """Its path in the project, such as playtests/parts/intro.yaml."""


class Repeat(BaseModel, extra="forbid", use_attribute_docstrings=True):
    """Plays its steps several times over."""

    repeat: Annotated[int, Field(ge=1)]
    """How many times. With `until`, how many at most."""
    until: str | None = None
    """It is checked before each round, and has to come true."""
    steps: "Annotated[list[AnyStep | Repeat | Include], Field(min_length=1)]"


class Place(NamedTuple):
    """Where a step was written."""

    number: str
    """3.2 is the second step of the repeat or include that is step 3."""
    rounds: tuple[int, ...] = ()
    """Of each repeat around it, the outermost first."""

    def __str__(self) -> str:
        return self.number + "".join(f", round {round}" for round in self.rounds)


Placed = tuple[Place, Any]


class Unroller:
    def __init__(self, path: str, tree: Tree | None) -> None:
        self._path, self._tree = path, tree
        self._including = [path]
        self._parts: dict[str, list[Any]] = {}
        self._count = self._included_bytes = 0

    def unroll(self, steps: list[Any]) -> list[Placed]:
        return list(self._steps(steps, "", ()))

    def _steps(self, steps: list[Any], prefix: str, rounds: tuple[int, ...]) -> Iterator[Placed]:
        for position, step in enumerate(steps, 1):
            place = Place(f"{prefix}{position}", rounds)
            if isinstance(step, dict) and "repeat" in step:
                yield from self._repeat(step, place)
            elif isinstance(step, dict) and "include" in step:
                yield from self._include(step, place)
            elif problem := _verb_problem(step):
                raise self._refusal(place, f": {problem}")
            elif (count := self._count + 1) > MAX_STEPS:
                limit = f"more than {MAX_STEPS:,} steps, repeats included"
                raise BadInput(f"{self._path} has {limit}. Split it.")
            else:
                self._count = count
                yield place, step

    def _repeat(self, step: dict[str, Any], place: Place) -> Iterator[Placed]:
        times, inner, prefix = step["repeat"], step.get("steps"), f"{place.number}."
        if type(times) is not int or times < 1:
            raise self._refusal(place, ", repeat: give a whole number, 1 or more.")
        if set(step) - {"until"} != {"repeat", "steps"} or not (inner and isinstance(inner, list)):
            takes = "only `until:` and `steps:`, followed by a list of them"
            raise self._refusal(place, f": repeat takes {takes}.")
        if "until" not in step:
            for round in range(1, times + 1):
                yield from self._steps(inner, prefix, (*place.rounds, round))
            return
        before = self._count
        body = [one for _, one in self._steps(inner, prefix, place.rounds)]
        if (self._count - before) * times > MAX_STEPS:
            raise self._refusal(place, f": it could come to more than {MAX_STEPS:,} steps.")
        self._count = before + (self._count - before) * times
        yield place, step | {"steps": body}

    def _include(self, step: dict[str, Any], place: Place) -> Iterator[Placed]:
        if len(step) > 1 or not isinstance(step["include"], str):
            raise self._refusal(place, ": include takes only the path of a file.")
        path = clean_path(step["include"])
        if path in self._including:
            raise self._refusal(place, f": {path} includes itself.")
        if len(self._including) > MAX_INCLUDE_DEPTH:
            raise self._refusal(place, f": includes go more than {MAX_INCLUDE_DEPTH} deep.")
        if path not in self._parts:
            self._parts[path] = self._read(path, place)
        self._including.append(path)
        yield from self._steps(self._parts[path], f"{place.number}.", place.rounds)
        self._including.pop()

    def _read(self, path: str, place: Place) -> list[Any]:
        if self._tree is None or path not in self._tree:
            raise self._refusal(place, f": {path} is not in the project. Give its whole path.")
        content = self._tree.read(path)
        self._included_bytes += len(content)
        if self._included_bytes > MAX_INCLUDED_BYTES:
            raise self._refusal(place, ": the files that it includes come to more than 1 MiB.")
        data = load_yaml(content, path)
        steps = data.get("steps") if isinstance(data, dict) else data
        if not (steps and isinstance(steps, list)):
            raise BadInput(f"{path} needs `steps:`, followed by a list of them.")
        return steps

    def _refusal(self, place: Place, reason: str) -> BadInput:
        return BadInput(f"{self._path}, step {place.number}{reason}")


def nearest(name: object, known: Iterable[str]) -> str:
    close = get_close_matches(str(name), list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _verb_problem(step: object) -> str:
    verbs = verbs_of(step)
    if len(verbs) > 1:
        return f"it has both {verbs[0]} and {verbs[1]}. Start each with a dash of its own."
    if verbs:
        return ""
    given = next(iter(step), "") if isinstance(step, dict) else step
    known = [*VERBS, "include"]
    advice = f"Write `- VERB: value`, with one of: {', '.join(known)}."
    return f'"{given!s:.60}" is no step.{nearest(given, known)} {advice}'
