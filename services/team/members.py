"""Who belongs to a project, and in which role."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.audit import log as audit
from services.errors import first_of
from services.projects.access import project_for, require_whole_account
from services.projects.models import Membership, Role
from services.team.people import changing_people, keep_a_maintainer, username_for
from workspace.errors import BadInput


def members_of(user: User, project_id: int) -> QuerySet[Membership]:
    members = project_for(user, project_id).memberships.select_related("user")
    return members.order_by("-role", "user__username")


def set_member(user: User, project_id: int, username: str, role: Role) -> Membership:
    """Adds someone who has an account, or changes their role."""
    with changing_people(user):
        project = project_for(user, project_id, Role.MAINTAINER)
        username = username_for(username)
        person = User.objects.filter(username=username, is_active=True).first()
        if person is None:
            message = _("Nobody is called “%s”. An administrator can invite them.")
            raise BadInput(message % username)
        current = project.memberships.filter(user=person)
        before = current.first()
        if role < Role.MAINTAINER:
            keep_a_maintainer(current)
        member, _new = project.memberships.update_or_create(user=person, defaults={"role": role})
        if before is None:
            audit.record(user, "member.added", username, project, role=role.name.lower())
        elif before.role != role:
            roles = audit.change(Role(before.role).name.lower(), role.name.lower())
            audit.record(user, "member.changed", username, project, role=roles)
    return member


def remove_member(user: User, project_id: int, username: str) -> None:
    """Anyone may leave. Their tokens for this project end, and their others lose sight of it."""
    with changing_people(user):
        username = username_for(username)
        leaves = username == user.username
        project = project_for(user, project_id, Role.VIEWER if leaves else Role.MAINTAINER)
        if leaves:
            require_whole_account(user)
        current = project.memberships.filter(user__username=username)
        member = first_of(current, _("There is no such member."))
        keep_a_maintainer(current)
        member.user.tokens.filter(project=project).delete()
        member.delete()
        audit.record(user, "member.removed", username, project)
