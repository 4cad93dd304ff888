"""Tells a playtest that shows a behaviour from one that reads a property or sets its own scene."""

import posixpath
import re
from dataclasses import replace
from itertools import takewhile

from core.judge.code_change import CodeChange, words_in
from core.judge.differences.pairs import Pair
from core.judge.expectations import names_read, red_conditions
from core.judge.parts import parts_of
from core.judge.player import Player
from core.judge.shortcuts import is_new_variable
from core.judge.traces import Route, Trace, frames_of
from core.judge.wording import is_named, stems
from core.play.playtest import described
from core.play.rules.experiments import inputs_of
from core.play.steps import (
    Click,
    Hold,
    Press,
    Reach,
    Release,
    RepeatUntil,
    Step,
    Tap,
    Type,
    Wait,
    is_input,
)
from workspace.messages import say

LONGER = 4
_DECLARES = (
    r"(@\w+ +)*((export|static|const|var|let) +)*([\w.$]+\.)?{name}\b *(:[^=]*)?"
    r"([-+*/]?=(?!=).*|\+\+|--)?[;,]?"
)


def doubt_about(player: Player, pair: Pair, change: CodeChange) -> str:
    """Why a playtest that turned green has only inspected the game. Empty if play shows it."""
    if pair.after.staged:
        return say("stages-game", "It stages the game with `{code}`.", code=pair.after.staged[0])
    if _has_own_scene(pair, change):
        return say(
            "own-scene",
            "It starts in {scene}, which the game itself never opens.",
            scene=pair.route.playtest.start,
        )
    doubts = {one: _doubt_about_condition(one, pair, change) for one in red_conditions(pair)}
    if doubts and all(doubts.values()):
        return next(iter(doubts.values()))
    idle = _without_inputs(pair.route) if doubts and not _once_held(pair) else None
    if idle and _turns_green(player, pair, idle):
        return say("needs-no-input", "It passes with its inputs taken out.")
    return ""


def needless_input(player: Player, pair: Pair, request: str) -> str:
    """The request gives a key a job, and the playtest passes without that key."""
    steps = pair.route.playtest.steps
    if _once_held(pair) or any(isinstance(step, Reach | RepeatUntil) for step in steps):
        return ""
    pressed = list(dict.fromkeys(inputs_of(steps)))
    named = [name for name in pressed if is_named(name, request)] if pressed[1:] else []

    def is_needless(name: str) -> bool:
        route = Route(pair.route.playtest.with_steps(_without(name, step) for step in steps))
        return _turns_green(player, pair, route)

    # Of several, one may only be setting the scene.
    if named and all(map(is_needless, named)):
        return say("needs-no-key", "It passes with {input} taken out.", input=named[0])
    return ""


def _once_held(pair: Pair) -> bool:
    """Where the base got it right until an input spoilt it, that input is what shows the fault."""
    return any(True in _truths(one, pair, pair.before) for one in red_conditions(pair))


def _turns_green(player: Player, pair: Pair, route: Route) -> bool:
    passes = player.trace(pair.candidate, route).ran_through
    return passes and not player.trace(pair.base, route).ran_through


def _without(name: str, step: Step) -> Step:
    if not isinstance(step, Press | Hold | Release):
        return step
    others = tuple(one for one in getattr(step, step.verb) if one != name)
    lasts = 0 if isinstance(step, Release) else frames_of(step)
    return step.model_copy(update={step.verb: others}) if others else Wait(wait=lasts)


def unproven_input(pair: Pair, request: str) -> str:
    """The request says that an input fails to put something right, and now nothing goes wrong."""
    legs = pair.route.legs
    for condition in red_conditions(pair):
        before, after = (_truths(condition, pair, trace) for trace in (pair.before, pair.after))
        if not (before[0] and False in before) or False in after:
            continue
        spoilt = before.index(False)
        earlier = {name for leg in legs[: spoilt + 1] for one in leg for name in _names(one)}
        for step in (step for leg in legs[spoilt + 1 :] for step in leg):
            if (_names(step) - earlier) & stems(request):
                return say(
                    "holds-all-along",
                    "`{condition}` now holds all along, so `{step}` is not shown to do anything.",
                    condition=condition,
                    step=described(step),
                )
    return ""


