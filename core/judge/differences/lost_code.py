"""Code that is gone, cut off, or no longer reached."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from core.index.queries import listed
from core.judge.code_change import PRINTS, TRIVIAL, CodeChange, short_name, words_in
from core.judge.differences.behaviour import parting
from core.judge.differences.difference import Difference, difference
from core.judge.differences.pairs import Pair
from core.judge.expectations import Expected
from core.play.game import Line
from core.verdict import Function
from workspace.messages import say

MAX_NAMED = 6
_ASKS_IF_TESTED = re.compile(r"(?i)headless|webdriver|playproof")
_CALL = re.compile(r"[\w$%./]+\(.*\);?")
_CALLEE = re.compile(r"\b(?!if|elif|while|for)(\w+)\(")
_GIVES_UP = re.compile(r"(return|continue|break|pass);?\s*((#|//).*)?")
_WIRED = re.compile(r'method"?\s*[=:]\s*&?"(\w+)"')
_SENDER = re.compile(r'from="([^"]*)"')

Lost = dict[Function, set[Line]]
"""Lines of the base, by their function."""


def lost_in_the_text(
    change: CodeChange, ran: set[Line], expected: Expected
) -> Iterator[Difference]:
    """What the diff alone shows. `ran`: the lines that play reached on the base."""
    gone: dict[str, list[str]] = defaultdict(list)
    for old in change.touched:
        new, body = change.function_now(old), change.old.body(old)
        dropped = [line for line in body if line in change.dropped]
        if not dropped or expected.stops(set(body) & ran, _code(change, old, dropped)):
            continue
        if new is None:
            if 2 * len(dropped) > len(body) and _was_used(change, old, ran):
                gone[change.path_now(old.file)].append(f"{old.name}()")
        elif _is_gutted(change, old, new, len(dropped)):
            text = say(
                "function-gutted", "{function}() has lost most of its code.", function=new.name
            )
            yield difference("behaviour", text, regression=True, file=new.file, line=new.line)
    for file, names in gone.items():
        text = say(
            "functions-gone",
            "Gone from {file}: {functions}.",
            file=file,
            functions=listed(names, MAX_NAMED),
        )
        yield difference("behaviour", text, regression=True, file=file)
    yield from _unwired(change, expected)
    yield from _left_unused(change, expected)
    for line in sorted(change.added):
        if text := _warning_about(change, line):
            yield difference("behaviour", text, regression=True, file=line[0], line=line[1])


def deleted_in_passing(
    change: CodeChange, ran: set[Line], expected: Expected, faulty: Collection[Function | None]
) -> Iterator[Difference]:
    """Lines that ran, and were deleted though no playtest or error gave a reason to."""
    if len(change.touched) == 1 and not change.added:
        return  # The deletion is the whole change.
    for old in change.touched:
        new = change.function_now(old)
        if not new or old in faulty or not (deleted := _not_replaced(change, old, new, ran)):
            continue
        if not expected.stops(set(deleted), _code(change, old, deleted)):
            code = change.old.code(deleted[0])
            text = say(
                "code-deleted",
                "{function}() no longer does `{code}`.",
                function=new.name,
                code=code,
            )
            yield difference("behaviour", text, regression=True, file=new.file, line=new.line)


def unreached(change: CodeChange, pairs: Sequence[Pair], reached: set[Line]) -> Lost:
    """What ran on the base's routes, is still there, and is not among the lines `reached` now."""
    entered = set(map(change.new.function_at, reached))
    lost: Lost = defaultdict(set)
    for line in {one for pair in pairs for point in pair.base_checkpoints for one in point.reached}:
        old, now = change.old.function_at(line), change.line_now(line)
        new = old and change.function_now(old)
        is_lost = now not in reached if now else new not in entered
        # A way out that is no longer taken, as for a move that is now allowed, had no work to do.
        is_idle = new in entered and _GIVES_UP.fullmatch(change.old.code(line))
        if old and new and is_lost and not is_idle:
            lost[old].add(line)
    return dict(lost)


