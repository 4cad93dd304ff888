"""The round is lost while the screen still asks the player to start it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.observation import Observation
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import RuleOut, Wait
from workspace.messages import say

PROMPT = re.compile(r"(?i)\b(press|click|tap|hit|touch)\b.*\b(start|begin|play|any key|a key)\b")
PATIENCE = 60 * 60
SETTLE = Wait(wait=120)


class EarlyClock(Rule):
    """A title that gives way to a demo is healthy: the same input still starts the game."""

    code = "early-clock"
    tries = 1

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        for at, (before, now) in enumerate(pairwise(moments)):
            gone = lab.words(before.observation) - lab.words(now.observation)
            if lab.inputs_of(now.steps) or any(step.verb == "click" for step in now.steps):
                for prompt in filter(PROMPT.search, sorted(gone)):
                    yield Suspicion(at, prompt, prompt, now.steps)

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        place, first = live.mark(), live.observe()
        if test.about not in lab.words(first):
            return None
        if not (soon := lab.wait(live, 60)) or not _runs_down(first, soon):
            return None
        waited = lab.wait(live, PATIENCE)
        showing = live.mark()
        if not waited or not (news := lab.words(waited) - lab.words(first) - lab.words(soon)):
            return None
        late = lab.after(live, *test.steps, SETTLE)
        live.back_to(place)
        at_once = lab.after(live, *test.steps, SETTLE)
        if not (at_once and late) or test.about in lab.words(at_once):
            return None
        # Waiting alone brought these words, and starting does not clear them.
        if not (news := (news & lab.words(late)) - lab.words(at_once)):
            return None
        live.back_to(showing)
        return Fault(
            say(
                "early-clock",
                'The game runs before it is started: left at "{prompt}", it comes to "{text}".',
                prompt=test.about,
                text=min(news),
            )
        )


def _runs_down(before: Observation, now: Observation) -> bool:
    """A clock counts down by about a second in a second, or a body is on its way."""
    pairs = ((before.values.get(name), value) for name, value in now.values.items())
    drops = [old - new for old, new in pairs if isinstance(old, float) and isinstance(new, float)]
    bodies = {("thing", thing.name) for thing in now.things if thing.kind == "body"}
    by_a_second = any(0.8 < drop / unit < 1.2 for drop in drops for unit in (1, 60, 1000))
    return by_a_second or bool(bodies & lab.changes(before, now))
