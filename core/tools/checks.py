"""The tools that keep nothing from one call to the next."""

import json

from pydantic import Field

from core.judge.reports import as_text
from core.play.pictures import for_model
from core.play.playtests import why
from core.tools.base import Answer, Context, GameTool
from core.tools.steps import playtest_from, with_attached_saves
from core.verdict import CheckName
from workspace import paths
from workspace.errors import Unavailable

MAX_SCREENSHOTS = 4
LONGEST_VALUE = 1000


class Verify(GameTool):
    """Lints, builds, tests and plays the game in the real engine, and lists what it finds."""

    name = "verify"

    only: tuple[CheckName, ...] = ()
    """Run only these checks."""

    def answer(self, context: Context) -> Answer:
        verifier, tree = context.verifier, context.tree
        try:
            verdict = verifier.verify(tree, only=self.only)
        except Unavailable as error:
            verdict = verifier.without_sandbox(tree, str(error), only=self.only)
        return Answer(as_text(verdict, tree=paths.visible(tree)))


class LookUp(GameTool):
    """Looks up a class or member in the API of the very engine and libraries that run here."""

    name = "look_up"

    query: str = Field(min_length=1, max_length=200)
    """`Class`, `Class.member` or a word."""

    def answer(self, context: Context) -> Answer:
        return Answer(
            context.verifier.use(context.tree, lambda game, shown: game.look_up(shown, self.query))
        )


class TryPlaytest(GameTool):
    """Plays the game as it now stands, and saves nothing. `remember` steps show live values, and
    `screenshot` steps show the screen."""

    name = "playtest"
    needs_play = True

    playtest: str
    """A playtest's path, or its YAML (no `expect` is needed)."""

    def answer(self, context: Context) -> Answer:
        playtest, tree = with_attached_saves(playtest_from(self.playtest, context.tree), context)
        pictures = any(step.verb == "screenshot" for step in playtest.steps)
        played = context.verifier.play(
            tree, lambda session, shown: session.play(shown, playtest, pictures=pictures)
        )
        shots = dict(list(played.screenshots.items())[:MAX_SCREENSHOTS])
        ending = f"Played to its end in {played.frames} frames, and every expectation held."
        lines = [why(playtest, played) or ending]
        lines += [
            f"{name} = {json.dumps(value, ensure_ascii=False)[:LONGEST_VALUE]}"
            for name, value in played.values.items()
        ]
        lines += [f"Screenshots, in order: {', '.join(shots)}"] * bool(shots)
        return Answer("\n".join(lines), [for_model(png) for png in shots.values()])