def unexpected(change: CodeChange, lost: Lost, pairs: Sequence[Pair], expected: Expected) -> Lost:
    """The losses that are the change's doing, and that no playtest asks for.

    Once two runs have parted, one may miss a line by chance. So a loss counts if it came before
    that, if it lies in changed code or is called from there, or if several routes show it.
    """
    early: set[Line] = set()
    routes: Counter[Function | None] = Counter()
    for pair in pairs:
        first = parting(pair)
        for point in pair.base_checkpoints[: first.checkpoint + 1 if first else None]:
            early.update(point.reached)
        routes.update(set(map(change.old.function_at, pair.before.lines)))
    edited = change.old.words(change.removed)
    whole = {old for old, lines in lost.items() if _is_whole(change, old, lines, pairs)}
    caused = {
        old
        for old, lines in lost.items()
        if lines & early
        or (change.function_now(old) in change.changed and not _are_left_to_chance(change, lines))
        or (old in whole and (short_name(old) in edited or routes[old] > 1))
    }
    asked = {old for old, lines in lost.items() if expected.stops(lines, _code(change, old, lines))}
    meant = _with_callees(change, lost, asked) | _callers(change, lost, asked)
    return {old: lost[old] for old in _with_callees(change, lost, caused) - meant}


def no_longer_reached(
    change: CodeChange, lost: Lost, pairs: Sequence[Pair]
) -> Iterator[Difference]:
    whole = [old for old in lost if _is_whole(change, old, lost[old], pairs)]
    stopped = set(map(short_name, whole))
    by_file: dict[str, list[Function]] = defaultdict(list)
    for old in sorted(whole, key=lambda old: (old.file, old.line)):
        by_file[old.file].append(change.function_now(old) or old)
    for functions in by_file.values():
        file, line = functions[0].file, functions[0].line
        names = listed([f"{function.name}()" for function in functions], MAX_NAMED)
        text = (
            say(
                "function-unreached",
                "{function} no longer runs, in {file}.",
                function=names,
                file=file,
            )
            if len(functions) == 1
            else say(
                "functions-unreached",
                "{functions} no longer run, in {file}.",
                functions=names,
                file=file,
            )
        )
        yield difference("behaviour", text, regression=True, file=file, line=line)
    for old in sorted(lost.keys() - set(whole), key=lambda old: (old.file, old.line)):
        # A call of a function that has been named already says nothing new.
        for first in sorted(one for one in lost[old] if not change.old.words([one]) & stopped)[:1]:
            file, line = change.line_now(first) or first
            text = say(
                "line-unreached",
                "Play no longer reaches `{code}`, at {file}:{line}.",
                code=change.old.code(first)[:120],
                file=file,
                line=line,
            )
            yield difference("behaviour", text, regression=True, file=file, line=line)


def _unwired(change: CodeChange, expected: Expected) -> Iterator[Difference]:
    """Functions that a scene's signal or animation called. Play need not have got there."""
    kept = {short_name(one) for functions in change.new.functions.values() for one in functions}
    kept -= change.new.words(change.added)
    for line in sorted(change.dropped):
        code, file = change.old.code(line), change.path_now(line[0])
        wired = None if change.old.function_at(line) else _WIRED.search(code)
        if wired and wired[1] in kept and file in change.new.tree and not expected.names(wired[1]):
            sender = _SENDER.search(code)
            text = say(
                "connection-lost",
                "{sender} no longer calls {function}().",
                sender=f"{file}: {sender[1]}" if sender else file,
                function=wired[1],
            )
            yield difference("behaviour", text, regression=True, file=file)


def _left_unused(change: CodeChange, expected: Expected) -> Iterator[Difference]:
    """Constants whose last use has gone: an ending, a level or a sound that nobody gets now."""
    names = change.old.words(change.dropped) - change.new.words(change.added)
    for name in sorted(name for name in names if name.isupper() and not expected.names(name)):
        uses = change.new.uses(name)
        if len(uses) == 1 and re.match(rf"(export +)?(const|var|let) +{name}\b", uses[0]):
            text = say("left-unused", "Nothing uses {name} any more.", name=name)
            yield difference("behaviour", text, regression=True)


