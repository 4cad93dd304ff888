"""What a task may use: steps, working time and money. All of it is kept in the database."""

from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, Sum
from django.utils.translation import gettext as _

from services.providers.transcript import Usage
from services.spending.usage import add_to_totals
from services.tasks.models import MINUTE_LIMIT, STEP_LIMIT, Spend, Task
from workspace.errors import BadInput
from workspace.messages import say

MAX_STEPS = 10_000
MAX_MINUTES = 7 * 24 * 60
LEAST_DOLLARS, MAX_DOLLARS = Decimal("0.01"), 10_000
DEFAULT_DOLLARS = Decimal(10)


class Budget(NamedTuple):
    steps: int = STEP_LIMIT
    minutes: int = MINUTE_LIMIT
    dollars: Decimal | None = None
    """None means the default, which counts what has a known price and lets the rest go."""


class Totals(NamedTuple):
    requests: int
    input: int
    output: int
    cached: int
    cost: Decimal | None
    """None when the price of any request is unknown."""


def record_spend(project_id: int, task_id: int | None, model: str, usage: Usage) -> Spend:
    """One request to a model, in the task's books and the month's. Call it in a transaction."""
    model = model[:200]
    add_to_totals(project_id, model, usage.input, usage.output, usage.cost)
    return Spend.objects.create(
        task_id=task_id,
        project_id=project_id,
        model=model,
        input_tokens=usage.input,
        output_tokens=usage.output,
        cached_tokens=usage.cached,
        cost=usage.cost,
    )


def totals(task: Task) -> Totals:
    sums = task.spends.aggregate(
        requests=Count("id"),
        priced=Count("cost"),
        input=Sum("input_tokens", default=0),
        output=Sum("output_tokens", default=0),
        cached=Sum("cached_tokens", default=0),
        dollars=Sum("cost", default=Decimal(0)),
    )
    known, dollars = sums.pop("priced") == sums["requests"], sums.pop("dollars")
    return Totals(**sums, cost=dollars if known else None)


def grant(task: Task, budget: Budget) -> None:
    if not 1 <= budget.steps <= MAX_STEPS:
        raise BadInput(_("A budget has 1 to %d steps.") % MAX_STEPS)
    if not 1 <= budget.minutes <= MAX_MINUTES:
        raise BadInput(_("A budget has 1 to %d minutes.") % MAX_MINUTES)
    if budget.dollars is not None and not LEAST_DOLLARS <= budget.dollars <= MAX_DOLLARS:
        raise BadInput(_("A budget has 0.01 to %d dollars.") % MAX_DOLLARS)
    task.step_limit, task.minute_limit = budget.steps, budget.minutes
    task.dollar_limit = budget.dollars or DEFAULT_DOLLARS
    task.budget = budget._asdict() | {"dollars": budget.dollars and str(budget.dollars)}


def budget_of(task: Task) -> Budget:
    dollars = task.budget.get("dollars")
    return Budget(**task.budget | {"dollars": dollars and Decimal(dollars)})


def needs_prices(task: Task) -> bool:
    """Whether somebody chose its limit in dollars, which then must not be passed unawares."""
    return task.dollar_limit is not None and budget_of(task).dollars is not None


def dollars_spent(task: Task) -> Decimal | None:
    """Towards its limit. None if that cannot be told."""
    if needs_prices(task):
        return totals(task).cost
    return task.spends.aggregate(dollars=Sum("cost", default=Decimal(0)))["dollars"]


def exhausted(task: Task) -> str:
    """Why the model may not be asked again, if so."""
    if task.steps >= task.step_limit:
        return say("steps-used", "The task has used its {count} steps.", count=task.step_limit)
    if task.seconds >= task.minute_limit * 60:
        return say(
            "minutes-used", "The task has used its {count} minutes.", count=task.minute_limit
        )
    if task.dollar_limit is None:
        return ""
    needed = _dollars_after_next_step(task)
    if needed is None:
        return say(
            "price-unknown",
            "The model's price is unknown, so the budget in dollars cannot be kept. "
            "Continuing goes on without it.",
        )
    if needed > task.dollar_limit:
        return say(
            "budget-used",
            "Another step would take the task past its budget of ${dollars}.",
            dollars=f"{task.dollar_limit:.2f}",
        )
    return ""


def renew(task: Task) -> None:
    """Grants again what has run out, and nothing else."""
    budget = budget_of(task)
    if task.steps >= task.step_limit:
        task.step_limit = task.steps + budget.steps
    if task.seconds >= task.minute_limit * 60:
        task.minute_limit = int(task.seconds // 60) + budget.minutes
    if task.dollar_limit is not None:
        needed = _dollars_after_next_step(task)
        if needed is None:
            task.dollar_limit = None
        elif needed > task.dollar_limit:
            task.dollar_limit = max(needed, task.dollar_limit + (budget.dollars or DEFAULT_DOLLARS))


def _dollars_after_next_step(task: Task) -> Decimal | None:
    """The next request is taken to cost what the last one did."""
    spent = dollars_spent(task)
    last = task.spends.order_by("id").values_list("cost", flat=True).last()
    return None if spent is None else spent + (last or 0)
