"""A change, line by line and function by function."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import cast

import pygit2
from pygit2.enums import DiffOption

from core.engines import Engine
from core.play.game import Line
from core.verdict import Function
from workspace import paths
from workspace.git.tree import Tree

_NO_CODE = re.compile(r"(#|//|/\*|\*/|\* |<!--).*|[\W_]*")


class Source:
    """The code of one side."""

    def __init__(self, tree: Tree, engine: Engine) -> None:
        self.tree, self._engine = paths.visible(tree), engine
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def functions(self) -> dict[str, list[Function]]:
        by_file = defaultdict(list)
        for function in self._engine.reader.functions(self.tree):
            by_file[function.file].append(function)
        return dict(by_file)

    def function_at(self, line: Line) -> Function | None:
        """The innermost."""
        file, number = line
        around = (f for f in self.functions.get(file, ()) if f.line <= number <= f.last_line)
        return min(around, key=lambda found: found.last_line - found.line, default=None)

    def code(self, line: Line) -> str:
        """Empty for a comment, or for a line with nothing but brackets."""
        file, number = line
        if file not in self._lines:
            self._lines[file] = self.tree.text(file).split("\n") if file in self.tree else []
        text = "".join(self._lines[file][number - 1 : number]).strip()
        return "" if _NO_CODE.fullmatch(text) else text

    def body(self, function: Function) -> list[Line]:
        """Its lines of code, after the first unless that is all."""
        first = function.line + (function.last_line > function.line)
        lines = ((function.file, number) for number in range(first, function.last_line + 1))
        return [line for line in lines if self.code(line)]

    def words(self, lines: Iterable[Line]) -> set[str]:
        return {word for line in lines for word in words_in(self.code(line))}

    def uses(self, name: str) -> list[str]:
        """Each line of the game's code and scenes that holds this name, tests aside."""
        pattern = re.compile(rf"(?m)^.*(?<![\w$]){re.escape(name)}(?![\w$]).*$")
        found = (
            line.strip() for text in self._texts if name in text for line in pattern.findall(text)
        )
        return [line for line in found if not _NO_CODE.fullmatch(line)]

    @cached_property
    def _texts(self) -> list[str]:
        files, suffixes = self._engine.files, self._engine.reader.suffixes
        own = (path for path in self.tree.files if not files.is_test(path))
        return [self.tree.text(path) for path in own if path.endswith(suffixes)]


class CodeChange:
    """Spacing is ignored, so a line that was only indented is the same line."""

    def __init__(self, base: Tree, candidate: Tree, engine: Engine) -> None:
        self.old, self.new = Source(base, engine), Source(candidate, engine)
        self.added: set[Line] = set()
        """In the candidate. Only lines of code, here and in `removed`, and none of tests."""
        self.removed: set[Line] = set()
        """In the base."""
        self._renamed: dict[str, str] = {}
        self._hunks: dict[str, list[pygit2.DiffHunk]] = {}
        old, new = (cast(pygit2.Tree, base.git[side.tree.id]) for side in (self.old, self.new))
        diff = old.diff_to_tree(new, DiffOption.IGNORE_WHITESPACE, 0)
        diff.find_similar()
        for at, delta in enumerate(diff.deltas):
            was, now = delta.old_file.path, delta.new_file.path
            self._renamed[was] = now
            if now.endswith(engine.reader.suffixes) and not engine.files.is_test(now):
                self._hunks[was] = hunks = list(cast(pygit2.Patch, diff[at]).hunks)
                for hunk in hunks:
                    self.removed |= _lines(self.old, was, hunk.old_start, hunk.old_lines)
                    self.added |= _lines(self.new, now, hunk.new_start, hunk.new_lines)

    def path_now(self, path: str) -> str:
        return self._renamed.get(path, path)

    def line_now(self, line: Line) -> Line | None:
        """Where a line of the base is in the candidate. None if it was changed or removed."""
        file, number = line
        shift = 0
        for hunk in self._hunks.get(file, ()):
            if hunk.old_start <= number < hunk.old_start + hunk.old_lines:
                return None
            if hunk.old_start < number:
                shift += hunk.new_lines - hunk.old_lines
        return self.path_now(file), number + shift

    def function_now(self, function: Function) -> Function | None:
        """The candidate's function of the same file and name."""
        others = self.new.functions.get(self.path_now(function.file), ())
        named = [other for other in others if other.name == function.name]
        start = self.line_now((function.file, function.line)) or (function.file, function.line)
        return min(named, key=lambda other: abs(other.line - start[1]), default=None)

    @cached_property
    def touched(self) -> list[Function]:
        """The base's functions that lost a line or had one changed."""
        return _functions_at(self.old, self.removed)

    @cached_property
    def changed(self) -> list[Function]:
        """The candidate's functions that are new, or differ."""
        kept = filter(None, map(self.function_now, self.touched))
        return list(dict.fromkeys([*_functions_at(self.new, self.added), *kept]))


def words_in(code: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", code))


def short_name(function: Function) -> str:
    """As the code that calls it spells it."""
    return function.name.rpartition(".")[2]


def _lines(source: Source, file: str, start: int, count: int) -> set[Line]:
    return {(file, at) for at in range(start, start + count) if source.code((file, at))}


def _functions_at(source: Source, lines: Iterable[Line]) -> list[Function]:
    return list(dict.fromkeys(filter(None, map(source.function_at, sorted(lines)))))
