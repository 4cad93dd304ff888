"""A picture of each project's game. It is taken when somebody looks, behind all other work."""

from collections.abc import Sequence

from django.conf import settings
from django.db import transaction

from services.jobs.models import Queue
from services.jobs.queue import enqueue
from services.projects.artifacts import store_artifact
from services.projects.models import Artifact, Project
from workspace.git.tree import Tree

ARTIFACT, FILE = "cover", "cover.webp"
NO_FILES = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
"""Git's id for the empty tree."""
PRIORITY = -200


def covers_of(projects: Sequence[Project]) -> dict[int, str]:
    """For each project that has one, an id that changes when its picture does."""
    found = Artifact.objects.filter(project__in=projects, kind=ARTIFACT).exclude(files=NO_FILES)
    return dict(found.values_list("project", "files"))


def picture_of(project: Project) -> bytes | None:
    files = covers_of([project]).get(project.id)
    return project.repository.tree(files).read(FILE) if files else None


def keep_current(project: Project) -> None:
    subject, head = f"cover:{project.id}", project.tree_at(project.head)
    if (
        settings.PICTURES
        and project.game_engine.guide.playtests
        and not project.artifacts.filter(kind=ARTIFACT, tree=head.id).exists()
        and not project.jobs.filter(subject=subject).exists()
    ):
        with transaction.atomic():
            arguments, whose = {"project": project.id}, project.id
            enqueue(
                "take_cover", Queue.VERIFY, subject, arguments, project_id=whose, priority=PRIORITY
            )


@transaction.atomic
def store_cover(project: Project, tree: Tree, picture: bytes | None) -> None:
    """A revision that cannot be played keeps the picture of the last one that could."""
    picture = picture or picture_of(project)
    project.artifacts.filter(kind=ARTIFACT).delete()
    store_artifact(project, tree.id, ARTIFACT, {FILE: picture} if picture else {})
