"""What an evaluation found, as `--json` prints it and as a table."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, computed_field
from rich.table import Table
from rich.text import Text

from playproof.client.view import View, printable

Outcome = Literal["passed", "wrong", "left", "failed", "ungraded"]
POLICY = (
    "Approval is automatic. A feature's brief is confirmed as it stands, "
    "and every command or other action that needs a person is refused."
)


class Spent(BaseModel):
    steps: int
    input_tokens: int
    output_tokens: int
    cost: Decimal | None
    """In US dollars. None if any price is unknown."""

    @property
    def cells(self) -> list[str]:
        cost = "unknown" if self.cost is None else f"${self.cost:.4f}"
        return [str(self.steps), f"{self.input_tokens:,}", f"{self.output_tokens:,}", cost]


class Result(Spent):
    case: str
    engine: str
    tree: str
    """The project as the model got it. Only results with the same id compare."""
    outcome: Outcome
    state: str
    reason: str
    faults: list[str] | None
    """What the hidden checks found. None if there was no change to check."""
    refused_actions: int

    @property
    def remark(self) -> str:
        if self.outcome == "left" and self.faults is not None:
            found = f"fail. {self.faults[0]}" if self.faults else "pass."
            return f"{self.reason} Its hidden checks {found}".strip()
        return self.faults[0] if self.faults else self.reason


class Total(Spent):
    cases: int
    passed: int
    wrong: int
    left: int
    failed: int
    ungraded: int


class Report(BaseModel):
    models: dict[str, str]
    """By role."""
    policy: str = POLICY
    cases: list[Result] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> Total:
        count = [result.outcome for result in self.cases].count
        costs = [result.cost for result in self.cases]
        return Total(
            cases=len(self.cases),
            passed=count("passed"),
            wrong=count("wrong"),
            left=count("left"),
            failed=count("failed"),
            ungraded=count("ungraded"),
            steps=sum(result.steps for result in self.cases),
            input_tokens=sum(result.input_tokens for result in self.cases),
            output_tokens=sum(result.output_tokens for result in self.cases),
            cost=None if None in costs else sum(filter(None, costs), Decimal(0)),
        )

    def show(self, view: View) -> None:
        total = self.total
        table = Table("Case", "Outcome", "Steps", "Tokens in", "Tokens out", "Cost", box=None)
        for result in self.cases:
            table.add_row(Text(printable(result.case)), result.outcome, *result.cells)
        table.add_row("Total", f"{total.passed} of {total.cases}", *total.cells, style="bold")
        view.heading(f"Model: {', '.join(sorted(set(self.models.values())))}")
        view.console.print(table)
        for result in self.cases:
            if result.outcome != "passed":
                view.say(f"{result.case}: {result.remark}")
        view.heading(
            f"Passed: {total.passed}. Wrong changes applied: {total.wrong}. "
            f"Left for a person: {total.left}. Failed: {total.failed}. Ungraded: {total.ungraded}."
        )
        view.aside(self.policy)
