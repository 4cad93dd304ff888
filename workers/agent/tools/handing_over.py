"""The tools that end a role's turn."""

import json
from typing import Any

from pydantic import Field, field_validator

from sandbox.errors import BadInput
from services.tasks import candidates, plans, scope
from services.tasks.models import Task
from workers.agent.tools.base import Outcome, Tool


class ProposePlan(Tool):
    """Submits the plan for approval, and ends your turn."""

    summary: str = Field(min_length=1)
    """The cause or the goal, and what changes in each file. The implementer sees only this."""
    files: list[str]
    """Every path or glob that may be created, changed or deleted."""
    playtests: dict[str, str] = {}
    """Path to content. They are added to the project, and cannot be edited."""

    def run(self, task: Task) -> Outcome:
        return _proposal(task, self.summary, self.files, self.playtests)


class AmendPlan(Tool):
    """Asks for approval to write more files, or to change a playtest. Your edits are kept."""

    summary: str = Field(min_length=1)
    """What the plan lacks, and why."""
    files: list[str] = []
    """Paths or globs to add."""
    playtests: dict[str, str] = {}
    """Path to content, for playtests to add or replace."""

    def run(self, task: Task) -> Outcome:
        plan = task.approved_plan
        assert plan, "only the implementer amends"
        return _proposal(
            task,
            f"{plan.summary}\n\nAmendment: {self.summary}",
            [*plan.files, *self.files],
            {**plan.playtests, **self.playtests},
        )


def _proposal(task: Task, summary: str, files: list[str], playtests: dict[str, str]) -> Outcome:
    files, playtests = scope.clean_scope(task, files, playtests)
    return Outcome(
        "Submitted for approval.",
        effect=lambda task: plans.propose(task, summary, files, playtests),
        ends_turn=True,
    )


class Finish(Tool):
    """Submits your change for the host's verdict and a review, and ends your turn."""

    summary: str
    """What changed and why, in a few sentences. It becomes the commit message."""

    def run(self, task: Task) -> Outcome:
        return Outcome(
            "Submitted.", effect=lambda task: candidates.submit(task, self.summary), ends_turn=True
        )


class SubmitReview(Tool):
    """Gives your review, and ends your turn."""

    approve: bool
    findings: list[str] = []
    """Each names a file and what is wrong there."""

    @field_validator("findings", mode="before")
    @classmethod
    def _as_sentences(cls, findings: Any) -> Any:
        """Models often send one string, or objects of their own design."""
        listed = findings if isinstance(findings, list) else [findings]
        return [
            item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
            for item in listed
            if item
        ]

    def run(self, task: Task) -> Outcome:
        if not self.approve and not self.findings:
            raise BadInput("Say in `findings` what has to change.")
        return Outcome(
            "Recorded.",
            effect=lambda task: candidates.record_review(task, self.approve, self.findings),
            ends_turn=True,
        )
