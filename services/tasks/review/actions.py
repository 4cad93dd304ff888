"""Approving one exact tool call. The turn pauses before it, and goes on with it afterwards."""

from django.utils.translation import gettext as _

from services.accounts.models import User
from services.providers.transcript import Call
from services.tasks.access import approves_itself, require_approving, require_steering
from services.tasks.events import record
from services.tasks.lifecycle import locked_for, move
from services.tasks.models import Action, Task
from services.tasks.review.approvals import awaited, clean_text, decide
from services.tasks.states import State


def action_for(task: Task, call: Call) -> Action | None:
    """An approval is used up with its call's result, so the same call made again asks again."""
    same = task.actions.filter(call_id=call.id, tool=call.name, arguments=call.arguments)
    return same.filter(state=task.state).exclude(status=Action.Status.DONE).last()


def propose(task: Task, call: Call, summary: str, *, policy_allows: bool) -> Action:
    action = task.actions.create(
        number=task.actions.count() + 1,
        state=task.state,
        call_id=call.id,
        tool=call.name,
        arguments=call.arguments,
        summary=summary,
    )
    record(task, "action", number=action.number, tool=call.name, summary=summary)
    if policy_allows and approves_itself(task):
        settle(task, action, None, approved=True)
    else:
        move(task, State.AWAITING_ACTION)
    return action


def approve(user: User, task_id: int, number: int) -> Task:
    with locked_for(user, task_id, require_approving) as task:
        action = awaited(task, State.AWAITING_ACTION, task.action, number)
        settle(task, action, user, approved=True)
        move(task, action.state)
    return task


def refuse(user: User, task_id: int, number: int, feedback: str = "") -> Task:
    feedback = clean_text(feedback, _("Feedback"), required=False)
    with locked_for(user, task_id, require_steering) as task:
        action = awaited(task, State.AWAITING_ACTION, task.action, number)
        settle(task, action, user, approved=False, feedback=feedback)
        move(task, action.state)
    return task


def settle(
    task: Task, action: Action, user: User | None, *, approved: bool, feedback: str = ""
) -> None:
    decide(task, action, user, approved=approved, comment=feedback)
    action.feedback = feedback
    mark(action, Action.Status.APPROVED if approved else Action.Status.REFUSED)


def mark(action: Action, status: Action.Status) -> None:
    action.status = status
    action.save(update_fields=["status", "feedback"])
