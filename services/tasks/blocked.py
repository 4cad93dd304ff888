"""Tasks that are blocked by a setting, which often someone other than their author has to mend."""

from contextlib import suppress
from decimal import Decimal

from django.db.models import Q

from services.accounts.models import User
from services.errors import NotFound
from services.spending import limits
from services.tasks.lifecycle import locked, move
from services.tasks.models import Task
from services.tasks.states import State
from workspace.messages import say

# By the codes of their reasons.
PROJECT_LIMIT = {"project-limit-used"}
INSTALL_LIMIT = {"install-limit-used"}
MODEL_SETTINGS = {
    "limit-without-price",
    "model-key-refused",
    "model-needs-key",
    "model-not-found",
    "model-not-streaming",
    "model-out-of-credit",
    "model-redirects",
}


def by(codes: set[str]) -> Q:
    return Q(state=State.BLOCKED, wording__reason__0__code__in=sorted(codes))


def set_limit(user: User, project_id: int | None, dollars: Decimal | None) -> None:
    limits.set_limit(user, project_id, dollars)
    update_limit_reasons()


def update_limit_reasons() -> None:
    """After a limit was changed, or a month has begun."""
    over_limit = Task.objects.filter(by(PROJECT_LIMIT | INSTALL_LIMIT))
    for task_id in over_limit.values_list("id", flat=True):
        with suppress(NotFound), locked(task_id) as task:
            reason = _why_it_waits(task)
            if reason != task.reason and over_limit.filter(id=task_id).exists():
                move(task, State.BLOCKED, reason)


def _why_it_waits(task: Task) -> str:
    try:
        limits.require_allowance(task.project_id, task.model, has_price=lambda: True)
    except limits.OverLimit as error:
        return str(error)
    return say("limit-has-room", "The spending limit has room again, so this task can go on.")
