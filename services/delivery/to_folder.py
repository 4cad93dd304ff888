"""Offering an accepted change to the folder that it was made for, whose owner collects it."""

from django.utils.translation import gettext as _

from core.version import verifier_version
from services.accounts.models import User
from services.errors import Forbidden, OutOfDate
from services.jobs.queue import Claim
from services.projects.access import require_role
from services.projects.models import Role
from services.projects.snapshots import commit_snapshot
from services.tasks.access import task_for
from services.tasks.lifecycle import (
    claimed_with_project,
    locked,
    locked_for,
    move,
)
from services.tasks.models import Task
from services.tasks.rebase import is_deliverable
from services.tasks.review.approvals import require_state
from services.tasks.states import State
from workspace.git.tree import Change, Tree


def deliver(claim: Claim, task: Task, identity: tuple[str, str]) -> None:
    with claimed_with_project(claim) as task:
        if is_deliverable(task, identity):
            move(task, State.ACCEPTED)


def offer_to_folder(user: User, task_id: int, snapshot: Tree) -> Task:
    """Fits an accepted change to the folder as it is now. Collect it once it is accepted again."""
    with locked_for(user, task_id, _require_collector) as task:
        task.folder_commit = commit_snapshot(task.project, snapshot, user)
        move(task, State.LANDING)
    return task


def changes_for_folder(user: User, task_id: int) -> list[Change]:
    task = task_for(user, task_id)
    _require_collector(user, task)
    candidate = task.candidates.latest("number")
    if not candidate.verification or candidate.verification.verifier != verifier_version():
        raise OutOfDate(_("The verdict is stale. Send a snapshot to have it verified again."))
    before, after = candidate.trees
    return after.changes_from(before)


def confirm_collected(user: User, task_id: int) -> Task:
    with locked(task_for(user, task_id).id) as task:
        if task.state != State.APPLIED:
            _require_collector(user, task)
            move(task, State.APPLIED)
    return task


def _require_collector(user: User, task: Task) -> None:
    require_role(user, task.project, Role.DEVELOPER)
    if task.author_id != user.id:
        raise Forbidden(_("Only the person whose folder it is can collect this change."))
    require_state(task, State.ACCEPTED)
