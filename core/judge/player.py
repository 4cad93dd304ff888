"""Plays on either side of a comparison, and never the same thing twice."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TypeVar

from pydantic import BaseModel

from core.judge.memo import Memo
from core.judge.traces import Route, Trace, record
from core.judge.verifier import Verifier
from core.play.autoplay import sought
from core.play.explore.corpus import Corpus
from core.play.game import CannotPlay, Line, Options
from core.play.live import LiveGame
from core.play.playtest import Playtest
from core.play.playtests import side_by_side, why
from core.play.runner import play_on, unplayed
from core.play.session import PlaySession
from core.verdict import Verdict
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import Text, Worded

M = TypeVar("M", bound=BaseModel)
MAX_SECONDS = 10
"""Of processor time, for one route."""
SEEKING_ROUTES = 3


class Reached(BaseModel):
    lines: set[Line]


class Drawn(Worded, ser_json_bytes="base64", val_json_bytes="base64"):
    """A run with the game really drawn."""

    failure: Text = ""
    screenshots: dict[str, bytes] = {}
    counts: dict[str, int] = {}
    unverified: str = ""


Run = TypeVar("Run", Trace, Drawn)


class Player:
    """A `take` other than the first plays again, cold, to tell noise from a difference."""

    def __init__(self, verifier: Verifier, memo: Memo) -> None:
        self.verifier, self._memo = verifier, memo
        self._identities: dict[str, tuple[str, str]] = {}

    @property
    def can_play(self) -> bool:
        return bool(self.verifier.engine.guide.playtests)

    def trace(
        self, tree: Tree, route: Route, take: Hashable = 0, max_seconds: float = MAX_SECONDS
    ) -> Trace:
        return self.traces(tree, [(route, max_seconds)], take)[0]

    def traces(
        self, tree: Tree, routes: Sequence[tuple[Route, float]], take: Hashable = 0
    ) -> list[Trace]:
        """Each route comes with the processor time that it may use."""

        def play(session: PlaySession, shown: Tree, at: int) -> Trace:
            return record(session, shown, *routes[at], cold=bool(take))

        questions = [(route.playtest.as_yaml(), *route[1:], take) for route, _ in routes]
        return self._each(Trace, tree, questions, play)

    def drawn(self, tree: Tree, playtests: Sequence[Playtest], take: int = 0) -> list[Drawn]:
        def draw(session: PlaySession, shown: Tree, at: int) -> Drawn:
            return _draw(session, shown, playtests[at])

        return self._each(Drawn, tree, [(one.as_yaml(), take) for one in playtests], draw)

    def sought(self, tree: Tree, verdicts: Sequence[Verdict], aim: frozenset[Line]) -> set[Line]:
        """What play reaches when it goes on from these verdicts' routes, making for some lines."""
        corpora = (Corpus.from_bytes(one.corpus) for one in verdicts)
        routes = [route for corpus in corpora for route in corpus.playtests[:SEEKING_ROUTES]]

        def seek(session: PlaySession, shown: Tree) -> Reached:
            return Reached(lines=sought(session, shown, routes, aim))

        question = sorted(aim), [one.tree for one in verdicts]
        return self.once(Reached, tree, question, partial(self.verifier.play, tree, seek)).lines

    def once(self, model: type[M], tree: Tree, question: object, answer: Callable[[], M]) -> M:
        """An answer that is unverified is not kept: its cause may be gone the next time."""
        key = self._key(tree, question)
        if (result := self._memo.get(model, key)) is None:
            result = answer()
            if getattr(result, "complete", True) and not getattr(result, "unverified", ""):
                self._memo.put(key, result)
        return result

    def _each(
        self,
        model: type[Run],
        tree: Tree,
        questions: Sequence[object],
        play: Callable[[PlaySession, Tree, int], Run],
    ) -> list[Run]:
        """Those that are not known yet are played side by side."""
        keys = [self._key(tree, question) for question in questions]
        found = {at: kept for at, key in enumerate(keys) if (kept := self._memo.get(model, key))}
        missing = [at for at in range(len(keys)) if at not in found]

        def play_missing(session: PlaySession, shown: Tree) -> list[Run]:
            return side_by_side(session, partial(play, session, shown), missing)

        played = self.verifier.play(tree, play_missing) if missing else []
        for at, run in zip(missing, played, strict=True):
            found[at] = run
            if not run.unverified:
                self._memo.put(keys[at], run)
        return [found[at] for at in range(len(keys))]

    def _key(self, tree: Tree, *question: object) -> tuple[object, ...]:
        if tree.id not in self._identities:
            self._identities[tree.id] = self.verifier.identity(tree)
        return tree.id, self._identities[tree.id], question


def _draw(session: PlaySession, tree: Tree, playtest: Playtest) -> Drawn:
    counts = {}
    try:
        with LiveGame(session, tree, playtest, Options(draws=True)) as live:
            played = play_on(live, playtest.steps)
            if not (live.here.ended or played.unverified):
                counts = live.observe().counts
    except CannotPlay as refusal:
        played = unplayed(refusal)
    except BadInput as error:
        return Drawn(failure=str(error))
    return Drawn(
        failure=why(playtest, played),
        screenshots=played.screenshots,
        counts=counts,
        unverified=played.unverified,
    )