def only_put_off(player: Player, pair: Pair, change: CodeChange) -> str:
    """Holding an input spoilt something, and the change only sets values. Holds it for longer."""
    steps = pair.route.playtest.steps
    spoilt = [one for one in red_conditions(pair) if _was_spoilt(_truths(one, pair, pair.before))]
    holds = [at for at, step in enumerate(steps) if isinstance(step, Hold) and step.frames]
    edits = [edit for part in parts_of(change) for edit in part.edits]
    if not (spoilt and holds and edits and all(edit.sets_values for edit in edits)):
        return ""
    last = holds[-1]
    longer = [*steps[:last], *[steps[last]] * LONGER, *steps[last + 1 :]]
    route = pair.route._replace(playtest=pair.route.playtest.with_steps(longer))
    trace = player.trace(pair.candidate, route)
    stretched = replace(pair, route=route, before=trace)
    if trace.unverified or trace.out_of_time or set(spoilt).isdisjoint(red_conditions(stretched)):
        return ""
    return say(
        "only-put-off",
        "It is red again if `{step}` lasts {times} times as long.",
        step=described(steps[last]),
        times=LONGER,
    )


def _was_spoilt(truths: list[bool | None]) -> bool:
    known = [truth for truth in truths if truth is not None]
    return True in known and not known[-1]


def _names(step: Step) -> set[str]:
    return stems(described(step).partition(",")[0].partition(":")[2]) if is_input(step) else set()


def _doubt_about_condition(condition: str, pair: Pair, change: CodeChange) -> str:
    before, after = (_truths(condition, pair, trace) for trace in (pair.before, pair.after))
    at_once = say(
        "holds-without-play",
        "`{condition}` holds with no input and no waiting.",
        condition=condition,
    )
    if after[0] and not before[0]:
        return at_once
    if name := _unused_in(condition, change):
        return say("reads-unused", "It reads {name}, which the game never uses.", name=name)
    if {True, False} <= set(before) or {True, False} <= set(after):
        return ""
    # It held from the moment at which it could first be read.
    if len(after) < 3 or _is_declared(condition, change):
        return say("reads-property", "`{condition}` only reads a property.", condition=condition)
    return ""


def _truths(condition: str, pair: Pair, trace: Trace) -> list[bool | None]:
    at = pair.route.conditions.index(condition)
    return [point.truths[at] if point.truths else None for point in trace.checkpoints] or [None]


def _unused_in(condition: str, change: CodeChange) -> str:
    """A name that the change brings in, and that makes no difference to the game."""
    added = change.new.words(change.added)
    for name in sorted(words_in(condition) & added):
        writes = re.compile(_DECLARES.format(name=re.escape(name)))
        if is_new_variable(name, change) and all(map(writes.fullmatch, change.new.uses(name))):
            return name
    return ""


def _is_declared(condition: str, change: CodeChange) -> bool:
    """Whether the change states what it reads outside any function: in a constant, or a scene."""
    declarations = (line for line in change.added if not change.new.function_at(line))
    stated = {
        word
        for line in declarations
        for word in words_in(re.split(r"[=:]", change.new.code(line))[0])
    }
    return bool(stated & names_read(condition))


def _has_own_scene(pair: Pair, change: CodeChange) -> bool:
    path = (pair.route.playtest.start or "").removeprefix("res://").partition("?")[0]
    if not path or path in change.old.tree or path not in change.new.tree:
        return False
    # Levels are often loaded by number, so one that lies beside others of its name counts.
    stem = re.escape(re.sub(r"\d+", "0", path)).replace("0", r"\d+")
    numbered = any(re.fullmatch(stem, other) for other in change.old.tree.files)
    return not (numbered or change.new.uses(posixpath.basename(path)))


def _without_inputs(route: Route) -> Route | None:
    """Those that get past the menu stay, or any playtest would fail on the title screen."""
    steps = route.playtest.steps
    inputs = [step for step in steps if is_input(step)]
    if not inputs or any(isinstance(one, Reach | RepeatUntil) for one in steps):
        return None
    menu = list(takewhile(lambda step: isinstance(step, Click | Tap | Type), inputs))
    if not 0 < len(menu) < len(inputs):
        may_start = not isinstance(inputs[0], Hold) and len(set(map(described, inputs))) > 1
        menu = inputs[:may_start]
    start = [at for at, step in enumerate(steps) if is_input(step)][len(menu)]
    rest = (Wait(wait=frames_of(step)) if is_input(step) else step for step in steps[start:])
    return Route(route.playtest.with_steps([*steps[:start], *rest]))
