"""Monthly spending limits. They are checked before each request that costs money."""

from collections.abc import Callable
from decimal import Decimal

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.audit import log as audit
from services.projects.access import project_for, require_administrator
from services.projects.models import Role
from services.spending.models import DailyUsage, Limit
from workspace.errors import BadInput
from workspace.messages import say

HIGHEST_LIMIT = 10**9


class OverLimit(BadInput):
    """A job that raises it blocks its task, which a person can continue later."""


def require_allowance(
    project_id: int, model: str, has_price: Callable[[], bool], cost: Decimal = Decimal(0)
) -> None:
    """`has_price` is asked only where a limit applies. `cost` is for a price known in advance."""
    # Every step of an agent asks, and the ORM takes five times as long.
    applying = "SELECT * FROM spending_limit WHERE project_id = %s OR project_id IS NULL"
    limits = list(Limit.objects.raw(applying, [project_id]))
    for limit in limits:
        if spent_this_month(limit.project_id) >= limit.dollars:
            raise OverLimit(_used_up(limit))
        if cost and cost > (left := limit.dollars - spent_this_month(limit.project_id)):
            raise OverLimit(
                say(
                    "over-monthly-limit",
                    "This needs ${cost:,.2f}, and ${left:,.2f} of the monthly limit is left.",
                    cost=float(cost),
                    left=float(left),
                )
            )
    if limits and not has_price():
        message = say(
            "limit-without-price",
            "A spending limit is set, but the price of {model} is unknown. An "
            "administrator can set one under Settings → Models: 0 for a model that "
            "costs nothing.",
            model=model,
        )
        raise OverLimit(message)


def _used_up(limit: Limit) -> str:
    dollars = f"{limit.dollars:,.2f}"
    if limit.project_id:
        return say(
            "project-limit-used",
            "The project's monthly spending limit of ${dollars} is used up. Continue when a "
            "maintainer has raised it, or next month.",
            dollars=dollars,
        )
    return say(
        "install-limit-used",
        "The install's monthly spending limit of ${dollars} is used up. Continue when an "
        "administrator has raised it, or next month.",
        dollars=dollars,
    )


def spent_this_month(project_id: int | None) -> Decimal:
    days = DailyUsage.objects.filter(day__gte=timezone.now().date().replace(day=1))
    if project_id is not None:
        days = days.filter(project_id=project_id)
    return days.aggregate(cost=Sum("cost", default=Decimal(0)))["cost"]


def limit_of(project_id: int | None) -> Decimal | None:
    return Limit.objects.filter(project=project_id).values_list("dollars", flat=True).first()


@transaction.atomic
def set_limit(user: User, project_id: int | None, dollars: Decimal | None) -> None:
    """With no project, the install's. None lifts the limit, and 0 stops all spending."""
    if project_id is None:
        require_administrator(user)
    project = None if project_id is None else project_for(user, project_id, Role.MAINTAINER)
    if dollars is not None and not 0 <= dollars <= HIGHEST_LIMIT:
        raise BadInput(_("A limit lies between 0 and a billion dollars."))
    before = limit_of(project_id)
    if dollars == before:
        return
    if dollars is None:
        Limit.objects.filter(project=project).delete()
    else:
        Limit.objects.update_or_create(project=project, defaults={"dollars": dollars})
    shown = [None if amount is None else f"{amount:.2f}" for amount in (before, dollars)]
    target = project.name if project else "Playproof"
    audit.record(user, "limit.changed", target, project, monthly_dollars=audit.change(*shown))
