"""The game stands still, and nothing on offer changes that."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.messages import say
from core.play.live import LiveGame, Steps
from core.play.moment import Moment
from core.play.observation import Observation
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import RuleOut

STILL_MOVES = 4
LONGEST_CUTSCENE = 60 * 60
"""A game may stand still for this many frames, and then go on by itself."""
RECENT_STEPS = 6


class SoftLock(Rule):
    code = "soft-lock"
    tries = 4

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        seen = [moment.observation for moment in moments]
        for at, (before, now) in enumerate(pairwise(seen), 1):
            if now.paused and not before.paused:
                yield Suspicion(at, (lab.screen(now), lab.words(now)))
            elif lab.usable(before) and now.widgets and not lab.usable(now):
                yield Suspicion(at, lab.screen(now))
        # A lock lasts to the end of the play.
        at, ticking = len(seen) - 1, lab.changes(*seen[-2:]) if seen[1:] else set()
        while at and not lab.visible(ticking) and lab.changes(seen[at - 1], seen[at]) <= ticking:
            at -= 1
        if len(seen) - at > STILL_MOVES and not seen[-1].paused:
            yield Suspicion(at, lab.screen(seen[-1]))

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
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
        live.back_to(place)
        for _ in range(LONGEST_CUTSCENE // 300):
            if not (later := lab.wait(live, 300)) or lab.visible(lab.changes(settled, later)):
                return None
        # A prompt may only listen once something unseen has ended.
        if lab.has_effect(live, lab.offers(settled)):
            return None
        if not settled.paused and not _was_playable(live, place.steps):
            return None
        live.back_to(place)
        if settled.paused:
            said = say("soft-lock-paused", "The game is paused, and no input or button resumes it.")
            return Fault(said, "error")
        return Fault(
            say("soft-lock", "The game stands still, and no input or button changes that.")
        )


def _announces(before: Observation, now: Observation) -> bool:
    """An end screen is healthy, and is known by showing something new."""
    more_shown = now.counts.get("shown", 0) > before.counts.get("shown", 0)
    return more_shown or now.scene != before.scene or bool(lab.words(now) - lab.words(before))


def _paused_by(route: Steps, earlier: list[Observation]) -> bool:
    """Whether the player's own pause key did it. What it shows then is no end screen."""
    steps = route[len(route) - len(earlier) + 1 :]
    return any(
        now.paused and not before.paused and any(map(lab.PAUSE_INPUT.search, lab.inputs_of([step])))
        for step, (before, now) in zip(steps, pairwise(earlier), strict=True)
    )


def _was_playable(live: LiveGame, route: Steps) -> bool:
    """Input used to matter, and now does not even change the picture."""
    live.go_to(())
    if not lab.has_effect(live, lab.offers(live.observe())):
        return False
    live.go_to(route)
    place = live.mark()
    if not all(lab.each_tried(live, lab.key_offers(live.observe()))):
        return False
    frames, pressed = live.mark().frames - place.frames, live.picture()
    live.back_to(place)
    return bool(lab.wait(live, frames)) and live.picture() == pressed
