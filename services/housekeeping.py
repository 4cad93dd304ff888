"""What workers do every few minutes: above all, giving back the disk that nothing uses.

An object is removed only if no row named it at two looks a day apart, and nobody has touched it for
a day. So what a job is making, or what passes from one row to another, is never lost.
"""

import logging
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from filelock import Timeout

from services.accounts.models import SignInLink
from services.assets.models import AssetJob
from services.mcp.models import ToolCall
from services.previews.models import Build, Share
from services.projects import covers, snapshots
from services.projects.models import IN_USE, Project
from services.remotes.models import PullCheck
from services.remotes.tracked_branch import lock_on_remote, queue_due_fetches, remote_of
from services.tasks.blocked import update_limit_reasons
from services.tasks.models import Candidate
from services.webhooks.models import Delivery
from workspace.git import garbage
from workspace.git.objects import loose_objects, remove_file
from workspace.git.remote import FETCHED

logger = logging.getLogger(__name__)

GRACE = timedelta(days=1)
REMADE_AFTER = timedelta(days=7)
"""Builds and snapshots, which are made again when they are wanted."""
RETRIED_WITHIN = timedelta(days=30)
"""Webhook deliveries, asset jobs with their answers, unlisted assets and closed pull requests."""

NAMING_OBJECTS = {
    "assets.Asset": ("project", "blob", "thumbnail"),
    "assets.AssetJob": ("project", "tree"),
    "bugs.Bug": ("project", "picture", "clip"),
    "mcp.ToolCall": ("memory__project", "tree"),
    "previews.Build": ("project", "tree"),
    "previews.Preview": ("project", "files"),
    "previews.Report": ("project", "tree", "picture"),
    "projects.Artifact": ("project", "files"),
    "projects.FollowedFolder": ("project", "tree"),
    "remotes.PullCheck": ("remote__project", "commit", "pictures"),
    "remotes.Remote": ("project", "commit"),
    "remotes.OutgoingChange": ("project", "onto", "commit"),
    "tasks.Attachment": ("task__project", "blob"),
    "tasks.Candidate": ("task__project", "base_commit", "tree"),
    "tasks.Task": ("project", "folder_commit", "base_commit", "tree", "gate__tree"),
}
"""For each model, the way to its project, then the columns that name something outside history."""


def tidy() -> None:
    update_limit_reasons()
    queue_due_fetches(failing=True)
    _expire_rows()
    _remove_abandoned_folders()
    for project_id in Project.objects.values_list("id", flat=True):
        try:
            with suppress(Timeout, Project.DoesNotExist):
                _tidy_project(Project.objects.get(id=project_id))
        except Exception:
            logger.exception("Project %d could not be tidied", project_id)


def _expire_rows() -> None:
    now = timezone.now()
    Session.objects.filter(expire_date__lte=now).delete()
    SignInLink.objects.filter(expires_at__lte=now).delete()
    Share.objects.filter(expires_at__lte=now).delete()
    PullCheck.objects.filter(closed_at__lt=now - RETRIED_WITHIN).delete()
    ToolCall.objects.filter(created_at__lt=now - GRACE).delete()
    ended = Delivery.objects.exclude(status=Delivery.Status.PENDING)
    ended.filter(created_at__lt=now - RETRIED_WITHIN).delete()
    unfinished = AssetJob.objects.filter(state__in=["failed", "cancelled"], awaited=False)
    unfinished.filter(updated_at__lt=now - RETRIED_WITHIN).delete()


def _remove_abandoned_folders() -> None:
    """Those of an import or a deletion that was cut off.

    To have no row is not enough: the server may have been started on the wrong database.
    """
    stored = {storage.hex for storage in Project.objects.values_list("storage", flat=True)}
    for folder in (settings.HOME / "projects").glob("?" * 32):
        with suppress(OSError):
            unclaimed = folder.name not in stored and not (folder / IN_USE).exists()
            if unclaimed and folder.stat().st_mtime < _ago(GRACE):
                for file in filter(Path.is_file, list(folder.rglob("*"))):
                    remove_file(file)
                shutil.rmtree(folder)


