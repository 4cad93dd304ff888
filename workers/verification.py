"""Getting verdicts: on a revision, and on a task's work beside its base."""

from typing import NamedTuple

from django.db import transaction

from core.judge.comparison import Comparison, compare
from core.judge.proof import Trial, try_on_base, with_trial
from core.judge.replays import cross_checked
from core.judge.verifier import Verifier
from services.jobs.queue import Claim
from services.projects.models import Project, Verification
from services.projects.verifications import reusable, store_failure, store_verdict
from services.tasks.models import Task
from services.tasks.review.demands import retired_playtests
from services.tasks.review.scope import playtest_files
from services.webhooks.hooks import publish_verdict
from workers.gate import through_gate
from workers.sandboxes import WarmSandboxes
from workspace.git.tree import Tree


class Judgement(NamedTuple):
    before: Verification
    after: Verification
    comparison: Comparison


def verified(project: Project, verifier: Verifier, tree: Tree, *, trusted: bool) -> Verification:
    known = reusable(project, tree.id, *verifier.identity(tree))
    return known or store_verdict(
        Verification(project=project, tree=tree.id), verifier.verify(tree, trusted=trusted)
    )


def verify_base(task: Task, verifier: Verifier) -> Verification:
    # A person's folder is not a revision of the project, so it may not fill the project's caches.
    return verified(task.project, verifier, task.base_tree, trusted=not task.folder_commit)


def judge(task: Task, verifier: Verifier) -> Judgement:
    before, base = verify_base(task, verifier), task.base_tree
    tree = verifier.complete(task.working_tree, base)
    after = verified(task.project, verifier, tree, trusted=False)
    old, new = cross_checked(verifier, before.verdict, after.verdict, base, tree)
    retired = retired_playtests(task)
    old = old.model_copy(update={"cases": [case for case in old.cases if case.file not in retired]})
    kept = base.with_files(dict.fromkeys(retired))
    comparison = compare(old, new, kept, tree, task.project.game_engine)
    if (plan := task.approved_plan) and plan.trial:
        trial = Trial.model_validate(plan.trial)
        if trial.base != base.id:
            trial = try_on_base(verifier, base, playtest_files(task, plan.playtests))
            task.plans.filter(id=plan.id).update(trial=trial.model_dump(mode="json"))
        comparison = with_trial(comparison, trial, after.verdict)
    return Judgement(before, after, through_gate(task, verifier, after, comparison))


def verify_revision(claim: Claim, sandboxes: WarmSandboxes) -> None:
    verification = claim.row_of(Verification)
    project = verification.project
    with sandboxes.single_use(claim, project) as verifier:
        verdict = verifier.verify(
            project.repository.tree(verification.tree),
            only=verification.only.split(),
            frame_rates=verification.frame_rates,
            trusted=claim.job.arguments["trusted"],
        )
    claim.check()
    with transaction.atomic():
        publish_verdict(store_verdict(verification, verdict))


def give_up(claim: Claim, cause: str) -> None:
    claim.check()
    with transaction.atomic():
        publish_verdict(store_failure(claim.row_of(Verification), cause))
