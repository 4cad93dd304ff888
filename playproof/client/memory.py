"""Which project a folder belongs to on a server. Kept in the home, never in the folder."""

import hashlib
from pathlib import Path

from pydantic import BaseModel, ValidationError

from playproof.home import made_home
from workspace.atomic_write import write_whole

LINKS = "folders"


class Link(BaseModel):
    server: str
    folder: str
    project: int
    created_at: str
    """The project's, since a server that was set up afresh gives the same numbers again."""
    tasks: list[int] = []
    """Those that were started from this folder, oldest first."""

    def save(self) -> None:
        write_whole(_path(self.server, self.folder), self.model_dump_json().encode(), flush=True)

    def forget(self) -> None:
        _path(self.server, self.folder).unlink(missing_ok=True)


def link_of(server: str, folder: str) -> Link | None:
    return _read(_path(server, folder))


def link_with_task(server: str, task: int) -> Link | None:
    links = map(_read, made_home(LINKS).glob("*.json"))
    return next(
        (link for link in links if link and link.server == server and task in link.tasks), None
    )


def _read(path: Path) -> Link | None:
    try:
        return Link.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _path(server: str, folder: str) -> Path:
    return made_home(LINKS) / f"{hashlib.sha256(f'{server} {folder}'.encode()).hexdigest()}.json"
