"""Starting, stopping and ending the work on one order."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet
from django.utils.translation import gettext as _

from core.media.facts import judge
from core.media.orders import IN_CODE, Order
from services import live
from services.accounts.models import User
from services.assets import routes
from services.assets.models import Asset, AssetJob, Receipt
from services.audit import log as audit
from services.errors import OutOfDate, first_of
from services.jobs import queue
from services.jobs.models import Queue
from services.projects.access import project_for, require_role, visible_projects
from services.projects.models import Project, Role
from services.providers import routes as model_routes
from services.spending.limits import require_allowance
from services.tasks.models import Task
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree

State = AssetJob.State
MAX_AT_ONCE = 10
RECENT_JOBS = 5
MAX_LISTED = 200
LONGEST_SOURCE_SIDE = 4096


def start(user: User, project_id: int, order: Order, snapshot: Tree | None = None) -> AssetJob:
    project = project_for(user, project_id, Role.DEVELOPER)
    tree = snapshot or project.tree_at(project.head)
    if project.asset_jobs.filter(state=State.WORKING, task=None).count() >= MAX_AT_ONCE:
        raise BadInput(_("%d jobs are running in this project. Wait for one.") % MAX_AT_ONCE)
    order = checked(order, tree)
    if order.make not in IN_CODE and (route := routes.route_for(order.kind)).each:
        require_allowance(project.id, route.name, lambda: True, route.each)
    with transaction.atomic():
        audit.record(user, "asset.ordered", order.name, project, kind=order.kind)
        return create(project, user, tree, order)


def checked(order: Order, tree: Tree) -> Order:
    """Refuses what could not succeed, before anything is spent."""
    if order.make not in IN_CODE:
        routes.route_for(order.kind)
    if order.kind == "image" and (order.review or (order.make == "ui_kit" and order.source)):
        model_routes.route_for("reviewer" if order.review else "planner")
    if not order.source:
        return order
    if order.make not in ("reskin", "atlas", "animation", "ui_kit", "model"):
        raise BadInput(
            _("Only a reskin, an atlas, an animation, a UI kit and a model take a source.")
        )
    order = order.model_copy(update={"source": paths.clean_path(order.source)})
    content = paths.visible(tree).read(order.source)
    if order.make != "ui_kit":
        facts = judge(content)
        if not (facts.width and facts.height):
            raise BadInput(_("%s is not an image.") % order.source)
        if max(facts.width, facts.height) > LONGEST_SOURCE_SIDE:
            raise BadInput(_("A source has at most %d pixels a side.") % LONGEST_SOURCE_SIDE)
        if order.make == "animation" and not facts.transparent:
            raise BadInput(
                _("%s has no transparent background, so its figure cannot be told from the rest.")
                % order.source
            )
        size = facts.width, facts.height
        for width, height in (size, order.size_like(*size)):
            sizes = {"width": width, "height": height}
            if width % (order.columns or 1) or height % (order.rows or 1):
                raise BadInput(_("That grid does not divide %(width)d×%(height)d exactly.") % sizes)
            if max(width, height) > LONGEST_SOURCE_SIDE:
                raise BadInput(_("The result would be %(width)d×%(height)d: too large.") % sizes)
    return order


@transaction.atomic
def create(
    project: Project,
    author: User,
    tree: Tree,
    order: Order,
    task: Task | None = None,
    call: str = "",
) -> AssetJob:
    shown = paths.visible(tree)
    project.flush(shown.id, known=project.tree_at(project.head).id)
    job = project.asset_jobs.create(
        author=author,
        task=task,
        call=call,
        awaited=task is not None,
        order_data=order.model_dump(mode="json", exclude_defaults=True),
        tree=shown.id,
    )
    _enqueue(job)
    return job


def jobs_of(user: User, project_id: int) -> QuerySet[AssetJob]:
    jobs = project_for(user, project_id).asset_jobs.select_related("author").order_by("-id")
    receipts = Receipt.objects.select_related("spend").defer("answer")
    return jobs.prefetch_related("assets", Prefetch("receipts", receipts))


def unfinished_jobs(user: User, project_id: int) -> list[AssetJob]:
    """All that run or have cost something and gave no asset, and the latest few that were free."""
    jobs = jobs_of(user, project_id)
    paid = Q(id__in=Receipt.objects.filter(job__project=project_id).values("job"))
    recent = Q(id__in=list(jobs.values_list("id", flat=True)[:RECENT_JOBS]))
    wanted = jobs.exclude(state=State.DONE).filter(Q(state=State.WORKING) | paid | recent)
    return list(wanted[:MAX_LISTED])


def job_for(user: User, job_id: int, needed: Role = Role.VIEWER) -> AssetJob:
    jobs = AssetJob.objects.filter(project__in=visible_projects(user))
    job = first_of(jobs.filter(id=job_id), _("There is no such job."))
    require_role(user, job.project, needed)
    return job


def cancel(user: User, job_id: int) -> AssetJob:
    with locked(job_for(user, job_id, Role.DEVELOPER).id) as job:
        if job.state != State.WORKING:
            raise OutOfDate(_("The job has already ended."))
        end(job, State.CANCELLED)
    return job


def resume(user: User, job_id: int) -> AssetJob:
    """Goes on from the answers that are stored, so nothing is paid for twice."""
    with locked(job_for(user, job_id, Role.DEVELOPER).id) as job:
        if job.state not in (State.FAILED, State.CANCELLED):
            raise OutOfDate(_("Only a job that failed or was stopped can be resumed."))
        job.state, job.message = State.WORKING, ""
        _enqueue(job)
    return job


@contextmanager
def locked(job_id: int) -> Iterator[AssetJob]:
    with transaction.atomic():
        jobs = AssetJob.objects.select_for_update(no_key=True)
        job = first_of(jobs.filter(id=job_id), _("There is no such job."))
        yield job
        job.save()
        live.announce(f"project.{job.project_id}")


def deliver(job: AssetJob, assets: Sequence[Asset]) -> None:
    job.assets.update(job=None)  # The drafts of an attempt that failed.
    Asset.objects.bulk_create(assets)
    job.receipts.update(answer=b"")
    job.percent = 100
    end(job, State.DONE)


def end(job: AssetJob, state: str, message: str = "") -> None:
    job.state, job.message = state, message
    queue.withdraw(f"asset:{job.id}")
    if job.awaited:
        queue.hasten(f"task:{job.task_id}")


def _enqueue(job: AssetJob) -> None:
    arguments = {"id": job.id, "since": time.time()}
    queue.enqueue(
        "make_asset", Queue.AGENT, f"asset:{job.id}", arguments, project_id=job.project_id
    )
    live.announce(f"project.{job.project_id}")
