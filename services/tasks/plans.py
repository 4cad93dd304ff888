"""Proposing, approving and refusing plans. An amendment is a new plan that replaces the last."""

from django.utils.translation import gettext as _

from services.accounts.models import User
from services.create import demands
from services.tasks.access import approves_itself, require_approving, require_steering, task_for
from services.tasks.approvals import awaited, clean_text, decide
from services.tasks.events import record
from services.tasks.lifecycle import block, locked, move, tell
from services.tasks.models import Plan, Task
from services.tasks.scope import fit_to_plan
from services.tasks.states import State

MOST_REFUSALS = 3


def propose(task: Task, plan: Plan) -> None:
    plan.task, plan.number = task, task.plans.count() + 1
    plan.save()
    shown = ("number", "summary", "files", "playtests", "unproven", "gate", "design")
    record(task, "plan", **{name: getattr(plan, name) for name in shown})
    if approves_itself(task) and not demands.loosens(task, plan):
        _approve(task, plan, None)
    else:
        loosens = "It changes what the gate demands, so a person has to decide."
        move(task, State.AWAITING_PLAN, loosens if approves_itself(task) else "")


def approve(user: User, task_id: int, number: int) -> Task:
    with locked(task_for(user, task_id).id) as task:
        require_approving(user, task)
        _approve(task, awaited(task, State.AWAITING_PLAN, task.plan, number), user)
    return task


def refuse(user: User, task_id: int, number: int, feedback: str) -> Task:
    feedback = clean_text(feedback, _("Feedback"))
    with locked(task_for(user, task_id).id) as task:
        require_steering(user, task)
        plan = awaited(task, State.AWAITING_PLAN, task.plan, number)
        decide(task, plan, user, approved=False, comment=feedback)
        if task.approved_plan:
            back_to, refusal = State.EDITING, "The amendment was refused; the earlier plan holds."
        else:
            back_to, refusal = State.PLANNING, "The plan was refused. Propose another."
        tell(task, back_to, f"{refusal} Feedback:\n{feedback}")
        task.refused_plans += 1
        if task.refused_plans < MOST_REFUSALS:
            move(task, back_to)
        else:
            block(task, f"{MOST_REFUSALS} plans were refused.", resume_at=back_to)
    return task


def _approve(task: Task, plan: Plan, user: User | None) -> None:
    if task.approved_plan:
        tell(task, State.EDITING, "The amended plan is approved. Go on.")
    decide(task, plan, user, approved=True)
    task.tree = fit_to_plan(task, plan).id
    move(task, State.EDITING)
