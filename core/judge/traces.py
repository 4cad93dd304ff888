"""Plays a route on one tree, and notes what is there along the way."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from core.play.game import CannotPlay, Line, Options
from core.play.live import LiveGame
from core.play.observation import Observation
from core.play.playtest import Playtest
from core.play.runner import play_on
from core.play.session import PlaySession
from core.play.steps import Expect, Reach, Remember, RepeatUntil, Screenshot, Step, Wait
from core.verdict import Finding
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import Text, Worded

MAX_CHECKPOINTS = 24
"""Roughly, apart from those at expectations."""
MAX_FAILURES = 4
PRESS_FRAMES = 4


class Route(NamedTuple):
    playtest: Playtest
    storage: Mapping[str, bytes] | None = None
    """In place of the playtest's `files`."""
    conditions: tuple[str, ...] = ()
    """Expressions to read at each checkpoint. With these, play goes on past a red expectation."""

    @property
    def legs(self) -> list[list[Step]]:
        """The steps that lead to each checkpoint. The first is the game's start."""
        steps = [step for step in self.playtest.steps if not isinstance(step, Screenshot)]
        stride = sum(map(frames_of, steps)) // MAX_CHECKPOINTS
        return [[], *_legs(steps, stride)]

    def up_to(self, checkpoint: int) -> Playtest:
        return self.playtest.with_steps(step for leg in self.legs[: checkpoint + 1] for step in leg)


class Checkpoint(Worded):
    frames: float = 0
    """Since the game's start."""
    seconds: float = 0
    """Of processor time, since the checkpoint before."""
    seen: Observation | None = None
    """None once the game has ended."""
    reached: list[Line] = []
    """For the first time."""
    errors: list[Finding] = []
    failure: Text = ""
    truths: list[bool | None] = []
    """Of the route's conditions. None for one that could not be read."""


class Trace(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    checkpoints: list[Checkpoint] = []
    staged: list[str] = []
    fault: str = ""
    """The code of the rule that a `rule_out` step found broken."""
    storage: dict[str, bytes] = {}
    """What the game had saved by the end, if it saved anything."""
    out_of_time: bool = False
    """It had used its processor time before the route's end."""
    unverified: str = ""

    @property
    def lines(self) -> set[Line]:
        return {line for point in self.checkpoints for line in point.reached}

    @property
    def errors(self) -> list[Finding]:
        return [error for point in self.checkpoints for error in point.errors]

    @property
    def seconds(self) -> float:
        return sum(point.seconds for point in self.checkpoints[1:])

    @property
    def ran_through(self) -> bool:
        failed = any(point.failure for point in self.checkpoints)
        return not (failed or self.out_of_time or self.unverified)

    @property
    def started_cleanly(self) -> bool:
        return any(not (start.errors or start.failure) for start in self.checkpoints[:1])


def record(
    session: PlaySession, tree: Tree, route: Route, max_seconds: float, *, cold: bool
) -> Trace:
    try:
        with LiveGame(
            session, tree, route.playtest, Options(snapshots=not cold), route.storage
        ) as live:
            return _follow(live, route, max_seconds)
    except (CannotPlay, BadInput) as refusal:
        if isinstance(refusal, CannotPlay) and not refusal.at_fault:
            return Trace(unverified=str(refusal))
        return Trace(checkpoints=[Checkpoint(failure=str(refusal))])


def frames_of(step: Step) -> int:
    """About how long it takes. The time that a click may wait is seldom used."""
    if isinstance(step, Wait | Expect | RepeatUntil):
        return step.longest
    return 0 if isinstance(step, Remember) else getattr(step, "frames", PRESS_FRAMES) or 0


def _follow(live: LiveGame, route: Route, max_seconds: float) -> Trace:
    trace, failures = Trace(), 0
    lines: set[Line] = set()
    errors: set[Finding] = set()
    for leg in route.legs:
        if trace.seconds > max_seconds:
            trace.out_of_time = True
            break
        spent = live.processor_seconds
        played = play_on(live, leg)
        if played.unverified:
            return Trace(unverified=played.unverified)
        point = Checkpoint(
            frames=live.here.frames,
            seconds=live.processor_seconds - spent,
            reached=sorted(played.lines - lines),
            errors=[error for error in played.errors if error not in errors],
            failure=played.failure,
        )
        lines |= played.lines
        errors.update(played.errors)
        trace.checkpoints.append(point)
        trace.staged, trace.fault = played.staged, played.fault
        if live.here.ended:
            break
        point.seen = live.observe()
        values = live.evaluate(route.conditions) if route.conditions else []
        point.truths = [None if value.error else bool(value.json) for value in values]
        failures += bool(played.failure)
        only_looked = route.conditions and leg and isinstance(leg[0], Expect | Remember)
        if played.failure and not (only_looked and failures < MAX_FAILURES):
            break
    if live.here.ended in ("", "quit") and (saved := live.storage()) != live.start_storage:
        trace.storage = saved
    return trace


def _legs(steps: Sequence[Step], stride: int) -> Iterator[list[Step]]:
    leg: list[Step] = []
    for step in steps:
        alone = isinstance(step, Expect | Remember | Reach | RepeatUntil)
        if leg and (alone or sum(map(frames_of, leg)) > stride):
            yield leg
            leg = []
        if alone:
            yield [step]
        else:
            leg.append(step)
    if leg:
        yield leg
