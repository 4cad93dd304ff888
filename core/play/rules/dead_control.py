"""A button that nothing listens to or that no click gets to, or a Resume that does not resume."""

from collections.abc import Iterator, Sequence

from core.play import names
from core.play.live import LiveGame
from core.play.moment import Moment
from core.play.observation import Observation, Widget
from core.play.rules import experiments as lab
from core.play.rules.base import Fault, Rule, Suspicion
from core.play.steps import Click, RuleOut, Wait
from workspace.messages import say

COUNTDOWN_FRAMES = 300
"""A game may count down for this long before it goes on."""
SHIELD_FRAMES = 20 * 60


class DeadControl(Rule):
    """Any other whose handler changes nothing that we can see is healthy: it may mute the sound."""

    code = "dead-control"

    def suspects(self, moments: Sequence[Moment]) -> Iterator[Suspicion]:
        for at, moment in enumerate(moments):
            for button in (*_unheard(moment.observation), *_resuming(moment.observation)):
                yield Suspicion(at, (button.name, moment.observation.paused), button.name)
        # A screen may well be blocked once it has been used, or for a while.
        last = moments[-1].observation
        if shielded := _shielded(last):
            used = {one.name for moment in moments for one in lab.usable(moment.observation)}
            there = [_shielded(moment.observation) == shielded for moment in moments]
            for button in [one for one in shielded if one.name not in used][:1]:
                yield Suspicion(there.index(True), button.unseen_cover, button.name)

    def confirm(self, live: LiveGame, test: RuleOut) -> Fault | None:
        seen = live.observe()
        for button in _unheard(seen):
            if button.name == test.about and _does_nothing(live, button):
                return Fault(
                    say(
                        "dead-control",
                        'Clicking "{name}" does nothing: no code listens to it.',
                        name=button.label or button.name,
                    )
                )
        for button in _resuming(seen):
            if button.name == test.about and _stays_paused(live, button):
                return Fault(
                    say("dead-resume", '"{name}" does not resume the game.', name=button.label)
                )
        for button in _shielded(seen):
            if button.name == test.about and _stays_shielded(live, button):
                return Fault(
                    say(
                        "shielded-control",
                        '"{name}" cannot be clicked: {cover} lies over it, unseen.',
                        name=button.label or button.name,
                        cover=button.unseen_cover,
                    )
                )
        return None


def _shielded(seen: Observation) -> list[Widget]:
    """Where another button can be clicked, this is how a dialogue keeps the rest out of reach."""
    return [] if lab.usable(seen) else [one for one in seen.widgets if one.unseen_cover]


def _stays_shielded(live: LiveGame, button: Widget) -> bool:
    """A story may hold the screen until it has been clicked through."""

    def is_shielded(seen: Observation | None) -> bool:
        return bool(seen and button.name in [one.name for one in _shielded(seen)])

    first, place = live.observe(), live.mark()
    for seen in lab.each_tried(live, [(Wait(wait=SHIELD_FRAMES),), *lab.offers(first)]):
        if not (seen and is_shielded(seen)) or lab.words(seen) != lab.words(first):
            return False
    live.back_to(place)
    return True


def _unheard(seen: Observation) -> list[Widget]:
    """Where most buttons are unheard, they are on show and not for use."""
    buttons = [widget for widget in lab.usable(seen) if widget.kind == "button"]
    unheard = [button for button in buttons if not button.handled]
    return unheard if len(unheard) <= max(1, len(buttons) / 2) else []


def _resuming(seen: Observation) -> list[Widget]:
    """One that was paused along with the game looks as usable as any other."""
    promises = names.continues if seen.paused else names.resumes
    buttons = [one for one in seen.widgets if one.kind == "button" and promises(one.label)]
    usable = [one for one in buttons if not one.obstacle]
    return usable or [
        one for one in buttons if one.obstacle == "paused" and names.resumes(one.label)
    ]


def _does_nothing(live: LiveGame, button: Widget) -> bool:
    """The game may still poll it, or hear the click in some other way."""
    place, saved = live.mark(), live.storage()
    click = (_click(button), Wait(wait=60))
    has_effect = lab.has_effect(live, [click])
    live.back_to(place)
    return not has_effect and bool(lab.after(live, *click)) and live.storage() == saved


def _stays_paused(live: LiveGame, button: Widget) -> bool:
    """A Continue that leads to more words or other buttons is part of a dialogue."""
    # A menu that is still sliding in may ignore a click.
    before = lab.wait(live, 60) or Observation()
    if not (now := next((one for one in _resuming(before) if one.name == button.name), None)):
        return False
    if not before.paused:
        # Not every engine knows of pauses. A Resume beside a game that runs has nothing to do.
        is_still = not lab.visible(lab.changes(before, lab.wait(live, 20) or Observation()))
        return is_still and _came_up(live, now) and _does_nothing(live, now)
    after = lab.after(live, _click(now), Wait(wait=60))
    if not after or not _is_held(before, after):
        return False
    after = lab.wait(live, COUNTDOWN_FRAMES)
    return bool(after and _is_held(before, after))


def _came_up(live: LiveGame, button: Widget) -> bool:
    """One that is there from the start may just have nothing to resume yet."""
    here = live.mark()
    live.go_to(())
    at_first = lab.wait(live, 60)
    live.back_to(here)
    return bool(at_first and button.name not in [one.name for one in _resuming(at_first)])


def _is_held(before: Observation, after: Observation) -> bool:
    offered = {one.name for one in lab.usable(after)} - {one.name for one in lab.usable(before)}
    is_new = offered or after.scene != before.scene or lab.words(after) - lab.words(before)
    return after.paused and not is_new


def _click(button: Widget) -> Click:
    if button.obstacle and button.box:
        left, top, width, height = button.box
        return Click(click=(round(left + width / 2), round(top + height / 2)))
    return Click(click=button.target, within=0)
