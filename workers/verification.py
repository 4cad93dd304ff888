"""Getting verdicts and storing them: on a revision, and on a task's work beside its base."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from django.conf import settings
from django.db import transaction

from core.config import ProjectConfig
from core.gate_terms import Terms
from core.judge.comparison import Comparison
from core.judge.gate.assessment import Gate
from core.judge.judge import Intent, Judge
from core.judge.trial import Trial, try_on_base
from core.judge.verifier import Verifier
from core.play.autoplay import Hunt
from core.verdict import Verdict
from services.bugs.hunts import corpus_of, record_verdict
from services.jobs.queue import Claim
from services.projects.models import Project, Verification
from services.projects.verifications import reusable, store_failure, store_verdict
from services.tasks.models import Kind, Task
from services.tasks.review.demands import records_in, retired_playtests
from services.tasks.review.scope import playtest_files
from services.tasks.setup import Setup
from services.webhooks.hooks import publish_verdict
from workers.sandboxes import WarmSandboxes
from workspace import paths
from workspace.git.tree import Tree


class Judged(NamedTuple):
    before: Verification
    after: Verification
    comparison: Comparison
    pictures: Mapping[str, bytes]


def verified(
    project: Project, verifier: Verifier, tree: Tree, verify: Callable[[], Verdict]
) -> Verification:
    known = reusable(project, tree.id, *verifier.identity(tree))
    return known or store_verdict(Verification(project=project, tree=tree.id), verify())


def verify_base(task: Task, verifier: Verifier) -> Verification:
    # A person's folder is not a revision of the project, so it may not fill the project's caches.
    trusted, corpus = not task.folder_commit, corpus_of(task.project)
    verify = partial(verifier.verify, task.base_tree, trusted=trusted, corpus=corpus)
    verification = verified(task.project, verifier, task.base_tree, verify)
    record_verdict(verification)
    return verification


def judge(task: Task, verifier: Verifier) -> Judged:
    project, base = task.project, task.base_tree
    stored = {base.id: verify_base(task, verifier)}

    def keep(side: Tree, verify: Callable[[], Verdict]) -> Verdict:
        if side.id not in stored:
            stored[side.id] = verified(project, verifier, side, verify)
        return stored[side.id].verdict

    tree = verifier.complete(task.working_tree, base)
    intent = _intent(task, verifier, tree)
    judging = Judge(verifier, project.folder / "cache" / "played", keep)
    judgement = judging.judge(base, tree, intent, hunted=corpus_of(project))
    return Judged(stored[base.id], stored[tree.id], judgement.comparison, judgement.pictures)


def verify_revision(claim: Claim, sandboxes: WarmSandboxes) -> None:
    verification = claim.row_of(Verification)
    project, seconds = verification.project, claim.job.arguments.get("hunt")
    with sandboxes.single_use(claim, project) as verifier:
        verdict = verifier.verify(
            project.repository.tree(verification.tree),
            only=verification.only.split(),
            frame_rates=verification.frame_rates,
            trusted=claim.job.arguments["trusted"],
            corpus=corpus_of(project),
            hunt=Hunt(seconds, number=verification.id) if seconds else None,
        )
    claim.check()
    with transaction.atomic():
        publish_verdict(store_verdict(verification, verdict))
        record_verdict(verification)


def give_up(claim: Claim, cause: str) -> None:
    claim.check()
    with transaction.atomic():
        publish_verdict(store_failure(claim.row_of(Verification), cause))


def _intent(task: Task, verifier: Verifier, tree: Tree) -> Intent:
    plan, base = task.approved_plan, task.base_tree
    playtests = playtest_files(task, plan.playtests) if plan else {}
    trial = Trial.model_validate(plan.trial) if plan and plan.trial else None
    if plan and trial and trial.base != base.id:
        trial = try_on_base(verifier, base, playtests)
        task.plans.filter(id=plan.id).update(trial=trial.model_dump(mode="json"))
    attached = task.attachments.values_list("text", flat=True)
    return Intent(
        request="\n".join([task.request, *task.goals, *attached]),
        playtests=playtests,
        trial=trial,
        retired=retired_playtests(task),
        new_game=task.kind == Kind.CREATE,
        pictures=settings.PICTURES,
        gate=_gate(task, paths.visible(tree)),
    )


def _gate(task: Task, tree: Tree) -> Gate | None:
    """The terms are read from the candidate, where only the host can have written them."""
    plan, assets = task.approved_plan, task.project.game_engine.assets
    planned = Terms.model_validate(plan.gate) if plan and plan.gate else None
    terms = ProjectConfig.of(tree).gate or planned or (Terms() if Setup.of(task).fps else None)
    if terms is None:
        return None
    folders = tuple(f"{assets.folder(tree, medium)}/" for medium in assets.formats)
    added = (change.path for change in tree.changes_from(task.base_tree) if change.new)
    return Gate(terms, records_in(task, tree), [path for path in added if path.startswith(folders)])
