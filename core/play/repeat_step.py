"""The `repeat` step. It is unrolled when a playtest is read, so no engine ever meets it."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field

from core.play.steps import AnyStep
from workspace.errors import BadInput


class Repeat(BaseModel, extra="forbid", use_attribute_docstrings=True):
    """Plays its steps several times over."""

    repeat: Annotated[int, Field(ge=1)]
    """How many times."""
    steps: "Annotated[list[AnyStep | Repeat], Field(min_length=1)]"


class Place(NamedTuple):
    """Where a step was written."""

    number: str
    """3.2 is the second step of the repeat that is step 3."""
    rounds: tuple[int, ...] = ()
    """Of each repeat around it, the outermost first."""

    def __str__(self) -> str:
        return self.number + "".join(f", round {round}" for round in self.rounds)


def unrolled(
    steps: list[Any], path: str, prefix: str = "", rounds: tuple[int, ...] = ()
) -> Iterator[tuple[Place, Any]]:
    """Lazily, since a few nested lines can ask for any number of steps."""
    for position, step in enumerate(steps, 1):
        number = f"{prefix}{position}"
        if not (isinstance(step, dict) and "repeat" in step):
            yield Place(number, rounds), step
            continue
        times, inner = step["repeat"], step.get("steps")
        if type(times) is not int or times < 1:
            raise BadInput(f"{path}, step {number}, repeat: give a whole number, 1 or more.")
        if len(step) != 2 or not isinstance(inner, list) or not inner:
            raise BadInput(
                f"{path}, step {number}: repeat takes only `steps:`, followed by a list of them."
            )
        for round in range(1, times + 1):
            yield from unrolled(inner, path, f"{number}.", (*rounds, round))
