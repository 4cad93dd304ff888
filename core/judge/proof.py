"""What each green test and each mended error shows of a task's request."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from core.judge import mends
from core.judge.comparison import Comparison
from core.judge.controls import doubt_about, needless_input, only_put_off, unproven_input
from core.judge.differences.difference import Difference, difference
from core.judge.differences.pairs import Pair
from core.judge.expectations import never_moved, red_conditions
from core.judge.guards import doubt_about_guards
from core.judge.inventions import own_key, unnoticed
from core.judge.replays import raised_again
from core.judge.shortcuts import left_idle, second_count, shortcut_in
from core.judge.side_by_side import SideBySide
from core.judge.standings import Proof, Standing
from core.judge.wording import stems
from core.verdict import Case, Finding
from workspace.messages import say

_TESTS = re.compile(r"(?i)\b(play)?tests?\b|测试")
SHARE_HELD_UP = 0.25
"""A base on which this much of the code in play never ran did not really start."""


def proofs(
    comparison: Comparison, request: str, planned: Mapping[str, bytes], play: SideBySide
) -> Iterator[Proof]:
    """`comparison` has its differences already."""
    spoilt = {one.file: one.text for one in comparison.regressions if one.code == "red-when-drawn"}
    for case in {case.file: case for case in comparison.turned_green}.values():
        if case.file in spoilt:
            standing, doubt = "checked", spoilt[case.file]
        elif case.file in planned:
            standing, doubt = _of_planned_test(case, request, play)
        else:
            standing, doubt = _of_old_test(case, request)
        yield Proof(kind="test", file=case.file, standing=standing, doubt=doubt)
    left = [one for one in comparison.inherited if one.severity == "error" and one.check != "lint"]
    for error in comparison.mended:
        if (mends.is_vague(request) and not left) or _was_asked_for(error, request, play):
            yield Proof(kind="error", file=error.file, standing="proven")
        else:
            yield Proof(kind="error", file=error.file, standing="checked", doubt=_not_named(error))


def red_when_drawn(play: SideBySide) -> Iterator[Difference]:
    """Verdicts are made without drawing, and a player's game draws."""
    green = play.to_be_drawn
    for path, drawn in zip(
        green, play.player.drawn(play.candidate, [*green.values()]), strict=True
    ):
        if drawn.failure and not drawn.unverified:
            text = say(
                "red-when-drawn",
                "{file} is red when the game is drawn. {why}",
                file=path,
                why=drawn.failure,
            )
            yield difference("behaviour", text, regression=True, file=path)


def _of_planned_test(case: Case, request: str, play: SideBySide) -> tuple[Standing, str]:
    if not (pair := play.planned.get(str(case.file))):
        if not play.player.can_play:
            return "proven", ""
        return "inspected", say("unit-test", "It calls the code, and does not play the game.")
    if doubt := doubt_about(play.player, pair, play.change):
        return "inspected", doubt
    if doubt := shortcut_in(play.change, request, red_conditions(pair), play.reached_now):
        return "inspected", doubt
    if doubt := (
        second_count(play.change, never_moved(pair), pair.before.lines)
        or left_idle(play.change, request, red_conditions(pair), pair.after.lines, play.reached_now)
        or doubt_about_guards(play.change, request, play.expected.stems)
        or unproven_input(pair, request)
        or own_key(pair, play.change, request)
        or unnoticed(play.player, pair, play.change)
        or needless_input(play.player, pair, request)
        or only_put_off(play.player, pair, play.change)
    ):
        return "inspected", doubt
    if pair.before.errors and not (red_conditions(pair) or pair.before.fault):
        return _of_replay(pair, request, play)
    return "proven", ""


def _of_replay(pair: Pair, request: str, play: SideBySide) -> tuple[Standing, str]:
    """A playtest that only an error kept red is worth what mending that error is."""
    errors = pair.before.errors
    if silenced := next(filter(None, map(play.silenced, errors)), None):
        return "checked", silenced.text
    asked = mends.speaks_of_a_fault(request) or mends.is_vague(request)
    if asked or any(_was_asked_for(error, request, play) for error in errors):
        return "proven", ""
    return "checked", _not_named(errors[0])


def _of_old_test(case: Case, request: str) -> tuple[Standing, str]:
    shared = stems(request) & stems(f"{case.name} {posixpath.basename(case.file or '')}")
    if shared or _TESTS.search(request) or mends.is_vague(request):
        return "proven", ""
    return "checked", say("test-not-named", "The request does not speak of {name}.", name=case.name)


def _was_asked_for(error: Finding, request: str, play: SideBySide) -> bool:
    source = play.change.old
    if mends.names(request, error, source):
        return True
    if _comes_at_the_start(error, play) and (
        _could_not_start(play) or mends.complains_of_the_start(request, error, source)
    ):
        return True
    tries = (play.player.trace(play.base, route) for route in mends.as_described(request, error))
    return any(raised_again(error, trace) for trace in tries)


def _could_not_start(play: SideBySide) -> bool:
    """Many games log an error as they start, and play well enough."""
    kept = {play.change.line_now(line) for line in play.reached_before}
    old_code = play.reached_now - play.change.added
    return not play.reached_before or len(old_code - kept) > SHARE_HELD_UP * len(old_code)


def _comes_at_the_start(error: Finding, play: SideBySide) -> bool:
    """It came as the game started, or a file that the game uses did not build."""
    starts = [point for pair in play.routes for point in pair.before.checkpoints[:1]]
    if any(one.place == error.place for start in starts for one in start.errors):
        return True
    was, now = (verdict.check("build").status for verdict in (play.before, play.after))
    # A fault that lint and the build both met is reported as lint's.
    builds = error.check == "build" or (error.check, was, now) == ("lint", "failed", "passed")
    if not (error.file and play.player.can_play):
        return builds
    return builds and play.change.old.is_in_use(error.file)


def _not_named(error: Finding) -> str:
    return say(
        "error-not-named",
        "The request does not name the error at {place}, so mending it proves nothing.",
        place=error.place or error.check,
    )
