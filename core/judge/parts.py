"""A change, divided into the parts that could each be undone by itself."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from core.judge.code_change import TRIVIAL, CodeChange, Source, without_comment, words_in
from core.play.game import Line
from core.verdict import Function
from workspace.git.tree import Tree

_VALUE = re.compile(r"""-?\b\d[\d._]*|\b(true|false)\b|"[^"]*"|'[^']*'""")
_PROPERTY = re.compile(r"[\w/]+ ?=.*")
_NAME = re.compile(r"\w+")
_TOKEN = re.compile(r"\w+|\S")
LIKENESS = 0.6
LONG_FUNCTION = 40
"""Lines. A longer one does several jobs."""


@dataclass(frozen=True, eq=False)
class Edit:
    """Some lines of a file, and those that took their place."""

    change: CodeChange
    file: str
    old: range
    new: range
    """Line numbers. An empty range starts at the line that follows it."""

    @cached_property
    def removed(self) -> list[str]:
        return _code(self.change.old, self.file, self.old)

    @cached_property
    def added(self) -> list[str]:
        return _code(self.change.new, self.file, self.new)

    @property
    def place(self) -> Line:
        return self.file, max(1, self.new.start - (not self.new))

    @cached_property
    def function(self) -> Function | None:
        return self.change.new.function_at(self.place, header=True)

    @property
    def text(self) -> str:
        """Its code, with what it stands under: a function and its conditions, or a scene's node."""
        source = self.change.new
        if self.function:
            above = [self.function.name, *map(source.code, source.enclosing(self.place))]
        else:
            lines = source.tree.text(self.file).split("\n")[: self.place[1]]
            above = [line.partition(" parent=")[0] for line in lines if line.startswith("[")][-1:]
        return "\n".join([*above, *self.removed, *self.added])

    @cached_property
    def sets_values(self) -> bool:
        """It changes numbers, texts or switches, and no logic."""
        lines = [*self.removed, *self.added]
        if self.file not in self.change.new.functions and all(map(_PROPERTY.fullmatch, lines)):
            return True
        before, now = ([_VALUE.sub("", one) for one in side] for side in (self.removed, self.added))
        return before == now and not any(line.startswith("[") for line in lines)

    @cached_property
    def flattened(self) -> str:
        """The names that its lines have lost, if they got only constants in their place."""
        old, new = (
            Counter(_NAME.findall(_VALUE.sub("", " ".join(lines))))
            for lines in (self.removed, self.added)
        )
        keeps_lines = self.function and len(self.removed) == len(self.added)
        return " ".join(old - new) if keeps_lines and new < old else ""

    @property
    def only_deletes(self) -> bool:
        """From a function that stays."""
        old = self.change.old.function_at((self.file, self.old.start))
        stays = bool(old and self.change.function_now(old))
        return stays and bool(self.removed) and all(map(TRIVIAL.fullmatch, self.added))

    @cached_property
    def ties(self) -> set[object]:
        """What an edit that belongs with it has too."""
        old, new = (
            Counter(_TOKEN.findall(" ".join(lines))) for lines in (self.removed, self.added)
        )
        exchange = frozenset(frozenset(tokens.items()) for tokens in (old - new, new - old))
        come = words_in(" ".join(self.added)) - self.change.old.vocabulary
        gone = words_in(" ".join(self.removed)) - self.change.new.vocabulary
        ties: set[object] = {exchange, *come, *gone}
        if not (self.sets_values or self.flattened):
            ties |= {line for line in (*self.removed, *self.added) if not TRIVIAL.fullmatch(line)}
            if (function := self.function) and function.last_line - function.line < LONG_FUNCTION:
                ties.add(function)
        return ties


@dataclass(frozen=True)
class Part:
    """Edits that share a short function, a new name or moved code, or that are the same edit."""

    edits: list[Edit]

    @property
    def is_blunt(self) -> bool:
        """It cannot be mere tidying, whether or not play shows what it does."""
        sets_values = all(edit.sets_values or edit.flattened for edit in self.edits)
        return sets_values or all(edit.only_deletes for edit in self.edits)

    def undone(self, candidate: Tree) -> Tree:
        for edit in sorted(self.edits, key=lambda edit: -edit.new.start):
            was = edit.change.old.tree.read(edit.file).split(b"\n")
            lines = candidate.read(edit.file).split(b"\n")
            lines[_slice(edit.new)] = was[_slice(edit.old)]
            candidate = candidate.with_files({edit.file: b"\n".join(lines)})
        return candidate


def parts_of(change: CodeChange) -> list[Part]:
    """Of the files that both sides have."""
    groups: list[tuple[list[Edit], set[object]]] = []
    for edit in _edits(change):
        edits, ties = [edit], set(edit.ties)
        for group in [group for group in groups if group[1] & edit.ties]:
            groups.remove(group)
            edits, ties = group[0] + edits, group[1] | ties
        groups.append((edits, ties))
    return [Part(edits) for edits, _ in groups]


def _edits(change: CodeChange) -> Iterator[Edit]:
    for file, hunks in change.hunks.items():
        for hunk in hunks if file in change.old.tree and file in change.new.tree else ():
            old = _range(hunk.old_start, hunk.old_lines)
            new = _range(hunk.new_start, hunk.new_lines)
            lines = [
                Edit(change, file, old[at : at + 1], new[at : at + 1]) for at in range(len(old))
            ]
            line_by_line = len(old) == len(new) and all(map(_is_retouched, lines))
            edits = lines if line_by_line else [Edit(change, file, old, new)]
            yield from (edit for edit in edits if edit.removed != edit.added)


def _is_retouched(edit: Edit) -> bool:
    likeness = SequenceMatcher(None, "".join(edit.removed), "".join(edit.added)).ratio()
    return likeness > LIKENESS or bool(edit.flattened)


def _range(start: int, count: int) -> range:
    """git numbers an empty range by the line before it."""
    return range(start + (not count), start + (not count) + count)


def _slice(numbers: range) -> slice:
    return slice(numbers.start - 1, numbers.stop - 1)


def _code(source: Source, file: str, numbers: range) -> list[str]:
    return [without_comment(code) for at in numbers if (code := source.code((file, at)))]
