"""Trying the game before committing to anything."""

from core.judge.tryout import playtest_from, tried
from core.judge.verifier import Verifier
from core.play.playtest import FOLDER
from services.providers.transcript import Image
from services.tasks.models import Task
from services.tasks.review.scope import attached_file
from services.tasks.setup import is_played
from workers.agent.tools.base import Outcome, SandboxTool


class Play(SandboxTool):
    """Plays the project as it now stands, and saves nothing. `remember` steps show live values,
    and `screenshot` steps show the screen."""

    playtest: str
    """A playtest's path, or its YAML (no `expect` is needed)."""

    @classmethod
    def is_offered(cls, task: Task) -> bool:
        return is_played(task.project.game_engine)

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        playtest, tree = playtest_from(self.playtest, task.working_tree), task.working_tree
        # A player's save can be tried before any plan has put it in the project.
        saves = {
            f"{FOLDER}saves/attached-{number}": (place, content)
            for number, (place, source) in enumerate(playtest.files.items())
            if (content := attached_file(task, source)) is not None
        }
        tree = tree.with_files({path: content for path, (_, content) in saves.items()})
        files = playtest.files | {place: path for path, (place, _) in saves.items()}
        playtest = playtest.model_copy(update={"files": files})
        text, screenshots = tried(verifier, tree, playtest)
        images = [Image(media_type="image/png", data=png) for png in screenshots]
        return Outcome(text, images=images)
