"""The few calls that an engine offers on a running game, which is stopped between frames.

A game's state is its tree, its start (scene, seed and storage) and the steps so far. How the steps
were divided among calls, and what was looked at between them, makes no difference to it.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from core.play.observation import Observation
from core.play.shown import Shown
from core.play.steps import Step
from core.play.tracing import Tracing
from core.verdict import Finding

Line = tuple[str, int]
"""A file of the game's own code, and a line on which a statement begins."""
Ending = Literal["", "quit", "crashed", "hung"]


class CannotPlay(Exception):
    """The game cannot be started. With `at_fault`, that is the project's doing."""

    def __init__(self, reason: str, *, at_fault: bool = False) -> None:
        super().__init__(reason)
        self.at_fault = at_fault


@dataclass(frozen=True, kw_only=True)
class Options:
    fps: int | None = None
    """The project's own, unless given."""
    draws: bool = False
    """It can take pictures. Such a game is slower, and has no snapshots."""
    clip_interval: int = 0
    """With `draws`: frames between the pictures of `Recording.clip`."""
    watch: bool = False
    """Fills `Recording.motion` and `Recording.shown`."""
    always: tuple[str, ...] = ()
    """Expressions to check on every frame. One that cannot be read just then is passed over."""
    snapshots: bool = True
    """Without them every way back is a replay from a cold start, which is the truth."""
    traced: bool = False
    """It offers `trace`."""
    impatient: bool = False
    """A hang is expected, so a second or two of processor time is long enough for a frame."""


@dataclass(kw_only=True)
class Progress:
    """What happened in one call of `perform`. The first call reports the game's start too."""

    done: int = 0
    """How many of the steps ran to their end."""
    failure: str = ""
    """Why the next one did not. Its frames have passed, and the game can go on."""
    findings: dict[Finding, int] = field(default_factory=dict)
    """What the game raised, a crash or a hang included, with how many of the steps had begun."""
    reached: set[Line] = field(default_factory=set)
    """The lines that ran for the first time since the game's start."""
    functions: set[tuple[str, str]] = field(default_factory=set)
    """The same for functions, as (file, name)."""
    staged: list[str] = field(default_factory=list)
    """The `do` statements that ran, and the expressions that may have changed the game."""
    printed: list[str] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    """All that `remember` has kept, as JSON."""
    screenshots: dict[str, bytes] = field(default_factory=dict)
    """With `draws`: a PNG for each screenshot step."""
    frames: float = 0
    """Since the game's start, in sixtieths of a second."""
    processor_seconds: float = 0
    """What these steps cost. Budgets count this, never the clock."""
    ended: Ending = ""
    """It takes no more steps, though an earlier snapshot can still be restored."""
    unverified: str = ""
    """Why this shows nothing either way, such as a lack of memory or a fault of the probe's."""

    def then(self, later: "Progress") -> "Progress":
        """This call and the next, as one."""
        return replace(
            later,
            done=self.done + later.done,
            findings=merged(self.findings, later.findings, self.done),
            reached=self.reached | later.reached,
            functions=self.functions | later.functions,
            staged=self.staged + later.staged,
            printed=self.printed + later.printed,
            values=self.values | later.values,
            screenshots=self.screenshots | later.screenshots,
            processor_seconds=self.processor_seconds + later.processor_seconds,
        )


def merged(
    earlier: Mapping[Finding, int], later: Mapping[Finding, int], steps: int
) -> dict[Finding, int]:
    """One finding for each cause, with its whole count. `steps` came before the later ones."""
    causes: dict[Hashable, tuple[Finding, int]] = {}
    for finding, begun in (*earlier.items(), *((one, steps + at) for one, at in later.items())):
        if known := causes.get(finding.cause):
            first, begun = known
            finding = first.model_copy(update={"count": first.count + finding.count})
        causes[finding.cause] = finding, begun
    return dict(causes.values())


class Value(NamedTuple):
    """What an expression gave."""

    json: Any = None
    text: str = ""
    """As a person would read it."""
    error: str = ""


class Frame(NamedTuple):
    """A picture for a person who is playing."""

    image: bytes
    """A JPEG or a PNG."""
    size: tuple[float, float]
    """Of what it shows, in the coordinates that steps use."""
    captures_mouse: bool = False


@dataclass(kw_only=True)
class Recording:
    """What `Options` asked to have gathered since the game's start."""

    clip: list[bytes] = field(default_factory=list)
    motion: list[dict[str, list[float]]] = field(default_factory=list)
    shown: Shown = field(default_factory=Shown)


class Game(ABC):
    """One engine's running game. Callers use it through `core.play.live.LiveGame`."""

    @abstractmethod
    def perform(self, steps: Sequence[Step]) -> Progress:
        """Stops at the first step that fails, but goes on past errors that the game raises."""

    @abstractmethod
    def evaluate(self, expressions: Sequence[str]) -> list[Value]: ...

    @abstractmethod
    def observe(self) -> Observation: ...

    def glance(self) -> Observation:
        """For looking after every move: it may leave scenery out."""
        return self.observe()

    @abstractmethod
    def picture(self) -> bytes:
        """A PNG of this frame. Only for a game that `draws`."""

    def frame(self, longest_side: int, plain: bool) -> Frame:
        """Like `picture`, but quick. With `plain`, costly finery may be left out."""
        raise NotImplementedError

    @abstractmethod
    def storage(self) -> dict[str, bytes]:
        """What the game has saved, by the places that a playtest's `files` names."""

    @abstractmethod
    def recording(self) -> Recording: ...

    @abstractmethod
    def trace(self, steps: Sequence[Step], expressions: Sequence[str]) -> Tracing:
        """Performs them while it listens and times, also to the signals that `expressions` give.

        The game could notice, so it is only fit to be closed afterwards.
        """

    def locate(self, name: str) -> tuple[float, ...] | None:
        """Where a node is in the game's world, also if it is not among the things observed."""
        return None

    def floors(self, body: str, spacing: float, radius: float) -> list[tuple[float, ...]]:
        """Places around a thing where it could stand, if the engine can tell."""
        return []

    def touches(self, thing: str, trigger: str) -> bool | None:
        """Whether the trigger notices it just now. None if it never could, or that is not known."""
        return None

    def placing(self, thing: str, target: str) -> str:
        """A statement that puts a thing in a trigger. Empty if the engine has none."""
        return ""

    def snapshot(self) -> Hashable | None:
        """Keeps this moment, storage included. None where that would not be exact."""
        return None

    def restore(self, snapshot: Hashable) -> bool:
        """Goes back to a snapshot, which stays. False if it has been dropped to save memory."""
        return False

    @abstractmethod
    def close(self) -> None:
        """Ends it and its snapshots. It may be called twice, and from any thread."""
