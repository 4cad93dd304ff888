"""Who may see, steer and approve a task."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import Forbidden, first_of
from services.projects.access import require_role, role_of, visible_projects
from services.projects.models import Project, Role
from services.tasks.models import ApprovalMode, Task


def visible_tasks(user: User) -> QuerySet[Task]:
    return Task.objects.filter(project__in=visible_projects(user)).select_related(
        "project", "author"
    )


def task_for(user: User, task_id: int) -> Task:
    return first_of(visible_tasks(user).filter(id=task_id), _("There is no such task."))


def require_steering(user: User, task: Task) -> None:
    """Stopping, continuing, discarding and feedback: for the author, and for those who approve."""
    own = task.author_id == user.id
    require_role(user, task.project, Role.DEVELOPER if own else Role(task.project.approver_role))


def require_approving(user: User, task: Task) -> None:
    require_role(user, task.project, Role(task.project.approver_role))
    if task.author_id == user.id and not task.project.allow_self_approval:
        raise Forbidden(_("In this project, someone other than the requester has to approve."))


def may_choose_auto(user: User, project: Project) -> bool:
    """Auto approval saves the requester's own clicks. It gives no right that they lack."""
    return (
        project.allow_auto_approval
        and project.allow_self_approval
        and (role_of(user, project) or 0) >= project.approver_role
    )


def approves_itself(task: Task) -> bool:
    """Asked at each approval, since the policy or the author's role may have changed."""
    return task.approval == ApprovalMode.AUTO and may_choose_auto(task.author, task.project)
