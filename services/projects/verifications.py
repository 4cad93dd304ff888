"""Stored verdicts, and verifying a revision with no task and no model."""

from collections.abc import Collection

from django.db import transaction
from django.utils.translation import gettext as _

from core.verdict import Verdict
from services import live
from services.accounts.models import User
from services.errors import first_of
from services.jobs.models import Queue
from services.jobs.queue import enqueue
from services.projects.access import project_for, visible_projects
from services.projects.models import Project, Role, Verification
from workspace.git.tree import Tree


def request_verification(
    user: User,
    project_id: int,
    revision: str = "",
    only: Collection[str] = (),
    frame_rates: bool = False,
) -> Verification:
    project = project_for(user, project_id, Role.DEVELOPER)
    commit = project.repository.resolve(revision, project.head) if revision else project.head
    return _queue(project, project.tree_at(commit), only, frame_rates, trusted=True)


def verify_snapshot(
    user: User,
    project_id: int,
    snapshot: Tree,
    only: Collection[str] = (),
    frame_rates: bool = False,
) -> Verification:
    """A person's folder is not a revision, so it may not fill the project's caches."""
    project = project_for(user, project_id, Role.DEVELOPER)
    return _queue(project, snapshot, only, frame_rates, trusted=False)


def hunt_in_snapshot(user: User, project_id: int, snapshot: Tree, seconds: int) -> Verification:
    """What it finds is in its verdict, and not among the project's bugs."""
    project = project_for(user, project_id, Role.DEVELOPER)
    return _queue(project, snapshot, ["autoplay"], frame_rates=False, trusted=False, hunt=seconds)


def queue_verification(project: Project, commit: str) -> Verification:
    return _queue(project, project.tree_at(commit), (), frame_rates=False, trusted=True)


@transaction.atomic
def _queue(
    project: Project,
    tree: Tree,
    only: Collection[str],
    frame_rates: bool,
    *,
    trusted: bool,
    hunt: int = 0,
) -> Verification:
    wanted = {"tree": tree.id, "only": " ".join(sorted(set(only))), "frame_rates": frame_rates}
    verification = project.verifications.filter(**wanted, status="queued").first()
    if verification is None or hunt:
        verification = project.verifications.create(**wanted)
        subject = f"verification:{verification.id}"
        arguments = {"id": verification.id, "trusted": trusted, "hunt": hunt}
        enqueue("verify_revision", Queue.VERIFY, subject, arguments, project_id=project.id)
        live.announce(f"project.{project.id}")
    return verification


def verification_for(user: User, verification_id: int) -> Verification:
    found = Verification.objects.filter(id=verification_id, project__in=visible_projects(user))
    return first_of(found, _("There is no such verification."))


def latest_verification(project: Project, commit: str) -> Verification | None:
    return latest_verification_of(project, project.tree_at(commit))


def latest_verification_of(project: Project, tree: Tree) -> Verification | None:
    return project.verifications.filter(tree=tree.id, only="").order_by("id").last()


def latest_statuses(projects: Collection[Project]) -> dict[int, str]:
    """Of each one's `latest_verification` at its head, in one query."""
    trees = {project.id: project.tree_at(project.head).id for project in projects}
    found = Verification.objects.filter(project__in=list(trees), tree__in=trees.values(), only="")
    rows = found.order_by("id").values_list("project", "tree", "status")
    return {project: status for project, tree, status in rows if trees[project] == tree}


def reusable(project: Project, tree: str, verifier: str, toolchain: str) -> Verification | None:
    """A result with gaps is not reused: what stood in its way may have been mended."""
    same = project.verifications.filter(tree=tree, verifier=verifier, toolchain=toolchain)
    whole = same.filter(only="", frame_rates=False, status__in=["passed", "failed"])
    found = whole.order_by("id").last()
    return found if found and found.verdict.complete else None


def store_verdict(verification: Verification, verdict: Verdict) -> Verification:
    verification.verifier, verification.toolchain = verdict.verifier, verdict.toolchain
    verification.status, verification.data = verdict.status, verdict.model_dump(mode="json")
    return _save(verification)


def store_failure(verification: Verification, error: str) -> Verification:
    verification.status, verification.error = Verification.Status.UNVERIFIED, error
    return _save(verification)


def _save(verification: Verification) -> Verification:
    verification.save()
    live.announce(f"project.{verification.project_id}")
    return verification
