"""The engines, one package each, and finding the game in a tree."""

import pkgutil
from importlib import import_module

from core.config import ProjectConfig
from core.engines.base import Engine, Session
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say

__all__ = ["ENGINES", "Engine", "Session", "SeveralGames", "detect"]

MAX_CHOICES = 20

_FOUND: list[Engine] = [
    import_module(f"{__name__}.{package.name}").ENGINE
    for package in pkgutil.iter_modules(__path__)
    if package.ispkg
]
ENGINES = {engine.name: engine for engine in sorted(_FOUND, key=lambda engine: engine.name)}


class SeveralGames(BadInput):
    def __init__(self, games: list[tuple[Engine, str]]) -> None:
        super().__init__(f"There are several games here. Choose one folder: {_choices(games)}.")
        self.roots = sorted(folder for _, folder in games)


def detect(tree: Tree, root: str | None = None) -> tuple[Engine, str]:
    """The one game in the tree, or the one at `root`, with its folder ("" is the top).

    Its settings are read too, so that a mistake in them is reported before any work starts.
    """
    games = [(engine, folder) for engine in ENGINES.values() for folder in engine.roots(tree)]
    if root is not None:
        root = root.strip("/").removeprefix("./").removesuffix(".")
    wanted = [game for game in games if root in (None, game[1])]
    wanted = [game for game in wanted if not game[0].last_resort] or wanted
    # A project inside another is that one's sample or fixture.
    wanted = [game for game in wanted if not any(_inside(game[1], other) for _, other in wanted)]
    if len(wanted) == 1:
        _check_settings(tree.subtree(wanted[0][1]))
        return wanted[0]
    if wanted:
        raise SeveralGames(wanted)
    if games:
        raise BadInput(
            say(
                "game-not-in-folder",
                "There is no game in {root}. Choose one folder: {games}.",
                root=root or ".",
                games=_choices(games),
            )
        )
    for engine in ENGINES.values():
        if reason := engine.why_unsupported(tree):
            raise BadInput(reason)
    known = ", ".join(f"{engine.title} ({engine.marker})" for engine in ENGINES.values())
    raise BadInput(
        say("game-not-found", "No game was found. Playproof looks for: {known}.", known=known)
    )


def _check_settings(game: Tree) -> None:
    ProjectConfig.of(game)
    for engine in ENGINES.values():
        engine.settings.of(game)


def _inside(folder: str, other: str) -> bool:
    return folder != other and (not other or folder.startswith(f"{other}/"))


def _choices(games: list[tuple[Engine, str]]) -> str:
    names = sorted(f"{folder or '.'} ({engine.title})" for engine, folder in games)
    more = f" and {len(names) - MAX_CHOICES} more" if len(names) > MAX_CHOICES else ""
    return ", ".join(names[:MAX_CHOICES]) + more
