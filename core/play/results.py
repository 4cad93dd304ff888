"""What an engine says of one run of a game."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from core.play.game import Line
from core.play.shown import Shown
from core.verdict import Finding
from workspace.messages import joined, term

if TYPE_CHECKING:
    from core.play.playtest import Playtest


@dataclass(kw_only=True)
class Observed:
    findings: list[Finding] = field(default_factory=list)
    """What the running game raised, a crash or a hang included. The checks set `check`."""
    raised_at: dict[Finding, int] = field(default_factory=dict)
    """How many steps had begun when each was first raised, where that is known."""
    reached: set[tuple[str, str]] = field(default_factory=set)
    """The functions that ran, as (file, name)."""
    lines: set[Line] = field(default_factory=set)
    """The lines that ran."""
    frames: int = 0
    """How long it ran, in sixtieths of a second."""
    hung: bool = False
    unverified: str = ""
    """Why the run shows nothing either way, such as a sandbox that ran out of memory."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


@dataclass(kw_only=True)
class Played(Observed):
    failure: str = ""
    """Why it did not get to the end of its steps, with the values seen."""
    step: int | None = None
    """The index of the step that failed."""
    staged: list[str] = field(default_factory=list)
    """What changed the game other than by input."""
    route: "Playtest | None" = None
    """The plain steps that were played to their end, with `until` and `reach` written out."""
    fault: str = ""
    """The code of the rule whose experiment made it fail."""
    values: dict[str, Any] = field(default_factory=dict)
    """What `remember` kept, as JSON."""
    motion: list[dict[str, list[float]]] = field(default_factory=list)
    """With `watch`: ten times a game-second, the numbers of each thing that has any, such as a
    position, under a name that is the same in every run."""
    shown: Shown = field(default_factory=Shown)
    """With `watch`: the files that were on the screen or audible, and how they were animated."""
    screenshots: dict[str, bytes] = field(default_factory=dict)
    """With `pictures`: a PNG for each screenshot step, and "end" unless it ended on one."""
    clip: bytes | None = None
    """With `pictures`: an animated WebP, from `pictures.as_clip`."""

    @property
    def passed(self) -> bool:
        return not (self.failure or self.errors or self.unverified)

    @property
    def message(self) -> str:
        """Why it is not a pass."""
        raised = [
            (error.place or term("The game")) + ": " + error.message for error in self.errors[:3]
        ]
        return joined([self.failure, *raised, self.unverified])
