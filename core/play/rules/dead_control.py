"""A button that nothing listens to."""

from collections.abc import Iterator, Sequence

from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.observation import Observation, Widget
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import Click, RuleOut, Wait
from workspace.messages import say


class DeadControl(Rule):
    """One whose handler changes nothing that we can see is healthy: it may mute the sound."""

    code = "dead-control"

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        for at, moment in enumerate(moments):
            for button in _unheard(moment.observation):
                yield Suspicion(at, button.name, button.name)

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        button = next((one for one in _unheard(live.observe()) if one.name == test.about), None)
        if not button:
            return None
        # The game may still poll it, or hear the click in some other way.
        place, saved = live.mark(), live.storage()
        click = (Click(click=button.target, within=0), Wait(wait=60))
        if lab.has_effect(live, [click]):
            return None
        live.back_to(place)
        if not lab.after(live, *click) or live.storage() != saved:
            return None
        return Fault(
            say(
                "dead-control",
                'Clicking "{name}" does nothing: no code listens to it.',
                name=button.label or button.name,
            )
        )


def _unheard(seen: Observation) -> list[Widget]:
    """Where most buttons are unheard, they are on show and not for use."""
    buttons = [widget for widget in lab.usable(seen) if widget.kind == "button"]
    unheard = [button for button in buttons if not button.handled]
    return unheard if len(unheard) <= max(1, len(buttons) / 2) else []
