"""What an engine adds to be played. Playtests, autoplay and proof follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from core.outcome import Outcome
from core.play import runner
from core.play.game import Game, Options
from core.play.live import LiveGame, Steps
from core.play.pictures import clip_interval
from core.play.playtest import Playtest
from core.play.results import Played
from core.play.view import Framing, View
from workspace.errors import BadInput
from workspace.git.tree import Tree


class Kept(NamedTuple):
    """A game that waits for its player's next call."""

    live: LiveGame
    routes: dict[str, Steps]
    """For steps as the player wrote them, the plain steps that they came to."""

    def serves(self, start: Playtest) -> bool:
        """False too once it has closed itself for being idle."""
        live = self.live
        return live.start == start and bool(live.here.ended or not live.evaluate(["1"])[0].error)


class PlaySession(ABC):
    runs_at_once: int
    """How many games may run side by side."""
    runs_alone = False
    """The game itself allows only one at a time, as when it listens on a port."""

    kept: Kept | None = None

    @abstractmethod
    def open(
        self, tree: Tree, start: Playtest, options: Options, storage: Mapping[str, bytes]
    ) -> Game:
        """A game before its first step, on the scene and seed of `start`, with this storage.

        Raises BadInput for a start that cannot be, and CannotPlay for a game that cannot be run.
        """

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
        """One run from a cold start. `pictures` and `watch` fill the fields that name them."""
        interval = clip_interval(playtest.longest) * pictures
        options = Options(
            fps=fps, draws=pictures, clip_interval=interval, watch=watch, impatient=impatient
        )
        return runner.play(self, tree, playtest, options)

    def unless_played(self, tree: Tree, plan: str, play: Callable[[], Outcome]) -> Outcome:
        """An engine that can tell that the same plan would go as it did may give that outcome."""
        return play()

    def view(self, tree: Tree, framing: Framing) -> View:
        """A picture of a scene that is not played. Raises BadInput or CannotPlay."""
        raise BadInput("This engine has no scene files to view. Use show: [picture].")

    def other_starts(self, tree: Tree) -> list[Playtest]:
        """With no steps: each of the project's languages, and the scenes that code changes to."""
        return []

    @cached_property
    def steady(self) -> dict[str, bool]:
        """Playtests that gave one result twice running, with that result."""
        return {}

    @cached_property
    def replays(self) -> dict[str, Steps]:
        """The shrunk steps for each error that autoplay has met, to be tried first next time."""
        return {}
