"""Plays a game for the gate. What is seen depends on the tree alone, so it can be kept."""

from itertools import takewhile

from pydantic import BaseModel

from core.gate_terms import Terms
from core.play.frame_rates import RATES, compare_frame_rates
from core.play.playtest import Playtest, load
from core.play.playtests import play
from core.play.results import Played
from core.play.session import PlaySession
from core.play.shown import Shown
from core.play.steps import Expect, Remember, Wait, is_input
from core.verdict import Finding
from workspace.git.tree import Tree

TAP_FRAMES = 4


class Evidence(BaseModel):
    unverified: str = ""
    shown: dict[int, Shown] = {}
    """By frame rate, over all playtests."""
    speed: list[Finding] = []
    needs_input: bool = False
    """Whether the controls playtest fails once its last input is taken out."""


def observe(session: PlaySession, tree: Tree, terms: Terms) -> Evidence:
    evidence = Evidence(shown={rate: Shown() for rate in RATES})

    def keep(rate: int, played: Played) -> None:
        evidence.shown[rate].add(played.shown)

    rates = compare_frame_rates(session, tree, keep)
    evidence.speed, evidence.unverified = rates.findings, rates.unverified
    if (path := terms.shows.get("controls", "")) and path in tree and not evidence.unverified:
        idle = play(session, tree, without_control(load(tree, path)))
        evidence.needs_input, evidence.unverified = bool(idle.failure), idle.unverified
    return evidence


def inputs_of(playtest: Playtest) -> list[int]:
    """The places of those that an expectation follows."""
    steps = playtest.steps
    last_look = max(at for at, step in enumerate(steps) if isinstance(step, Expect))
    return [at for at in range(last_look) if is_input(steps[at])]


def shows_a_control(playtest: Playtest) -> bool:
    """One input with nothing to compare with may do no more than start the game."""
    inputs = inputs_of(playtest)
    before = playtest.steps[: inputs[0]] if inputs else ()
    return len(inputs) > 1 or any(isinstance(step, Remember) for step in before)


def without_control(playtest: Playtest) -> Playtest:
    """Takes out the last input, and its repeats just before.

    With all of them out, any playtest would fail on the title screen, and so show nothing.
    """
    steps, inputs = playtest.steps, inputs_of(playtest)
    repeats = takewhile(lambda at: steps[at] == steps[inputs[-1]], reversed(inputs[1:] or inputs))
    taken_out = set(repeats)
    return playtest.with_steps(
        Wait(wait=getattr(step, "frames", TAP_FRAMES) or 0) if at in taken_out else step
        for at, step in enumerate(steps)
    )
