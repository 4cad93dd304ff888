"""Changes that do nothing but take a condition away, or put one in the way of other code."""

import re

from core.judge.code_change import CodeChange
from core.judge.parts import Edit, parts_of
from core.judge.wording import stems
from workspace.messages import say

_TOKEN = re.compile(r"\s*(?:\w+|&&|\|\||\S)")
_TERM = re.compile(r"(?:and\b|&&) *(.+)|(.+?) *(?:\band|&&)")
_BYPASS = re.compile(r"(?:or\b|\|\|) *([\w.]+)|([\w.]+) *(?:\bor|\|\|)")
_WHOLE = re.compile(r"if\b *(.+?)(?:[:{ ]+(?:return|continue)\b[\w ]*;?| *[:{])")
_ALLOWS = re.compile(r"(?i)\b(allow|let|even|always|any ?time|also|only|unless|while)\b")
_NEVER = re.compile(r"false|0")
GUARDED_LINES = 3


def doubt_about_guards(change: CodeChange, request: str, expected: set[str]) -> str:
    """`expected`: the stems of what the playtest found wanting."""
    edits = [edit for part in parts_of(change) for edit in part.edits]
    terms = list(map(_dropped_and_added, edits))
    if not all(map(any, terms)):
        return ""
    asked = stems(request)
    # A request in another language than the code says nothing either way.
    if not asked & stems(" ".join(change.old.vocabulary)):
        return ""
    for edit, (dropped, added) in zip(edits, terms, strict=True):
        place = "{}:{}".format(*edit.place)
        is_meant = _ALLOWS.search(request) or stems(dropped) & (asked | expected)
        if dropped and not (is_meant or _NEVER.fullmatch(dropped)):
            return say(
                "guard-dropped",
                "{place} takes a condition away, and puts none in its place.",
                place=place,
            )
        if added and not asked & stems(_with_what_it_guards(edit)):
            return say(
                "guard-added",
                "{place} only holds back code that the request does not speak of.",
                place=place,
            )
    return ""


def _dropped_and_added(edit: Edit) -> tuple[str, str]:
    """An `or` with a bare name takes away the condition beside it, as far as that name holds."""
    old, new = edit.removed, edit.added
    pattern = _TERM if old and new else _WHOLE
    return _term(old, new, pattern) or _term(new, old, _BYPASS), _term(new, old, pattern)


def _term(longer: list[str], shorter: list[str], pattern: re.Pattern[str]) -> str:
    """The one condition that the longer lines have beyond the shorter, if that is all."""
    one, other = (_TOKEN.findall(" ".join(lines)) for lines in (longer, shorter))
    bare, rest = ([token.strip() for token in tokens] for tokens in (one, other))
    start = next((at for at, token in enumerate(rest) if bare[at : at + 1] != [token]), len(rest))
    end = start + len(bare) - len(rest)
    if end <= start or bare[end:] != rest[start:]:
        return ""
    found = pattern.fullmatch("".join(one[start:end]).strip())
    return next(filter(None, found.groups())) if found else ""


def _with_what_it_guards(edit: Edit) -> str:
    following = range(edit.new.stop, edit.new.stop + GUARDED_LINES)
    return " ".join([edit.text, *(edit.change.new.code((edit.file, at)) for at in following)])
