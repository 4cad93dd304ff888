"""Which person's folder a project follows, if any. A project that follows none has its own head."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.audit import log as audit
from services.projects.access import members_among, project_for, visible_projects
from services.projects.history import locked_project
from services.projects.models import FollowedFolder, Project, Role


def followed_by(project: Project) -> FollowedFolder | None:
    """Files come from it unreviewed, so it counts only while its owner could apply them alone."""
    folder = FollowedFolder.objects.filter(project=project).select_related("owner").first()
    if folder is None or not project.allow_self_approval:
        return None
    folder.project = project
    return folder if members_among(project.id, [folder.owner_id], Role.MAINTAINER) else None


def own_folder(user: User, project: Project, key: str) -> FollowedFolder | None:
    folder = followed_by(project) if key else None
    return folder if folder and (folder.owner_id, folder.key) == (user.id, key) else None


def projects_following(user: User, key: str) -> QuerySet[Project]:
    return visible_projects(user).filter(followed_folder__owner=user, followed_folder__key=key)


def link_folder(user: User, project: Project, key: str) -> FollowedFolder:
    """The folder is taken to hold the head. The caller has locked the project, or just made it."""
    state = {"tree": project.tree_at(project.head).id, "head": project.head, "carried": []}
    folder, _new = FollowedFolder.objects.update_or_create(
        project=project, defaults={"owner": user, "key": key, **state}
    )
    audit.record(user, "project.followed", project.name, project)
    return folder


def stop_following(user: User, project_id: int) -> None:
    project_for(user, project_id, Role.MAINTAINER)
    with locked_project(project_id) as project:
        if FollowedFolder.objects.filter(project=project).delete()[0]:
            audit.record(user, "project.unfollowed", project.name, project)


def why_not_following(project: Project) -> str:
    if hasattr(project, "remote"):
        return _("This project follows a git branch. Push the newer files there.")
    if not project.allow_self_approval:
        return _("This project needs a second person for each change, so it follows no folder.")
    return ""
