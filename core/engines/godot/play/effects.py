"""Whether an expression may change the game, going by the names of what it calls."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

_CALL = re.compile(r"(?<![@\w])(?<!func )([^\W\d]\w*)\s*\(")
_LOCAL = re.compile(r"\b(?:var|for)\s+(\w+)")
_FRESH = re.compile(
    r"\bvar\s+(\w+)(?:\s*:[^=\n]*)?(?:$|\s*=\s*(?:[\[{]|[A-Z][\w.]*\(|.*\.duplicate\())", re.M
)
_ASSIGNMENT = re.compile(
    r"(?:^|[;:])[ \t]*(?P<name>[\w$%\"]+)(?P<part>[.\[(/][^=\n]*?)?\s*"
    r"(?:[-+*/%&|^]|\*\*|<<|>>)?(?<![=!<>:])=(?!=)",
    re.MULTILINE,
)
_CHANGING = re.compile(
    r"(set|add|remove|erase|insert|append|push|pop|clear|queue|emit|call|callv|propagate|notify"
    r"|move_and|move_child|move_local|move_to_front|apply|change|reload|play|stop|start|pause"
    r"|resume|seek|advance|travel|kill|quit|free|hide|show|popup|grab|release|reparent|connect"
    r"|disconnect|translate|rotate|look_at|global_translate|global_rotate|action_press"
    r"|action_release|parse_input|warp|store|save|make_current|create_tween|create_timer|sort"
    r"|shuffle|reverse|resize|fill|assign|merge|seed|rand[if]n?|randomize|pick_random|select"
    r"|deselect|rpc|notification|replace_by|restart)(_\w+)?"
)


class Effects(NamedTuple):
    """Of one function of the game's."""

    changes: bool
    """It assigns to something that outlives it."""
    calls: frozenset[str]


def effects_of(parameters: str, body: str) -> Effects:
    """Both have their strings and comments blanked."""
    local = {*_LOCAL.findall(body), *re.findall(r"[(,]\s*(\w+)", parameters)}
    fresh = set(_FRESH.findall(body))
    changes = any(
        found["name"] not in (fresh if found["part"] else local)
        for found in _ASSIGNMENT.finditer(re.sub(r"\b(var|const)\s+\w+[^=\n]*=", "", body))
    )
    # Filling a list that it has just made changes nothing else.
    own = re.sub(r"\b(\w+)\.\w+(?=\()", lambda call: "" if call[1] in fresh else call[0], body)
    return Effects(changes, calls_in(own))


def calls_in(code: str) -> frozenset[str]:
    return frozenset(_CALL.findall(code))


def changing_call(calls: Iterable[str], functions: Mapping[str, list[Effects]]) -> str:
    """One of them that may change the game, if any. `functions` are the game's own, by name."""
    for call in sorted(calls):
        seen, left = {call}, [call]
        while left:
            if (name := left.pop()) not in functions and _CHANGING.fullmatch(name):
                return call
            for function in functions.get(name, ()):
                if function.changes:
                    return call
                left += function.calls - seen
                seen |= function.calls
    return ""
