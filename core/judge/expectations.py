"""What a plan's playtests ask for, and which of it the base did not give."""

import re
from collections.abc import Sequence

from core.judge.differences.pairs import Pair
from core.judge.wording import stems
from core.play.game import Line
from core.play.playtest import Playtest
from core.play.steps import Expect, Reach, Remember, RepeatUntil, Restart, Step, written_out

_QUOTED = re.compile(r"""(["'`])(?:\\.|(?!\1).)*\1""")
_ANY_AT_ALL = re.compile(r"(>|!==?) *0$|(>=|===?) *1$")
_ABSENCE = re.compile(r"\bnot\b|!(?!=)|=\s*(false|null|0)\b|hidden|is_empty|none")


class Expected:
    """The effect that the playtests ask for. A loss that is part of it is no regression."""

    def __init__(self, planned: Sequence[Pair] = ()) -> None:
        self._red = [_spelt_out(one, pair) for pair in planned for one in red_conditions(pair)]
        self._ran = set().union(*(pair.before.lines for pair in planned))
        self.is_about_saves = any(_reads_a_save(pair.route.playtest) for pair in planned)

    @property
    def stems(self) -> set[str]:
        return stems(" ".join(self._red))

    def stops(self, lines: set[Line], code: str) -> bool:
        """Whether this code of the base ran in a playtest, and deals with what that found wrong."""
        return bool(lines & self._ran) and self.names(code)

    def names(self, name: str) -> bool:
        return bool(stems(name) & self.stems)

    def hides(self, name: str | None = None) -> bool:
        """Whether that, or with None anything, is expected to be absent."""
        absences = filter(_ABSENCE.search, self._red)
        return any(name is None or stems(name) & stems(condition) for condition in absences)


def conditions_of(playtest: Playtest) -> tuple[str, ...]:
    asked = [one for step in written_out(playtest.steps) for one in _asked_by(step)]
    always = [one for expression in playtest.always for one in conjuncts(expression)]
    return tuple(dict.fromkeys([*asked, *always]))


def red_conditions(pair: Pair) -> list[str]:
    """Those that did not hold on the base when they were asked for, or that it never got to."""
    route, points = pair.route, pair.before.checkpoints
    always = [one for expression in route.playtest.always for one in conjuncts(expression)]
    red = []
    for at, leg in enumerate(route.legs):
        asked = [one for step in leg for one in _asked_by(step)]
        if at >= len(points) or not points[at].seen:
            red += asked
        elif points[at].failure:
            truths = dict(zip(route.conditions, points[at].truths, strict=True))
            red += [one for one in asked if not truths[one]]
            red += [one for one in always if truths[one] is False]
    return [one for one in dict.fromkeys(red) if one != "true"]


def never_moved(pair: Pair) -> list[str]:
    """The red conditions that ask only for more than nothing."""
    return [one for one in red_conditions(pair) if _ANY_AT_ALL.search(one)]


def conjuncts(expression: str) -> list[str]:
    """The parts that all have to hold, in GDScript or JavaScript."""
    expression = expression.strip()
    outline = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), expression)
    while inner := re.search(r"[(\[{][^()\[\]{}]*[)\]}]", outline):
        if inner[0] == outline and outline[0] == "(":
            return conjuncts(expression[1:-1])
        outline = outline[: inner.start()] + "_" * len(inner[0]) + outline[inner.end() :]
    joints = list(re.finditer(r"\band\b|&&", outline))
    if not joints or re.search(r"\b(or|if)\b|\|\||\?(?!\.)|=>|,", outline):
        return [expression]
    cuts = [0, *(edge for joint in joints for edge in joint.span()), len(expression)]
    parts = (expression[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))
    return [one for part in parts for one in conjuncts(part)]


def names_read(condition: str) -> set[str]:
    """The last name of each chain: `speed` in `node("Player").speed`."""
    return set(
        re.findall(r"(?<![\w$])[^\W\d][\w$]*(?![\w$]*\s*\??[.(\[])", _QUOTED.sub("''", condition))
    )


def _reads_a_save(playtest: Playtest) -> bool:
    return bool(playtest.files) or any(isinstance(step, Restart) for step in playtest.steps)


def _asked_by(step: Step) -> list[str]:
    match step:
        case Expect(expect=asked) | Reach(reach=asked) | RepeatUntil(until=asked):
            return conjuncts(asked)
    return []


def _spelt_out(condition: str, pair: Pair) -> str:
    """With the expressions that its remembered names stand for."""
    steps = written_out(pair.route.playtest.steps)
    kept = {
        name: one
        for step in steps
        if isinstance(step, Remember)
        for name, one in step.remember.items()
    }
    return " ".join([condition, *(kept[name] for name in names_read(condition) & kept.keys())])
