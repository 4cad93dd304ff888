"""Screenshots and clips of the same playtests, before and after a candidate."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from services.errors import NotFound
from services.projects.artifacts import find_artifact, store_artifact
from services.tasks.models import Candidate
from workspace.git.tree import Tree

INDEX = "index.json"
MEDIA_TYPES = {"png": "image/png", "webp": "image/webp"}


class Take(BaseModel):
    """One run. Pictures are named by their files in the footage."""

    side: Literal["before", "after"]
    message: str
    """Why the playtest was red on this side, if it was."""
    screenshots: dict[str, str]
    clip: str | None


class Reel(BaseModel):
    name: str
    file: str | None
    """None when the task had no playtest, and the game was played with autoplay's inputs."""
    takes: list[Take]


REELS = TypeAdapter(list[Reel])


def store_footage(candidate: Candidate, reels: list[Reel], pictures: Mapping[str, bytes]) -> None:
    files = {INDEX: REELS.dump_json(reels), **pictures}
    store_artifact(candidate.task.project, candidate.tree, _kind(candidate), files)


def reels_of(candidate: Candidate) -> list[Reel]:
    footage = _footage(candidate)
    return REELS.validate_json(footage.read(INDEX)) if footage else []


def picture_of(candidate: Candidate | None, name: str) -> tuple[bytes, str]:
    """The bytes and their media type."""
    footage = _footage(candidate) if candidate else None
    media_type = MEDIA_TYPES.get(name.rpartition(".")[2])
    if footage is None or media_type is None or name not in footage:
        raise NotFound("There is no such picture.")
    return footage.read(name), media_type


def _footage(candidate: Candidate) -> Tree | None:
    return find_artifact(candidate.task.project, candidate.tree, _kind(candidate))


def _kind(candidate: Candidate) -> str:
    return f"footage since {candidate.base_commit[:20]}"
