"""A change, line by line and function by function."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import cast

import pygit2
from pygit2.enums import DiffOption

from core.engines import Engine
from core.index.store import index_of
from core.play.game import Line
from core.verdict import Function
from workspace import paths
from workspace.git.tree import Tree

TRIVIAL = re.compile(
    r"(pass|return( +(-?[\d.]+|true|false|null|undefined|\"\"|''|\[\]|\{\}))?);?\s*((#|//).*)?"
)
PRINTS = re.compile(r"(print\w*|push_\w+|console\.\w+|assert)\(|debugger|breakpoint")
_WRITTEN = re.compile(r"(\w+) *(?::[\w ]*)?[-+*/]?=(?![=>])")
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

    def function_at(self, line: Line, *, header: bool = False) -> Function | None:
        """The innermost. A header runs as part of the code around it."""
        around = (
            function
            for function in self.functions.get(line[0], ())
            if is_in_body(line, function) or (header and line[1] == function.line)
        )
        return min(around, key=lambda found: found.last_line - found.line, default=None)

    def code(self, line: Line) -> str:
        """Empty for a comment, or for a line with nothing but brackets."""
        text = self._text(line).strip()
        return "" if _NO_CODE.fullmatch(text) else text

    def is_statement(self, line: Line) -> bool:
        """Whether play would notice it running."""
        return line[1] in self._statements.get(line[0], ())

    def indent(self, line: Line) -> int:
        text = self._text(line)
        return len(text) - len(text.lstrip())

    def body(self, function: Function) -> list[Line]:
        """Its lines of code."""
        lines = ((function.file, at) for at in range(function.line, function.last_line + 1))
        return [line for line in lines if is_in_body(line, function) and self.code(line)]

    def enclosing(self, line: Line) -> Iterator[Line]:
        """The conditions and loops that it stands under in its function, the nearest first."""
        function, depth = self.function_at(line), self.indent(line)
        for above in reversed(self.body(function) if function else []):
            if above < line and self.indent(above) < depth:
                depth = self.indent(above)
                yield above

    @cached_property
    def vocabulary(self) -> set[str]:
        """Every name in the game's code and scenes."""
        lines = (line.strip() for text in self._texts for line in text.split("\n"))
        return {word for line in lines if not _NO_CODE.fullmatch(line) for word in words_in(line)}

    @cached_property
    def inputs(self) -> set[str]:
        return set(self._engine.reader.inputs(self.tree))

    def words(self, lines: Iterable[Line]) -> set[str]:
        return {word for line in lines for word in words_in(self.code(line))}

    def uses(self, name: str) -> list[str]:
        """Each line of the game's code and scenes that holds this name, tests aside."""
        pattern = re.compile(rf"(?m)^.*(?<![\w$]){re.escape(name)}(?![\w$]).*$")
        found = (
            line.strip() for text in self._texts if name in text for line in pattern.findall(text)
        )
        return [line for line in found if not _NO_CODE.fullmatch(line)]

    def is_in_use(self, path: str) -> bool:
        """Whether another file refers to it, or the game starts there."""
        index = index_of(self._engine, self.tree)
        return bool(
            index.dependents(path) or (path in index.outlines and index.outlines[path].entry)
        )

    def _text(self, line: Line) -> str:
        file, number = line
        if file not in self._lines:
            self._lines[file] = self.tree.text(file).split("\n") if file in self.tree else []
        return "".join(self._lines[file][number - 1 : number])

    @cached_property
    def _statements(self) -> Mapping[str, Sequence[int]]:
        return self._engine.reader.lines(self.tree)

    @cached_property
    def _texts(self) -> list[str]:
        files, suffixes = self._engine.files, self._engine.reader.suffixes
        own = (path for path in self.tree.files if not files.is_test(path))
        return [self.tree.text(path) for path in own if path.endswith(suffixes)]


