"""The session of an engine whose games can be played. It writes `open`, and inherits the rest."""

from core.engines.base import Session
from core.outcome import Outcome
from core.play import playtests
from core.play.playtest import is_playtest
from core.play.session import PlaySession
from core.verdict import Case
from workspace.git.tree import Tree


class PlayableSession(Session, PlaySession):
    def playtests(self, tree: Tree) -> Outcome:
        return playtests.check(self, tree)

    def try_tests(self, tree: Tree, paths: list[str]) -> list[Case]:
        return playtests.try_playtests(self, tree, filter(is_playtest, paths))
