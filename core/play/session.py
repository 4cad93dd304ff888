"""What an engine adds to be played. Playtests, autoplay and proof follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from core.engines.base import Session
from core.outcome import Outcome
from core.play.game import Game, Options
from core.play.playtest import Playtest, is_playtest
from core.play.results import Explored, Played
from core.play.shrinker import Steps
from core.verdict import Case
from workspace.git.tree import Tree

if TYPE_CHECKING:
    from sandbox.isolation import Sandbox


class PlaySession(Session, ABC):
    def __init__(self, sandbox: "Sandbox", cache: Path | None) -> None:
        super().__init__(sandbox, cache)
        self.steady: dict[str, bool] = {}
        """Playtests that gave one result twice running, with that result."""
        self.replays: dict[str, Steps] = {}
        """The shrunk steps for each error that autoplay has met, to be tried first next time."""

    def open(
        self, tree: Tree, start: Playtest, options: Options, storage: Mapping[str, bytes]
    ) -> Game:
        """A game before its first step, on the scene and seed of `start`, with this storage.

        Raises BadInput for a start that cannot be, and CannotPlay for a game that cannot be run.
        """
        raise NotImplementedError

    @abstractmethod
    def play(
        self,
        tree: Tree,
        playtest: Playtest,
        *,
        fps: int | None = None,
        pictures: bool = False,
        watch: bool = False,
        impatient: bool = False,
    ) -> Played:
        """One run from a clean start, at the project's frame rate unless `fps` is given.

        `pictures` and `watch` fill the fields of Played that name them. `impatient`: a hang is
        expected, so a second or two is long enough to wait for a frame.
        """

    @abstractmethod
    def explore(
        self, tree: Tree, *, start: Playtest | None, seconds: int, seed: int
    ) -> Explored | None:
        """Plays by itself, after the steps of `start`. None if there is no game to start."""

    def playtests(self, tree: Tree) -> Outcome:
        from core.play import playtests

        return playtests.check(self, tree)

    def autoplay(self, tree: Tree) -> Outcome:
        from core.play import autoplay

        return autoplay.check(self, tree)

    def try_tests(self, tree: Tree, paths: list[str]) -> list[Case]:
        from core.play.playtests import try_playtests

        return try_playtests(self, tree, filter(is_playtest, paths))
