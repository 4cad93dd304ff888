"""A person's own play, made into a playtest. The game's page sent the steps: none is trusted."""

import json
from itertools import count

from django.utils.text import slugify
from django.utils.translation import gettext as _

from core.play.playtest import folder_in, parse
from services.accounts.models import User
from services.projects.access import project_for
from services.projects.models import Role
from services.tasks.changes import propose_change
from services.tasks.models import Task
from workspace import paths
from workspace.errors import BadInput
from workspace.yamlfile import load_yaml

# How long an expectation may take to come true after the last input.
WITHIN_FRAMES = 60


def save_recording(user: User, project_id: int, name: str, steps: str, expectation: str) -> Task:
    """`steps` is a YAML list. The playtest reaches the project as any other change does."""
    project = project_for(user, project_id, Role.DEVELOPER)
    name, expectation, what = " ".join(name.split()), expectation.strip(), _("The recording")
    recorded = load_yaml(steps, what)
    if not name:
        raise BadInput(_("Give the playtest a name."))
    if not recorded or not isinstance(recorded, list):
        raise BadInput(_("Nothing is recorded. Play, then press “Finish recording”."))
    if expectation:
        recorded.append({"expect": expectation, "within": WITHIN_FRAMES})
    text = json.dumps({"name": name, "steps": recorded}, default=str, ensure_ascii=False)
    playtest = parse(text, what)
    tree, stem = project.tree_at(project.head), slugify(name, allow_unicode=True)[:60] or "recorded"
    folder = folder_in(tree)
    names = (f"{folder}{stem}{f'-{number}' if number > 1 else ''}.yaml" for number in count(1))
    path = next(path for path in names if path not in tree and not paths.case_clash(tree, path))
    title = _("Add the playtest “%s”") % name
    return propose_change(user, project_id, title, {path: playtest.as_yaml().encode()})
