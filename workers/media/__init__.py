"""The job of an asset order. The libraries behind it are loaded when the first one runs."""

from services.assets.models import Origin
from services.assets.records import Made, prepare
from services.assets.routes import NoRoute
from services.jobs.queue import Claim
from services.providers.routes import NoModel
from services.spending.limits import OverLimit
from services.studio import jobs
from workers.media.run import Obstacle, Run, claimed
from workspace.errors import BadInput, Unavailable

OUTSIDE_CAUSES = (Obstacle, OverLimit, NoRoute, NoModel)


def make(claim: Claim, _sandboxes: object) -> None:
    from workers.media.recipes import make_all

    run = Run(claim)
    try:
        assets = make_all(run)
    except (BadInput, Unavailable) as error:
        _keep_drafts(run)
        if isinstance(error, BadInput) and not isinstance(error, OUTSIDE_CAUSES):
            run.remember("dead_end", lambda: True)
        raise
    with claimed(claim) as job:
        jobs.deliver(job, assets)


def _keep_drafts(run: Run) -> None:
    """They are no part of the library, but can be looked at, downloaded and put in the game."""
    job = run.job
    for number, content in list(enumerate(run.drafts, 1))[job.assets.count() :]:
        made = Made(f"{run.order.name}_draft_{number}", content)
        record = {"author": job.author, "job": job, "origin": Origin.GENERATED, "listed": False}
        draft = prepare(job.project, run.tree, made, "image", **record)
        with claimed(run.claim):
            draft.save()


def report_retry(claim: Claim, text: str) -> None:
    with claimed(claim) as job:
        job.message = text


def give_up(claim: Claim, cause: str) -> None:
    with claimed(claim) as job:
        jobs.end(job, jobs.State.FAILED, cause)
