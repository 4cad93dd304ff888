"""Screenshots and clips of the same playtests, before and after a candidate."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter

from services.errors import NotFound
from services.projects.artifacts import find_artifact, store_artifact
from services.tasks.models import Candidate
from workspace.git.tree import Tree

INDEX = "index.json"
DIFFERENCES = "differences"
MEDIA_TYPES = {"png": "image/png", "webp": "image/webp"}


class Still(BaseModel):
    """The game as one step left it."""

    number: int
    """Of the step, from 1. The game's start is 0."""
    step: dict[str, Any]
    picture: str
    values: dict[str, Any]
    """Those of the game's variables and positions that change, or differ between the sides."""
    problem: str = ""
    """What went wrong in this step."""


class Take(BaseModel):
    """One run. Pictures are named by their files in the footage."""

    side: Literal["before", "after"]
    message: str
    """Why the playtest was red on this side, if it was."""
    screenshots: dict[str, str]
    clip: str | None
    stills: list[Still] = []


class Footage(BaseModel):
    name: str
    file: str | None
    """None when the task had no playtest, and the game was played with autoplay's inputs."""
    takes: list[Take]


FOOTAGE = TypeAdapter(list[Footage])


def store_footage(
    candidate: Candidate, footage: list[Footage], pictures: Mapping[str, bytes]
) -> None:
    files = {INDEX: FOOTAGE.dump_json(footage), **pictures}
    store_artifact(candidate.task.project, candidate.tree, _kind(candidate), files)


def store_difference_pictures(candidate: Candidate, pictures: Mapping[str, bytes]) -> None:
    store_artifact(candidate.task.project, candidate.tree, _kind(candidate, DIFFERENCES), pictures)


def footage_of(candidate: Candidate) -> list[Footage]:
    stored = _stored(candidate)
    return FOOTAGE.validate_json(stored.read(INDEX)) if stored else []


def picture_of(candidate: Candidate | None, name: str) -> tuple[bytes, str]:
    """The bytes and their media type."""
    both = (_stored(candidate, what) for what in ("footage", DIFFERENCES)) if candidate else ()
    stored = next((files for files in both if files and name in files), None)
    media_type = MEDIA_TYPES.get(name.rpartition(".")[2])
    if stored is None or media_type is None:
        raise NotFound("There is no such picture.")
    return stored.read(name), media_type


def _stored(candidate: Candidate, what: str = "footage") -> Tree | None:
    return find_artifact(candidate.task.project, candidate.tree, _kind(candidate, what))


def _kind(candidate: Candidate, what: str = "footage") -> str:
    return f"{what} since {candidate.base_commit[:20]}"
