"""The game stands still, and nothing on offer changes that."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.play import names
from core.play.live import LiveGame, Mark, Steps
from core.play.moment import Moment
from core.play.observation import Observation
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import Hold, Press, RuleOut
from workspace.messages import say

STILL_MOVES = 4
RECENT_STEPS = 6
FIRST_SCREEN_FRAMES = 30
"""Pausing a game that has not begun is a common way to lock it."""


class SoftLock(Rule):
    code = "soft-lock"
    tries = 5

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        seen = [moment.observation for moment in moments]
        if moments[0].progress.frames < FIRST_SCREEN_FRAMES and lab.usable(seen[0]):
            for pause in filter(names.pauses, seen[0].inputs):
                yield Suspicion(0, pause, steps=(Press(press=(pause,)),))
        for at, (before, now) in enumerate(pairwise(seen), 1):
            if now.paused and not before.paused and all(later.paused for later in seen[at:]):
                yield Suspicion(at, (lab.screen(now), lab.words(now)))
            elif lab.usable(before) and _offers_no_button(seen[at:]):
                yield Suspicion(at, lab.screen(now))
        # A lock lasts to the end of the play.
        at, ticking = len(seen) - 1, lab.changes(*seen[-2:]) if seen[1:] else set()
        while at and not lab.visible(ticking) and lab.changes(seen[at - 1], seen[at]) <= ticking:
            at -= 1
        if at and len(seen) - at > STILL_MOVES and not seen[-1].paused:
            yield Suspicion(at, lab.screen(seen[-1]))

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        if live.perform(test.steps).failure:
            return None
        route = live.steps
        if not (settled := lab.wait(live, 60)):
            return None
        place = live.mark()
        if lab.has_effect(live, lab.offers(settled)):
            return None
        earlier = lab.history(live, route, RECENT_STEPS)
        paused_by = _paused_by(route, earlier)
        if not paused_by and any(_announces(before, settled) for before in earlier):
            return None
        if not (settled.paused or _began_playable(live)):
            return None
        live.back_to(place)
        for _ in range(lab.LONGEST_CUTSCENE // 300):
            if not (later := lab.wait(live, 300)) or lab.visible(lab.changes(settled, later)):
                return None
        # A prompt may only listen once something unseen has ended.
        if lab.has_effect(live, lab.offers(settled)):
            return None
        if not settled.paused and _keys_change_the_picture(live, place):
            return None
        live.back_to(place)
        if settled.paused:
            said = say("soft-lock-paused", "The game is paused, and no input or button resumes it.")
            return Fault(said, "error")
        return Fault(
            say("soft-lock", "The game stands still, and no input or button changes that.")
        )


def _offers_no_button(seen: Sequence[Observation]) -> bool:
    """Though it shows some, or is still paused, as after a Replay that forgets to resume."""
    return bool(seen[0].widgets or seen[0].paused) and not any(map(lab.usable, seen))


def _announces(before: Observation, now: Observation) -> bool:
    """An end screen is healthy, and is known by showing something new."""
    more_shown = now.counts.get("shown", 0) > before.counts.get("shown", 0)
    return more_shown or now.scene != before.scene or bool(lab.words(now) - lab.words(before))


def _paused_by(route: Steps, earlier: list[Observation]) -> bool:
    """Whether the player's own pause key did it. What it shows then is no end screen."""
    steps = route[len(route) - len(earlier) + 1 :]
    return any(
        now.paused and not before.paused and any(map(names.pauses, lab.inputs_of([step])))
        for step, (before, now) in zip(steps, pairwise(earlier), strict=True)
    )


def _began_playable(live: LiveGame) -> bool:
    """What never took any input is a picture or a film, and no game to be stuck in."""
    live.go_to(())
    return lab.has_effect(live, lab.offers(live.observe()))


def _keys_change_the_picture(live: LiveGame, place: Mark) -> bool:
    """A game may keep its state where we cannot read it."""
    live.back_to(place)
    keys = [tuple(lab.inputs_of(offer)) for offer in lab.key_offers(live.observe())]
    # Each is held for less long than the one before, or left and right would cancel out.
    holds = [(Hold(hold=key, frames=12 + 2 * (len(keys) - at)),) for at, key in enumerate(keys)]
    if not all(lab.each_tried(live, holds)):
        return True
    frames, pressed = live.mark().frames - place.frames, live.picture()
    live.back_to(place)
    return not lab.wait(live, frames) or live.picture() != pressed
