"""One attempt at an order.

A recipe runs from its start each time: after a crash, after a retry and between polls. Its paid
steps then get their stored answers, which is why none is ever sent twice.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn

from services.assets.models import AssetJob, Receipt
from services.jobs.queue import Claim, NotYet
from services.providers.catalog import Route
from services.providers.transcript import Usage
from services.studio import jobs, receipts
from services.tasks.states import ENDED, PAUSED
from workspace.errors import BadInput, Cancelled, PlayproofError, Unavailable

POLL_SECONDS = 5.0
LONGEST_WAIT = 2 * 3600
PAUSED_SECONDS = 15


class Obstacle(BadInput):
    """It is not in the answers that are stored, so it may be gone when the job is resumed."""


class Refused(Obstacle):
    """The provider said no, and so charged nothing."""


class Unanswered(BadInput):
    """It may have been charged for, so it is never sent again."""


class Busy(Unavailable):
    """The request was not reached or not taken, so it may be sent again."""

    retry_after: float | None = None


class Answer(NamedTuple):
    content: bytes
    ticket: str = ""
    usage: Usage | None = None


@contextmanager
def claimed(claim: Claim) -> Iterator[AssetJob]:
    with jobs.locked(claim.job.arguments["id"]) as job:
        claim.check()
        yield job


class Run:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.cancellation = claim, claim.cancellation
        with claimed(claim) as job:
            self.job, self.order = job, job.order
        self.tree = job.project.repository.tree(job.tree)
        self.drafts: list[bytes] = []
        """The pictures that were paid for, as they came."""

    def report(self, percent: float, message: str) -> None:
        with claimed(self.claim) as job:
            job.percent, job.message = max(job.percent, int(min(percent, 99))), message

    def remember(self, name: str, work_out: Callable[[], Any]) -> Any:
        if name not in self.job.decisions:
            self.job.decisions[name] = work_out()
            with claimed(self.claim) as job:
                job.decisions = self.job.decisions
        return self.job.decisions[name]

    def wait(self, percent: float, message: str) -> NoReturn:
        if time.time() - self.claim.job.arguments["since"] > LONGEST_WAIT:
            raise Obstacle("The provider has not finished in two hours. Resume to ask again.")
        self.claim.note_progress()
        self.report(percent, message)
        raise NotYet(POLL_SECONDS)

    def paid(
        self, step: str, route: Route, price: Decimal | None, send: Callable[[], Answer]
    ) -> Answer:
        """`send` raises Refused or Busy only when it is certain that nothing was charged."""
        service, usage = f"{route.name} at {route.url}", Usage(cost=price)
        if receipt := self.job.receipts.filter(step=step).first():
            if receipt.answer is None:
                receipts.settle(receipt, route.name, usage)
                raise _unanswered(receipt, "The request was interrupted.")
            if receipt.service != service:
                raise Obstacle(f"The job began with {receipt.service}, which is no longer set.")
            return Answer(bytes(receipt.answer), receipt.ticket)

        with claimed(self.claim) as job:
            if job.awaited and job.task and job.task.state in ENDED:
                raise Obstacle("The task that asked for it has ended.")
            if job.awaited and job.task and job.task.state in PAUSED:
                raise NotYet(PAUSED_SECONDS)
            receipts.require_budget(job, route.name, price)
            receipt = job.receipts.create(step=step, service=service)
        try:
            answer = send()
        except (Refused, Busy):
            receipt.delete()
            raise
        except PlayproofError as error:
            receipts.settle(receipt, route.name, usage)
            if isinstance(error, Cancelled):
                raise
            raise _unanswered(receipt, str(error)) from None
        receipts.settle(receipt, route.name, answer.usage or usage, answer.content, answer.ticket)
        self.claim.note_progress()
        return answer


def _unanswered(receipt: Receipt, cause: str) -> Unanswered:
    return Unanswered(
        f"{cause} {receipt.service} may have charged for it, so it was not sent again. "
        "Order it anew if you still want it."
    )
