"""The tasks that wait for one person: those that the project's policy lets them move on."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from services.accounts.models import User
from services.projects.access import is_administrator, visible_projects
from services.projects.models import Membership, Role
from services.tasks import blocked
from services.tasks.access import visible_tasks
from services.tasks.models import Candidate, Task
from services.tasks.review.second_person import acceptances
from services.tasks.states import AWAITING, State

FOR_APPROVERS = AWAITING - {State.AWAITING_BRIEF}
FOR_AUTHOR = {State.AWAITING_BRIEF, State.BLOCKED}
NEEDS_A_PERSON = {*FOR_APPROVERS, *FOR_AUTHOR, State.ACCEPTED, State.AWAITING_MERGE}


def steerable_by(user: User) -> QuerySet[Task]:
    """`require_steering`, for many tasks at once."""
    own, develops, _maintains, approver = _standing(user)
    return Task.objects.filter((own & develops) | approver)


def waiting_for(user: User) -> QuerySet[Task]:
    own, develops, maintains, approver = _standing(user)
    author_develops = Membership.objects.filter(
        project=OuterRef("project"), user=OuterRef("author"), role__gte=Role.DEVELOPER
    )
    author_is_here = Q(author__is_active=True) & (
        Q(author__is_superuser=True) | Q(Exists(author_develops))
    )
    may_approve = approver & (~own | Q(project__allow_self_approval=True))
    seconds = _accepted() & ~_accepted(user=user) & (approver | (own & develops))
    wanted = (
        (
            Q(state__in=FOR_APPROVERS)
            & may_approve
            & ~_accepted()
            & (maintains | ~_offers_unverified_change())
        )
        | seconds
        | (Q(state__in=FOR_AUTHOR) & ((own & develops) | (approver & ~author_is_here)))
        | (Q(state=State.ACCEPTED) & own & develops)
        | (blocked.by(blocked.PROJECT_LIMIT) & maintains)
    )
    if is_administrator(user):
        wanted |= blocked.by(blocked.INSTALL_LIMIT | blocked.MODEL_SETTINGS)
    return visible_tasks(user).filter(wanted, state__in=NEEDS_A_PERSON)


def _standing(user: User) -> tuple[Q, Q, Q, Q]:
    develops = Q(project__in=visible_projects(user, Role.DEVELOPER))
    maintains = Q(project__in=visible_projects(user, Role.MAINTAINER))
    approver = maintains | (develops & Q(project__approver_role=Role.DEVELOPER))
    return Q(author=user), develops, maintains, approver


def _offers_unverified_change() -> Q:
    newer = Candidate.objects.filter(task=OuterRef("task"), number__gt=OuterRef("number"))
    latest = Candidate.objects.filter(~Exists(newer), task=OuterRef("id"))
    unverified = latest.filter(comparison_data__status="unverified")
    return Q(Exists(unverified), state=State.AWAITING_ACCEPTANCE)


def _accepted(**by: User) -> Q:
    """The change on offer has a first yes, and waits for a second."""
    newer = Candidate.objects.filter(task=OuterRef("task"), number__gt=OuterRef("number"))
    yes = acceptances().filter(~Exists(newer), task=OuterRef("id"), **by)
    return Q(Exists(yes), state=State.AWAITING_ACCEPTANCE, project__allow_self_approval=False)
