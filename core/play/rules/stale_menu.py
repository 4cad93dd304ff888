"""After a save, the first menu lacks a button that it has when the game is started again."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.observation import Observation
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import Restart, RuleOut, Wait
from workspace.messages import say

SETTLE = Wait(wait=90)


class StaleMenu(Rule):
    code = "stale-menu"

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        for at, (before, now) in enumerate(pairwise(moments), 1):
            old, new = before.observation, now.observation
            clicked = tuple(step for step in now.steps if step.verb == "click")
            if clicked and lab.usable(new) and not _buttons(old).keys() & _buttons(new).keys():
                yield Suspicion(at, (lab.screen(old), lab.screen(new), clicked))

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        if live.storage() == live.start_storage or not (now := lab.after(live, SETTLE)):
            return None
        place = live.mark()
        live.go_to(())
        unsaved = lab.after(live, SETTLE)
        if not unsaved or lab.screen(unsaved) != lab.screen(now):
            return None
        live.back_to(place)
        again = lab.after(live, Restart(restart=True), SETTLE)
        if (
            not again
            or again.scene != now.scene
            or not _buttons(again).keys() > _buttons(now).keys()
        ):
            return None
        live.back_to(place)
        lacking = [label for name, label in _buttons(again).items() if name not in _buttons(now)]
        return Fault(
            say(
                "stale-menu",
                'After saving, the menu offers "{name}" only once the game is started again.',
                name=lacking[0],
            )
        )


def _buttons(seen: Observation) -> dict[str, str]:
    return {widget.name: widget.label or widget.name for widget in lab.usable(seen)}
