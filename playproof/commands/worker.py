import os
from enum import StrEnum
from typing import Annotated

import typer

from workspace.errors import BadInput


class QueueName(StrEnum):
    agent = "agent"
    verify = "verify"


def worker(
    queue: Annotated[QueueName, typer.Argument(help="Talk to models, or run games in sandboxes.")],
    concurrency: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Jobs at once. By default 20 (agent) or 3 (verify)."),
    ] = None,
) -> None:
    """Run one queue's jobs for a team install."""
    if not os.environ.get("PLAYPROOF_REDIS_URL"):
        raise BadInput("Workers need PLAYPROOF_REDIS_URL. Without it, `playproof serve` runs jobs.")
    from playproof.embedded import prepare_for_jobs, set_up_django

    set_up_django()
    from playproof.celery import run_worker
    from playproof.pool import CAPACITY, with_streams

    prepare_for_jobs(sandboxes=queue == QueueName.verify, models=queue == QueueName.agent)
    run_worker(with_streams({queue.value: concurrency or CAPACITY[queue.value]}))
