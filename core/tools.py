"""What a model can do with a game, be it Playproof's own agent or a client of either MCP server.

A tool is a pydantic model of its arguments, and the model is shown its docstring and fields. One
that is listed in `TOOLS` is offered by both servers.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from pydantic import BaseModel, Field

from core.judge.reports import as_text
from core.judge.verifier import Verifier
from core.play.playtest import FOLDER, Playtest, is_playtest, load, parse
from core.play.playtests import why
from core.verdict import CheckName
from workspace import paths
from workspace.errors import BadInput, Unavailable
from workspace.git.tree import Tree
from workspace.yamlfile import load_yaml

MAX_SCREENSHOTS = 4
LONGEST_VALUE = 1000


@dataclass(frozen=True)
class Context:
    verifier: Verifier
    tree: Tree
    memory: dict[str, Any] = field(default_factory=dict)
    """JSON that a tool may change, and gets back at the same caller's next call.

    That call may come in another process and sandbox, and on another tree.
    """
    attached: Callable[[str], bytes | None] = lambda reference: None
    """The file that a reference such as `attachment:NAME` stands for, if it is one."""


class Answer(NamedTuple):
    text: str
    screenshots: Sequence[bytes] = ()
    """PNG files."""


class GameTool(BaseModel, use_attribute_docstrings=True):
    name: ClassVar[str]
    needs_play: ClassVar[bool] = False
    """Whether it is of no use with an engine whose games cannot be played."""

    def answer(self, context: Context) -> Answer:
        """Raises BadInput with what the model should hear."""
        raise NotImplementedError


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
        playtest, tree = _with_attached_saves(playtest_from(self.playtest, context.tree), context)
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
        return Answer("\n".join(lines), list(shots.values()))


TOOLS: dict[str, type[GameTool]] = {tool.name: tool for tool in (Verify, TryPlaytest, LookUp)}


def playtest_from(text: str, tree: Tree) -> Playtest:
    """`text` is a playtest's path, or YAML that needs no `expect`."""
    if is_playtest(path := text.strip().removeprefix("res://")):
        return load(paths.visible(tree), path)
    data = load_yaml(text, "The playtest")
    data = {"steps": data} if isinstance(data, list) else data
    if not isinstance(data, dict) or not isinstance(data.get("steps"), list):
        raise BadInput("Give a playtest's path, or YAML with `steps:` and a list of them.")
    data["steps"].append({"expect": "true"})
    return parse(
        json.dumps(data, default=str, ensure_ascii=False), "The playtest", paths.visible(tree)
    )


def _with_attached_saves(playtest: Playtest, context: Context) -> tuple[Playtest, Tree]:
    """A player's save can be tried before any plan has put it in the project."""
    saves = {
        f"{FOLDER}saves/attached-{number}": (place, content)
        for number, (place, source) in enumerate(playtest.files.items())
        if (content := context.attached(source)) is not None
    }
    tree = context.tree.with_files({path: content for path, (_, content) in saves.items()})
    files = playtest.files | {place: path for path, (place, _) in saves.items()}
    return playtest.model_copy(update={"files": files}), tree
