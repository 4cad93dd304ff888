"""Lists of patterns with the meaning they have in a .gitignore file."""

import fnmatch
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple


class _Pattern(NamedTuple):
    parts: tuple[Callable[[str], object] | None, ...]  # None stands for "**"
    anchored: bool
    folders_only: bool
    negated: bool

    def reached_by(self, names: list[str]) -> set[int]:
        """How many of the parts can have been used up once all the names are matched."""
        places = {0}
        for name in names:
            following = set()
            for place in places:
                while place < len(self.parts) and self.parts[place] is None:
                    following.add(place)
                    place += 1
                if place < len(self.parts) and (part := self.parts[place]) and part(name):
                    following.add(place + 1)
            if not (places := following):
                break
        return places


class Patterns:
    def __init__(self, lines: Iterable[str], *, any_case: bool = False) -> None:
        self._any_case = any_case
        parsed = (_parse(self._fold(line)) for line in lines)
        self._last_first = [pattern for pattern in parsed if pattern][::-1]

    def decide(self, path: str, is_folder: bool) -> bool | None:
        """What the last matching pattern says of this very entry, or None when none matches."""
        names = self._fold(path).split("/")
        for pattern in self._last_first:
            if pattern.folders_only and not is_folder:
                continue
            if pattern.anchored:
                found = len(pattern.parts) in pattern.reached_by(names)
            else:
                found = pattern.parts[0] is None or bool(pattern.parts[0](names[-1]))
            if found:
                return not pattern.negated
        return None

    def covers(self, path: str) -> bool:
        """Whether the file, or a folder that it lies in, is matched."""
        names = path.split("/")
        return any(
            self.decide("/".join(names[:depth]), depth < len(names))
            for depth in range(1, len(names) + 1)
        )

    def may_match_inside(self, folder: str) -> bool:
        names = self._fold(folder).split("/")
        return any(
            not pattern.anchored or pattern.reached_by(names)
            for pattern in self._last_first
            if not pattern.negated
        )

    def _fold(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        return text.lower() if self._any_case else text


def _parse(line: str) -> _Pattern | None:
    trimmed = line.rstrip(" ")
    line = trimmed + " " if trimmed.endswith("\\") and trimmed != line else trimmed
    negated = line.startswith("!")
    body = line.removeprefix("!").removesuffix("/")
    if line.startswith("#") or not body:
        return None
    names = body.removeprefix("/").split("/")
    if names[-1] == "**":
        names.append("*")  # "a/**" is what lies in a, and not a itself.
    return _Pattern(tuple(map(_matcher, names)), "/" in body, line.endswith("/"), negated)


def _matcher(name: str) -> Callable[[str], object] | None:
    if name == "**":
        return None
    glob = re.sub(
        r"\\(.)", lambda m: f"[{m[1]}]" if m[1] in "*?[" else m[1], name.replace("[^", "[!")
    )
    return re.compile(fnmatch.translate(glob)).match
