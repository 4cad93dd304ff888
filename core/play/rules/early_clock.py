"""The round is lost while the screen still asks the player to start it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.messages import say
from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import RuleOut

PROMPT = re.compile(r"(?i)\b(press|click|tap|hit|touch)\b.*\b(start|begin|play|any key|a key)\b")
PATIENCE = 60 * 60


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
        place = live.mark()
        if test.about not in lab.words(live.observe()):
            return None
        at_once = lab.after(live, *test.steps)
        live.back_to(place)
        waited = lab.wait(live, PATIENCE)
        showing = live.mark()
        late = waited and lab.after(live, *test.steps)
        if not (at_once and waited and late) or test.about in lab.words(at_once):
            return None
        # Something was announced that waiting alone brought, and starting does not clear it.
        news = (lab.words(waited) & lab.words(late)) - lab.words(at_once)
        live.back_to(place)
        news -= lab.words(live.observe())
        if not news:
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
