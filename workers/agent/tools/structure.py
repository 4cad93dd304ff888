"""An engine's own ways to edit by structure, such as a scene's nodes, held to the plan."""

from sandbox.engines.editors import Editor
from sandbox.errors import BadInput
from sandbox.verifier import Verifier
from services.tasks import scope
from services.tasks.models import Task
from workers.agent.tools.base import Outcome, SandboxTool
from workers.agent.tools.editing import writable, written


class StructuralEdit(SandboxTool):
    editor: Editor

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        edited = verifier.use(
            task.working_tree, lambda session, shown: self.editor.apply(shown, session)
        )
        refusals = []
        for path in edited.files:
            try:
                writable(task, path)
            except scope.OutOfScope as refusal:
                refusals.append(refusal)
        if refusals and len(refusals) == len(edited.files):
            raise refusals[0]
        if refusals:
            # The model could not know that the edit would reach these, so it has broken no rule.
            reasons = " ".join(map(str, refusals))
            raise BadInput(f"Nothing was changed, as the edit reaches further. {reasons}")
        return written(task, edited.files, edited.note)
