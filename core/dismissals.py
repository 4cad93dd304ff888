"""Findings that a project's team has chosen to live with, under `dismissed` in playproof.yaml."""

import re
from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from core.verdict import Finding
from workspace.messages import without_asides

MAX_DISMISSALS = 500
MAX_MESSAGE = 300
"""Of a finding's text, this much is enough to know it by."""
_NUMBER = re.compile(r"(?<![A-Za-z_\d])-?\d+(\.\d+)?")


class Dismissal(BaseModel):
    """Covers the findings that agree with all that it gives."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    code: str = ""
    """The finding's code."""
    file: str = ""
    """The file that it is in."""
    message: str = ""
    """Any part of the finding's text. Its numbers stand for any number."""
    reason: str = ""
    """Why, for the next reader."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: object) -> object:
        return {"message": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.code or self.file or self.message):
            raise ValueError("give a code, a file or a message")
        return self

    @classmethod
    def of(cls, finding: Finding, reason: str) -> Self:
        text = " ".join(without_asides(finding.message).split())[:MAX_MESSAGE]
        return cls(code=finding.code, file=finding.file or "", message=text, reason=reason)

    def covers(self, finding: Finding) -> bool:
        if finding.check == "build" and finding.severity == "error" and not finding.step:
            return False  # Code that does not build has not run, which is never a pass.
        file = self.file.removeprefix("res://").replace("\\", "/").removeprefix("./")
        return (
            self.code in ("", finding.code)
            and file in ("", finding.file)
            and gist(self.message) in gist(finding.message)
        )


def gist(message: str) -> str:
    """What stays the same when one fault is met with other numbers, or on another version."""
    return _NUMBER.sub("#", " ".join(without_asides(message).split()))
