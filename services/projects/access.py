"""The one permission check. A project that is hidden looks the same as one that is missing."""

from collections.abc import Collection

from django.db.models import Exists, Q, QuerySet
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import Forbidden, NotFound
from services.projects.models import Membership, Project, Role


def visible_projects(user: User) -> QuerySet[Project]:
    if not user.is_active:
        return Project.objects.none()
    if user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(memberships__user=user)


def viewers_among(project_id: int, user_ids: Collection[int]) -> QuerySet[User]:
    """`visible_projects` from the other side, for asking about many people at once."""
    members = Membership.objects.filter(project=project_id).values("user")
    return User.objects.filter(
        Exists(Project.objects.filter(id=project_id)),
        Q(is_superuser=True) | Q(id__in=members),
        id__in=user_ids,
        is_active=True,
    )


def role_of(user: User, project: Project) -> Role | None:
    if not user.is_active:
        return None
    if user.is_superuser:
        return Role.MAINTAINER
    membership = Membership.objects.filter(user=user, project=project).first()
    return Role(membership.role) if membership else None


def require_role(user: User, project: Project, needed: Role) -> None:
    role = role_of(user, project)
    if role is None:
        raise NotFound(_("There is no such project."))
    if role < needed:
        raise Forbidden(_("This takes the role “%s” in the project.") % needed.label)


def project_for(user: User, project_id: int, needed: Role = Role.VIEWER) -> Project:
    project = Project.objects.filter(id=project_id).first()
    if project is None:
        raise NotFound(_("There is no such project."))
    require_role(user, project, needed)
    return project


def require_administrator(user: User) -> None:
    if not (user.is_active and user.is_superuser):
        raise Forbidden(_("Only an administrator may do this."))
