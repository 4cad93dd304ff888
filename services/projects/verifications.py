"""Stored verdicts, and verifying a revision with no task and no model."""

from django.db import transaction

from sandbox.verdict import Verdict
from services import live
from services.accounts.models import User
from services.jobs.models import Queue
from services.jobs.queue import enqueue
from services.projects.access import project_for
from services.projects.models import Project, Role, Verification


def request_verification(user: User, project_id: int, revision: str = "") -> Verification:
    project = project_for(user, project_id, Role.DEVELOPER)
    commit = project.repository.resolve(revision, project.head) if revision else project.head
    return queue_verification(project, commit)


@transaction.atomic
def queue_verification(project: Project, commit: str) -> Verification:
    verification, created = Verification.objects.get_or_create(
        project=project, tree=project.tree_at(commit).id, status=Verification.Status.QUEUED
    )
    if created:
        subject, arguments = f"verification:{verification.id}", {"id": verification.id}
        enqueue("verify_revision", Queue.VERIFY, subject, arguments, project_id=project.id)
    return verification


def latest_verification(project: Project, commit: str) -> Verification | None:
    return project.verifications.filter(tree=project.tree_at(commit).id).order_by("id").last()


def reusable(project: Project, tree: str, verifier: str, toolchain: str) -> Verification | None:
    """An unverified result is not reused: what stood in its way may have been mended."""
    same = project.verifications.filter(tree=tree, verifier=verifier, toolchain=toolchain)
    return same.filter(status__in=["passed", "failed"]).order_by("id").last()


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
