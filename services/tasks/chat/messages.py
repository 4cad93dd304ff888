"""Writing to a task in any state: steering it, asking on, or following it up with another."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import Forbidden, OutOfDate
from services.tasks import budgets, model_choice, rebase, requests
from services.tasks.access import may_choose_auto, require_steering, task_for
from services.tasks.chat import pictures, remarks
from services.tasks.chat.pictures import Attached
from services.tasks.events import record
from services.tasks.lifecycle import locked, log, move
from services.tasks.models import ApprovalMode, Kind, Task
from services.tasks.review.approvals import clean_text
from services.tasks.states import ENDED, PAUSED, State
from workspace.git.tree import Tree

CLOSED = ENDED - {State.ANSWERED}
BEING_APPLIED = (State.LANDING, State.ACCEPTED, State.AWAITING_MERGE)


def send(
    user: User,
    task_id: int,
    text: str,
    images: Sequence[Attached] = (),
    kind: str = "",
    model: str | None = None,
) -> Task:
    """Returns the task that takes it: a new one if `kind` is given, or this one is closed.

    That task goes on with `model`, if one is given. Empty, it is each role's own.
    """
    seen = task_for(user, task_id)
    if kind or seen.state in CLOSED:
        if seen.kind == Kind.EDIT and kind == Kind.FIX and seen.state not in CLOSED:
            return _turn_into_fix(user, seen, text, images, model or "")
        usual = Kind.EDIT if seen.kind == Kind.EDIT else Kind.FIX
        return _follow_up(user, seen, kind or usual, text, images, model or "")
    require_steering(user, seen)
    text = clean_text(text, _("The message"), required=not images)
    shown = pictures.prepared(seen.project, seen.working_tree, images)
    with locked(seen.id) as task:
        if task.state in (*CLOSED, *BEING_APPLIED):
            raise _too_late()
        if model is not None:
            model_choice.switch(user, task, model)
        added = remarks.add(task, text, shown)
        record(task, "message", author=user.username, text=text, pictures=added)
        log(user, "task.messaged", task)
        if task.state in PAUSED:
            requests.unpause(task)
            state = remarks.state_to_hear(task, task.resume_state, user)
        elif task.state == State.ANSWERED:
            budgets.renew(task)
            rebase.catch_up(task)
            state = State.ANSWERING
            if task.kind != Kind.ASK:  # It found nothing to change.
                is_edit = task.kind == Kind.EDIT
                state, task.answer = (State.EDITING if is_edit else State.PLANNING), ""
        else:
            state = remarks.state_to_hear(task, task.state, user)
        if state != task.state:
            move(task, state)
    return task


def _turn_into_fix(
    user: User, edit: Task, text: str, images: Sequence[Attached], model: str
) -> Task:
    """The fix takes the edit's place, and is told what that had tried."""
    require_steering(user, edit)
    if edit.state in BEING_APPLIED:
        raise _too_late()
    fix = _follow_up(user, edit, Kind.FIX, f"{edit.request}\n\n{text}", images, model)
    if edit.state != State.ANSWERED:
        requests.discard(user, edit.id)
    return fix


def _too_late() -> OutOfDate:
    return OutOfDate(_("The change is being applied. Send this again once that is done."))


def _follow_up(
    user: User, earlier: Task, kind: str, text: str, images: Sequence[Attached], model: str
) -> Task:
    if earlier.answer and kind == Kind.FIX and not text.strip():
        text = _("Fix this: %s") % earlier.title
    # Auto approval is its author's choice, and one made for a change.
    chose = earlier.author_id == user.id and earlier.approval == ApprovalMode.AUTO
    auto = chose and earlier.kind != Kind.ASK and may_choose_auto(user, earlier.project)
    return requests.create_task(
        user,
        earlier.project_id,
        kind,
        text,
        ApprovalMode.AUTO if auto else ApprovalMode.MANUAL,
        accept=earlier.accept,
        images=images,
        snapshot=_folder_after(user, earlier),
        model=model,
        follows=earlier.id,
        budget=budgets.budget_of(earlier),
    )


def _folder_after(user: User, task: Task) -> Tree | None:
    if task.folder_commit and task.author_id != user.id:
        raise Forbidden(_("Only the person whose folder it is can follow this task up."))
    return requests.folder_after(task)
