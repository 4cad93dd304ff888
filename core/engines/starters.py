"""The small games that a new project begins as."""

from pathlib import Path

from core.engines import ENGINES
from workspace.errors import BadInput

NAME = "My Game"
"""Stands for the project's name in a starter's files."""


def starter_files(engine: str, name: str, starter: str = "") -> dict[str, bytes]:
    if engine not in ENGINES:
        raise BadInput(f"There is no engine {engine!r}. Choose from: {', '.join(ENGINES)}.")
    offered = ENGINES[engine].starters
    if starter and starter not in offered:
        raise BadInput(f"{engine} has no starter {starter!r}. Choose from: {', '.join(offered)}.")
    return offered[starter or next(iter(offered))].files(name)


def copied(*folders: Path, name: str) -> dict[str, bytes]:
    """Later folders go over earlier ones. `name` is quoted as the files need it."""
    return {
        path.relative_to(folder).as_posix(): (
            path.read_text(encoding="utf-8").replace(NAME, name).encode()
        )
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
