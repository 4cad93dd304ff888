"""Which of the game's statements and functions have run, from V8's counts of blocks."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, takewhile

from .devtools import Message
from .site import Place, Site, Statement

Span = tuple[int, int]


class Coverage:
    def __init__(self, site: Site, scripts: dict[str, Message]) -> None:
        self._site, self._scripts = site, scripts
        self._unreached: dict[tuple[str, Span, str], list[Statement]] = {}
        """For each function that has run, its own statements that have not."""
        self._lines: set[Place] = set()
        self._functions: set[tuple[str, int, str]] = set()

    def add(self, counts: Message) -> Message:
        """`counts` are those since V8 was last asked. Returns what has run for the first time."""
        lines: set[Place] = set()
        functions = set()
        for script in counts["result"]:
            # A script inside a page counts its offsets from its own start.
            parsed = self._scripts.get(script["scriptId"], {})
            address, start = (
                script["url"],
                (parsed.get("startLine", 0), parsed.get("startColumn", 0)),
            )
            if not (statements := self._site.statements(address, start)):
                continue
            for index, function in enumerate(script["functions"]):
                span, name, ranges = _span(function), function["functionName"], function["ranges"]
                key = script["scriptId"], span, name
                if ranges[0]["count"] and key not in self._unreached:
                    later = islice(script["functions"], index + 1, None)
                    self._unreached[key] = _own(statements, span, map(_span, later))
                    place = self._site.place(address, *self._site.position(address, start, span[0]))
                    if place and self._site.is_own(place.file) and (span[0] or name):
                        functions.add((*place, name))
                if waiting := self._unreached.get(key):
                    ran = {one for one in waiting if _count(ranges, one.offset)}
                    self._unreached[key] = [one for one in waiting if one not in ran]
                    lines |= {one.place for one in ran}
        lines, functions = lines - self._lines, functions - self._functions
        self._lines |= lines
        self._functions |= functions
        return {"reached": sorted(lines), "functions": sorted(functions)}


def _span(function: Message) -> Span:
    whole = function["ranges"][0]
    return whole["startOffset"], whole["endOffset"]


def _own(statements: list[Statement], span: Span, later: Iterator[Span]) -> list[Statement]:
    """Those in a function but in none of the functions inside it, which V8 lists right after it."""

    def within(span: Span) -> list[Statement]:
        start, end = (bisect_left(statements, at, key=lambda one: one.offset) for at in span)
        return statements[start:end]

    if not (found := within(span)):
        return []
    inner = {one for other in takewhile(lambda at: at[0] < span[1], later) for one in within(other)}
    return [one for one in found if one not in inner]


def _count(ranges: list[Message], offset: int) -> int:
    """An inner block comes after the one around it."""
    return next(
        one["count"] for one in reversed(ranges) if one["startOffset"] <= offset < one["endOffset"]
    )
