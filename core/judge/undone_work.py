"""Whether the line that was at fault had work to do, which the change has only skipped.

A stray line may go, and a value that is sometimes null may be guarded. But a line that calls the
game's own code, or misspells one of its names, was put there for something.
"""

import re
from collections.abc import Set
from difflib import SequenceMatcher, get_close_matches

from core.judge.code_change import (
    PRINTS,
    TRIVIAL,
    CodeChange,
    Source,
    short_name,
    without_comment,
    words_in,
)
from core.judge.wording import stems
from core.play.game import Line
from core.verdict import Finding

_OF_NOTHING = re.compile(r"(?i)\b(null|nil|undefined)\b")
_QUOTED = re.compile(r"""["'`](\S+?)["'`]|^(?:\w+Error: )?(\S+) is not (?:defined|a function)""")
_ONLY_ASKS = re.compile(r"[}\s]*(if|elif|else|try|catch)\b.*[:{)]( *return;?)?|try")
_PROSE = re.compile(r""""[^"]*"|'[^']*'""")
LIKENESS = 0.8


def is_skipped(error: Finding, change: CodeChange, reached: Set[Line] | None) -> bool:
    """`reached`: by any play of the candidate. None if the error was found without running it."""
    line = (error.file or "", error.line or 0)
    code, now = without_comment(change.old.code(line)), change.line_now(line)
    if not code or (now and (reached is None or now in reached)):
        return False
    old = change.old.function_at(line)
    new = old and change.function_now(old)
    if old and not new:
        return False  # It has been renamed, or is reported as gone.
    around = change.new.body(new) if new else [one for one in change.added if one[0] == line[0]]
    calls = _own_calls(code, change.new)
    blamed = _blamed(error.message, code)
    lost = {name for name in blamed if _is_misspelt(name, code, change.old, meant=bool(calls))}
    left = set(map(change.new.code, around))
    if any(uses and set(uses) <= left for uses in (_uses(change.new, one) for one in lost)):
        return True  # The wrong name is still there, and still names nothing.
    if now or any(code.rstrip(";") in other.replace("?.", ".") for other in left):
        return reached is not None and bool(calls) and calls.isdisjoint(_entered(change, reached))
    if not old or line not in change.dropped:
        return False
    ran = [one for one in around if reached is None or one in reached]
    if PRINTS.match(code) or any(_takes_its_place(one, code, change) for one in ran):
        return False
    is_garbled = reached is None and not blamed and stems(code) & stems(" ".join(left))
    return bool(calls or lost or is_garbled or _orphaned(code, change))


def _orphaned(code: str, change: CodeChange) -> bool:
    """Whether it named a function of the game, as a connection does, that nothing names now."""
    names = _own_names(change.new) & words_in(code)
    return any(len(change.new.uses(name)) == 1 for name in names)


def _uses(source: Source, name: str) -> list[str]:
    """A word in a sentence is no use of a name."""
    lines = source.uses(name)
    bare = (_PROSE.sub(lambda text: text[0] * (" " not in text[0]), line) for line in lines)
    return [line for line, code in zip(lines, bare, strict=True) if name in words_in(code)]


def _own_names(source: Source) -> set[str]:
    return {short_name(one) for functions in source.functions.values() for one in functions}


def _own_calls(code: str, source: Source) -> set[str]:
    return _own_names(source) & set(re.findall(r"(\w+)(?:\?\.)?\(", code))


def _entered(change: CodeChange, reached: Set[Line]) -> set[str]:
    return {short_name(one) for one in map(change.new.function_at, reached) if one}


def _blamed(message: str, code: str) -> set[str]:
    """The names on the line that the message finds fault with. Of a null, that is its holder."""
    quoted = words_in(" ".join(map("".join, _QUOTED.findall(message)))) & words_in(code)
    if not _OF_NOTHING.search(message):
        return quoted
    return {one for name in quoted for one in re.findall(rf"""(\w+)["')\]]*\.{name}\b""", code)}


def _is_misspelt(name: str, code: str, source: Source, *, meant: bool) -> bool:
    """No other line has it. `meant`: the line is known to be about something that exists."""
    if any(without_comment(use) != code for use in _uses(source, name)):
        return False
    others = {word.lower() for word in source.vocabulary if word != name}
    return meant or bool(get_close_matches(name.lower(), others, 1, LIKENESS))


def _takes_its_place(line: Line, faulty: str, change: CodeChange) -> bool:
    """It is new and does something, or it has always done what the faulty line tried to."""
    code = without_comment(change.new.code(line))
    if line not in change.added:
        return SequenceMatcher(None, code.lower(), faulty.lower()).ratio() > LIKENESS
    only_asks = _ONLY_ASKS.fullmatch(code) and not _ONLY_ASKS.match(faulty)
    return not (TRIVIAL.fullmatch(code) or PRINTS.match(code) or only_asks)
