"""Proposing a plan. Nobody is asked to approve one until its playtests have failed on the base."""

import re

from pydantic import Field

from core.judge.trial import Trial, try_on_base
from core.judge.verifier import Verifier
from services.tasks.lifecycle import give_answer
from services.tasks.models import Plan, Task
from services.tasks.review import plans, scope
from services.tasks.review.demands import ALWAYS
from services.tasks.review.requirements import requirements_of
from workers.agent.tools.base import Outcome, SandboxTool, Tool
from workers.verification import verify_base
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree

DELETE = "- Delete "


class ProposePlan(SandboxTool):
    """Submits the plan for approval, and ends your turn."""

    summary: str = Field(min_length=1)
    """The cause or the goal, and what changes in each file. The implementer has not seen what
    you read."""
    files: list[str]
    """Every path or glob that may be created or changed."""
    deletes: list[str] = []
    """Those to delete."""
    playtests: dict[str, str] = {}
    """Path to content, for playtests and their saves. `attachment:NAME` copies an attached save."""
    proves: dict[str, list[int]] = {}
    """If there are numbered requirements or goals: a playtest's path to those that it shows."""
    unproven: str = ""
    """Only if the game is to play differently and no playtest can show that: why not."""

    def runs_game(self, task: Task) -> bool:
        return bool(self.playtests or scope.attached_playtests(task))

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        return proposal(task, verifier, self.as_plan())

    def as_plan(self) -> Plan:
        """Deletions go into the summary, where the person who approves sees them too."""
        plan = Plan(**self.model_dump(exclude={"deletes", "shows", "animation"}))
        plan.files += self.deletes
        if self.deletes:
            plan.summary += "\n" + "".join(f"\n{DELETE}`{path}`" for path in self.deletes)
        return plan


def deleted_by(plan: Plan) -> list[str]:
    return re.findall(rf"(?m)^{DELETE}`(?:res://|\./)?(.+)`$", plan.summary)


class ChangeNothing(Tool):
    """Ends the task with no change, when none is needed or possible."""

    answer: str = Field(min_length=1)
    """What you found, for the person who asked."""

    def run(self, task: Task) -> Outcome:
        return Outcome("Told.", effect=lambda task: give_answer(task, self.answer), ends_turn=True)


class AmendPlan(SandboxTool):
    """Ends your turn to ask for more files, or to change a playtest. Your edits are kept."""

    summary: str = Field(min_length=1)
    """What the plan lacks, and why."""
    files: list[str] = []
    """Paths or globs to add."""
    playtests: dict[str, str] = {}
    """Path to content, for playtests to add or replace. Each must fail without your change."""

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        plan = task.approved_plan
        assert plan, "only the implementer amends"
        # The project may have protected some of them since.
        files = [path for path in plan.files if not paths.is_protected(task.base_tree, path)]
        amended = Plan(
            summary=f"{plan.summary}\n\nAmendment: {self.summary}",
            files=[*files, *self.files],
            playtests={**plan.playtests, **self.playtests},
            proves=plan.proves,
            unproven=plan.unproven,
            gate=plan.gate,
            design=plan.design,
            trial=None if self.playtests else plan.trial,
        )
        return proposal(task, verifier, amended)


def proposal(task: Task, verifier: Verifier, plan: Plan) -> Outcome:
    if not task.approved_plan:
        plan.playtests |= scope.attached_playtests(task)
    plan.files, plan.playtests = scope.clean_scope(task, plan.files, plan.playtests)
    agreed, base = task.approved_plan, task.base_tree
    plan.playtests = {  # What the project has already is not this plan's to prove.
        path: text
        for path, text in plan.playtests.items()
        if not (
            agreed and path not in agreed.playtests and path in base and base.text(path) == text
        )
    }
    lines = ["Submitted for approval."]
    if plan.playtests and not plan.trial:
        # First, while this sandbox may still fill the project's caches.
        verify_base(task, verifier)
        trial = try_on_base(verifier, task.base_tree, scope.playtest_files(task, plan.playtests))
        _refuse_what_shows_nothing(plan, trial, task.base_tree)
        plan.trial = trial.model_dump(mode="json")
        red = (case for case in trial.cases if not case.passed)
        lines += [f"Without the change, {case.file} is red: {case.message}" for case in red]
    plan.proves = _tied(task, plan)
    return Outcome("\n".join(lines), effect=lambda task: plans.propose(task, plan), ends_turn=True)


def _refuse_what_shows_nothing(plan: Plan, trial: Trial, base: Tree) -> None:
    if flaky := next((case for case in trial.cases if case.flaky), None):
        raise BadInput(f"{flaky.file}: {flaky.message}")
    # A starter starts, and may answer the same keys. The gate looks at these in its own way.
    shows = (plan.gate or {}).get("shows", {})
    excused = {shows.get(name) for name in ALWAYS} - {
        path for name, path in shows.items() if name not in ALWAYS
    }
    # A file of several tests keeps the green ones that the project has in it.
    excused |= {case.file for case in trial.cases if not case.passed and str(case.file) in base}
    green = sorted({str(case.file) for case in trial.cases if case.passed} - excused)
    if green and not plan.unproven.strip():
        raise BadInput(
            f"These already pass without the change, so they prove nothing: {', '.join(green)}. "
            "Make each fail on what is wrong or missing, or leave it out. "
            "If no playtest can show this change, say why in propose_plan's `unproven`."
        )


def _tied(task: Task, plan: Plan) -> dict[str, list[int]]:
    count = len(requirements_of(task))
    tried = (
        [str(case.file) for case in Trial.model_validate(plan.trial).cases] if plan.trial else []
    )
    proves = {paths.clean_path(path): numbers for path, numbers in plan.proves.items()}
    for path, numbers in proves.items():
        if path not in tried:
            raise BadInput(f"`proves` names {path}, which is none of this plan's playtests.")
        if not all(1 <= number <= count for number in numbers):
            raise BadInput(f"`proves`: the requirements are numbered 1 to {count}.")
    return {path: [1] for path in tried} if count == 1 else proves
