"""Finds a game whose speed depends on its frame rate, by playing the same inputs at three rates.

What moves by a fixed amount each frame goes twice as far at twice the rate. What moves by the
frame's length differs only by its integration error, a few percent. So only a speed that grows, or
shrinks, by half or more at both doublings is an error.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from statistics import median

from core.config import ProjectConfig
from core.outcome import Outcome
from core.play.autoplay import free_play
from core.play.playtest import Playtest, load, playtests_in
from core.play.playtests import play, side_by_side, why
from core.play.results import Played
from core.play.session import PlaySession
from core.play.steps import Expect, Step, Wait
from core.verdict import Finding, counted
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import joined, say, term

RATES = (30, 60, 120)
FACTORS = (1.5, 4.5)
"""The least and the most that a doubling changes a speed by. Four is for an acceleration."""
STILL = 1e-4
SAMPLES = 5
"""Tenths of a second of a thing's first movement. Later the runs have drifted apart."""
MAX_NAMED = 3
AUTOPLAY_SECONDS = 15
STEP = "frame rates"
NOTHING_TO_PLAY = say("rates-nothing", "There is nothing to play at different frame rates.")


def compare_frame_rates(
    session: PlaySession, tree: Tree, keep: Callable[[int, Played], None] = lambda rate, run: None
) -> Outcome:
    """Plays each playtest, or some autoplay if there is none, at 30, 60 and 120 FPS.

    `keep` is given each run, with its rate.
    """
    if not (playtests := _playtests(session, tree)):
        return Outcome(unverified=NOTHING_TO_PLAY)
    target = ProjectConfig.of(tree).fps
    outcome = Outcome(steps=[STEP])
    for path, playtest in playtests.items():
        runs = _at_each_rate(session, tree, playtest)
        if reason := next((run.unverified for run in runs if run.unverified), ""):
            return Outcome(outcome.findings, unverified=reason)
        for rate, run in zip(RATES, runs, strict=True):
            keep(rate, run)
        if evidence := _confirmed(session, tree, playtest, _differences(runs)):
            message = say(
                "speed-follows-fps",
                "The game's speed depends on the frame rate. At 30, 60 and 120 FPS, {evidence}.",
                evidence=joined(evidence[:MAX_NAMED], "; "),
            )
            outcome.findings.append(_finding(path, message, certain=True))
        elif path and runs[RATES.index(target)].passed:
            outcome.findings += [
                _finding(path, _red_at(rate, target, why(playtest, run)))
                for rate, run in zip(RATES, runs, strict=True)
                if not run.passed
            ]
    played = term("autoplay") if None in playtests else counted(len(playtests), "playtest")
    outcome.note = say("rates-compared", "Compared {played} at 30, 60 and 120 FPS.", played=played)
    return outcome


def _red_at(rate: int, target: int, reason: str) -> str:
    return say(
        "red-at-other-fps",
        "It passes at {target} FPS, but not at {rate}. {why}",
        target=target,
        rate=rate,
        why=reason,
    )


def _playtests(session: PlaySession, tree: Tree) -> dict[str | None, Playtest]:
    found: dict[str | None, Playtest] = {}
    for path in playtests_in(tree):
        try:
            found[path] = load(tree, path)
        except BadInput:
            continue  # The playtests check says what is wrong with it.
    if found:
        return found
    route = free_play(session, tree, AUTOPLAY_SECONDS)
    return {None: route} if route else {}


def _at_each_rate(session: PlaySession, tree: Tree, playtest: Playtest) -> list[Played]:
    # A playtest may end as soon as something has begun to move.
    ending: list[Step] = [Wait(wait=6 * SAMPLES), Expect(expect="true")]
    longer = playtest.with_steps([*playtest.steps, *ending])
    return side_by_side(
        session, lambda fps: play(session, tree, longer, fps=fps, watch=True), RATES
    )


def _differences(runs: Sequence[Played]) -> dict[str, list[float]]:
    return dict([*_moved_apart(runs), *_remembered_apart(runs)])


def _confirmed(
    session: PlaySession, tree: Tree, playtest: Playtest, found: dict[str, list[float]]
) -> list[str]:
    """Among many random speeds some fall in line by chance, but not alike under another seed."""
    other_seed = playtest.model_copy(update={"seed": playtest.seed ^ 1})
    again = _differences(_at_each_rate(session, tree, other_seed)) if found else {}
    return [
        _listed(what, values)
        for what, values in found.items()
        if what in again and all(map(_alike, _ratios(values), _ratios(again[what])))
    ]


def _moved_apart(runs: Sequence[Played]) -> Iterator[tuple[str, list[float]]]:
    for name in dict.fromkeys(name for sample in runs[0].motion for name in sample):
        movements = [_first_movement(run, name) for run in runs]
        starts = [start for start, _ in movements]
        # Things that set off at different times, as random ones do, are not the same movement.
        if min(len(speeds) for _, speeds in movements) < 2 or max(starts) - min(starts) > 2:
            continue
        for measure in (median, max):
            speeds = [measure(speeds) for _, speeds in movements]
            if scales(speeds):
                yield say("rates-speed-of", "the speed of {name}", name=name), speeds
                break


def _first_movement(run: Played, name: str) -> tuple[int, list[float]]:
    """The sample at which it began, and its speeds a second."""
    places = [sample.get(name) for sample in run.motion]
    distances = [
        math.dist(one, other) if one and other and len(one) == len(other) else 0.0
        for one, other in pairwise(places)
    ]
    start = next((index for index, distance in enumerate(distances) if distance > STILL), 0)
    return start, [step * 10 for step in distances[start : start + SAMPLES] if step > STILL]


def _remembered_apart(runs: Sequence[Played]) -> Iterator[tuple[str, list[float]]]:
    for name in runs[0].values:
        values = [run.values.get(name) for run in runs]
        numbers = [abs(value) for value in values if isinstance(value, int | float)]
        # Small counts, such as a score of 1, 2 and 3, can fall in line by chance.
        if len(numbers) == len(runs) and max(numbers) >= 20 and scales(numbers):
            yield name, numbers


def scales(values: Sequence[float]) -> bool:
    least, most = FACTORS
    return min(values) > 0 and any(
        all(least <= ratio <= most for ratio in _ratios(ordered))
        for ordered in (values, values[::-1])
    )


def _ratios(values: Sequence[float]) -> list[float]:
    return [after / before for before, after in pairwise(values)]


def _alike(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=0.05)


def _listed(what: str, values: Sequence[float]) -> str:
    low, middle, high = (f"{value:.4g}" for value in values)
    return say(
        "rates-values",
        "{what} is {low}, {middle} and {high}",
        what=what,
        low=low,
        middle=middle,
        high=high,
    )


def _finding(path: str | None, message: str, *, certain: bool = False) -> Finding:
    return Finding(
        check="playtests",
        severity="error" if certain else "warning",
        file=path,
        message=message,
        step=STEP,
    )
