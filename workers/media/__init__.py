"""The job of an asset order. The libraries behind it are loaded when the first one runs."""

from services.jobs.queue import Claim
from services.studio import jobs
from workers.media.run import Run, claimed


def make(claim: Claim, _sandboxes: object) -> None:
    from workers.media.recipes import make_all

    run = Run(claim)
    assets = make_all(run)
    with claimed(claim) as job:
        jobs.deliver(job, assets)


def report_retry(claim: Claim, text: str) -> None:
    with claimed(claim) as job:
        job.message = text


def give_up(claim: Claim, cause: str) -> None:
    with claimed(claim) as job:
        jobs.end(job, jobs.State.FAILED, cause)
