"""Accepting a change in a project that asks for two people behind each.

The requester is one of them, and whoever accepts is the other. But an approver who has told the
agent what to do may be accepting their own wish, which the requester never saw. Their yes is then
only the first, and the requester or another approver gives the second.
"""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import Forbidden
from services.projects.access import require_role
from services.projects.models import Role
from services.tasks.access import require_approving
from services.tasks.lifecycle import move
from services.tasks.models import Approval, Candidate, Task
from services.tasks.review.approvals import decide
from services.tasks.states import State
from workspace.messages import say


def require_accepting(user: User, task: Task) -> None:
    first = None if task.project.allow_self_approval else first_yes(task)
    if first and first.user_id == user.id:
        raise Forbidden(_("You have accepted this. One more person has to."))
    if first and task.author_id == user.id:
        require_role(user, task.project, Role.DEVELOPER)
    else:
        require_approving(user, task)


def say_yes(user: User, task: Task, candidate: Candidate, comment: str) -> None:
    is_enough = task.project.allow_self_approval or first_yes(task) or not _has_steered(user, task)
    decide(task, candidate, user, approved=True, comment=comment, final=bool(is_enough))
    if is_enough:
        move(task, State.LANDING)
        return
    reason = say(
        "second-yes-needed",
        "{name} has accepted it, but also told the agent what to do. So the requester or another "
        "approver has to accept it too.",
        name=user.username,
    )
    move(task, State.AWAITING_ACCEPTANCE, reason)


def first_yes(task: Task) -> Approval | None:
    if task.state != State.AWAITING_ACCEPTANCE or not (candidate := task.candidate):
        return None
    return acceptances().filter(task=task, number=candidate.number).first()


def acceptances() -> QuerySet[Approval]:
    return Approval.objects.filter(subject="candidate", approved=True, user__isnull=False)


def _has_steered(user: User, task: Task) -> bool:
    feedback = task.approvals.filter(~Q(comment=""), user=user, approved=False)
    messages = task.events.filter(kind="message", data__author=user.username)
    return feedback.exists() or messages.exists()
