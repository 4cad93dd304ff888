"""Finding a preview, keeping it on the latest build, and downloading that."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from django.utils.text import slugify
from django.utils.translation import gettext as _

from core.engines.base import SITE_FILE
from services.accounts.models import User
from services.errors import NotFound, OutOfDate, first_of
from services.previews import builds
from services.previews.models import Build, Preview
from services.projects.access import project_for, require_role, under_todays_rules, visible_projects
from services.projects.models import Project, Role
from services.tasks.access import task_for
from workspace.errors import BadInput
from workspace.git.archive import zip_chunks
from workspace.git.tree import Tree


def revision_preview(
    user: User, project_id: int, revision: str = "", target: str = "", *, recording: bool = False
) -> Preview:
    project = project_for(user, project_id, Role.DEVELOPER if recording else Role.VIEWER)
    pin = project.repository.resolve(revision, project.head) if revision else ""
    return _open(project, target, task=None, pin=pin, recording=recording)


def task_preview(
    user: User, task_id: int, candidate: int | None = None, target: str = ""
) -> Preview:
    task = task_for(user, task_id)
    if candidate and not task.candidates.filter(number=candidate).exists():
        raise NotFound(_("There is no such candidate."))
    return _open(task.project, target, task=task, pin=str(candidate or ""))


def preview_for(user: User, preview_id: int) -> Preview:
    found = Preview.objects.filter(id=preview_id, project__in=visible_projects(user))
    return first_of(found.select_related("project", "task"), _("There is no such preview."))


def require_playable(preview: Preview) -> None:
    if not preview.is_playable:
        raise BadInput(_("This build cannot be played in a browser."))


def shown_tree(preview: Preview) -> Tree | None:
    source = preview.source
    return source and under_todays_rules(preview.project, source)


def follow(preview: Preview) -> Build | None:
    """The build that it should show, asked for if need be. It is served once it is ready."""
    tree = None if preview.is_streamed else shown_tree(preview)
    build = builds.build_of(preview.project, tree, preview.target) if tree else None
    if not build or build.status != Build.Status.BUILDING:
        files = builds.files_of(build) if build else None
        if preview.files != (current := files.id if files else ""):
            preview.files = current
            preview.save(update_fields=["files"])
    return build


def rebuild(user: User, preview_id: int) -> Preview:
    preview = preview_for(user, preview_id)
    require_role(user, preview.project, Role.DEVELOPER)
    if build := follow(preview):
        builds.build_again(build)
    return preview


def download(user: User, preview_id: int) -> tuple[str, Iterable[bytes]]:
    """A name and its content: a zip, unless the build is one file that is no site."""
    preview = preview_for(user, preview_id)
    project, build = preview.project, follow(preview)
    if preview.is_streamed:
        raise BadInput(_("Choose a target: %s.") % ", ".join(project.game_engine.targets))
    if not build:
        raise NotFound(_("This task has no candidate."))
    if not (files := builds.files_of(build)):
        raise OutOfDate(build.error or _("The game is still being built."))
    if len(files.files) == 1 and not preview.is_site:
        [path] = files.files
        return PurePosixPath(path).name, [files.read(path)]
    name = f"{slugify(project.name, allow_unicode=True) or 'game'}-{preview.target or 'build'}"
    # With no wrapping folder, as game hosts want it.
    return f"{name}-{build.tree[:8]}.zip", zip_chunks(files.with_files({SITE_FILE: None}), "")


def _open(project: Project, target: str, **which: object) -> Preview:
    if target and target not in project.game_engine.targets:
        raise NotFound(_("There is no such kind of build."))
    return project.previews.get_or_create(defaults=None, target=target, **which)[0]
