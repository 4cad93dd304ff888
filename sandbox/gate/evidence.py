"""Plays a game for the gate. What is seen depends on the tree alone, so it can be kept."""

from pydantic import BaseModel

from sandbox.engines.base import Session
from sandbox.gate.terms import Terms
from sandbox.git.tree import Tree
from sandbox.play.frame_rates import RATES, compare_frame_rates
from sandbox.play.playtest import Playtest, parse
from sandbox.play.playtests import play
from sandbox.play.results import Played
from sandbox.play.shown import Shown
from sandbox.play.steps import Expect, Release, Remember, Screenshot, Step, Wait
from sandbox.verdict import Finding

TAP_FRAMES = 4


class Evidence(BaseModel):
    unverified: str = ""
    shown: dict[int, Shown] = {}
    """By frame rate, over all playtests."""
    speed: list[Finding] = []
    needs_input: bool = False
    """Whether the controls playtest fails once its inputs are taken out."""


def observe(session: Session, tree: Tree, terms: Terms) -> Evidence:
    evidence = Evidence(shown={rate: Shown() for rate in RATES})

    def keep(rate: int, played: Played) -> None:
        evidence.shown[rate].add(played.shown)

    rates = compare_frame_rates(session, tree, keep)
    evidence.speed, evidence.unverified = rates.findings, rates.unverified
    playtests = {
        name: parse(tree.read(path), path) for name, path in terms.shows.items() if path in tree
    }
    if "controls" in playtests and not evidence.unverified:
        idle = play(session, tree, without_inputs(playtests["controls"], playtests.get("start")))
        evidence.needs_input, evidence.unverified = bool(idle.failure), idle.unverified
    return evidence


def is_input(step: Step) -> bool:
    return not isinstance(step, Wait | Remember | Expect | Screenshot | Release)


def without_inputs(controls: Playtest, start: Playtest | None) -> Playtest:
    """The inputs that only start the game stay, or any playtest would fail on the title screen."""
    steps = controls.steps
    first_look = next(at for at, step in enumerate(steps) if isinstance(step, Expect | Remember))
    last_look = max(at for at, step in enumerate(steps) if isinstance(step, Expect))
    inputs = [at for at in range(last_look) if is_input(steps[at])]
    starting = [step for step in start.steps if is_input(step)] if start else []
    as_start = 0
    while (
        as_start < min(len(inputs), len(starting)) and steps[inputs[as_start]] == starting[as_start]
    ):
        as_start += 1
    lead_ins = (as_start, sum(at < first_look for at in inputs))
    taken_out = inputs[max((count for count in lead_ins if count < len(inputs)), default=0) :]
    return controls.with_steps(
        Wait(wait=getattr(step, "frames", TAP_FRAMES) or 0) if at in taken_out else step
        for at, step in enumerate(steps)
    )
