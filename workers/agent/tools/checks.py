"""Running the host's checks on the task's work."""

from dataclasses import replace
from typing import ClassVar

from core.judge.comparison import Comparison
from core.judge.reports import as_text
from core.judge.verifier import Verifier
from services.tasks.models import Task
from services.tasks.review import candidates
from workers.agent.tools.base import Outcome, SandboxTool
from workers.verification import judge, verify_base


class Verify(SandboxTool):
    """Checks the project as it now stands in the real engine, and lists what it finds."""

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        return self._check(task, verifier)[0]

    def _check(self, task: Task, verifier: Verifier) -> tuple[Outcome, Comparison | None]:
        if task.tree == task.base_tree.id:
            return Outcome(as_text(verify_base(task, verifier).verdict, tree=task.base_tree)), None
        _, after, comparison, _ = judge(task, verifier)
        # Keeping the engine's own files makes this very verdict the one that `finish` gets.
        completed = task.project.repository.tree(after.tree)

        def effect(task: Task) -> None:
            task.tree = completed.id
            task.gate = comparison.gate and comparison.gate.model_dump(mode="json")

        return Outcome(as_text(after.verdict, comparison, completed), effect=effect), comparison


class VerifyAndFinish(Verify):
    """Checks the project as it now stands in the real engine, and lists what it finds."""

    known_as: ClassVar[str] = "verify"

    summary: str = ""
    """Finishes with this, if all is well."""

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        checked, comparison = self._check(task, verifier)
        if not self.summary.strip():
            return checked
        if not (comparison and _leaves_nothing_to_mend(comparison)):
            return replace(checked, text=f"{checked.text}\nNot submitted. Mend it, or call finish.")

        def effect(task: Task) -> None:
            if checked.effect:
                checked.effect(task)
            candidates.submit(task, self.summary)

        return Outcome(f"{checked.text}\nSubmitted.", effect=effect, ends_turn=True)


def _leaves_nothing_to_mend(comparison: Comparison) -> bool:
    return comparison.status == "passed" and not (comparison.added or comparison.regressions)
