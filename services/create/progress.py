"""How far a create task has got, by what is really there."""

from django.utils.translation import gettext_lazy as _

from core.gate_terms import Terms
from core.judge.gate.assets import medium_of, wanted_by
from core.judge.gate.report import Report
from services.tasks.models import Task
from services.tasks.review.demands import DESIGN_FILE, records_in
from services.tasks.setup import Setup
from services.tasks.states import PAUSED, State

STAGES = (
    *(_("Brief"), _("Scaffold"), _("GDD"), _("Assets")),
    *(_("World"), _("Code"), _("Verify"), _("Complete")),
)


def stages_done(task: Task) -> list[bool]:
    """One for each of STAGES. Work need not come in their order."""
    brief, plan, candidate = task.brief, task.approved_plan, task.candidate
    report = Report.model_validate(task.gate) if task.gate else None
    passed = {item.key for item in report.items if item.status == "passed"} if report else set()
    standing = task.resume_state if task.state in PAUSED else task.state
    handed_in = bool(candidate and candidate.tree == task.tree and standing != State.EDITING)
    reviewed = bool(handed_in and candidate and candidate.review and candidate.review["approve"])
    return [
        bool(brief and brief.approval_id),
        Setup.of(task).cleared,
        bool(plan and DESIGN_FILE in task.working_tree),
        bool(plan and plan.gate and _has_assets(task, Terms.model_validate(plan.gate))),
        "start" in passed,
        handed_in,
        bool(reviewed and report and report.status == "passed"),
        task.state == State.APPLIED,
    ]


def _has_assets(task: Task, terms: Terms) -> bool:
    tree = task.working_tree
    files = list(filter(medium_of, tree.files))
    records = records_in(task, tree)
    return all(
        any(
            not wanted.fault_in(path, records.get(path))
            for path in wanted.candidates(files, records)
        )
        for wanted in wanted_by(terms)
    )
