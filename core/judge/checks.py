"""Runs the checks of one tree, and turns what they saw into statuses, alike for every engine."""

import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Literal

from core.engines import Engine, Session
from core.outcome import Outcome
from core.play import autoplay
from core.play.autoplay import Search
from core.play.frame_rates import NOTHING_TO_PLAY, compare_frame_rates
from core.play.handling import compare_handling
from core.play.session import PlaySession
from core.verdict import CHECKS, Check, CheckName, Status
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import joined

Outcomes = dict[CheckName, Outcome]
PLAYED: tuple[CheckName, ...] = ("playtests", "autoplay")


def chosen(only: Collection[str]) -> list[CheckName]:
    if unknown := sorted(set(only).difference(CHECKS)):
        raise BadInput(f"There is no check {unknown[0]}. Choose from: {', '.join(CHECKS)}.")
    return [name for name in CHECKS if name in only or not only]


def timed(check: Callable[[Tree], Outcome], tree: Tree) -> Outcome:
    started = time.monotonic()
    return replace(check(tree), seconds=time.monotonic() - started)


def run(
    engine: Engine, session: Session, tree: Tree, names: Collection[CheckName], search: Search
) -> Outcomes:
    def explore(tree: Tree) -> Outcome:
        if not isinstance(session, PlaySession):
            return session.autoplay(tree)
        return autoplay.check(session, tree, engine.reader.functions(tree), search)

    checks = {
        name: partial(timed, explore if name == "autoplay" else getattr(session, name), tree)
        for name in names
    }
    with ThreadPoolExecutor() as pool:
        beside = [name for name in names if name != "build" and session.runs_at_once > 1]
        started = {name: pool.submit(checks[name]) for name in beside}
        try:
            outcomes = {
                name: started[name].result() if name in started else checks[name]()
                for name in names
            }
        except KeyboardInterrupt:
            session.sandbox.close()  # Or the pool would wait for the games to end.
            raise
    # What the game raises as it starts, it raises in every run. Once is enough.
    known = {(found.place, found.message) for found in outcomes.get("build", Outcome()).findings}
    for outcome in (outcomes[name] for name in names if name != "build"):
        outcome.findings = [
            found for found in outcome.findings if (found.place, found.message) not in known
        ]
    return outcomes


def with_frame_rates(playtests: Outcome, session: Session, tree: Tree) -> Outcome:
    rates = Outcome(unverified=NOTHING_TO_PLAY)
    if isinstance(session, PlaySession):
        rates = timed(partial(_at_other_rates, session), tree)
    return replace(
        playtests,
        findings=playtests.findings + rates.findings,
        steps=playtests.steps + rates.steps,
        note=joined([playtests.note, rates.note]),
        unverified=playtests.unverified or rates.unverified,
        skipped=False,
        seconds=playtests.seconds + rates.seconds,
    )


def _at_other_rates(session: PlaySession, tree: Tree) -> Outcome:
    outcome = compare_frame_rates(session, tree)
    if not (outcome.unverified or any(one.severity == "error" for one in outcome.findings)):
        outcome.findings += compare_handling(session, tree)
    return outcome


def coverage(engine: Engine, tree: Tree, outcomes: Outcomes) -> tuple[int, dict[str, list[str]]]:
    """How many functions there are, and those that play reached. None if there was no play."""
    played = any(not outcomes[name].skipped for name in PLAYED if name in outcomes)
    functions = engine.reader.functions(tree) if played else []
    ran = set().union(*(outcome.reached for outcome in outcomes.values()))
    reached: dict[str, list[str]] = {}
    for function in functions:
        if (function.file, function.name) in ran:
            reached.setdefault(function.file, []).append(function.name)
    return len(functions), reached


def lines_reached(outcomes: Outcomes) -> dict[str, list[int]]:
    lines: dict[str, list[int]] = {}
    for file, line in sorted(set().union(*(outcome.lines for outcome in outcomes.values()))):
        lines.setdefault(file, []).append(line)
    return lines


def judged(name: CheckName, outcome: Outcome) -> Check:
    status: Status | Literal["skipped"]
    has_error = any(finding.severity == "error" for finding in outcome.findings)
    if has_error or not all(case.passed for case in outcome.cases):
        status = "failed"
    elif outcome.unverified:
        status = "unverified"
    else:
        status = "skipped" if outcome.skipped else "passed"
    return Check(
        name=name,
        status=status,
        seconds=round(outcome.seconds, 2),
        note=joined([outcome.unverified, outcome.note]),
        steps=outcome.steps,
        masked=outcome.masked,
        complete=not outcome.unverified,
    )
