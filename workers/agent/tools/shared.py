"""The tools of `core.tools`, on a task's working tree. The agent knows each by its class here."""

from copy import deepcopy
from functools import partial

from core import tools
from core.judge.verifier import Verifier
from services.tasks.chat import images
from services.tasks.models import Task
from services.tasks.review.scope import attached_file
from services.tasks.setup import is_played
from workers.agent.tools.base import Outcome, SandboxTool


class SharedTool(tools.GameTool, SandboxTool):
    @classmethod
    def is_offered(cls, task: Task) -> bool:
        return not cls.needs_play or is_played(task.project.game_engine)

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        # Each state has its own role, so a reviewer does not start where the implementer stopped.
        memory = deepcopy(task.tool_memory.get(task.state, {}))
        attached = partial(attached_file, task)
        context = tools.Context(verifier, task.working_tree, memory, attached, task.base_tree)
        text, screenshots = self.answer(context)

        def remember(task: Task) -> None:
            task.tool_memory = task.tool_memory | {task.state: memory}

        return Outcome(text, images=list(map(images.screenshot, screenshots)), effect=remember)


class Lookup(tools.LookUp, SharedTool):
    pass


class Game(tools.Game, SharedTool):
    pass
