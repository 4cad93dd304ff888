"""Files that a person puts forward themselves. They need a verdict and a yes, but no model."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from django.db import transaction
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import Forbidden
from services.projects.access import project_for
from services.projects.models import Project, Role
from services.projects.snapshots import commit_snapshot
from services.tasks.access import require_approving
from services.tasks.events import record
from services.tasks.lifecycle import block, locked, log
from services.tasks.models import ApprovalMode, Kind, Task
from services.tasks.requests import title_of
from services.tasks.review import candidates
from services.tasks.review.approvals import clean_text, decide
from services.tasks.review.scope import clean_scope
from services.tasks.states import State
from workspace import paths
from workspace.errors import BadInput
from workspace.git.repository import Revision
from workspace.git.tree import Tree
from workspace.messages import say


def propose_change(
    user: User,
    project_id: int,
    title: str,
    files: Mapping[str, bytes | None],
    *,
    by_host: bool = False,
    snapshot: Tree | None = None,
) -> Task:
    """Its plan is exactly these files, so a change that fails can still be handed to the agent.

    `by_host`: Playproof itself wrote them, so they may be its settings, which no plan can name.
    With a `snapshot` the change is for that folder.
    """
    project = project_for(user, project_id, Role.DEVELOPER)
    title = clean_text(title, _("The request"))
    files = {paths.clean_path(path): content for path, content in files.items()}
    base_commit = commit_snapshot(project, snapshot, user) if snapshot else project.head
    draft = _draft(user, project, title, base_commit)
    draft.folder_commit = base_commit if snapshot else ""
    if not by_host:
        clean_scope(draft, list(files), {})
    tree = draft.base_tree.with_files(files)
    paths.refuse_case_clashes(files)
    for path in files:
        paths.check_room_for(draft.base_tree, path)
    if tree.id == draft.base_tree.id:
        raise BadInput(_("The project already holds exactly these files."))
    draft.tree = tree.id
    with _opened(draft, list(files)) as task:
        candidates.submit(task, title)
    return task


def reopen_revision(user: User, project: Project, revision: Revision, conflicts: list[str]) -> Task:
    """Keeps a revision that no longer fits the head as a blocked task, for the agent to redo."""
    draft = _draft(user, project, revision.message, revision.parent or revision.id)
    tree = project.tree_at(revision.id)
    draft.tree, draft.conflicts = tree.id, conflicts
    draft.follows = project.tasks.filter(applied_commit=revision.id).first()
    with _opened(draft, [change.path for change in tree.changes_from(draft.base_tree)]) as task:
        reason = say(
            "folder-conflict",
            "This was accepted, but the folder changed {paths} before collecting it, so the "
            "project went on without it. Continue to have it redone, or discard it.",
            paths=", ".join(conflicts),
        )
        block(task, reason, resume_at=State.EDITING)
    return task


def _draft(user: User, project: Project, request: str, base_commit: str) -> Task:
    return Task(
        project=project,
        author=user,
        kind=Kind.CHANGE,
        title=title_of(request),
        request=request,
        approval=ApprovalMode.MANUAL,
        base_commit=base_commit,
    )


@contextmanager
def _opened(draft: Task, files: list[str]) -> Iterator[Task]:
    user = draft.author
    with transaction.atomic():
        draft.save()
        with locked(draft.id) as task:
            record(task, "request", author=user.username, text=task.request)
            log(user, "task.created", task, kind=task.kind)
            plan = task.plans.create(number=1, summary=task.request, files=files)
            with suppress(Forbidden):  # Then someone else is asked, if it ever comes to the agent.
                require_approving(user, task)
                decide(task, plan, user, approved=True)
            yield task
