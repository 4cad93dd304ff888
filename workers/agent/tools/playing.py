"""Trying the game before committing to anything."""

import json

from sandbox import paths
from sandbox.config import load_yaml
from sandbox.errors import BadInput
from sandbox.play.playtest import FOLDER, Playtest, is_playtest, parse
from sandbox.play.playtests import why
from sandbox.verifier import Verifier
from services.providers.transcript import Image
from services.tasks.models import Task
from services.tasks.scope import attached_file
from workers.agent.tools.base import Outcome, SandboxTool

MOST_SCREENSHOTS = 4
LONGEST_VALUE = 1000


class Play(SandboxTool):
    """Plays the project as it now stands, and saves nothing. `remember` steps show live values,
    and `screenshot` steps show the screen."""

    playtest: str
    """A playtest's path, or its YAML (no `expect` is needed)."""

    @classmethod
    def is_offered(cls, task: Task) -> bool:
        return task.project.game_engine.is_test(f"{FOLDER}any.yaml")

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        playtest, tree = self._parsed(task), task.working_tree
        # A player's save can be tried before any plan has put it in the project.
        saves = {
            f"{FOLDER}saves/attached-{number}": (place, content)
            for number, (place, source) in enumerate(playtest.files.items())
            if (content := attached_file(task, source)) is not None
        }
        tree = tree.with_files({path: content for path, (_, content) in saves.items()})
        files = playtest.files | {place: path for path, (place, _) in saves.items()}
        playtest = playtest.model_copy(update={"files": files})
        pictures = any(step.verb == "screenshot" for step in playtest.steps)
        played = verifier.use(
            tree, lambda session, shown: session.play(shown, playtest, pictures=pictures)
        )
        shots = dict(list(played.screenshots.items())[:MOST_SCREENSHOTS])
        ending = f"Played to its end in {played.frames} frames, and every expectation held."
        lines = [why(playtest, played) or ending]
        lines += [
            f"{name} = {json.dumps(value, ensure_ascii=False)[:LONGEST_VALUE]}"
            for name, value in played.values.items()
        ]
        lines += [f"Screenshots, in order: {', '.join(shots)}"] * bool(shots)
        images = [Image(media_type="image/png", data=png) for png in shots.values()]
        return Outcome("\n".join(lines), images=images)

    def _parsed(self, task: Task) -> Playtest:
        if is_playtest(path := self.playtest.strip().removeprefix("res://")):
            return parse(paths.visible(task.working_tree).read(path), path)
        data = load_yaml(self.playtest, "The playtest")
        data = {"steps": data} if isinstance(data, list) else data
        if not isinstance(data, dict) or not isinstance(data.get("steps"), list):
            raise BadInput("Give a playtest's path, or YAML with `steps:` and a list of them.")
        data["steps"].append({"expect": "true"})
        return parse(json.dumps(data, default=str, ensure_ascii=False), "The playtest")
