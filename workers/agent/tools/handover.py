"""The tools with which the implementer and the reviewer end their turns."""

import json
from typing import Any

from pydantic import field_validator

from services.tasks.models import Task
from services.tasks.review import candidates
from workers.agent.tools.base import Outcome, Tool
from workspace.errors import BadInput


class Finish(Tool):
    """Submits your change for the host's verdict, and ends your turn."""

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
