from types import SimpleNamespace

from core.play import playtests
from core.play.results import Played
from tests.trees import make_tree


def test_a_run_that_showed_nothing_does_not_vouch_for_a_later_red_one(monkeypatch):
    runs = iter([*[Played(unverified="Out of memory.")] * 2, Played(failure="No."), Played()])
    session = SimpleNamespace(steady={}, runs_at_once=1)
    monkeypatch.setattr(playtests, "play_all", lambda *_: [next(runs)])
    tree = make_tree({"playtests/a.yaml": "steps: [expect: true]"})
    assert playtests.check(session, tree).unverified
    assert playtests.check(session, tree).cases[0].flaky
