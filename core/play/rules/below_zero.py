"""A stock that cannot be owed, such as lives, is shown below zero."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.observation import Observation
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import Click, Press, RuleOut, Step
from workspace.messages import say

STOCK = re.compile(r"(?i)(?<![a-z])(lives|life|ammo|bullets|arrows|bombs|keys|coins|gold|potions)")
MAX_MASHES = 12


class BelowZero(Rule):
    """Where one input took from a stock, it mashes that input."""

    code = "below-zero"

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        for at, (before, now) in enumerate(pairwise(moments)):
            old = _stocks(before.observation)
            for name, amount in _stocks(now.observation).items():
                if amount < 0 <= old.get(name, -1):
                    yield Suspicion(at + 1, (name, "seen"), name)
                elif amount < old.get(name, amount) <= MAX_MASHES:
                    once: list[Step] = [Press(press=(key,)) for key in lab.inputs_of(now.steps)]
                    once += [step for step in now.steps if isinstance(step, Click)]
                    if mashes := tuple(once[:2] * (amount + 1)):
                        yield Suspicion(at + 1, (name, *once[:2]), name, mashes)

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        seen = lab.after(live, *test.steps)
        if not seen or _stocks(seen).get(test.about, 0) >= 0:
            return None
        text = test.about.replace("#", "-1")
        return Fault(say("below-zero", 'A count goes below zero, as in "{text}".', text=text))


def _stocks(seen: Observation) -> dict[str, int]:
    """By each text without its number. The label's name or its words say what it counts."""
    return {
        lab.without_numbers(text.text): int(numbers[0])
        for text in seen.texts
        if len(numbers := re.findall(r"(?<![\w.])-?\d{1,9}(?![\d.])|(?<=x)-?\d{1,9}", text.text))
        == 1
        and STOCK.search(f"{text.name.rpartition('/')[2]} {text.text}")
    }
