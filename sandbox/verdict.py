"""What verification says of one tree. `playproof verify --json` prints a Verdict as it is."""

from typing import Literal, get_args

from pydantic import BaseModel, computed_field

CheckName = Literal["lint", "build", "tests", "playtests", "autoplay"]
CHECKS: tuple[CheckName, ...] = get_args(CheckName)
Status = Literal["passed", "failed", "unverified"]


class Finding(BaseModel, frozen=True):
    check: CheckName
    severity: Literal["error", "warning"]
    """An error is certain. Anything doubtful is a warning."""
    file: str | None = None
    line: int | None = None
    message: str


class Check(BaseModel):
    name: CheckName
    status: Status | Literal["skipped"]
    seconds: float = 0
    note: str = ""
    """Why it was skipped or is unverified, or how much it covered."""


class Case(BaseModel):
    """One test or playtest that was run."""

    check: CheckName
    name: str
    file: str | None = None
    passed: bool


class Verdict(BaseModel):
    engine: str
    tree: str
    verifier: str
    """Changes whenever the code that checks does."""
    toolchain: str
    checks: list[Check]
    findings: list[Finding] = []
    cases: list[Case] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        statuses = {check.status for check in self.checks}
        if "failed" in statuses:
            return "failed"
        return "unverified" if "unverified" in statuses else "passed"

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]
