"""The job of a task: do whatever its state calls for, until the state changes."""

from django.conf import settings

from services.create import preflight
from services.delivery import destination_of, remote_fetch
from services.jobs.queue import Claim
from services.tasks import rebase
from services.tasks.events import record
from services.tasks.lifecycle import block, claimed
from services.tasks.models import Task
from services.tasks.recovery import recover_edits
from services.tasks.review import candidates
from services.tasks.states import State
from workers.agent.loop import AgentTurn
from workers.footage import film
from workers.preflight import run_preflight
from workers.sandboxes import WarmSandboxes
from workers.verification import judge
from workspace.errors import BadInput, Unavailable
from workspace.messages import say


def advance(claim: Claim, sandboxes: WarmSandboxes) -> None:
    # Taking the lock waits out any last write of an earlier attempt.
    with claimed(claim) as task:
        state = task.state
        if claim.job.failures:
            recover_edits(task)
        if state != State.LANDING and rebase.hiding_has_changed(task):
            rebase.adopt_hiding(task)
            return
    if preflight.is_due(task):
        run_preflight(claim, task, sandboxes)
    elif state == State.VERIFYING:
        _verify(claim, task, sandboxes)
    elif state == State.LANDING:
        with sandboxes.for_task(claim, task) as verifier:
            identity = verifier.identity(task.working_tree)
        destination_of(task).deliver(claim, task, identity)
    else:
        remote_fetch.before_turn(claim, task)
        AgentTurn(claim, task, sandboxes).run()


def _verify(claim: Claim, task: Task, sandboxes: WarmSandboxes) -> None:
    if task.candidates.latest("number").verification_id is None:
        with sandboxes.for_task(claim, task) as verifier:
            judgement = judge(task, verifier)
        with claimed(claim) as task:
            candidates.record_verdict(task, *judgement)
        if task.state != State.VERIFYING:
            return
    if settings.PICTURES:
        try:
            with sandboxes.for_task(claim, task) as verifier:
                film(task.candidates.latest("number"), verifier)
        except (BadInput, Unavailable) as error:
            notify(
                claim,
                say("no-pictures", "There are no pictures of this change.") + " " + str(error),
            )
    with claimed(claim) as task:
        candidates.move_past_verdict(task)


def notify(claim: Claim, text: str) -> None:
    with claimed(claim) as task:
        record(task, "notice", text=text)


def give_up(claim: Claim, cause: str) -> None:
    with claimed(claim) as task:
        block(task, cause)
