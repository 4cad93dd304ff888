"""`playproof eval --check`: whether a case can tell a right change from none."""

from collections.abc import Callable

from pydantic import BaseModel

from playproof.evaluation.cases import Case
from playproof.evaluation.grader import grader


class Soundness(BaseModel):
    case: str
    sound: bool
    before: list[str]
    """What the hidden checks find in the project as the model gets it."""
    solved: list[str]
    """What they find with the reference solution."""

    @property
    def line(self) -> str:
        if self.solved:
            return f"{self.case}: UNSOUND, red with its solution. {self.solved[0]}"
        if not self.sound:
            return f"{self.case}: UNSOUND, green before any change."
        if not self.before:
            return f"{self.case}: green as it stands, and has to stay so."
        return f"{self.case}: red before, green with its solution. Red: {self.before[0]}"


def check(case: Case, say: Callable[[str], None]) -> Soundness:
    with grader(case, say) as grade:
        before = grade(case.before)
        solved = before if case.checks.unchanged else grade(case.solved)
    sound = not solved and (bool(before) or case.checks.unchanged)
    return Soundness(case=case.name, sound=sound, before=before, solved=solved)
