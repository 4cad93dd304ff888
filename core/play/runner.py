"""Plays a playtest on a live game. The steps that choose other steps are carried out here."""

from collections.abc import Callable, Sequence
from itertools import groupby

from core.play.game import CannotPlay, Options, Progress
from core.play.live import Diverged, LiveGame, Opener
from core.play.pictures import as_clip
from core.play.playtest import Playtest, described
from core.play.reach.search import reach
from core.play.results import Played
from core.play.rules import RULES
from core.play.steps import HOST_STEPS, Expect, Reach, RepeatUntil, RuleOut, Screenshot, Step
from workspace.git.tree import Tree
from workspace.messages import say

ENDINGS = {
    "quit": say("quit-early", "The game quit before the playtest ended."),
    "crashed": say("stopped-early", "The game stopped before the playtest ended."),
    "hung": say("stopped-answering", "The game stopped answering."),
}


def play(session: Opener, tree: Tree, playtest: Playtest, options: Options) -> Played:
    """One run from a cold start."""
    try:
        with LiveGame(session, tree, playtest, options) as live:
            return play_on(live, playtest.steps)
    except CannotPlay as refusal:
        return unplayed(refusal)


def unplayed(refusal: CannotPlay) -> Played:
    return Played(failure=str(refusal)) if refusal.at_fault else Played(unverified=str(refusal))


def play_on(
    live: LiveGame, steps: Sequence[Step], after_step: Callable[[int, Played], None] | None = None
) -> Played:
    """Goes on from where the game is. The result covers its whole route.

    `after_step` is called with each step's number, from 1, also if the step failed.
    """
    run = _Run(live)
    run.note(live.opening)
    played = run.played
    if not (played.failure or played.unverified):
        try:
            done = run.one_by_one(steps, after_step) if after_step else run.perform(steps)
            played.step = done if played.failure and done < len(steps) else None
        except Diverged as divergence:
            played.unverified = say(
                "diverged", "The game is not repeatable. {how}", how=str(divergence)
            )
    here = live.here
    played.raised_at = dict(here.findings)
    played.findings = list(played.raised_at)
    played.reached, played.lines = set(here.functions), set(here.lines)
    played.frames, played.hung = round(here.frames), here.ended == "hung"
    played.staged, played.route = list(here.staged), live.route
    if not (here.ended or played.unverified):
        _add_recording(live, played, ends_on_picture=_ends_on_picture(steps))
    return played


class _Run:
    def __init__(self, live: LiveGame) -> None:
        self.live, self.played = live, Played()

    def perform(self, steps: Sequence[Step]) -> int:
        """How many of them ran to their end."""
        done = 0
        for chooses, group in groupby(steps, lambda step: isinstance(step, HOST_STEPS)):
            for batch in [[step] for step in group] if chooses else [list(group)]:
                match batch[0]:
                    case RepeatUntil() as loop:
                        done += self._repeat(loop)
                    case Reach() as goal:
                        done += self._reach(goal)
                    case RuleOut() as test:
                        done += self._rule_out(test)
                    case _:
                        done += self.note(self.live.perform(batch)).done
                if self._stopped:
                    return done
        return done

    def one_by_one(self, steps: Sequence[Step], after_step: Callable[[int, Played], None]) -> int:
        done = 0
        for number, step in enumerate(steps, 1):
            done += self.perform([step])
            after_step(number, self.played)
            if self._stopped:
                break
        return done

    def note(self, progress: Progress) -> Progress:
        played = self.played
        played.unverified = progress.unverified
        if not progress.unverified:
            played.failure = progress.failure or ENDINGS.get(progress.ended, "")
        played.values |= progress.values
        played.screenshots |= progress.screenshots
        return progress

    @property
    def _stopped(self) -> bool:
        return bool(self.played.failure or self.played.unverified)

    def _repeat(self, loop: RepeatUntil) -> bool:
        for round in range(1, loop.repeat + 2):
            asked = self.note(self.live.perform([Expect(expect=loop.until)]))
            if not asked.failure or asked.ended or asked.unverified:
                return not self._stopped
            if round <= loop.repeat and (done := self.perform(loop.steps)) < len(loop.steps):
                if self.played.failure:
                    self.played.failure = say(
                        "failed-in-round",
                        "In round {round}, at ({step}): {why}",
                        round=round,
                        step=described(loop.steps[done]),
                        why=self.played.failure,
                    )
                return False
        self.played.failure = say(
            "rounds-ran-out",
            "`until` was not met in {rounds} repeats. {why}",
            rounds=loop.repeat,
            why=self.played.failure,
        )
        return False

    def _rule_out(self, test: RuleOut) -> bool:
        place = self.live.mark()
        if fault := RULES[test.rule_out].confirm(self.live, test):
            self.played.failure, self.played.fault = fault.message, test.rule_out
            return False
        self.live.back_to(place)
        return True

    def _reach(self, goal: Reach) -> bool:
        steps, nearest = reach(self.live, goal.reach)
        if steps is None:
            self.played.failure = nearest
            return False
        return self.perform(steps) == len(steps)


def _ends_on_picture(steps: Sequence[Step]) -> bool:
    """An expectation that takes no time leaves the picture as it was."""
    acts = [step for step in steps if step.longest or not isinstance(step, Expect)]
    return bool(acts) and isinstance(acts[-1], Screenshot)


def _add_recording(live: LiveGame, played: Played, *, ends_on_picture: bool) -> None:
    options = live.options
    if not (options.watch or options.draws):
        return
    recording = live.recording()
    played.motion, played.shown = recording.motion, recording.shown
    if options.draws:
        end = live.picture()
        if played.failure or not ends_on_picture:
            played.screenshots["end"] = end
        played.clip = as_clip([*recording.clip, end], options.clip_interval)
