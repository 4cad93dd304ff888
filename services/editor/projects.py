"""A project that is made while pairing, before the editor has a token to send its game with."""

from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import OutOfDate
from services.projects.access import project_for
from services.projects.creation import create_from_files
from services.projects.folders import link_folder
from services.projects.history import advance_head, locked_project
from services.projects.models import Project, Role
from services.projects.snapshots import snapshot_for
from workspace.git.tree import Tree

PLACEHOLDER = {"project.godot": b"; The editor has not sent its game yet.\nconfig_version=5\n"}


def create_empty(user: User, name: str) -> Project:
    return create_from_files(user, name, PLACEHOLDER, "Create")


def is_empty(project: Project) -> bool:
    placeholder = Tree.empty(project.repository.git).with_files(PLACEHOLDER)
    return project.tree_at(project.head).id == placeholder.id


def fill(user: User, project_id: int, snapshot_id: str, folder: str = "") -> None:
    """With the key of the editor's `folder`, the project follows that from now on."""
    project_for(user, project_id, Role.DEVELOPER)
    snapshot = snapshot_for(user, project_id, snapshot_id)
    with locked_project(project_id) as project:
        if not is_empty(project):
            raise OutOfDate(_("The project already has a game."))
        advance_head(project, snapshot, "Import", user)
        if folder:
            link_folder(user, project, folder)
