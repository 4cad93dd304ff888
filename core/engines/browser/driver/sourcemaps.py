"""Version 3 source maps: from a place in a built file to the place in its source."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

DIGITS = {
    letter: value
    for value, letter in enumerate(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    )
}


class SourceMap:
    """Lines and columns count from 0."""

    def __init__(self, data: dict[str, Any]) -> None:
        root = data.get("sourceRoot") or ""
        self.sources = [
            f"{root.rstrip('/')}/{name}" if root else name or "" for name in data["sources"]
        ]
        self._lines: dict[int, list[tuple[int, int, int, int]]] = {}
        source = line = origin_column = 0
        for number, segments in enumerate(data["mappings"].split(";")):
            column = 0
            for segment in filter(None, segments.split(",")):
                step, *origin = _numbers(segment)
                column += step
                if origin:
                    source, line = source + origin[0], line + origin[1]
                    origin_column += origin[2]
                    self._lines.setdefault(number, []).append((column, source, line, origin_column))

    def find(self, line: int, column: int) -> tuple[str, int] | None:
        if not (segments := self._lines.get(line)):
            return None
        before = bisect_right(segments, column, key=lambda segment: segment[0])
        _, source, origin, _ = segments[max(before - 1, 0)]
        return self.sources[source], origin

    def segments(self) -> Iterator[tuple[tuple[int, int], str, int, int]]:
        """Each place in the built file, with its source, and its line and column there."""
        for number, segments in self._lines.items():
            for column, source, *origin in segments:
                yield (number, column), self.sources[source], origin[0], origin[1]


def _numbers(segment: str) -> Iterator[int]:
    value = shift = 0
    for digit in map(DIGITS.__getitem__, segment):
        value |= (digit & 31) << shift
        shift += 5
        if digit < 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0
