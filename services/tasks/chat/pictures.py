"""Where the images that people attach come from: a file, the project, or a frame of the game."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import first_of
from services.projects.access import project_for
from services.projects.models import Project
from services.providers.transcript import Image
from services.tasks.access import task_for
from services.tasks.chat.images import SUFFIXES, Mark, Shown, shown
from services.tasks.models import Picture
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree

MAX_IMAGES = 8
MAX_OFFERED = 24
LONGEST_NAME = 200


@dataclass(frozen=True)
class Attached:
    """Exactly one of `content`, `asset` and `picture` is given."""

    name: str = "image"
    content: bytes | None = None
    asset: str | None = None
    """A path in the project."""
    picture: int | None = None
    """One that a task of the project already has, such as a frame from a playtest."""
    marks: Sequence[Mark] = ()


def prepared(project: Project, tree: Tree, images: Sequence[Attached]) -> list[Shown]:
    """Slow, so it is done before the task is locked."""
    if len(images) > MAX_IMAGES:
        raise BadInput(_("A message can have at most %d images.") % MAX_IMAGES)
    return [shown(*_source(project, tree, image), image.marks) for image in images]


def as_shown(picture: Picture) -> Shown:
    return Shown(Image(media_type=picture.media_type, data=bytes(picture.data)), picture.caption)


def picture_for(user: User, task_id: int, picture_id: int) -> Picture:
    wanted = task_for(user, task_id).pictures.filter(id=picture_id)
    return first_of(wanted, _("There is no such picture."))


def asset_paths(user: User, project_id: int, query: str) -> list[str]:
    project = project_for(user, project_id)
    files = paths.visible(project.tree_at(project.head)).files
    found = (path for path in files if query.lower() in path.lower())
    return [path for path in found if path.lower().endswith(SUFFIXES)][:MAX_OFFERED]


def asset_preview(user: User, project_id: int, path: str) -> Shown:
    project = project_for(user, project_id)
    return prepared(project, project.tree_at(project.head), [Attached(asset=path)])[0]


def _source(project: Project, tree: Tree, image: Attached) -> tuple[str, bytes]:
    match image.content, image.asset, image.picture:
        case bytes(content), None, None:
            return " ".join(image.name.split())[:LONGEST_NAME], content
        case None, str(asset), None:
            path = paths.clean_path(asset)
            return path, paths.visible(tree).read(path)
        case None, None, int(number):
            picture = Picture.objects.filter(task__project=project, id=number).first()
            if picture is None:
                raise BadInput(_("The project has no picture %d.") % number)
            return picture.caption, bytes(picture.data)
    raise BadInput(_("An image is exactly one of: a file, an asset or a picture."))