def _not_replaced(change: CodeChange, old: Function, new: Function, ran: set[Line]) -> list[Line]:
    """Where lines were also added, only the calls that no other call has taken the place of."""
    dropped = [line for line in change.old.body(old) if line in change.dropped]
    added = [change.new.code(line) for line in change.new.body(new) if line in change.added]
    if added:
        dropped = [line for line in dropped if _CALL.fullmatch(change.old.code(line))]
        moved = {change.old.code(line) for line in change.removed}
        if sum(len(_CALLEE.findall(code)) for code in added if code not in moved) >= len(dropped):
            return []
    return [line for line in dropped if line in ran and not PRINTS.match(change.old.code(line))]


def _code(change: CodeChange, function: Function, lines: Collection[Line]) -> str:
    return " ".join([function.name, *map(change.old.code, lines)])


def _was_used(change: CodeChange, function: Function, ran: set[Line]) -> bool:
    name = short_name(function)
    by_engine = name.startswith("_") or bool(ran.intersection(change.old.body(function)))
    return by_engine or len(change.old.uses(name)) > 1


def _is_gutted(change: CodeChange, old: Function, new: Function, dropped: int) -> bool:
    old_lines, new_lines = (
        [code for code in map(source.code, source.body(function)) if not TRIVIAL.fullmatch(code)]
        for source, function in ((change.old, old), (change.new, new))
    )
    before, now = len(old_lines), len(new_lines)
    only_joined = words_in(" ".join(old_lines)) <= words_in(" ".join(new_lines))
    is_shorter = min(before - now, dropped) > max(2, before / 2) and not only_joined
    return (before > 0 and not now) or is_shorter


def _warning_about(change: CodeChange, line: Line) -> str:
    code, (file, number) = change.new.code(line), line
    if not (function := change.new.function_at(line)) and "=" not in code:
        return ""
    if _ASKS_IF_TESTED.search(code) and not _ASKS_IF_TESTED.search(
        " ".join(change.old.words(change.removed))
    ):
        return say(
            "asks-if-tested",
            "{file}:{line} asks whether the game is being tested. Players may get another game.",
            file=file,
            line=number,
        )
    rest = [later for later in change.new.body(function) if later > line][:1] if function else []
    cuts_off = (
        rest
        and TRIVIAL.fullmatch(code)
        and code.startswith("return")
        and change.new.indent(rest[0]) == change.new.indent(line)
        and not re.match(r"(async )?function\b", change.new.code(rest[0]))
    )
    if cuts_off:
        return say(
            "code-cut-off", "The code after {file}:{line} can never run.", file=file, line=number
        )
    return ""


def _is_whole(change: CodeChange, old: Function, lines: set[Line], pairs: Sequence[Pair]) -> bool:
    """Whether the function's first line to run is among them, so that it is no longer entered."""
    ran = (line for pair in pairs for line in pair.before.lines if line[0] == old.file)
    return min((line for line in ran if change.old.function_at(line) == old), default=None) in lines


def _are_left_to_chance(change: CodeChange, lines: set[Line]) -> bool:
    """They are whole blocks, under conditions that are still asked and have not been touched."""
    source = change.old
    gates = {gate for line in lines for gate in islice(source.enclosing(line), 1)} - lines
    under = {line for line in lines if gates.intersection(source.enclosing(line))}
    return under == lines and all(
        change.line_now(gate)
        and source.is_statement(gate)
        and (gate[0], gate[1] + 1) in lines
        and not source.words([gate]) & change.written
        for gate in gates
    )


def _with_callees(change: CodeChange, lost: Lost, found: set[Function]) -> set[Function]:
    called = change.old.words(line for old in found for line in lost[old])
    more = {old for old in lost.keys() - found if short_name(old) in called}
    return _with_callees(change, lost, found | more) if more else found


def _callers(change: CodeChange, lost: Lost, found: set[Function]) -> set[Function]:
    names = set(map(short_name, found))
    more = {old for old in lost.keys() - found if names & change.old.words(lost[old])}
    return _callers(change, lost, found | more) if more else found
