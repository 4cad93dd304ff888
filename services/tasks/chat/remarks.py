"""A person's words to the agent, and getting the task to a role that can act on them."""

from collections.abc import Sequence

from services.accounts.models import User
from services.tasks.chat.images import Shown
from services.tasks.lifecycle import tell
from services.tasks.models import Task
from services.tasks.review import actions
from services.tasks.review.approvals import decide
from services.tasks.states import ROLE_IN, State


def add(task: Task, text: str, images: Sequence[Shown]) -> list[int]:
    """Returns the ids of its pictures."""
    if not (text or images):
        return []
    remark = task.remarks.create(text=text)
    return [
        remark.pictures.create(
            task=task, caption=caption, media_type=image.media_type, data=image.data
        ).id
        for image, caption in images
    ]


def state_to_hear(task: Task, state: str, user: User) -> str:
    """Whatever was proposed without knowing of the remark is sent back."""
    if state == State.AWAITING_ACTION:
        action = task.actions.latest("number")
        actions.settle(task, action, user, approved=False)
        return state_to_hear(task, action.state, user)
    if state == State.AWAITING_BRIEF:
        decide(task, task.briefs.latest("number"), user, approved=False)
        tell(task, State.BRIEFING, "Write the whole brief again, with what follows.")
        return State.BRIEFING
    if state == State.AWAITING_PLAN:
        decide(task, task.plans.latest("number"), user, approved=False)
        back_to = State.EDITING if task.approved_plan else State.PLANNING
        tell(task, back_to, "What you proposed was not approved. Propose again, with what follows.")
        return back_to
    if state in ROLE_IN and state != State.REVIEWING:
        return state
    if state == State.AWAITING_ACCEPTANCE:
        decide(task, task.candidates.latest("number"), user, approved=False)
    task.repairs = 0
    tell(task, State.EDITING, "Your change is back with you. See to what follows, then finish.")
    return State.EDITING
