"""Applying an accepted change to the project's own head."""

from services.jobs.queue import Claim, NotYet
from services.projects.history import advance_head
from services.remotes.tracked_branch import remote_of
from services.tasks.lifecycle import claimed_with_project, move
from services.tasks.models import Task
from services.tasks.rebase import is_deliverable
from services.tasks.states import State


def deliver(claim: Claim, task: Task, identity: tuple[str, str]) -> None:
    with claimed_with_project(claim) as task:
        if remote_of(task.project_id):
            raise NotYet(0)  # It is tracked since a moment ago, so the job starts over.
        if is_deliverable(task, identity):
            candidate = task.candidates.latest("number")
            _before, after = candidate.trees
            task.applied_commit = advance_head(
                task.project, after, candidate.commit_message, task.author
            )
            move(task, State.APPLIED)
