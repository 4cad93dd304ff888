"""Version 3 source maps: from a place in a built file to the place in its source."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

DIGITS = {
    letter: value
    for value, letter in enumerate(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    )
}


class Segment(NamedTuple):
    column: int
    source: str
    source_line: int
    source_column: int


class SourceMap:
    """Of a script, or of all the scripts in a page. Lines and columns count from 0."""

    def __init__(self) -> None:
        self.lines: dict[int, list[Segment]] = {}

    def add(self, data: dict[str, Any], start: tuple[int, int]) -> None:
        """`start`: where the script begins in its file."""
        root = data.get("sourceRoot") or ""
        sources = [f"{root.rstrip('/')}/{name}" if root else name or "" for name in data["sources"]]
        source = line = source_column = 0
        for number, segments in enumerate(data["mappings"].split(";")):
            column = 0 if number else start[1]
            for segment in filter(None, segments.split(",")):
                step, *origin = _numbers(segment)
                column += step
                if origin:
                    source, line = source + origin[0], line + origin[1]
                    source_column += origin[2]
                    found = Segment(column, sources[source], line, source_column)
                    self.lines.setdefault(start[0] + number, []).append(found)

    def find(self, line: int, column: int) -> Segment | None:
        if not (segments := self.lines.get(line)):
            return None
        before = bisect_right(segments, column, key=lambda segment: segment.column)
        return segments[max(before - 1, 0)]


def _numbers(segment: str) -> Iterator[int]:
    value = shift = 0
    for digit in map(DIGITS.__getitem__, segment):
        value |= (digit & 31) << shift
        shift += 5
        if digit < 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0
