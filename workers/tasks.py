"""The job of a task: do whatever its state calls for, until the state changes."""

from services.jobs.queue import Claim
from services.tasks import candidates, landing
from services.tasks.events import record
from services.tasks.lifecycle import block, claimed
from services.tasks.states import State
from workers.agent.loop import Turn
from workers.sandboxes import WarmSandboxes
from workers.verification import judge


def advance(claim: Claim, sandboxes: WarmSandboxes) -> None:
    # Taking the lock waits out any last write of an earlier attempt.
    with claimed(claim) as task:
        state = task.state
    if state == State.VERIFYING:
        with sandboxes.for_task(claim, task) as verifier:
            judgement = judge(task, verifier)
        with claimed(claim) as task:
            candidates.record_verdict(task, *judgement)
    elif state == State.LANDING:
        with sandboxes.for_task(claim, task) as verifier:
            identity = verifier.identity(task.working_tree)
        with claimed(claim) as task:
            landing.land(task, identity)
    else:
        Turn(claim, task, sandboxes).run()


def notify(claim: Claim, text: str) -> None:
    with claimed(claim) as task:
        record(task, "notice", text=text)


def give_up(claim: Claim, cause: str) -> None:
    with claimed(claim) as task:
        block(task, cause)
