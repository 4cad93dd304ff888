"""Proposing, approving and refusing plans. An amendment is a new plan that replaces the last."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from core.judge.amendments import weakens
from core.play.playtest import is_playtest, load
from services.accounts.models import User
from services.tasks.access import approves_itself, require_approving, require_steering
from services.tasks.events import record
from services.tasks.lifecycle import block, locked_for, move, tell
from services.tasks.models import Plan, Task
from services.tasks.review import demands
from services.tasks.review.approvals import awaited, clean_text, decide
from services.tasks.review.scope import fit_to_plan, is_tooling, playtest_files
from services.tasks.states import State

MAX_REFUSALS = 3


def propose(task: Task, plan: Plan) -> None:
    plan.task, plan.number = task, task.plans.count() + 1
    plan.save()
    # Approving an amendment reads the edits so far, and no job is there to recover them.
    task.project.flush(task.tree, known=task.base_tree.id)
    shown = ("number", "summary", "files", "playtests", "unproven", "gate", "design")
    record(task, "plan", **{name: getattr(plan, name) for name in shown})
    if not approves_itself(task):
        move(task, State.AWAITING_PLAN)
    elif reason := _why_a_person_decides(task, plan):
        move(task, State.AWAITING_PLAN, reason)
    else:
        _approve(task, plan, None)


def approve(user: User, task_id: int, number: int) -> Task:
    with locked_for(user, task_id, require_approving) as task:
        _approve(task, awaited(task, State.AWAITING_PLAN, task.plan, number), user)
    return task


def refuse(user: User, task_id: int, number: int, feedback: str) -> Task:
    feedback = clean_text(feedback, _("Feedback"))
    with locked_for(user, task_id, require_steering) as task:
        plan = awaited(task, State.AWAITING_PLAN, task.plan, number)
        decide(task, plan, user, approved=False, comment=feedback)
        if task.approved_plan:
            back_to, refusal = State.EDITING, "The amendment was refused; the earlier plan holds."
        else:
            back_to, refusal = State.PLANNING, "The plan was refused. Propose another."
        tell(task, back_to, f"{refusal} Feedback:\n{feedback}")
        task.refused_plans += 1
        if task.refused_plans < MAX_REFUSALS:
            move(task, back_to)
        else:
            block(task, f"{MAX_REFUSALS} plans were refused.", resume_at=back_to)
    return task


def _approve(task: Task, plan: Plan, user: User | None) -> None:
    if task.approved_plan:
        tell(task, State.EDITING, "The amended plan is approved. Go on.")
    decide(task, plan, user, approved=True)
    task.tree = fit_to_plan(task, plan).id
    move(task, State.EDITING)


def _why_a_person_decides(task: Task, plan: Plan) -> str | None:
    agreed = task.approved_plan or Plan(files=[])
    if any(is_tooling(task, path) for path in plan.files if path not in agreed.files):
        return gettext_noop("It names a dependency, build or CI file, so a person has to decide.")
    if _weakens_a_test(task, agreed, plan):
        return gettext_noop("It changes what a frozen test expects, so a person has to decide.")
    if demands.loosens(task, plan):
        return gettext_noop("It changes what the gate demands, so a person has to decide.")
    return None


def _weakens_a_test(task: Task, agreed: Plan, plan: Plan) -> bool:
    """Any change to a test that is no playtest, or to a save, may weaken it."""
    if not agreed.playtests:
        return False
    old, new = (
        task.base_tree.with_files(playtest_files(task, one.playtests)) for one in (agreed, plan)
    )
    return any(
        weakens(load(old, path), load(new, path))
        if is_playtest(path)
        else old.file(path) != new.file(path)
        for path in agreed.playtests
    )
