"""Shows any play to the rules, and turns the suspicions that experiments confirm into findings."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import accumulate, takewhile

from core.play.game import CannotPlay, Options
from core.play.live import Diverged, LiveGame, Steps
from core.play.moment import Moment
from core.play.playtest import Playtest
from core.play.rules import RULES
from core.play.rules.base import Fault
from core.play.shrinker import shrink, tidied
from core.play.steps import RuleCode, RuleOut
from core.verdict import Finding

MAX_CAUSES = 200
"""Of each rule, that are remembered."""
CAUSES = {"soft-lock": "off-screen", "stuck-player": "soft-lock"}
SHRINK_TRIALS = 12
SHRINK_TRIALS_BY_REPLAY = 4
PROCESSOR_SECONDS = 10
"""For the experiments of one verdict. It begins no more after that."""


class Watcher:
    def __init__(self, codes: Iterable[RuleCode] = RULES) -> None:
        self._rules = {code: RULES[code] for code in codes}
        self._suspected: dict[str, dict[Hashable, Playtest]] = defaultdict(dict)
        """By rule and cause, the shortest route to it, with the experiment as its last step."""

    def see(self, route: Playtest, moments: Sequence[Moment]) -> None:
        """One unbroken stretch of play. The first moment is the end of `route` itself."""
        # After an error, a game that stands still or shows nonsense is no news.
        moments = list(takewhile(lambda one: not _has_error(one.progress.findings), moments))
        lengths = list(accumulate(len(moment.steps) for moment in moments))
        for code, rule in self._rules.items() if moments else ():
            causes = self._suspected[code]
            for at, key, about, steps in rule.suspects(moments):
                known, length = causes.get(key), len(route.steps) + lengths[at]
                if length + 1 < len(known.steps) if known else len(causes) < MAX_CAUSES:
                    taken = (step for moment in moments[: at + 1] for step in moment.steps)
                    test = RuleOut(rule_out=code, about=about[:500])
                    test = test.model_copy(update={"steps": steps})
                    causes[key] = route.with_steps([*route.steps, *taken, test])

    def findings(self, played: LiveGame, thoroughness: int = 1) -> list[Finding]:
        """`thoroughness` multiplies the number of causes that each rule experiments on.

        The game that was `played` has snapshots along the routes. It is left anywhere.
        """
        found: dict[str, Finding] = {}
        with ExitStack() as games, suppress(CannotPlay):
            lives = {played.start.as_yaml(): played}
            allowed = played.processor_seconds + PROCESSOR_SECONDS * thoroughness

            def has_time() -> bool:
                return sum(live.processor_seconds for live in lives.values()) < allowed

            for code, rule in self._rules.items():
                for route in list(self._suspected[code].values())[: rule.tries * thoroughness]:
                    if not has_time():
                        break
                    if (start := route.with_steps(()).as_yaml()) not in lives:
                        other = LiveGame(played.session, played.tree, route)
                        lives[start] = games.enter_context(other)
                        lives[start].mark()
                    fault = _experiment(lives[start], route.steps)
                    if fault and fault.message not in found:
                        finding = _confirmed_cold(lives[start], route, fault, has_time)
                        found |= {finding.message: finding} if finding else {}
        return _without_consequences(list(found.values()))


def _has_error(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def _experiment(live: LiveGame, steps: Steps) -> Fault | None:
    *route, test = steps
    assert isinstance(test, RuleOut)
    with suppress(Diverged):
        live.go_to(route)
        live.mark()  # The next route often begins with this one.
        if not (live.here.ended or _has_error(live.here.findings)):
            return RULES[test.rule_out].confirm(live, test)
    return None


def _confirmed_cold(
    live: LiveGame, route: Playtest, fault: Fault, has_time: Callable[[], bool]
) -> Finding | None:
    whole, test = tuple(map(tidied, route.steps[:-1])), route.steps[-1]
    assert isinstance(test, RuleOut)

    def trial(steps: Steps) -> Steps | None:
        return steps if has_time() and _experiment(live, (*steps, test)) == fault else None

    steps = shrink(whole, trial, SHRINK_TRIALS if live.has_snapshots else SHRINK_TRIALS_BY_REPLAY)
    with LiveGame(live.session, live.tree, route, Options(snapshots=False)) as cold:
        if not (seen := _experiment(cold, (*steps, test))):
            return None
    replay = route.with_steps([*steps, test]).model_copy(update={"name": f"No {test.rule_out}"})
    return Finding(
        check="autoplay",
        severity=seen.severity,
        file=seen.file,
        message=seen.message,
        code=test.rule_out,
        step=f"replay {seen.file}: {seen.message}",
        replay=replay.as_yaml(),
    )


def _without_consequences(findings: list[Finding]) -> list[Finding]:
    """The cause is enough: a way out that is off the screen locks the game too."""
    codes = {finding.code for finding in findings}
    return [one for one in findings if one.severity == "error" or CAUSES.get(one.code) not in codes]
