"""What one check saw, before the Verifier gives it a status."""

from dataclasses import dataclass, field

from core.verdict import Case, Extent, Finding
from workspace.messages import say


@dataclass
class Outcome:
    """What one check saw. An error or a red case fails it; `unverified` keeps it from passing."""

    findings: list[Finding] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    note: str = ""
    """How much was covered, or why there was nothing to run."""
    unverified: str = ""
    """Why something that should have been checked could not be."""
    steps: list[str] = field(default_factory=list)
    """Each `Finding.step` that ran to its end."""
    masked: list[str] = field(default_factory=list)
    """Files that could not be checked in full, because of an error in another."""
    reached: set[tuple[str, str]] = field(default_factory=set)
    """The functions that ran, as (file, name)."""
    lines: set[tuple[str, int]] = field(default_factory=set)
    """The lines that ran, as (file, number)."""
    corpus: str = ""
    """The routes that autoplay played."""
    skipped: bool = False
    runtime: str = ""
    """The engine and version that ran it, such as "Godot 4.6"."""
    extent: Extent = ""
    """The stage that it got to, where the engine's checks build on one another."""
    seconds: float = 0
    """Filled in by the Verifier."""

    @classmethod
    def skip(cls, note: str = "") -> "Outcome":
        return cls(note=note or say("nothing-to-run", "Nothing to run."), skipped=True)
