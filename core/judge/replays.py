"""Autoplay takes another path through each tree, so what one run missed shows nothing.

Before verdicts are compared, each tree plays the replays of the findings that only the other has.
"""

from core.judge.player import MAX_SECONDS, Player
from core.judge.recurrence import met_again
from core.judge.traces import Route, Trace
from core.play.playtest import parse
from core.verdict import Finding, Verdict
from workspace.git.tree import Tree

MAX_REPLAYS = 12
REPLAY_SECONDS = 12 * MAX_SECONDS


def cross_checked(
    player: Player, base: Verdict, candidate: Verdict, base_tree: Tree, candidate_tree: Tree
) -> tuple[Verdict, Verdict]:
    """Both verdicts, with what the other's replays showed. Mostly there is nothing to play."""
    return (
        _with_replays(player, base, base_tree, candidate),
        _with_replays(player, candidate, candidate_tree, base),
    )


def replay_of(finding: Finding) -> Route:
    return Route(parse(finding.replay, "The replay"))


def raised_again(finding: Finding, trace: Trace) -> Finding | None:
    return met_again(finding, trace.errors, trace.fault)


def _with_replays(player: Player, verdict: Verdict, tree: Tree, other: Verdict) -> Verdict:
    known = {(found.file, found.fault) for found in verdict.findings}
    wanted = [one for one in other.findings if one.replay and (one.file, one.fault) not in known]
    wanted = sorted(wanted, key=lambda found: found.severity != "error")[:MAX_REPLAYS]
    traces = player.traces(tree, [(replay_of(found), REPLAY_SECONDS) for found in wanted])
    verdict = verdict.model_copy(deep=True)
    checks = {check.name: check for check in verdict.checks}
    for finding, trace in zip(wanted, traces, strict=True):
        if again := raised_again(finding, trace):
            verdict.findings.append(again)
        elif trace.ran_through:
            # Only a replay that ran to its end can show the error mended.
            checks[finding.check].steps.append(finding.step)
    return verdict
