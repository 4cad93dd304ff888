"""Vite, TypeScript and Phaser, installed by the real fetch step."""

import pytest

from tests.browser_games.support import GAMES, errors, play
from tests.godot.edits import written
from tests.trees import folder_tree


@pytest.fixture(scope="module")
def project():
    return folder_tree(GAMES / "lantern_run")


def test_a_vite_and_phaser_project_builds_plays_and_bundles(verifier, project):
    verdict = verifier.verify(project)
    assert (verdict.status, verdict.findings) == ("passed", [])
    assert [case.check for case in verdict.cases if case.passed] == ["tests", "playtests"]
    assert set().union(*verdict.reached.values()) >= {"Street.light", "reaches"}

    site = verifier.use(project, lambda session, shown: session.bundle(shown))
    assert {"index.html", "assets/lantern.svg"} <= site.keys()
    assert not any(b"__playproof" in content for content in site.values())


def test_errors_are_placed_in_the_sources(verifier, project):
    mistyped = written(project, {"src/main.ts": ("lit += 1", "lit = 'one'")})
    [(place, message)] = errors(verifier.verify(mistyped, only=["build"]))
    assert (place, message[:6]) == ("src/main.ts:35", "TS2322")

    throwing = written(project, {"src/main.ts": ("lit += 1", "(null as any).x()")})
    played = play(verifier, throwing, ["click: Start", "hold: right, frames: 40", "expect: true"])
    assert [error.place for error in played.errors] == ["src/main.ts:35"]


def test_the_bundlers_own_errors_have_their_place(verifier, project):
    tree = written(
        project, {"src/rules.js": ("export const", '\nimport "./gone.js"; export const')}
    )
    verdict = verifier.verify(tree, only=["build"])
    assert [place for place, _ in errors(verdict)] == ["src/rules.js:2"]
