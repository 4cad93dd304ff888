"""What verification says of one tree. `playproof verify --json` prints a Verdict as it is."""

import posixpath
from dataclasses import dataclass
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, computed_field, model_validator

from workspace.messages import Text, Worded, code_of, identity, say, term

CheckName = Literal["lint", "build", "tests", "playtests", "autoplay"]
CHECKS: tuple[CheckName, ...] = get_args(CheckName)
Status = Literal["passed", "failed", "unverified"]
Extent = Literal["", "linted", "compiled", "booted", "tested"]
EXTENTS: tuple[Extent, ...] = get_args(Extent)


class Finding(Worded, frozen=True):
    check: CheckName
    severity: Literal["error", "warning"]
    """An error is certain. Anything doubtful is a warning."""
    file: str | None = None
    line: int | None = None
    message: Text
    code: str = ""
    """Names the kind of fault. Taken from the message, unless that is the engine's own text."""
    count: int = 1
    """How many times this one cause was met."""
    step: str = ""
    """The part of the check that found it, where a part may run on one tree and not on another."""
    replay: str = ""
    """A playtest that raises it, as YAML."""

    @model_validator(mode="before")
    @classmethod
    def _take_code(cls, data: Any) -> Any:
        if isinstance(data, dict) and not data.get("code"):
            return data | {"code": code_of(data.get("message", ""))}
        return data

    @property
    def fault(self) -> tuple[str, str]:
        """Equal for one fault on two trees, whatever hints and doubts each adds."""
        return self.code, identity(self.message)

    @property
    def cause(self) -> tuple[object, ...]:
        """Equal each time that one fault is met on one tree."""
        return self.severity, self.place, self.fault

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""


class Check(Worded):
    name: CheckName
    status: Status | Literal["skipped"]
    seconds: float = 0
    note: Text = ""
    """Why it was skipped or is unverified, or how much it covered."""
    steps: list[str] = []
    """The parts that ran to their end. Only there does the absence of a finding mean anything."""
    masked: list[str] = []
    """Files that could not be checked in full, because of an error in another."""
    complete: bool = True
    """False when something should have been checked and could not be, even if the rest failed."""


class Case(Worded, frozen=True):
    """One test or playtest that was run."""

    check: CheckName
    name: str
    file: str | None = None
    passed: bool
    message: Text = ""
    """Why it is red."""
    flaky: bool = False
    """It is red because it gave two results. That is no ground for a proof."""


@dataclass(frozen=True, slots=True)
class Function:
    """One function of the game's own code."""

    file: str
    name: str
    line: int
    last_line: int


class Verdict(BaseModel):
    engine: str
    tree: str
    verifier: str
    """Changes whenever the code that checks does."""
    toolchain: str
    runtime: str = ""
    """The engine and version that ran the game, such as "Godot 4.6". Empty if none said."""
    checks: list[Check]
    findings: list[Finding] = []
    cases: list[Case] = []
    functions: int = 0
    """How many the game's own code has, if it was played. A list of them could be megabytes."""
    reached: dict[str, list[str]] = {}
    """Those that a playtest or autoplay ran: their names, by file."""
    corpus: str = Field("", repr=False, exclude_if=lambda corpus: not corpus)
    """The routes that autoplay played, for `core.play.explore.corpus.Corpus.from_bytes`."""
    lines: dict[str, list[int]] = {}
    """The lines that they ran, by file."""
    extent: Extent = ""
    """How far the checks got, for an engine that has such stages."""
    notes: list[str] = []
    """Knowledge records that the errors match."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        return worst(*(check.status for check in self.checks)) if self.ran else "unverified"

    @property
    def ran(self) -> bool:
        return any(check.status != "skipped" for check in self.checks)

    @property
    def complete(self) -> bool:
        """Whether it may be kept: what stood in the way of another may be gone the next time."""
        return all(check.complete for check in self.checks)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def lines_reached(self) -> set[tuple[str, int]]:
        return {(file, line) for file, lines in self.lines.items() for line in lines}

    def check(self, name: CheckName) -> Check:
        return next(check for check in self.checks if check.name == name)

    def under(self, folder: str) -> "Verdict":
        """With the paths as they are seen from above a game that lies in `folder`."""
        data = self.model_dump()
        for item in (*data["findings"], *data["cases"]):
            item["file"] = item["file"] and posixpath.join(folder, item["file"])
        for check in data["checks"]:
            check["masked"] = [posixpath.join(folder, path) for path in check["masked"]]
        data["reached"] = {posixpath.join(folder, at): ran for at, ran in self.reached.items()}
        data["lines"] = {posixpath.join(folder, at): ran for at, ran in self.lines.items()}
        return Verdict.model_validate(data)


def worst(*statuses: str) -> Status:
    if "failed" in statuses:
        return "failed"
    return "unverified" if "unverified" in statuses else "passed"


def share_passed(green: int, total: str) -> str:
    """`total` is `counted`."""
    return say("share-passed", "{green} of {total} passed.", green=green, total=total)


def counted(number: int, noun: str) -> str:
    if number == 1:
        return say("count-one", "{number} {noun}", number=number, noun=term(noun))
    return say("count-many", "{number} {noun}s", number=number, noun=term(noun))
