"""The books on paid requests: what may be sent, and what each one cost."""

from decimal import Decimal

from django.db import transaction

from services.assets.models import AssetJob, Receipt
from services.providers.transcript import Usage
from services.spending.limits import OverLimit, require_allowance
from services.tasks import budgets
from workspace.messages import say


def require_budget(job: AssetJob, name: str, price: Decimal | None) -> None:
    def has_price() -> bool:
        if price is None:
            raise OverLimit(
                say(
                    "asset-price-unknown",
                    "The price of {name} is unknown, so a limit in dollars could not be kept."
                    " An administrator can set one in the settings.",
                    name=name,
                )
            )
        return True

    # Orders run side by side, and those that have not been answered are not in the totals yet.
    unsettled = Receipt.objects.filter(job__state=AssetJob.State.WORKING, spend=None)
    owed = unsettled.filter(job__project=job.project_id, service__startswith=f"{name} at ").count()
    require_allowance(job.project_id, name, has_price, (price or Decimal(0)) * (owed + 1))
    if job.task and (limit := job.task.dollar_limit) is not None:
        if budgets.needs_prices(job.task):
            has_price()
        spent = budgets.dollars_spent(job.task)
        if spent is None or spent + (price or 0) > limit:
            raise OverLimit(
                say(
                    "asset-over-budget",
                    "This would take the task past its budget of ${limit}.",
                    limit=f"{limit:.2f}",
                )
            )


@transaction.atomic
def settle(
    receipt: Receipt, name: str, usage: Usage, answer: bytes | None = None, ticket: str = ""
) -> None:
    """Needs no claim on the job: an answer that was paid for is kept, whoever runs it now.

    With no answer, the request may have been charged for, so it counts.
    """
    row = Receipt.objects.select_for_update().filter(id=receipt.id).first()
    if row is None:
        return
    row.spend = row.spend or budgets.record_spend(row.job.project_id, row.job.task_id, name, usage)
    if answer is not None:
        row.answer, row.ticket = answer, ticket
    row.save()
