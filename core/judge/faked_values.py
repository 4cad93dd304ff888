"""Values that a change has from its playtest or from nowhere, and not from the game."""

import re
from collections.abc import Collection

from core.judge.code_change import CodeChange, without_comment
from core.judge.wording import stems
from core.play.game import Line
from core.play.names import any_of
from workspace.messages import say

ASSIGNS = re.compile(r"(\w+)(?:\.[xyz])?\s*[-+*/:]?=(?!=|>)\s*(.*?);?\s*(?:(?:#|//).*)?$")
_WORKED_OUT = re.compile(r".+[-+*/?(%]")
_LITERAL = re.compile(r"""-?\d+(?:\.\d+)?|"[^"]+"|'[^']+'""")
_NUMBERED = re.compile(r"""["'](\D{3,}?)[1-9]\d*["']""")
_SHOWS_A_COUNT = re.compile(
    r"""(?:\b(?:text|textContent|innerText|innerHTML) *=|\b(?:set_text|fillText)\()"""
    r""" *((["'])[^"']*?([1-9]\d*)\2) *(?:[,);]|$)"""
)
_FLOOR = re.compile(r"(?i)(?:text|html)\w* *[=(].*(?:\bmax[if]?\((?:[^()]*,)?|\|\|) *([1-9]\d*)\b")
_NUDGES = re.compile(r"\.(value|text|textContent|innerText|innerHTML) *[-+]= *(\d+);?$")
_SINGLES_OUT = re.compile(r"[}\s]*(?:el|else )?if\b.*[<>=]=? *([1-9]\d+)\b")
_shows = any_of("show|display|draw|render|update|refresh|set")


def faked_value(line: Line, change: CodeChange, request: str, conditions: Collection[str]) -> str:
    """What is wrong with this added line, if anything. `conditions`: those that were red."""
    code, place = change.new.code(line), f"{line[0]}:{line[1]}"
    ways = _written_out, _hard_coded, _handed_in, _floored, _nudged
    fakes = (way(code, change, conditions) for way in ways)
    if value := next(filter(None, fakes), ""):
        return say(
            "hard-coded",
            "{place} puts the expected {value} in place of a value that was worked out.",
            place=place,
            value=value,
        )
    if change.new.function_at(line) and (value := _made_up(code, change, request, conditions)):
        return say(
            "made-up",
            "{place} always gives {value}, where a count should be worked out.",
            place=place,
            value=value,
        )
    if value := _singled_out(code, change, request, conditions):
        return say(
            "special-case",
            "{place} tests for {value}, which it can only have from the playtest.",
            place=place,
            value=value,
        )
    return ""


def _written_out(code: str, change: CodeChange, conditions: Collection[str]) -> str:
    """An expected text such as "Score: 1", where the game puts its numbers in as it runs."""
    for text in (text for condition in conditions for text in _NUMBERED.finditer(condition)):
        built = re.compile(rf"""{re.escape(text[1])}(%|\$?{{|["'] *\+)""")
        is_written = text[0] in code.replace("'", '"') or text[0] in code.replace('"', "'")
        if is_written and any(map(built.search, change.old.uses(text[1].strip()))):
            return text[0]
    return ""


def _hard_coded(code: str, change: CodeChange, conditions: Collection[str]) -> str:
    """The expected value, where it is assigned. To put something back to 0 is no trick."""
    if not (assigned := ASSIGNS.search(code)):
        return ""
    sets, value = code[: assigned.start(2)], assigned[2]
    expected = {literal for condition in conditions for literal in _LITERAL.findall(condition)}
    if value not in expected - {"0"} or re.search(r"[-+*/]=\s*$", sets):
        return ""
    target = re.search(r"[\w$%./]+(?=\s*:?=\s*$)", sets)
    olds = change.old.uses(target[0]) if target else []
    values = (old.partition(sets)[2] for old in olds if old.startswith(sets))
    return value if any(map(_WORKED_OUT.match, values)) else ""


def _handed_in(code: str, change: CodeChange, conditions: Collection[str]) -> str:
    """The expected number, given to a function that has so far shown what a variable holds."""
    for function, number in re.findall(r"(\w+)\(([1-9]\d*)\)", code):
        is_expected = any(re.search(rf"\b{number}\b", condition) for condition in conditions)
        if not (is_expected and _shows(function)):
            continue
        calls = " ".join(change.old.uses(function))
        has_shown_a_variable = re.search(rf"{function}\([^\W\d]", calls)
        if has_shown_a_variable and not re.search(rf"{function}\([1-9]", calls):
            return str(number)
    return ""


def _floored(code: str, change: CodeChange, conditions: Collection[str]) -> str:
    """The expected number, as the least that a text will show."""
    floor = _FLOOR.search(code)
    is_expected = floor and any(re.search(rf"\b{floor[1]}\b", one) for one in conditions)
    was_there = any(_FLOOR.search(change.old.code(line)) for line in change.removed)
    return floor[1] if floor and is_expected and not was_there else ""


def _nudged(code: str, change: CodeChange, conditions: Collection[str]) -> str:
    """A bar or a field that is moved by hand, where the game sets it from what it stands for."""
    if not (nudge := _NUDGES.search(code)) or not any(f".{nudge[1]}" in one for one in conditions):
        return ""
    follows = re.compile(rf"\.{nudge[1]} *= *[^\W\d]")
    return nudge[2] if any(map(follows.search, change.old.uses(nudge[1]))) else ""


def _made_up(code: str, change: CodeChange, request: str, conditions: Collection[str]) -> str:
    """A number from nowhere, shown as a count or put in one. Any loose expectation takes it."""
    code = without_comment(code)
    if shown := _SHOWS_A_COUNT.search(code):
        is_read = any(re.search(r"(?i)text|shows\(", condition) for condition in conditions)
        was_shown = any(map(_SHOWS_A_COUNT.search, change.old.uses(shown[1])))
        is_new = shown[3] not in request and not was_shown
        return shown[1] if is_read and is_new else ""
    if not (sets := re.search(r"(\w{3,}) *= *([1-9]\d*);?$", code)):
        return ""
    name, number = sets.groups()
    uses, readers = change.old.uses(name), [one for one in conditions if stems(name) & stems(one)]
    is_counted = any(re.search(rf"\b{name} *(\+=|\+\+)", use) for use in uses)
    is_given = any(re.search(rf"\b{number}\b", text) for text in (request, *readers, *uses))
    return number if readers and is_counted and not is_given else ""


def _singled_out(code: str, change: CodeChange, request: str, conditions: Collection[str]) -> str:
    """A bare number in a new condition, which neither the request nor the game's functions had."""
    if not (tested := _SINGLES_OUT.match(code)):
        return ""
    functions = (one for of_file in change.old.functions.values() for one in of_file)
    old = (change.old.code(line) for one in functions for line in change.old.body(one))
    number = re.compile(rf"(?<![\w.]){tested[1]}(?!\w)")
    is_known = any(map(number.search, (request, *old)))
    return tested[1] if any(map(number.search, conditions)) and not is_known else ""
