"""The `playtests` check."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from core.outcome import Outcome
from core.play.batch import play_all
from core.play.playtest import Playtest, described, load, playtests_in
from core.play.results import Played
from core.play.session import PlaySession
from core.verdict import Case, counted, share_passed
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import joined, say

T = TypeVar("T")
R = TypeVar("R")


def check(session: PlaySession, tree: Tree) -> Outcome:
    if not (paths := playtests_in(tree)):
        return Outcome.skip(say("no-playtests", "There are none in playtests/."))
    outcome = Outcome()
    readable = {}
    for path in paths:
        try:
            readable[path] = load(tree, path)
        except BadInput as error:
            outcome.cases.append(_case(path, path, str(error)))
    for path, (played, flaky) in zip(readable, _tried(session, tree, readable), strict=True):
        known = {finding.cause for finding in outcome.findings}
        outcome.findings += [
            finding.model_copy(update={"check": "playtests", "step": path})
            for finding in played.findings
            if finding.cause not in known
        ]
        outcome.reached |= played.reached
        outcome.lines |= played.lines
        if played.unverified:
            outcome.unverified = played.unverified
            continue
        outcome.cases.append(_case(path, readable[path].name, why(readable[path], played), flaky))
        outcome.steps += [path] * (not played.failure)
    green = sum(case.passed for case in outcome.cases)
    outcome.note = share_passed(green, counted(len(paths), "playtest"))
    return outcome


def try_playtests(session: PlaySession, tree: Tree, paths: Iterable[str]) -> list[Case]:
    playtests = {path: load(tree, path) for path in paths}
    cases = []
    for path, (played, flaky) in zip(playtests, _tried(session, tree, playtests), strict=True):
        if played.unverified:
            raise BadInput(f"{path} cannot be played. {played.unverified}")
        cases.append(_case(path, playtests[path].name, why(playtests[path], played), flaky))
    return cases


def why(playtest: Playtest, played: Played) -> str:
    """Why it is red, from the step that failed on."""
    if played.passed or played.step is None or played.step >= len(playtest.steps):
        return played.message
    return say(
        "step-failed",
        "Step {number} ({step}), at frame {frame}: {why}",
        number=playtest.place_of(played.step),
        step=described(playtest.steps[played.step]),
        frame=played.frames,
        why=played.message,
    )


def play(session: PlaySession, tree: Tree, playtest: Playtest, **options: object) -> Played:
    """Like `Session.play`, but a playtest that asks for something impossible is merely red."""
    try:
        return session.play(tree, playtest, **options)  # type: ignore[arg-type]
    except BadInput as error:
        return Played(failure=str(error))


def side_by_side(session: PlaySession, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(session.runs_at_once) as pool:
        return list(pool.map(work, items))


def _tried(
    session: PlaySession, tree: Tree, playtests: dict[str, Playtest]
) -> list[tuple[Played, bool]]:
    """Each result, and whether it is flaky.

    A playtest is played twice, unless it gives the result that it has already given twice running
    in this session.
    """
    texts = {path: playtest.as_yaml() for path, playtest in playtests.items()}
    runs: dict[str, list[Played]] = {path: [] for path in playtests}

    def run(*rounds: list[str]) -> None:
        """Each round has processes of its own, or its runs could not differ from the other's."""
        each = max(1, session.runs_at_once // max(1, sum(map(bool, rounds))))
        lanes = [paths[at::each] for paths in rounds for at in range(min(each, len(paths)))]

        def play_lane(lane: list[str]) -> list[Played]:
            return play_all(session, tree, [playtests[path] for path in lane])

        for lane, results in zip(lanes, side_by_side(session, play_lane, lanes), strict=True):
            for path, played in zip(lane, results, strict=True):
                runs[path].append(played)

    run([*playtests], [path for path in playtests if texts[path] not in session.steady])
    run(
        [
            path
            for path, (first, *again) in runs.items()
            if not again and session.steady[texts[path]] != first.passed and not first.hung
        ]
    )
    results = []
    for path, played in runs.items():
        red = next((one for one in played if not one.passed), played[0])
        flaky = len({one.passed for one in played}) > 1 and not red.unverified
        if flaky:
            session.steady.pop(texts[path], None)
            reason = say(
                "flaky", "Flaky: it passed once and failed once, with the same files and seed."
            )
            red = replace(red, failure=joined([reason, red.failure]))
        elif not red.unverified:
            session.steady[texts[path]] = red.passed
        results.append((red, flaky))
    return results


def _case(path: str, name: str, message: str, flaky: bool = False) -> Case:
    return Case(
        check="playtests", name=name, file=path, passed=not message, message=message, flaky=flaky
    )
