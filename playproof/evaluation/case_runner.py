"""Takes each case through the real pipeline, on a server of its own."""

from contextlib import suppress
from typing import TYPE_CHECKING

from playproof.client.api import Api, Json
from playproof.client.event_feed import Watcher
from playproof.client.servers import scratch_server
from playproof.client.view import View
from playproof.evaluation import configured
from playproof.evaluation.cases import Case
from playproof.evaluation.grader import grader
from playproof.evaluation.report import POLICY, Outcome, Report, Result
from playproof.home import home
from sandbox.isolation.backend import find_backend
from workspace.errors import Unavailable
from workspace.git.archive import zip_chunks
from workspace.git.tree import Tree

if TYPE_CHECKING:
    from services.tasks.models import Task

REFUSAL = "Nobody is here to approve this. Go on without it."
OUTCOMES: dict[str, Outcome] = {"awaiting_acceptance": "left", "awaiting_plan": "left"}


def evaluate(cases: list[Case], view: View) -> Report:
    """After Ctrl-C, the report holds the cases that were finished."""
    find_backend()
    own_home, (environment, prices) = home(), configured.read()
    with scratch_server(environment, 0, view.aside) as (api, _):
        from services.providers import routes
        from services.providers.codex import server as codex
        from services.providers.models import ModelPrice

        ModelPrice.objects.bulk_create(ModelPrice(**price) for price in prices)
        chosen = {role: routes.route_for(role) for role in routes.ROLES}
        if any(route.provider == "codex" for route in chosen.values()):
            # Not a copy: Codex renews its sign-in, after which the former one is void.
            codex.home().symlink_to(own_home / codex.home().name, target_is_directory=True)
        report = Report(models={role: f"{r.provider}:{r.model}" for role, r in chosen.items()})
        view.say(POLICY)
        with suppress(KeyboardInterrupt):
            for number, case in enumerate(cases, 1):
                view.heading(f"Case {number} of {len(cases)}: {case.name}", "bold magenta")
                report.cases.append(result := _result(case, *_play(api, view, case), view))
                view.heading(f"{case.name}: {result.outcome}. {result.remark}".strip())
    return report


def _play(api: Api, view: View, case: Case) -> tuple[Json, int]:
    """The task at rest, and how many actions were refused."""
    # The case's name would be a hint.
    files = {"archive": ("game.zip", b"".join(zip_chunks(case.before, "game")))}
    project = api.create("projects/", data={"name": "Game"}, files=files)
    wanted = {"project": project["id"], "kind": case.kind, "request": case.request}
    watcher = Watcher(api, view, api.create("tasks/", json=wanted | {"approval": "auto"})["id"])
    refused = 0
    while True:
        task = watcher.watch()
        if task["state"] == "awaiting_brief":
            api.post(f"{watcher.path}brief/{task['brief']['number']}/confirm/")
        elif task["state"] == "awaiting_action":
            path = f"{watcher.path}action/{task['action']['number']}/refuse/"
            api.post(path, {"feedback": REFUSAL})
            refused += 1
        else:
            return task, refused


def _result(case: Case, shown: Json, refused: int, view: View) -> Result:
    from services.tasks.models import Task

    task = Task.objects.get(id=shown["id"])
    outcome, faults = OUTCOMES.get(task.state, "failed"), None
    reason = shown["reason"] or shown["answer"]
    applied = task.state == "applied"
    if task.candidate and (applied or outcome == "left"):
        tree = task.project.tree_at(task.applied_commit) if applied else task.candidate.trees[1]
        try:
            with grader(case, view.aside) as grade:
                faults = grade(case.before.with_files(_differences(task, tree)))
        except Unavailable as error:
            outcome, reason = "ungraded" if applied else outcome, f"{reason} {error}".strip()
        else:
            if applied:
                outcome = "wrong" if faults else "passed"
    elif case.checks.unchanged and task.state == "answered":
        outcome = "passed"
    usage = shown["usage"]
    return Result(
        case=case.name,
        engine=case.engine.name,
        tree=case.before.id,
        outcome=outcome,
        state=task.state,
        reason=reason,
        faults=faults,
        refused_actions=refused,
        steps=shown["steps"],
        input_tokens=usage["input"],
        output_tokens=usage["output"],
        cost=usage["cost"],
    )


def _differences(task: "Task", tree: Tree) -> dict[str, bytes | None]:
    """As content, since the case's trees are in another repository."""
    changes = tree.changes_from(task.base_tree)
    return {path: tree.read(path) if new else None for path, _, new in changes}
