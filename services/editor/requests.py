"""What an editor asks of its project. All of it is for developers."""

import base64
from typing import Any

from django.utils.translation import gettext as _

from core.config import CONFIG_FILE, ProjectConfig
from core.engines.merging import merge_changes
from core.play.playtest import described, parse
from services.accounts.models import User
from services.assets.catalog import providers_of
from services.editor import file_selection, projects
from services.errors import NotFound, OutOfDate, first_of
from services.projects import covers
from services.projects.access import project_for, require_role, shown_to
from services.projects.models import Role
from services.projects.snapshots import snapshot_for
from services.providers.allowed import models_on_offer
from services.providers.catalog import EFFORTS, PROVIDERS
from services.providers.routes import model_problem
from services.studio.jobs import job_for
from services.tasks.access import may_choose_auto, task_for
from services.tasks.review.approvals import require_state
from services.tasks.states import State
from workspace import paths
from workspace.git.repository import Conflict
from workspace.git.tree import Change, Tree


def choices(user: User, project_id: int) -> dict[str, Any]:
    project = project_for(user, project_id, Role.DEVELOPER)
    if not covers.covers_of([project]) and not projects.is_empty(project):
        covers.keep_current(project)  # Drawing it once makes every task's pictures quicker.
    return {
        "name": project.name,
        "user": user.username,
        "empty": projects.is_empty(project),
        "allow_auto_approval": may_choose_auto(user, project),
        "models": sorted(models_on_offer()),
        "efforts": EFFORTS,
        "model_problem": model_problem(),
        "providers": {name: provider.title for name, provider in PROVIDERS.items()},
        "image_providers": {name: one.title for name, one in providers_of("image").items()},
    }


def files_to_send(user: User, project_id: int, **folder: Any) -> dict[str, Any]:
    """`folder` has the `paths` that it holds, its `rules` and its `root`."""
    project_for(user, project_id, Role.DEVELOPER)
    taken = file_selection.chosen(folder["paths"], folder["rules"], folder["root"])
    passwords = {
        one: paths.password_pattern(one) for one in filter(paths.may_hold_passwords, taken)
    }
    return {"paths": taken, "passwords": passwords, "mask": paths.MASK.decode()}


def parsed_playtest(
    user: User, project_id: int, text: str, name: str, config: str
) -> dict[str, Any]:
    project_for(user, project_id, Role.DEVELOPER)
    playtest = parse(text, name)
    return {
        "yaml": playtest.as_yaml(),
        "scene": playtest.scene,
        "seed": playtest.seed,
        "fps": ProjectConfig.parse(config.encode(), CONFIG_FILE).fps,
        "files": {place: paths.clean_path(file) for place, file in playtest.files.items()},
        "steps": playtest.plain_steps(),
        "lines": list(map(described, playtest.steps)),
        "numbers": [playtest.place_of(at).number for at in range(len(playtest.steps))],
    }


def turned(user: User, task_id: int, snapshot: str, back: bool) -> tuple[list[Change], Tree]:
    """What takes an applied change out of a folder, or puts it in again, and the folder after."""
    task = task_for(user, task_id)
    folder = snapshot_for(user, task.project_id, snapshot)
    require_state(task, State.APPLIED)
    before, after = map(paths.visible, task.candidates.latest("number").trees)
    sides = (after, before) if back else (before, after)
    try:
        tree = merge_changes(task.project.game_engine, *sides, folder).tree
    except Conflict as conflict:
        message = _("You have since edited the same parts of: %s")
        raise OutOfDate(message % ", ".join(conflict.paths)) from None
    return tree.changes_from(folder), tree


def source_of(user: User, job_id: int) -> bytes:
    """The file that an asset was made from, as it was then."""
    job = job_for(user, job_id)
    tree = shown_to(user, job.project, job.project.repository.tree(job.tree))
    if (path := job.order_data.get("source", "")) not in tree:
        raise NotFound(_("There is no such picture."))
    return tree.read(path)


def candidate_files(user: User, task_id: int, number: int, have: list[str]) -> dict[str, Any]:
    task = task_for(user, task_id)
    require_role(user, task.project, Role.DEVELOPER)
    candidate = first_of(task.candidates.filter(number=number), _("The task has no such change."))
    tree = paths.visible(candidate.trees[1])
    files = {name: file.blob for name, file in tree.files.items()}
    lacking = set(files.values()).difference(have)
    return {
        "files": files,
        "blobs": {blob: base64.b64encode(tree.blob(blob)).decode() for blob in lacking},
    }
