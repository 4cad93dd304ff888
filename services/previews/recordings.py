"""A person's own play, made into a playtest. The game's page sent the steps: none is trusted."""

import hashlib
import json
from itertools import count
from typing import Any

from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _
from pydantic import BaseModel

from core.play.playtest import Playtest, folder_in, parse
from services.accounts.models import User
from services.jobs.models import Queue
from services.jobs.queue import enqueue
from services.projects.access import project_for
from services.projects.artifacts import find_artifact, store_artifact
from services.projects.models import Project, Role
from services.tasks.changes import propose_change
from services.tasks.models import Task
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.yamlfile import load_yaml

# How long an expectation may take to come true after the last input.
WITHIN_FRAMES = 60
TRIAL_FILE = "trial.json"


class Trial(BaseModel):
    """How a recording went when it was replayed in the sandbox."""

    problem: str = ""
    offers: list[str] = []
    """Expectations that are true at its end, and were not at its start."""
    step: int | None = None
    """The index of the step that failed."""
    route: list[dict[str, Any]] = []
    """The steps that were played to their end, with `until` and `reach` written out."""


def trial_of(user: User, project_id: int, steps: str, expectation: str) -> Trial | None:
    project = project_for(user, project_id, Role.DEVELOPER)
    playtest = _playtest("Recording", steps, expectation)
    return trial_on(project, project.tree_at(project.head), playtest)


def trial_on(project: Project, tree: Tree, playtest: Playtest) -> Trial | None:
    """None until a worker has played it. Asking is what has it played."""
    text = playtest.as_yaml()
    kind = f"trial {hashlib.sha256(text.encode()).hexdigest()[:32]}"
    # In this order, since the job stores its answer before it ends.
    is_waiting = project.jobs.filter(subject=(subject := f"{kind}:{project.id}")).exists()
    if found := find_artifact(project, tree.id, kind):
        trial = Trial.model_validate_json(found.read(TRIAL_FILE))
        if trial.problem:  # Its cause may pass, such as a sandbox that was down.
            project.artifacts.filter(tree=tree.id, kind=kind).delete()
        return trial
    if not is_waiting:
        arguments = {"project": project.id, "tree": tree.id, "kind": kind, "playtest": text}
        with transaction.atomic():
            enqueue("try_recording", Queue.VERIFY, subject, arguments, project_id=project.id)
    return None


def store_trial(arguments: dict, trial: Trial) -> None:
    project, files = Project.objects.get(id=arguments["project"]), trial.model_dump_json().encode()
    store_artifact(project, arguments["tree"], arguments["kind"], {TRIAL_FILE: files})


def save_recording(user: User, project_id: int, name: str, steps: str, expectation: str) -> Task:
    """`steps` is a YAML list. The playtest reaches the project as any other change does."""
    project = project_for(user, project_id, Role.DEVELOPER)
    if not (name := " ".join(name.split())):
        raise BadInput(_("Give the playtest a name."))
    playtest = _playtest(name, steps, expectation)
    tree, stem = project.tree_at(project.head), slugify(name, allow_unicode=True)[:60] or "recorded"
    folder = folder_in(tree)
    names = (f"{folder}{stem}{f'-{number}' if number > 1 else ''}.yaml" for number in count(1))
    path = next(path for path in names if path not in tree and not paths.case_clash(tree, path))
    title = _("Add the playtest “%s”") % name
    return propose_change(user, project_id, title, {path: playtest.as_yaml().encode()})


def _playtest(name: str, steps: str, expectation: str) -> Playtest:
    recorded = load_yaml(steps, what := _("The recording"))
    if not recorded or not isinstance(recorded, list):
        raise BadInput(_("Nothing is recorded. Play, then press “Finish recording”."))
    if expectation := expectation.strip():
        recorded.append({"expect": expectation, "within": WITHIN_FRAMES})
    return parse(
        json.dumps({"name": name, "steps": recorded}, default=str, ensure_ascii=False), what
    )
