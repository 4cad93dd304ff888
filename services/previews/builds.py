"""Builds are made when somebody first wants one, behind every verdict that waits."""

from collections.abc import Mapping
from contextlib import suppress

from django.db import transaction
from django.utils.translation import gettext as _

from services import live
from services.jobs.models import Queue
from services.jobs.queue import enqueue
from services.previews.models import Build
from services.projects.artifacts import find_artifact, store_artifact
from services.projects.models import Project
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import File, Tree

PRIORITY = -100
PROGRAMS = (b"\x7fELF", b"#!")
"""How the files begin that have to be executable when they are unpacked."""


def build_of(project: Project, tree: Tree, target: str = "") -> Build:
    if build := project.builds.filter(tree=tree.id, target=target).first():
        return build
    project.flush(tree.id, known=project.tree_at(project.head).id)
    with transaction.atomic():
        build, created = project.builds.get_or_create(tree=tree.id, target=target)
        if created:
            _queue(build)
    return build


@transaction.atomic
def build_again(build: Build) -> None:
    if Build.objects.select_for_update().get(id=build.id).status != Build.Status.BUILDING:
        _save(build, Build.Status.BUILDING)
        _queue(build)


def files_of(build: Build) -> Tree | None:
    ready = build.status == Build.Status.READY
    return find_artifact(build.project, build.tree, build.artifact) if ready else None


def store_bundle(build: Build, files: Mapping[str, bytes] | None) -> None:
    """Project code chose these names, and they end up on people's disks."""
    kept: dict[str, bytes | File] = {}
    for path, content in (files or {}).items():
        with suppress(BadInput):
            if paths.clean_path(path) == path and not paths.is_secret(path):
                is_program = build.target and content.startswith(PROGRAMS)
                kept[path] = File(build.project.store(content), True) if is_program else content
    if not kept:
        raise BadInput(_("The build made no files."))
    store_artifact(build.project, build.tree, build.artifact, kept)
    _save(build, Build.Status.READY)


def store_failure(build: Build, error: str) -> None:
    _save(build, Build.Status.FAILED, error)


def _save(build: Build, status: str, error: str = "") -> None:
    build.status, build.error = status, error
    build.save(update_fields=["status", "error", "updated_at"])
    live.announce(f"project.{build.project_id}")


def _queue(build: Build) -> None:
    subject, arguments = f"build:{build.id}", {"id": build.id}
    enqueue(
        "build_game",
        Queue.VERIFY,
        subject,
        arguments,
        project_id=build.project_id,
        priority=PRIORITY,
    )
