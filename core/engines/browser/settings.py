"""What `browser:` in playproof.yaml may hold."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from workspace.project_file import ListOrLines, Settings

MAX_HOSTS = 40
HOST = r"(?:[a-z0-9-]{1,63}\.){1,6}[a-z][a-z0-9-]{1,62}(?::[0-9]{1,5})?"
Pixels = Annotated[int, Field(ge=200, le=3840)]


def _as_host(address: str) -> str:
    found = re.fullmatch(rf"(?:https://|wss://)?((?:\*\.)?{HOST})(?:/.*)?", address.strip().lower())
    if not found:
        raise ValueError("give a host such as cdn.example.com or *.example.com, reached by HTTPS")
    return found[1]


class BrowserSettings(Settings):
    heading = "browser"

    page: str | None = None
    """Where the game starts, if not index.html."""
    output: str | None = None
    """The folder that the build script writes, if it cannot be told."""
    window: tuple[Pixels, Pixels] = (1280, 720)
    """Width and height, each from 200 to 3840 pixels."""
    copies: dict[str, str] = {}
    """For addresses on other hosts, the project's own file or folder that stands in."""
    hosts: Annotated[
        tuple[Annotated[str, AfterValidator(_as_host)], ...],
        ListOrLines,
        Field(max_length=MAX_HOSTS),
    ] = ()
    """Those that a preview may reach, beside the ones that the game's files name."""
