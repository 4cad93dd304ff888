"""A project's revisions: reading them, adding one, and undoing one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from core.config import CONFIG_FILE
from services import live
from services.accounts.models import User
from services.audit import log as audit
from services.projects.access import project_for, shown_to
from services.projects.models import Project, Role
from services.projects.verifications import queue_verification
from workspace.errors import BadInput
from workspace.git import archive
from workspace.git.remote_content import FILLED_IN
from workspace.git.repository import Conflict, Revision, merge
from workspace.git.tree import Tree

REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40})", re.MULTILINE)
REVISIONS_SEARCHED = 500


def revisions(user: User, project_id: int, offset: int = 0, limit: int = 50) -> list[Revision]:
    project = project_for(user, project_id)
    return project.repository.history(project.head, project.root, offset, limit)


def reverted_revisions(project: Project) -> set[str]:
    """Those that a recent revision undoes, unless that was undone in its turn."""
    reverted: set[str] = set()
    for revision in project.repository.history(project.head, limit=REVISIONS_SEARCHED):
        if revision.id not in reverted:
            reverted.update(REVERTS.findall(revision.message))
    return reverted


def revision_zip(user: User, project_id: int, revision: str = "") -> tuple[str, Iterator[bytes]]:
    """The commit's id, and a zip of the game at that commit."""
    project = project_for(user, project_id)
    commit = project.repository.resolve(revision, project.head) if revision else project.head
    return commit, archive.zip_chunks(shown_to(user, project, project.tree_at(commit)), "")


@contextmanager
def locked_project(project_id: int) -> Iterator[Project]:
    """Whoever also needs a task's lock takes that first."""
    with transaction.atomic(savepoint=False):
        yield Project.objects.select_for_update(no_key=True).get(id=project_id)


def advance_head(project: Project, tree: Tree, message: str, author: User) -> str:
    """Adds a revision to a project that the caller has locked, and that tracks no remote."""
    commit = project.repository.commit(
        tree, parent=project.head, root=project.root, message=message, author=author.username
    )
    move_head(project, commit)
    return commit


def move_head(project: Project, commit: str) -> None:
    project.flush(commit, known=project.head)
    if project.tree_at(commit).file(CONFIG_FILE) != project.tree_at(project.head).file(CONFIG_FILE):
        project.previews.update(files="")  # Their builds may hold what is now hidden.
    project.head = commit
    project.save(update_fields=["head"])
    live.announce(f"project.{project.id}")


class Undoing(NamedTuple):
    commit: str
    tree: Tree
    """The head without that revision."""
    message: str


def undoing(project: Project, revision: str) -> Undoing:
    commit = project.repository.resolve(revision, project.head)
    undone = project.repository.history(commit, "", 0, 1)[0]
    if undone.parent is None or undone.message.startswith(FILLED_IN):
        raise BadInput(_("The first revision cannot be reverted."))
    head = project.tree_at(project.head)
    try:
        tree = merge(project.tree_at(commit), head, project.tree_at(undone.parent))
    except Conflict as conflict:
        problem = _("Nothing was reverted: a later revision changed the same part of %s.")
        raise BadInput(problem % ", ".join(conflict.paths)) from None
    if tree.id == head.id:
        raise BadInput(_("Nothing of that revision is left to revert."))
    return Undoing(commit, tree, f'Revert "{undone.subject}"\n\nThis reverts commit {commit}.')


def revert(user: User, project_id: int, revision: str) -> str:
    """Undoes one revision with a new one. It may bring a fault back, so no verdict can bar it.

    Views call `services.delivery.to_remote.revert`, which comes here if no remote is tracked.
    """
    project_for(user, project_id, Role.MAINTAINER)
    with locked_project(project_id) as project:
        commit, tree, message = undoing(project, revision)
        advance_head(project, tree, message, user)
        subject = message.partition("\n")[0]
        audit.record(user, "project.reverted", subject, project, undone=commit, commit=project.head)
        queue_verification(project, project.head)
        return project.head
