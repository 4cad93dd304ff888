"""An engine's own ways to edit by structure, such as a scene's nodes, held to the plan."""

from core.engines.editors import Editor
from core.judge.verifier import Verifier
from services.tasks.models import Task
from workers.agent.tools.base import Outcome, SandboxTool
from workers.agent.tools.file_edits import creatable, written


class StructuralEdit(SandboxTool):
    editor: Editor

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        edited = verifier.use(
            task.working_tree, lambda session, shown: self.editor.apply(shown, session)
        )
        files = {creatable(task, path): content for path, content in edited.files.items()}
        return written(task, files, edited.note)
