"""What decisions on briefs, plans and candidates have in common."""

from typing import TypeVar

from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import OutOfDate
from services.tasks.events import record
from services.tasks.lifecycle import log
from services.tasks.models import Approval, Proposal, Task
from services.tasks.states import State
from workspace.errors import BadInput

LONGEST_TEXT = 50_000
P = TypeVar("P", bound=Proposal)


def require_state(task: Task, *states: str) -> None:
    if task.state not in states:
        message = _("This cannot be done now. The task's state is “%s”.")
        raise OutOfDate(message % State(task.state).label)


def awaited(task: Task, state: State, latest: P | None, number: int) -> P:
    """A decision names what the person saw, so it can never land on something newer."""
    require_state(task, state)
    if latest is None or latest.number != number:
        raise OutOfDate(_("That is not the latest proposal. Look at the task again."))
    return latest


def decide(
    task: Task,
    proposal: Proposal,
    user: User | None,
    *,
    approved: bool,
    comment: str = "",
    final: bool = True,
) -> None:
    """A yes that is not `final` is recorded, and still leaves the proposal waiting."""
    decision = {
        "subject": type(proposal).__name__.lower(),
        "number": proposal.number,
        "approved": approved,
        "comment": comment,
    }
    approval = Approval.objects.create(task=task, user=user, **decision)
    record(task, "approval", by=user and user.username, **decision)
    action = f"{approval.subject}.{'approved' if approved else 'refused'}"
    log(user, action, task, number=proposal.number, comment=comment)
    if approved and final:
        proposal.approval = approval
        proposal.save(update_fields=["approval"])


def clean_text(text: str, what: str, *, required: bool = True) -> str:
    text = text.replace("\r\n", "\n").strip()
    if required and not text:
        raise BadInput(_("%s cannot be empty.") % what)
    if len(text) > LONGEST_TEXT:
        limits = {"what": what, "limit": LONGEST_TEXT}
        raise BadInput(_("%(what)s can have at most %(limit)d characters.") % limits)
    return text
