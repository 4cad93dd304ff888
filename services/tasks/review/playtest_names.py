"""Two tasks may each give a playtest the same name. Both playtests are kept."""

import json
import re
from itertools import count
from pathlib import PurePosixPath

from core.play.playtest import FOLDER
from services.tasks.events import record
from services.tasks.models import Task
from services.tasks.review.scope import fit_to_plan
from workspace.git.tree import Tree
from workspace.messages import say


def rename_clashing_playtests(task: Task, new_base: Tree) -> None:
    """Before a rebase. The task's own file gives way to the one that is in the project."""
    plan = task.approved_plan
    for path in plan.playtests if plan else ():
        base, tree = task.base_tree, task.working_tree
        theirs = new_base.file(path)
        if path.lower().startswith(FOLDER) and theirs not in (
            None,
            base.file(path),
            tree.file(path),
        ):
            name = PurePosixPath(path)
            others = (str(name.with_stem(f"{name.stem}-{number}")) for number in count(2))
            _rename(
                task, path, next(one for one in others if one not in new_base and one not in tree)
            )


def _rename(task: Task, path: str, free: str) -> None:
    """Everywhere in its plans, since one playtest may include another or name its save."""
    mention = re.compile(rf"{re.escape(_escaped(path))}(?![\w.])")
    for plan in task.plans.all():
        for field in ("playtests", "proves", "trial", "gate"):
            text = mention.sub(lambda _: _escaped(free), json.dumps(getattr(plan, field)))
            setattr(plan, field, json.loads(text))
        plan.save()
    approved = task.approved_plan
    assert approved, "only an approved plan has written its playtests"
    task.tree = task.working_tree.with_files({path: task.base_tree.file(path)}).id
    task.tree = fit_to_plan(task, approved).id
    text = say(
        "playtest-renamed",
        "The project has another {path} now, so this task's is kept as {name}.",
        path=path,
        name=free,
    )
    record(task, "notice", text=text)


def _escaped(path: str) -> str:
    return json.dumps(path)[1:-1]
