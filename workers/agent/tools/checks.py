"""Running the host's checks on the task's work."""

from core.judge.reports import as_text
from core.judge.verifier import Verifier
from services.tasks.models import Task
from workers.agent.tools.base import Outcome, SandboxTool
from workers.verification import judge, verify_base


class Verify(SandboxTool):
    """Checks the project as it now stands in the real engine, and lists what it finds."""

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        if task.tree == task.base_tree.id:
            return Outcome(as_text(verify_base(task, verifier).verdict, tree=task.base_tree))
        _, after, comparison, _ = judge(task, verifier)
        # Keeping the engine's own files makes this very verdict the one that `finish` gets.
        completed = task.project.repository.tree(after.tree)

        def effect(task: Task) -> None:
            task.tree = completed.id
            task.gate = comparison.gate and comparison.gate.model_dump(mode="json")

        return Outcome(as_text(after.verdict, comparison, completed), effect=effect)
