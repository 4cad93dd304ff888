"""The ways a project comes to be, and the way it goes."""

import shutil
from collections.abc import Callable
from typing import BinaryIO

from django.db import transaction
from django.utils.translation import gettext as _

from core.config import CONFIG_FILE, check_config
from core.engines import SeveralGames, detect
from core.play.playtest import FOLDER
from services.accounts.models import User
from services.audit import log as audit
from services.projects.access import project_for, require_creating_projects
from services.projects.folders import followed_by, link_folder
from services.projects.history import advance_head, locked_project
from services.projects.models import IN_USE, Membership, Project, Role
from services.projects.verifications import queue_verification
from workspace.errors import BadInput
from workspace.git import archive
from workspace.git.durability import flush_folder
from workspace.git.repository import Repository
from workspace.git.tree import Tree

LONGEST_NAME = 100


def import_archive(
    user: User, name: str, file: BinaryIO, root: str | None = None, folder: str = ""
) -> Project:
    """`folder` is the key of the folder that the zip was made from, which the project follows."""

    def first_commit(repository: Repository) -> str:
        tree = archive.import_zip(repository, file)
        return repository.commit(tree, parent=None, message="Import", author=user.username)

    def follow(project: Project) -> None:
        link_folder(user, project, folder)

    return create_project(user, name, first_commit, root, follow if folder else None)


def create_from_files(user: User, name: str, files: dict[str, bytes], message: str) -> Project:
    def first_commit(repository: Repository) -> str:
        tree = Tree.empty(repository.git).with_files(files)
        return repository.commit(tree, parent=None, message=message, author=user.username)

    return create_project(user, name, first_commit)


def create_project(
    user: User,
    name: str,
    first_commit: Callable[[Repository], str],
    root: str | None = None,
    set_up: Callable[[Project], None] | None = None,
) -> Project:
    """`set_up` runs in the transaction that stores the project."""
    require_creating_projects(user)
    project = Project(name=clean_name(name))
    try:
        project.head = first_commit(project.repository)
        whole = project.repository.tree_at(project.head)
        engine, project.root = detect(whole, root)
        check_config(whole, project.root)
        project.engine = engine.name
        flush_folder(project.folder)
        with transaction.atomic():
            project.save()
            Membership.objects.create(project=project, user=user, role=Role.MAINTAINER)
            audit.record(user, "project.created", project.name, project)
            if set_up:
                set_up(project)
            queue_verification(project, project.head)
    except BaseException:
        shutil.rmtree(project.folder, ignore_errors=True)
        raise
    (project.folder / IN_USE).touch()
    return project


@transaction.atomic
def rename_project(user: User, project_id: int, name: str) -> Project:
    project = project_for(user, project_id, Role.MAINTAINER)
    old, project.name = project.name, clean_name(name)
    project.save(update_fields=["name"])
    audit.record(
        user, "project.renamed", project.name, project, title=audit.change(old, project.name)
    )
    return project


def import_newer(user: User, project_id: int, file: BinaryIO) -> Project:
    """The zip's game becomes the next revision. Playtests and settings that it lacks are kept."""
    project = project_for(user, project_id, Role.MAINTAINER)
    whole = archive.import_zip(project.repository, file)
    try:
        engine, root = detect(whole)
    except SeveralGames:
        engine, root = detect(whole, project.root)
    if engine.name != project.engine:
        raise BadInput(_("That zip holds a game for another engine: %s.") % engine.title)
    with locked_project(project_id) as project:
        if hasattr(project, "remote"):
            raise BadInput(_("This project follows a git branch. Push the newer files there."))
        if followed_by(project):
            raise BadInput(_("This project follows a folder. Put the newer files there."))
        head, game = project.tree_at(project.head), whole.subtree(root)
        ours = (path for path in head.files if path == CONFIG_FILE or path.startswith(FOLDER))
        game = game.with_files({path: head.file(path) for path in ours if path not in game})
        if game.id == head.id:
            raise BadInput(_("The project already holds exactly these files."))
        advance_head(project, game, "Import a newer zip", user)
        audit.record(user, "project.updated", project.name, project, commit=project.head)
        queue_verification(project, project.head)
    return project


def delete_project(user: User, project_id: int) -> None:
    project = project_for(user, project_id, Role.MAINTAINER)
    with transaction.atomic():
        audit.record(user, "project.deleted", project.name, project)
        project.delete()
    (project.folder / IN_USE).unlink(missing_ok=True)
    shutil.rmtree(project.folder, ignore_errors=True)


def clean_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise BadInput(_("A project's name has 1 to %d printable characters.") % LONGEST_NAME)
    return name
