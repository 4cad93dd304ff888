"""Preflight runs on the verify queue, since only there can a sandbox be tried."""

from django.utils.translation import gettext as _

from services.create import preflight
from services.jobs.models import Queue
from services.jobs.queue import Claim
from services.tasks.lifecycle import claimed, schedule
from services.tasks.models import Task
from services.tasks.setup import Line
from workers.sandboxes import WarmSandboxes
from workers.verification import verify_base
from workspace.errors import Unavailable


def run_preflight(claim: Claim, task: Task, sandboxes: WarmSandboxes) -> None:
    if claim.job.queue != Queue.VERIFY:
        with claimed(claim) as task:
            schedule(task, in_sandbox=True)
        return
    try:
        with sandboxes.for_task(claim, task) as verifier:
            verdict = verify_base(task, verifier).verdict
        text = verdict.runtime or task.project.game_engine.title
        line = Line(key="sandbox", topic=_("Sandbox"), status="ok", text=text)
        if verdict.status == "unverified":
            notes = (check.note for check in verdict.checks if check.status == "unverified")
            line = Line(key="sandbox", topic=_("Sandbox"), status="missing", text=next(notes))
    except Unavailable as error:
        line = Line(key="sandbox", topic=_("Sandbox"), status="missing", text=str(error))
    failing = preflight.try_media(task)
    with claimed(claim) as task:
        preflight.conclude(task, line, failing)
