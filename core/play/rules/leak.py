"""Something unseen piles up each time that the game is restarted or a screen is opened."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.observation import Observation
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import Click, RuleOut, Wait
from workspace.messages import say, term

ROUNDS = 5
LONGEST_CYCLE = 4
SETTLE = Wait(wait=120)
KINDS = {
    "loops": term("animation loops"),
    "timers": term("timers"),
    "listeners": term("listeners"),
    "orphans": term("nodes outside the tree"),
    "nodes": term("nodes"),
}


class Leak(Rule):
    """What the player sees pile up, such as the towers that they build, is healthy."""

    code = "leak"
    tries = 2

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        seen = [moment.observation for moment in moments]
        for at, first in enumerate(seen):
            for end in range(at + 1, min(at + LONGEST_CYCLE + 1, len(seen))):
                if lab.screen(seen[end]) != lab.screen(first):
                    continue
                steps = tuple(step for moment in moments[at + 1 : end + 1] for step in moment.steps)
                clicks = (one for one in steps if isinstance(one, Click))
                is_cycle = end > at + 1 or any(isinstance(one.click, str) for one in clicks)
                for kind in _grown(first, seen[end])[:1]:
                    if is_cycle or kind == "loops":
                        yield Suspicion(at, (kind, first.scene), kind, steps)
                break

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        # The first round may fill a cache.
        if not (first := lab.after(live, *test.steps, SETTLE)):
            return None
        place, rounds = live.mark(), [first]
        for _ in range(ROUNDS):
            seen = lab.after(live, *test.steps, SETTLE)
            if not seen or test.about not in _grown(rounds[-1], seen):
                return None
            rounds.append(seen)
        # What is merely long-lived is gone after a while, and what time brings comes anyway.
        showing, counts = live.mark(), [seen.counts[test.about] for seen in rounds]
        later = lab.wait(live, 900)
        live.back_to(place)
        idle = lab.wait(live, showing.frames - place.frames)
        if not (later and idle) or later.counts[test.about] < counts[-1]:
            return None
        if counts[-1] - idle.counts[test.about] < ROUNDS:
            return None
        live.back_to(showing)
        return Fault(
            say(
                "leak",
                "Each time that these steps are repeated, the number of {kind} grows by {more}.",
                more=min(new - old for old, new in pairwise(counts)),
                kind=KINDS[test.about],
            )
        )


def _grown(before: Observation, now: Observation) -> list[str]:
    if now.counts.get("shown", 0) > before.counts.get("shown", 0):
        return [kind for kind in ("loops", "orphans") if _more(kind, before, now)]
    return [kind for kind in KINDS if _more(kind, before, now)]


def _more(kind: str, before: Observation, now: Observation) -> bool:
    return kind in before.counts and now.counts.get(kind, 0) > before.counts[kind]
