"""Keeping a project in step with the folder that it follows.

The head is what the folder last sent, plus the revisions that were made here and that the folder
has not collected. So each snapshot rebases those revisions, and the rest of Playproof sees only a
head that has moved.
"""

from collections.abc import Mapping
from itertools import takewhile
from typing import Literal, NamedTuple

from django.db import transaction

from core.engines.merging import merge_changes
from services.accounts.models import User
from services.projects import snapshots
from services.projects.access import project_for
from services.projects.folders import link_folder, own_folder, why_not_following
from services.projects.history import REVISIONS_SEARCHED, advance_head, locked_project
from services.projects.models import FollowedFolder, Project, Role, Verification
from services.projects.verifications import latest_verification_of, verify_snapshot
from services.tasks.changes import reopen_revision
from services.tasks.models import Task
from services.tasks.states import State
from workspace.errors import BadInput
from workspace.git.repository import Conflict, Revision
from workspace.git.tree import File, Tree

NAMED_FILES = 3


class Offer(NamedTuple):
    """What it takes to bring the folder from `before`, which it last sent, to the head."""

    state: Literal["nothing", "checking", "ready", "breaks"]
    revisions: list[Revision]
    head: str
    before: Tree
    after: Tree


def take_snapshot(
    user: User, project_id: int, files: Mapping[str, File], key: str
) -> snapshots.Outcome:
    outcome = snapshots.take_snapshot(user, project_id, files)
    if outcome.snapshot and key:
        with locked_project(project_id) as project:
            if folder := own_folder(user, project, key):
                _follow(user, folder, project.repository.tree(outcome.snapshot))
    return outcome


def start_following(user: User, project_id: int, key: str, snapshot_id: str) -> None:
    """What the project gained since it last had a folder, or was imported, is offered to it."""
    project_for(user, project_id, Role.MAINTAINER)
    snapshot = snapshots.snapshot_for(user, project_id, snapshot_id)
    with transaction.atomic(), locked_project(project_id) as project:
        if reason := why_not_following(project):
            raise BadInput(reason)
        earlier = FollowedFolder.objects.filter(project=project).first()
        folder = link_folder(user, project, key)
        if earlier:
            folder.tree, folder.head, folder.carried = earlier.tree, earlier.head, earlier.carried
        else:
            folder.head = _nearest_revision(project, snapshot)
            folder.tree = project.tree_at(folder.head).id
        folder.save()
        _follow(user, folder, snapshot)


def offer_for(user: User, project_id: int, key: str) -> Offer | None:
    """None unless the project follows this folder."""
    project_for(user, project_id, Role.DEVELOPER)
    with locked_project(project_id) as project:
        folder = own_folder(user, project, key)
    if folder is None:
        return None
    before, after = project.repository.tree(folder.tree), project.tree_at(project.head)
    if not (revisions := uncollected(folder)):
        return Offer("nothing", [], project.head, before, before)
    state = _fit(project, before, after) if folder.carried else "ready"
    return Offer(state, revisions, project.head, before, after)


def confirm_collected(user: User, project_id: int, key: str, revision: str, snapshot: str) -> None:
    """Does nothing if a later snapshot has come, since that says better what the folder holds."""
    project_for(user, project_id, Role.DEVELOPER)
    with locked_project(project_id) as project:
        folder, repository = own_folder(user, project, key), project.repository
        if folder and folder.tree == snapshot:
            commit = repository.resolve(revision, project.head)
            if repository.reaches(commit, folder.head):
                folder.tree, folder.head, folder.carried = project.tree_at(commit).id, commit, []
                folder.save()


def uncollected(folder: FollowedFolder) -> list[Revision]:
    """Oldest first."""
    project, history = folder.project, folder.project.repository.history
    if project.tree_at(project.head).id == folder.tree:
        return []
    recent = history(project.head, limit=REVISIONS_SEARCHED)
    since = list(takewhile(lambda revision: revision.id != folder.head, recent))
    return [*(history(commit, limit=1)[0] for commit in folder.carried), *reversed(since)]


def _follow(user: User, folder: FollowedFolder, snapshot: Tree) -> None:
    project = folder.project
    if snapshot.id == folder.tree:
        return
    before, head = project.repository.tree(folder.tree), project.tree_at(project.head)
    waiting = uncollected(folder)
    clashing: list[tuple[Revision, list[str]]] = []
    try:
        tree = merge_changes(project.game_engine, before, head, snapshot).tree
    except Conflict:
        tree = snapshot
        for revision in list(waiting):
            base = project.tree_at(revision.parent or revision.id)
            try:
                tree = merge_changes(
                    project.game_engine, base, project.tree_at(revision.id), tree
                ).tree
            except Conflict as conflict:
                waiting.remove(revision)
                clashing.append((revision, list(conflict.paths)))
    if tree.id != head.id:
        advance_head(project, tree, _message(project, before, snapshot), user)
    folder.tree, folder.head = snapshot.id, project.head
    folder.carried = [revision.id for revision in waiting if tree.id != snapshot.id]
    folder.save()
    for revision, paths in clashing:
        reopen_revision(user, project, revision, paths)
    if folder.carried:  # Nobody has seen those revisions together with the folder's new edits.
        for side in (tree, snapshot):
            if not latest_verification_of(project, side):
                verify_snapshot(user, project.id, side)


def _fit(project: Project, alone: Tree, merged: Tree) -> Literal["checking", "ready", "breaks"]:
    before, after = (latest_verification_of(project, side) for side in (alone, merged))
    if any(one and one.status == Verification.Status.QUEUED for one in (before, after)):
        return "checking"
    return "breaks" if _faults(after) - _faults(before) else "ready"


def _faults(verification: Verification | None) -> set[object]:
    if not (verification and verification.data):
        return set()
    return {(error.file, error.fault) for error in verification.verdict.errors}


def _message(project: Project, before: Tree, snapshot: Tree) -> str:
    collected = Task.objects.filter(project=project, tree=snapshot.id, state=State.APPLIED)
    if (task := collected.last()) and task.candidate and task.base_tree.id == before.id:
        return task.candidate.commit_message
    paths = [change.path for change in snapshot.changes_from(before)]
    more = f" and {len(paths) - NAMED_FILES} more" * (len(paths) > NAMED_FILES)
    return f"From the folder: {', '.join(paths[:NAMED_FILES])}{more}"


def _nearest_revision(project: Project, snapshot: Tree) -> str:
    """The one that the folder most likely grew from: it differs in the fewest files."""

    def distance(revision: Revision) -> int:
        return len(snapshot.changes_from(project.tree_at(revision.id)))

    # Of equals the oldest, so that a doubtful change is offered and not dropped.
    history = project.repository.history(project.head, limit=REVISIONS_SEARCHED)
    return min(reversed(history), key=distance).id
