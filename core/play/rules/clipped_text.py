"""Text that stays cut off by its box or by the window."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.observation import Observation, Text
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import Hold, RuleOut
from workspace.messages import say


class ClippedText(Rule):
    """Text that scrolls, slides in or stands in the game's world is healthy."""

    code = "clipped-text"

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        for at, (before, now) in enumerate(pairwise(m.observation for m in moments)):
            for text in sorted(_clipped(before) & _clipped(now), key=_name):
                yield Suspicion(at, _name(text), _name(text))

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        stayed = {text for text in _clipped(live.observe()) if _name(text) == test.about}
        if not stayed or not (seen := lab.wait(live, 180)) or not stayed & _clipped(seen):
            return None
        place = live.mark()
        # A sign at the window's edge moves when the camera does.
        walks = [(Hold(hold=(name,), frames=30),) for name in seen.inputs[:8]]
        for later in lab.each_tried(live, walks):
            texts = [text for text in later.texts if _name(text) == test.about] if later else []
            if any(text.box != one.box for text in texts for one in stayed):
                return None
        live.back_to(place)
        shown = min(text.text for text in stayed).strip()[:60]
        return Fault(say("clipped-text", 'The text "{text}" is cut off.', text=shown))


def _clipped(seen: Observation) -> set[Text]:
    return {text for text in seen.texts if text.clipped}


def _name(text: Text) -> str:
    return text.name or lab.without_numbers(text.text)[:80]
