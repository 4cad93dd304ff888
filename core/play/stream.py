"""A live game that a person plays. Their inputs are its steps, so all that they see replays."""

import math
import time
from dataclasses import dataclass
from statistics import median

from core.play.game import Ending, Frame, Options
from core.play.hands import Hands
from core.play.live import LiveGame, Opener
from core.play.playtest import Playtest
from core.play.steps import Restart, Step, Wait
from core.verdict import Finding
from workspace.git.tree import Tree

PICTURES_A_SECOND = 30
SIDES = (1280, 960, 720, 560, 440)
"""The sizes that a picture can be limited to, by its longest side."""
SAMPLES = 9
"""Pictures whose cost is weighed before the size changes."""
TOO_SLOW, ROOM_TO_GROW = 0.85, 0.75
"""Shares of the time between two pictures."""
MAX_PATIENCE = 32
OPTIONS = Options(draws=True, snapshots=False)


@dataclass(frozen=True)
class Tick:
    steps: list[Step]
    """Since the last one."""
    errors: list[Finding]
    frame: Frame | None
    """None once the game has ended."""
    ended: Ending
    problem: str
    """Why it ended, if that was not the game's doing."""


class Sizer:
    """Finds the largest picture that can be drawn in time."""

    def __init__(self) -> None:
        self.side = SIDES[0]
        self.is_lowered = False
        self._costs: list[float] = []
        self._patience, self._easy_rounds = 1, 0
        """Each time that it grows, it waits longer before it next does, so it does not flicker."""

    def note(self, seconds: float, full_side: float) -> None:
        """What the last picture took, of a game that is `full_side` across at most."""
        self._costs.append(seconds * PICTURES_A_SECOND)
        # Three are enough to judge by when each takes as long as several should.
        if len(self._costs) < SAMPLES and (len(self._costs) < 3 or min(self._costs) < 3):
            return
        share, self._costs = median(self._costs), []
        sides = sorted({min(side, math.ceil(full_side)) for side in SIDES})
        drawn = min(self.side, sides[-1])
        larger = next((side for side in sides if side > drawn), None)
        has_room = larger and share * (larger / drawn) ** 2 < ROOM_TO_GROW
        self._easy_rounds = self._easy_rounds + 1 if has_room else 0
        if share > TOO_SLOW:
            self.side = max((side for side in sides if side < drawn), default=drawn)
        elif larger and self._easy_rounds >= self._patience:
            self.side, self._easy_rounds = larger, 0
            self._patience = min(self._patience * 2, MAX_PATIENCE)
        self.is_lowered = self.side < sides[-1]


class Stream:
    """For one thread. Opening it raises BadInput or CannotPlay."""

    def __init__(self, session: Opener, tree: Tree, seed: int) -> None:
        self.hands, self.sizer = Hands(), Sizer()
        self._live = LiveGame(session, tree, Playtest(name="Play", seed=seed, steps=()), OPTIONS)
        self._ahead = 0.0
        """Frames that inputs took beyond those that were due."""
        self._told_steps = self._told_findings = 0
        self._problem = self._live.opening.unverified or self._live.opening.failure

    def advance(self, frames: int, held_up: float = 0) -> Tick:
        """`held_up`: the seconds that earlier pictures kept this one waiting on their way."""
        live = self._live
        due = live.here.frames + frames - self._ahead
        # One by one: an input that the engine has no name for then leaves no trace.
        for step in self.hands.take():
            self._perform(step)
        if (rest := round(due - live.here.frames)) > 0:
            self._perform(Wait(wait=rest))
        self._ahead = live.here.frames - due
        return self._tick(held_up)

    def reopen(self) -> None:
        """As a player closes the game and starts it again, with what it has saved."""
        self.hands, self._problem = Hands(), ""
        self._perform(Restart(restart=True))

    def close(self) -> None:
        self._live.close()

    def _perform(self, step: Step) -> None:
        self._problem = self._live.perform([step]).unverified or self._problem

    def _tick(self, held_up: float) -> Tick:
        here, began = self._live.here, time.monotonic()
        frame = None if here.ended else self._live.frame(self.sizer.side, self.sizer.is_lowered)
        if frame:
            self.sizer.note(max(time.monotonic() - began, held_up), max(frame.size))
        steps, found = here.steps[self._told_steps :], list(here.findings)[self._told_findings :]
        self._told_steps, self._told_findings = len(here.steps), len(here.findings)
        errors = [one for one in found if one.severity == "error"]
        return Tick(list(steps), errors, frame, here.ended, self._problem if here.ended else "")
