"""What play met is met again from a cold start, and each error gets a short replay."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from core.play.explore.detours import states_along
from core.play.explore.lane import Sighting
from core.play.game import CannotPlay, Options
from core.play.live import LiveGame, Steps
from core.play.playtests import play, side_by_side
from core.play.session import PlaySession
from core.play.shrinker import Trials, frames_of, shrink, tidied
from core.play.steps import Expect
from core.verdict import Finding
from workspace.git.tree import Tree

AFTERMATH = Expect(expect="true", during=30)
"""Ends a replay: any error in these frames, or before them, turns it red."""
MAX_REPLAYS = 12
"""For each degree of thoroughness."""
SHRINK_FRAMES = 36_000
SHRINK_FRAMES_EACH = 15_000
LEAST_TRIALS = 5
HANG_FRAMES = 5_000
"""Waiting to be sure of a hang costs about as much as this."""


def confirmed(
    session: PlaySession,
    tree: Tree,
    sightings: Sequence[Sighting],
    thoroughness: int,
    *,
    slow: bool,
) -> list[Finding]:
    """Leaves out what was seen only after going back to a snapshot, and not again."""
    errors = [one for one in sightings if one.finding.severity == "error"]
    errors = errors[: MAX_REPLAYS * thoroughness]
    budget = thoroughness * min(SHRINK_FRAMES_EACH, SHRINK_FRAMES / max(1, len(errors)))
    budget /= 5 if slow else 1
    found = side_by_side(session, lambda one: _with_replay(session, tree, one, budget), errors)
    others = [one for one in sightings if one not in errors]
    # One long route often passes through many.
    doubtful = sorted((one for one in others if not one.cold), key=lambda one: -one.route.longest)
    again: list[Finding] = []
    for _ in range(MAX_REPLAYS * thoroughness):
        if doubtful := [one for one in doubtful if not same_among(one.finding, again)]:
            again += play(session, tree, doubtful.pop(0).route).findings
    found += [one.finding for one in others if one.cold or same_among(one.finding, again)]
    return list(filter(None, found))


def same_among(finding: Finding, findings: Sequence[Finding]) -> Finding | None:
    """In another run, perhaps of another tree: its line may have moved."""
    same = [one for one in findings if (one.file, one.message) == (finding.file, finding.message)]
    return min(same, key=lambda one: one.line != finding.line, default=None)


def _with_replay(
    session: PlaySession, tree: Tree, sighting: Sighting, budget: float
) -> Finding | None:
    error, whole = sighting.finding, tuple(map(tidied, sighting.route.steps))
    route = sighting.route.model_copy(update={"name": f"No error: {error.message}"[:120]})

    def raises(steps: Steps) -> bool:
        replay = route.with_steps([*steps, AFTERMATH])
        played = play(session, tree, replay, impatient=sighting.hung)
        return bool(same_among(error, played.errors))

    # Replaying this error is a step of its own: only that can show it mended.
    key = f"replay {error.file}: {error.message}"
    steps = session.replays.get(f"{key} {error.line}")
    if steps is None or not raises(steps):
        short = _shrunk(session, tree, sighting, whole, budget) if whole else whole
        # A replay that was never seen to fail would pass for a mended error on any tree.
        steps = next(filter(raises, [short] if short is whole else [short, whole]), None)
    if steps is None:
        return error.model_copy(update={"step": key}) if sighting.cold else None
    session.replays[f"{key} {error.line}"] = steps
    replay = route.with_steps([*steps, AFTERMATH]).as_yaml()
    return error.model_copy(update={"step": key, "replay": replay})


def _shrunk(
    session: PlaySession, tree: Tree, sighting: Sighting, whole: Steps, budget: float
) -> Steps:
    options = Options(impatient=sighting.hung)
    with suppress(CannotPlay), LiveGame(session, tree, sighting.route, options) as live:
        trials = Trials(live)

        def trial(steps: Steps) -> Steps | None:
            trials.play((*steps, AFTERMATH))
            found = same_among(sighting.finding, list(live.here.findings))
            if not found or found.line != sighting.finding.line:
                return None
            begun = live.here.findings[found]
            return steps[:begun] if begun <= len(live.steps) else None

        def cost(steps: Steps) -> float:
            return trials.cost(steps) + HANG_FRAMES * sighting.hung

        ends = (len(entry.mark.steps) for entry in sighting.after.ancestry())
        notable = {at for end in ends for at in (end - 2, end - 1)}
        # Even the longest route gets the first guesses, and loses its detours.
        budget = max(budget, LEAST_TRIALS * frames_of(whole))
        states = partial(states_along, live, sighting.player)
        return shrink(whole, trial, budget, cost, notable, states)
    return whole
