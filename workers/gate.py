"""Takes a task's work through the gate."""

from core.config import ProjectConfig
from core.gate_terms import Terms
from core.judge.comparison import Comparison
from core.judge.gate.assessment import Judge
from core.judge.gate.evidence import Evidence, observe
from core.judge.verifier import Verifier
from core.verdict import worst
from services.projects.artifacts import find_artifact, store_artifact
from services.projects.models import Verification
from services.tasks.models import Task
from services.tasks.review.demands import records_in
from services.tasks.setup import Setup
from workspace import paths
from workspace.git.tree import Tree

EVIDENCE = "evidence.json"


def through_gate(
    task: Task, verifier: Verifier, verification: Verification, comparison: Comparison
) -> Comparison:
    """The terms are read from the candidate, where only the host can have written them."""
    tree = paths.visible(task.project.repository.tree(verification.tree))
    plan = task.approved_plan
    planned = Terms.model_validate(plan.gate) if plan and plan.gate else None
    terms = ProjectConfig.of(tree).gate or planned or (Terms() if Setup.of(task).fps else None)
    if terms is None:
        return comparison
    verdict = verification.verdict
    red = any(not case.passed and case.file in terms.shows.values() for case in verdict.cases)
    if red or comparison.status == "failed":
        evidence = Evidence(unverified="It is looked at once the verdict passes.")
    else:
        evidence = _evidence(task, verifier, verification, tree, terms)
    report = Judge(terms, tree, records_in(task, tree), evidence).report(
        verdict, _claimed(task, tree)
    )
    status = worst(comparison.status, report.status)
    proven = comparison.proven and status == "passed"
    return comparison.model_copy(update={"gate": report, "status": status, "proven": proven})


def _evidence(
    task: Task, verifier: Verifier, verification: Verification, tree: Tree, terms: Terms
) -> Evidence:
    """Kept for as long as the verdict holds, so `finish` after `verify` plays nothing again."""
    kind = f"gate-{verification.id}"
    if kept := find_artifact(task.project, tree.id, kind):
        return Evidence.model_validate_json(kept.read(EVIDENCE))
    evidence = verifier.play(tree, lambda session, shown: observe(session, shown, terms))
    if not evidence.unverified:
        store_artifact(task.project, tree.id, kind, {EVIDENCE: evidence.model_dump_json().encode()})
    return evidence


def _claimed(task: Task, tree: Tree) -> list[str]:
    engine = task.project.game_engine
    folders = tuple(f"{engine.assets.folder(tree, medium)}/" for medium in engine.assets.formats)
    changes = tree.changes_from(task.base_tree)
    return [change.path for change in changes if change.new and change.path.startswith(folders)]