def _tidy_project(project: Project) -> None:
    git, noted = project.repository.git, project.folder / "unreachable"
    with garbage.lock_on(Path(git.path)).acquire(blocking=False):
        (project.folder / IN_USE).touch()
        if noted.exists() and noted.stat().st_mtime > _ago(GRACE):
            return
        with lock_on_remote(project).acquire(blocking=False):
            _collect(project, noted)


def _collect(project: Project, noted: Path) -> None:
    """`noted` lists what nothing named at the last look."""
    git = project.repository.git
    history = garbage.reachable(git, [project.head], strict=True)
    _expire_artifacts(project)
    _expire_assets(project, history)
    snapshots.expire(project, _ago(REMADE_AFTER))
    if not remote_of(project.id):
        for name in [name for name in git.references if name.startswith(FETCHED)]:
            git.references.delete(name)
    loose = set(loose_objects(git))
    stored = loose.union(*garbage.packed_objects(git).values())
    # A power cut may have taken the last edits of a task.
    unreachable = stored - history - garbage.reachable(git, _roots(project), history, strict=False)
    unwanted = unreachable.intersection(noted.read_text().split() if noted.exists() else [])
    garbage.remove_untouched(git, unwanted & loose, _ago(GRACE))
    garbage.remove_packed(git, unwanted, _ago(GRACE))
    garbage.remove_drafts(git, _ago(GRACE))
    noted.write_text("\n".join(unreachable))
    garbage.pack(git, history)


def _expire_assets(project: Project, history: set[str]) -> None:
    """One that was taken out of the library stays on record if a revision or a task has it."""
    long_ago = timezone.now() - RETRIED_WITHIN
    unlisted = project.assets.filter(listed=False, created_at__lt=long_ago, copies=None)
    if blobs := dict(unlisted.values_list("id", "blob")):
        tasks = _named(project, [label for label in NAMING_OBJECTS if label.startswith("tasks.")])
        used = history | garbage.reachable(project.repository.git, tasks, history, strict=False)
        project.assets.filter(id__in=[id for id in blobs if blobs[id] not in used]).delete()
    done = project.asset_jobs.filter(state="done", awaited=False, updated_at__lt=long_ago)
    done.filter(assets=None).delete()
    done.update(tree="")  # The whole game as it then was, which only a running job reads.


@transaction.atomic
def _expire_artifacts(project: Project) -> None:
    """A candidate's pictures are its proof, so they stay for as long as it does."""
    shown = project.previews.filter(Q(task=None, pin="") | Q(shares__isnull=False))
    bundles = project.artifacts.filter(kind__startswith=Build.ARTIFACT)
    in_use = bundles.filter(files__in=shown.values("files")).values("tree")
    old = project.builds.filter(updated_at__lt=timezone.now() - REMADE_AFTER)
    old.exclude(status=Build.Status.BUILDING).exclude(tree__in=in_use).delete()
    bundles.exclude(tree__in=project.builds.values("tree")).delete()
    project.previews.exclude(files__in=bundles.values("files")).update(files="")
    candidates = Candidate.objects.filter(task__project=project).values("tree")
    lasting = Q(kind__startswith=Build.ARTIFACT) | Q(kind=covers.ARTIFACT)
    project.artifacts.exclude(lasting).exclude(tree__in=candidates).delete()


def _roots(project: Project) -> Iterator[str]:
    git = project.repository.git
    yield from (str(reference.target) for reference in git.references.iterator())
    # A verdict that has been given uses its tree's id only as a name.
    yield from project.verifications.filter(status="queued").values_list("tree", flat=True)
    yield from _named(project, NAMING_OBJECTS)


def _named(project: Project, labels: Iterable[str]) -> Iterator[str]:
    for label in labels:
        way, *columns = NAMING_OBJECTS[label]
        for row in apps.get_model(label).objects.filter(**{way: project}).values_list(*columns):
            yield from filter(None, row)


def _ago(span: timedelta) -> float:
    return time.time() - span.total_seconds()
