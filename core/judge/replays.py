"""Autoplay takes another path through each tree, so what one run missed shows nothing.

Before verdicts are compared, each tree plays the replays of the errors that only the other has.
"""

from core.judge.verifier import Verifier
from core.play.autoplay import raised
from core.play.playtest import parse
from core.play.playtests import play, side_by_side
from core.play.results import Played
from core.play.session import PlaySession
from core.verdict import Finding, Verdict
from workspace.git.tree import Tree

MAX_REPLAYS = 12


def cross_checked(
    verifier: Verifier, base: Verdict, candidate: Verdict, base_tree: Tree, candidate_tree: Tree
) -> tuple[Verdict, Verdict]:
    """Both verdicts, with what the other's replays showed. Mostly there is nothing to play."""
    return (
        _with_replays(verifier, base, base_tree, candidate),
        _with_replays(verifier, candidate, candidate_tree, base),
    )


def _with_replays(verifier: Verifier, verdict: Verdict, tree: Tree, other: Verdict) -> Verdict:
    known = {error.step for error in verdict.errors}
    errors = [error for error in other.errors if error.replay and error.step not in known]
    if not (errors := errors[:MAX_REPLAYS]):
        return verdict

    def replay_all(session: PlaySession, shown: Tree) -> list[Played]:
        def replay(error: Finding) -> Played:
            return play(session, shown, parse(error.replay, "The replay"))

        return side_by_side(session, replay, errors)

    verdict = verdict.model_copy(deep=True)
    autoplay = next(check for check in verdict.checks if check.name == "autoplay")
    for error, played in zip(errors, verifier.play(tree, replay_all), strict=True):
        if again := raised(error, played):
            verdict.findings.append(error.model_copy(update={"line": again.line}))
        elif not (played.failure or played.unverified):
            # Only a replay that ran to its end can show the error mended.
            autoplay.steps.append(error.step)
    return verdict
