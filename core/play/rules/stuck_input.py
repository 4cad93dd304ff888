"""A key that is released during a pause stays held."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.play import names
from core.play.live import LiveGame, Mark, Steps
from core.play.moment import Moment
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import Click, Hold, Press, Release, RuleOut, Wait
from workspace.messages import say


class StuckInput(Rule):
    code = "stuck-input"
    tries = 2

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        suspected = set()
        for at, (before, now) in enumerate(pairwise(moments)):
            [pause, *_] = [*filter(names.pauses, before.observation.inputs), ""]
            held = [name for step in now.steps if isinstance(step, Hold) for name in step.hold]
            if not pause or len(held) != 1 or held == [pause] or now.observation.paused:
                continue
            if (key := (pause, *held)) in suspected or lab.usable(now.observation):
                continue
            if lab.changes(before.observation, now.observation):
                suspected.add(key)
                yield Suspicion(at, key, steps=(Hold(hold=tuple(held)), Press(press=(pause,))))

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        """Its steps hold a key and press pause. The control releases the key before that."""
        keys, place = lab.inputs_of(test.steps), live.mark()
        if len(keys) != 2:
            return None
        hold, release = Hold(hold=keys[:1], frames=None), Release(release=keys[:1])
        pause = (Press(press=keys[1:]), Wait(wait=10))
        stuck = _moving(live, place, (hold, Wait(wait=4), *pause, release, Wait(wait=4)), pause)
        if not stuck:
            return None
        showing = live.mark()
        # What the key itself does not stop was set going by something else.
        tapped = lab.after(live, Press(press=keys[:1]), Wait(wait=60))
        later = tapped and lab.wait(live, 15)
        control = _moving(live, place, (hold, Wait(wait=4), release, *pause, Wait(wait=4)), pause)
        if not (tapped and later) or control is None:
            return None
        if not (stuck := stuck - control - lab.changes(tapped, later)):
            return None
        live.back_to(showing)
        return Fault(
            say(
                "stuck-input",
                "When a key is released during a pause, {name} goes on moving with no key down.",
                name=min(stuck)[1],
            )
        )


def _moving(live: LiveGame, place: Mark, steps: Steps, pause: Steps) -> set[lab.Key] | None:
    """What keeps changing once the game has been resumed."""
    live.back_to(place)
    seen = lab.after(live, *steps, *pause)
    if seen and seen.paused:
        resume = next((one for one in lab.usable(seen) if not one.quits), None)
        seen = lab.after(live, Click(click=resume.target), Wait(wait=10)) if resume else None
    if not seen or seen.paused:
        return None
    samples = [seen for frames in (20, 10, 10) if (seen := lab.wait(live, frames))]
    if len(samples) < 3:
        return None
    moving = set.intersection(*(lab.changes(*pair) for pair in pairwise(samples)))
    return {key for key in moving if key[0] != "screen"}
