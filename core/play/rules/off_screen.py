"""The only way out of a screen lies outside the window."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.observation import Observation, Widget
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import Press, RuleOut, Wait
from workspace.messages import say

SLIDE_FRAMES = 180
SCROLL = (Press(press=("mouse:wheel_down",)), Wait(wait=10))


class OffScreen(Rule):
    """A panel that waits outside the window is healthy, since the rest of the game goes on."""

    code = "off-screen"
    tries = 2

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        for at, (before, now) in enumerate(pairwise(m.observation for m in moments), 1):
            known = {widget.name for widget in before.widgets}
            new = [widget for widget in _outside(now) if widget.name not in known]
            if new and lab.usable(before):
                yield Suspicion(at, lab.screen(now), new[-1].name)

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        first = live.observe()
        if not (settled := lab.wait(live, SLIDE_FRAMES)):
            return None
        button = next((one for one in _outside(settled) if one.name == test.about), None)
        if not button or _plays(first, settled):
            return None
        place = live.mark()
        # Arrow keys and Enter can press a button that nobody sees. A player would not know.
        moves = [move for move in lab.offers(settled) if not _is_blind_press(lab.inputs_of(move))]
        for seen in lab.each_tried(live, [*moves, SCROLL]):
            if not seen or lab.screen(seen) != lab.screen(settled) or _plays(settled, seen):
                return None
            if button.name not in [widget.name for widget in _outside(seen)]:
                return None
        live.back_to(place)
        return Fault(
            say(
                "off-screen",
                '"{name}" lies outside the window, and nothing else leads out of this screen.',
                name=button.label or button.name,
            )
        )


def _outside(seen: Observation) -> list[Widget]:
    return [one for one in seen.widgets if one.obstacle == "off-screen" and one.kind == "button"]


def _plays(before: Observation, now: Observation) -> bool:
    bodies = {("thing", thing.name) for thing in now.things if thing.kind == "body"}
    return bool(lab.changes(before, now) & bodies)


def _is_blind_press(inputs: list[str]) -> bool:
    return any(name.lower().endswith(("enter", "space", "ui_accept")) for name in inputs)
