"""The `autoplay` check: play with no playtest, and give each error a playtest that replays it."""

from collections.abc import Sequence

from core.config import ProjectConfig
from core.outcome import Outcome
from core.play.playtest import Playtest, load
from core.play.playtests import play, side_by_side
from core.play.results import Explored, Observed
from core.play.session import PlaySession
from core.play.shrinker import Steps, shrink
from core.play.steps import Expect
from core.verdict import Finding
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.paths import clean_path

SEED = 1
MAX_RUNS = 40
"""For shrinking all the errors of one verdict."""
MAX_RUNS_EACH = 16
MAX_RUNS_WHEN_SLOW = 4
AFTERMATH = Expect(expect="true", during=30)
"""Ends a replay: any error in these frames, or before them, turns it red."""
STUCK = (
    "Autoplay never got past a menu. Write a playtest that does, and name it in playproof.yaml "
    "as `autoplay: {after: playtests/NAME.yaml}`."
)


def check(session: PlaySession, tree: Tree) -> Outcome:
    settings = ProjectConfig.of(tree).autoplay
    try:
        start = _start(tree, settings.after)
        explored = session.explore(tree, start=start, seconds=settings.seconds, seed=SEED)
    except BadInput as error:
        return Outcome(unverified=f"Autoplay could not start. {error}")
    if explored is None:
        return Outcome.skip("There is no game to start.")
    budget = min(MAX_RUNS_EACH, MAX_RUNS // max(1, len(explored.errors)))
    findings = [
        _with_replay(session, tree, explored, finding, budget)
        if finding.severity == "error"
        else finding
        for finding in explored.findings
    ]
    if not explored.left_menu and not explored.errors and not explored.unverified:
        findings.append(Finding(check="autoplay", severity="warning", message=STUCK))
    note = f"Played {explored.frames / 60:.0f} game-seconds"
    note += f" after {settings.after}" * bool(start)
    note += f" ({explored.cut_short})" * bool(explored.cut_short)
    return Outcome(
        [finding.model_copy(update={"check": "autoplay"}) for finding in findings],
        note=f"{note}{'' if explored.left_menu else ', all in menus'}." * bool(explored.frames),
        unverified=explored.unverified,
        reached=explored.reached,
    )


def raised(error: Finding, run: Observed) -> Finding | None:
    """The same error in another run, perhaps of another tree: its line may have moved."""
    same = (found for found in run.errors if found.file == error.file)
    return next((found for found in same if found.message == error.message), None)


def _start(tree: Tree, path: str | None) -> Playtest | None:
    if not path:
        return None
    if (path := clean_path(path)) not in tree:
        raise BadInput(f"playproof.yaml names {path}, which does not exist.")
    return load(tree, path)


def _with_replay(
    session: PlaySession, tree: Tree, explored: Explored, error: Finding, budget: int
) -> Finding:
    inputs = explored.inputs.model_copy(update={"name": f"No error: {error.message}"[:120]})
    hang = explored.hung and error == explored.errors[-1]

    def attempt(steps: Steps) -> Steps | None:
        played = play(session, tree, inputs.with_steps([*steps, AFTERMATH]), impatient=hang)
        found = raised(error, played)
        return steps[: played.raised_at.get(found)] if found else None

    def trial(batch: Sequence[Steps]) -> list[Steps | None]:
        return side_by_side(session, attempt, batch)

    # Replaying this error is a step of its own: only that can show it mended.
    key = f"replay {error.file}: {error.message}"
    steps = attempt(session.replays[key]) if key in session.replays else None
    if steps is None:
        whole = inputs.steps[: explored.raised_at.get(error)]
        slow = hang or explored.cut_short
        steps = shrink(whole, trial, min(budget, MAX_RUNS_WHEN_SLOW) if slow else budget)
        # A replay that was never seen to fail would pass for a mended error on any tree.
        if steps is whole and attempt(whole) is None:
            return error.model_copy(update={"step": key})
    session.replays[key] = steps
    replay = inputs.with_steps([*steps, AFTERMATH]).as_yaml()
    return error.model_copy(update={"step": key, "replay": replay})
