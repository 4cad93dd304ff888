"""A task's edits reach the disk for sure only in a candidate. A power cut can take later ones."""

from services.tasks.events import record
from services.tasks.lifecycle import tell
from services.tasks.models import Task
from services.tasks.review.scope import fit_to_plan
from services.tasks.states import State
from workspace.git import durability
from workspace.messages import say


def recover_edits(task: Task) -> None:
    """Goes back to the last candidate, or else to the plan, if the edits cannot be read."""
    git, base = task.project.repository.git, task.base_tree.id
    if durability.survived(git, task.tree, known=base):
        return
    candidate = task.candidates.filter(base_commit=task.base_commit).last()
    task.tree = candidate.tree if candidate else base
    if plan := task.approved_plan:
        task.tree = fit_to_plan(task, plan).id
    since = "since you last called finish" if candidate else "so far"
    tell(task, State.EDITING, f"A power cut took your edits {since}. Make them again.")
    text = say("edits-lost", "A power cut took the latest edits. The agent makes them again.")
    record(task, "notice", text=text)