class CodeChange:
    """Spacing is ignored, so a line that was only indented is the same line."""

    def __init__(self, base: Tree, candidate: Tree, engine: Engine) -> None:
        self.old, self.new = Source(base, engine), Source(candidate, engine)
        self._candidate = candidate
        self.added: set[Line] = set()
        """In the candidate. Only lines of code, here and in `removed`, and none of tests."""
        self.removed: set[Line] = set()
        """In the base."""
        self._renamed: dict[str, str] = {}
        self.hunks: dict[str, list[pygit2.DiffHunk]] = {}
        """By the base's paths."""
        old, new = (cast(pygit2.Tree, base.git[side.tree.id]) for side in (self.old, self.new))
        diff = old.diff_to_tree(new, DiffOption.IGNORE_WHITESPACE, 0)
        diff.find_similar()
        for at, delta in enumerate(diff.deltas):
            was, now = delta.old_file.path, delta.new_file.path
            self._renamed[was] = now
            if now.endswith(engine.reader.suffixes) and not engine.files.is_test(now):
                self.hunks[was] = hunks = list(cast(pygit2.Patch, diff[at]).hunks)
                for hunk in hunks:
                    self.removed |= _lines(self.old, was, hunk.old_start, hunk.old_lines)
                    self.added |= _lines(self.new, now, hunk.new_start, hunk.new_lines)

    def path_now(self, path: str) -> str:
        return self._renamed.get(path, path)

    def line_now(self, line: Line) -> Line | None:
        """Where a line of the base is in the candidate. None if it was changed or removed."""
        file, number = line
        shift = 0
        for hunk in self.hunks.get(file, ()):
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

    def without(self, function: Function) -> Tree | None:
        """The candidate with one of its functions as it was. None for a new one."""
        olds = (old for functions in self.old.functions.values() for old in functions)
        if old := next((old for old in olds if self.function_now(old) == function), None):
            lines = self.new.tree.text(function.file).split("\n")
            was = self.old.tree.text(old.file).split("\n")[old.line - 1 : old.last_line]
            lines[function.line - 1 : function.last_line] = was
            return self._candidate.with_files({function.file: "\n".join(lines).encode()})
        return None

    @cached_property
    def dropped(self) -> set[Line]:
        """The removed lines that were not just moved."""
        moved = set(map(self.new.code, self.added))
        return {line for line in self.removed if self.old.code(line) not in moved}

    @cached_property
    def code(self) -> list[str]:
        """Of its added and removed lines."""
        return [*map(self.new.code, self.added), *map(self.old.code, self.removed)]

    @cached_property
    def written(self) -> set[str]:
        """The names that its added and removed lines assign to."""
        return {name for code in self.code for name in _WRITTEN.findall(code)}

    @cached_property
    def touched(self) -> list[Function]:
        """The base's functions that lost a line or had one changed."""
        return _functions_at(self.old, self.removed)

    @cached_property
    def changed(self) -> list[Function]:
        """The candidate's functions that are new, or differ."""
        kept = filter(None, map(self.function_now, self.touched))
        return list(dict.fromkeys([*_functions_at(self.new, self.added), *kept]))


def is_in_body(line: Line, function: Function) -> bool:
    first = min(function.line + 1, function.last_line)
    return line[0] == function.file and first <= line[1] <= function.last_line


def words_in(code: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", code))


def without_comment(code: str) -> str:
    return re.sub(r"\s+(#|//)[^\"']*$", "", code)


def short_name(function: Function) -> str:
    """As the code that calls it spells it."""
    return function.name.rpartition(".")[2]


def _lines(source: Source, file: str, start: int, count: int) -> set[Line]:
    return {(file, at) for at in range(start, start + count) if source.code((file, at))}


def _functions_at(source: Source, lines: Iterable[Line]) -> list[Function]:
    found = (source.function_at(line, header=True) for line in sorted(lines))
    return list(dict.fromkeys(filter(None, found)))
