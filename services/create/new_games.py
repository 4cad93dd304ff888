"""A new project from a starter, and the tasks that only a created game has."""

from django.utils.translation import gettext as _

from core.config import CONFIG_FILE, ProjectConfig, with_settings
from core.engines import ENGINES
from core.engines.starters import starter_files
from services.accounts.models import User
from services.projects.access import project_for
from services.projects.creation import clean_name, create_from_files
from services.projects.models import Project, Role
from services.tasks.models import ApprovalMode, Kind, Task
from services.tasks.requests import create_task
from services.tasks.setup import is_played
from workspace.errors import BadInput


def start_project(
    user: User, name: str, engine: str, starter: str = "", fps: int | None = None
) -> Project:
    files = starter_files(engine, clean_name(name), starter)
    if fps not in (None, ProjectConfig().fps) and is_played(ENGINES[engine]):
        files = files | {CONFIG_FILE: with_settings(files.get(CONFIG_FILE), {"fps": fps})}
    return create_from_files(user, name, files, "Starter")


def target_fps(project: Project) -> int | None:
    played = is_played(project.game_engine)
    return ProjectConfig.of(project.tree_at(project.head)).fps if played else None


def change_frame_rate(user: User, project_id: int, fps: int) -> Task:
    project = project_for(user, project_id, Role.DEVELOPER)
    if target_fps(project) == fps:
        raise BadInput(_("The game's target is %d FPS already.") % fps)
    request = _("Change the target frame rate to %d FPS.") % fps
    return create_task(user, project_id, Kind.FIX, request, ApprovalMode.MANUAL, fps=fps)
