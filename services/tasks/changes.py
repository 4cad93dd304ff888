"""Files that a person puts forward themselves. They need a verdict and a yes, but no model."""

from collections.abc import Mapping
from contextlib import suppress

from django.db import transaction
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import Forbidden
from services.projects.access import project_for
from services.projects.models import Role
from services.tasks.access import require_approving
from services.tasks.events import record
from services.tasks.lifecycle import locked, log
from services.tasks.models import ApprovalMode, Kind, Task
from services.tasks.requests import title_of
from services.tasks.review import candidates
from services.tasks.review.approvals import clean_text, decide
from services.tasks.review.scope import clean_scope
from workspace import paths
from workspace.errors import BadInput


def propose_change(
    user: User,
    project_id: int,
    title: str,
    files: Mapping[str, bytes | None],
    *,
    by_host: bool = False,
) -> Task:
    """Its plan is exactly these files, so a change that fails can still be handed to the agent.

    `by_host`: Playproof itself wrote them, so they may be its settings, which no plan can name.
    """
    project = project_for(user, project_id, Role.DEVELOPER)
    title = clean_text(title, _("The request"))
    files = {paths.clean_path(path): content for path, content in files.items()}
    draft = Task(
        project=project,
        author=user,
        kind=Kind.CHANGE,
        title=title_of(title),
        request=title,
        approval=ApprovalMode.MANUAL,
        base_commit=project.head,
    )
    if not by_host:
        clean_scope(draft, list(files), {})
    tree = draft.base_tree.with_files(files)
    paths.refuse_case_clashes(files)
    for path in files:
        paths.check_room_for(draft.base_tree, path)
    if tree.id == draft.base_tree.id:
        raise BadInput(_("The project already holds exactly these files."))
    draft.tree = tree.id
    with transaction.atomic():
        draft.save()
        with locked(draft.id) as task:
            record(task, "request", author=user.username, text=title)
            log(user, "task.created", task, kind=task.kind)
            plan = task.plans.create(number=1, summary=title, files=list(files))
            with suppress(Forbidden):  # Then someone else is asked, if it ever comes to the agent.
                require_approving(user, task)
                decide(task, plan, user, approved=True)
            candidates.submit(task, title)
    return task
