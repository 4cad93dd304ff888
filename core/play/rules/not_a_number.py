"""A place or a shown number is NaN."""

import re
from collections.abc import Iterator, Sequence

from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.observation import Observation
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import RuleOut
from workspace.messages import say

NO_VALUE = re.compile(r"NaN|(^|[:=/]\s*)(-?nan|undefined|<null>)\s*($|[/%])|\[object Object\]")
LONGEST_LABEL = 80
"""Longer text is prose, which may well speak of such things."""


class NotANumber(Rule):
    """A variable is left alone: infinity and NaN often stand for "none yet"."""

    code = "not-a-number"

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        for at, moment in enumerate(moments):
            for name in _faults(moment.observation):
                yield Suspicion(at, name, name)

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        seen = lab.wait(live, 10)
        return _faults(seen).get(test.about) if seen else None


def _faults(seen: Observation) -> dict[str, Fault]:
    faults = {}
    for thing in seen.things:
        if None in thing.position and thing.kind in ("body", "camera"):
            said = say("not-a-number", "The position of {name} is not a number.", name=thing.name)
            faults[thing.name] = Fault(said, "error", thing.file or None)
    for text in seen.texts:
        if len(text.text) <= LONGEST_LABEL and NO_VALUE.search(text.text):
            shown = lab.without_numbers(text.text)
            said = say("not-a-number-shown", 'The game shows "{text}".', text=text.text.strip())
            faults[shown] = Fault(said)
    return faults
