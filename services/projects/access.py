"""The one permission check, for roles and for tokens' scopes alike.

A project that is hidden looks the same as one that is missing.
"""

from collections.abc import Collection

from django.db.models import Exists, Q, QuerySet
from django.utils.translation import gettext as _

from core.config import CONFIG_FILE
from services.accounts.models import Scope, User
from services.errors import Forbidden, NotFound, first_of
from services.projects.models import Membership, Project, Role
from workspace.git.tree import Tree
from workspace.paths import visible

HIGHEST_ROLE: dict[str, Role] = {
    Scope.READ: Role.VIEWER,
    Scope.WRITE: Role.DEVELOPER,
    Scope.MAINTAIN: Role.MAINTAINER,
    Scope.FULL: Role.MAINTAINER,
}


def visible_projects(user: User, needed: Role = Role.VIEWER) -> QuerySet[Project]:
    if _highest_role(user) < needed:
        return Project.objects.none()
    projects = Project.objects.all()
    if only := _only_project(user):
        projects = projects.filter(id=only)
    if user.is_superuser:
        return projects
    return projects.filter(memberships__user=user, memberships__role__gte=needed)


def members_among(project_id: int, user_ids: Collection[int], needed: Role) -> QuerySet[User]:
    """`visible_projects` from the other side, for asking about many people at once."""
    members = Membership.objects.filter(project=project_id, role__gte=needed).values("user")
    return User.objects.filter(
        Exists(Project.objects.filter(id=project_id)),
        Q(is_superuser=True) | Q(id__in=members),
        id__in=user_ids,
        is_active=True,
    )


def role_of(user: User, project: Project) -> Role | None:
    highest = _highest_role(user)
    if not highest or _only_project(user) not in (None, project.id):
        return None
    if user.is_superuser:
        return Role(highest)
    membership = Membership.objects.filter(user=user, project=project).first()
    return Role(min(membership.role, highest)) if membership else None


def require_role(user: User, project: Project, needed: Role) -> None:
    role = role_of(user, project)
    if role is None:
        raise NotFound(_("There is no such project."))
    if _highest_role(user) < needed:
        raise _beyond_scope()
    if role < needed:
        raise Forbidden(_("This takes the role “%s” in the project.") % needed.label)


def project_for(user: User, project_id: int, needed: Role = Role.VIEWER) -> Project:
    project = first_of(Project.objects.filter(id=project_id), _("There is no such project."))
    require_role(user, project, needed)
    return project


def shown_to(user: User, project: Project, tree: Tree) -> Tree:
    """A viewer gets no secret or hidden file, not even from before the project hid it."""
    is_developer = (role_of(user, project) or 0) >= Role.DEVELOPER
    return tree if is_developer else visible(under_todays_rules(project, tree))


def under_todays_rules(project: Project, tree: Tree) -> Tree:
    """Without what the project's head hides, though the tree's own settings may not."""
    own, todays = tree.file(CONFIG_FILE), project.tree_at(project.head).file(CONFIG_FILE)
    if own == todays:
        return tree
    return visible(tree.with_files({CONFIG_FILE: todays})).with_files({CONFIG_FILE: own})


def is_administrator(user: User) -> bool:
    """Ask this, not `is_superuser`, which knows nothing of the token in use."""
    return user.is_active and user.is_superuser and _scope(user) == Scope.FULL


def require_administrator(user: User) -> None:
    if not (user.is_active and user.is_superuser):
        raise Forbidden(_("Only an administrator may do this."))
    require_whole_account(user)


def require_whole_account(user: User) -> None:
    """For what could widen a token's own reach, such as making another."""
    if _scope(user) != Scope.FULL:
        raise _beyond_scope()


def require_creating_projects(user: User) -> None:
    if _highest_role(user) < Role.DEVELOPER or _only_project(user):
        raise _beyond_scope()


def require_reading_metrics(user: User) -> None:
    if not (user.is_superuser and _scope(user) == Scope.METRICS):
        require_administrator(user)


def _scope(user: User) -> str:
    return user.token.scope if user.token else Scope.FULL


def _highest_role(user: User) -> int:
    return HIGHEST_ROLE.get(_scope(user), 0) if user.is_active else 0


def _only_project(user: User) -> int | None:
    return user.token.project_id if user.token else None


def _beyond_scope() -> Forbidden:
    return Forbidden(_("This token's scope does not allow that."))
