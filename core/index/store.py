"""The index of a tree. It is made from the one before, so it costs what differs between them."""

import pickle
import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from core.index.engine import IndexedEngine
from core.index.outline import Dependency, Outline
from core.version import verifier_version
from workspace import paths
from workspace.atomic_write import write_whole
from workspace.git.tree import Tree

T = TypeVar("T")
Pairs = dict[str, tuple[str, ...]]

MAX_BYTES = 64 << 20
"""A larger file is known by its name only."""
KEPT_PROJECTS = 8
WORTH_SAVING = 0.1
"""Seconds of processor time. Less than that is done again sooner than the index is written."""
LISTING = "\0listing"


@dataclass(frozen=True)
class Contents:
    """What is kept on disk. Each outline is packed apart, as most are not needed after an edit."""

    tree: str = ""
    files: dict[str, None] = field(default_factory=dict)
    packed: dict[str, bytes] = field(default_factory=dict)
    meanings: Pairs = field(default_factory=dict)
    """The paths that each alias stands for."""
    aliases: Pairs = field(default_factory=dict)
    """The aliases of each path."""
    wanted_by: Pairs = field(default_factory=dict)
    """The files that name each target of a dependency."""
    results: dict[tuple[str, str], tuple[Any, tuple[str, ...]]] = field(default_factory=dict)
    """What `Index.derive` found for each kind of work and file, and all that it read for it."""


class Outlines(Mapping[str, Outline]):
    def __init__(self, packed: dict[str, bytes], unpacked: dict[str, Outline]) -> None:
        self._packed, self.unpacked = packed, unpacked

    def __getitem__(self, path: str) -> Outline:
        if (outline := self.unpacked.get(path)) is None:
            outline = self.unpacked[path] = pickle.loads(self._packed[path])
        return outline

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)

    def mentioning(self, name: str) -> list[str]:
        """The files that may declare or use the name, found without unpacking any."""
        text = name.encode(errors="replace")
        return sorted(path for path, packed in self._packed.items() if text in packed)

    def containing(self, words: Collection[str]) -> dict[str, list[str]]:
        """For each file, those of the lower-case words that may be part of a name in it."""
        texts = {word: word.encode(errors="replace") for word in words}
        folded = ((path, packed.lower()) for path, packed in self._packed.items())
        return {path: [word for word in words if texts[word] in data] for path, data in folded}


class Index:
    def __init__(
        self, engine: IndexedEngine, tree: Tree, contents: Contents, unpacked: dict[str, Outline]
    ) -> None:
        self.engine, self.tree, self.contents = engine, tree, contents
        self.files = contents.files.keys()
        self.outlines = Outlines(contents.packed, unpacked)
        self._unsaved = 0.0

    def resolve(self, dependency: Dependency) -> str | None:
        for target in dependency.targets:
            meant = (target, *self.contents.meanings.get(target, ()))
            if path := next((path for path in meant if path in self.files), None):
                return path
        return None

    def dependencies(self, path: str) -> dict[str, int]:
        """The files that this one needs, each with the first line that says so."""
        found: dict[str, int] = {}
        for dependency in self.outlines.get(path, Outline()).dependencies:
            if (target := self.resolve(dependency)) and target != path:
                found.setdefault(target, dependency.line)
        return found

    def dependents(self, path: str) -> dict[str, int]:
        """The files that need this one, each with its first line that says so."""
        names = (path, *self.contents.aliases.get(path, ()))
        users = {user for name in names for user in self.contents.wanted_by.get(name, ())}
        lines = {user: self.dependencies(user).get(path) for user in sorted(users)}
        return {user: line for user, line in lines.items() if line is not None}

    def derive(self, work: Callable[[str], T], view: "View") -> dict[str, T]:
        """`work` for each outlined file, done again only when what it read in `view` changed."""
        started, results = time.thread_time(), self.contents.results
        keys = [(work.__qualname__, path) for path in self.outlines]
        for key in keys:
            if key not in results:
                view.reads = {key[1]}
                results[key] = work(key[1]), tuple(view.reads)
        self._spent(time.thread_time() - started)
        return {key[1]: results[key][0] for key in keys}

    def _spent(self, seconds: float) -> None:
        self._unsaved += seconds
        file = _file_of(self.engine, self.tree)
        if self._unsaved > WORTH_SAVING or not file.exists():
            self._unsaved = 0
            contents = replace(self.contents, results=self.contents.results.copy())
            with suppress(OSError):  # A full disk makes the next start slower, and no more.
                write_whole(file, verifier_version().encode() + pickle.dumps(contents))


class View:
    """Reads an index, and notes what was read."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.reads: set[str] = set()

    def __contains__(self, path: object) -> bool:
        self.reads.add(str(path))
        return path in self._index.files

    def outline(self, path: str) -> Outline:
        self.reads.add(path)
        return self._index.outlines.get(path) or Outline()

    def files(self) -> Collection[str]:
        self.reads.add(LISTING)
        return self._index.files

    def meanings(self, alias: str) -> tuple[str, ...]:
        return self._pairs("meanings", alias)

    def names(self, path: str) -> tuple[str, ...]:
        return path, *self._pairs("aliases", path)

    def users(self, path: str) -> list[str]:
        """The files that name this one, by its path or by an alias."""
        names = self.names(path)
        return sorted({user for name in names for user in self._pairs("wanted_by", name)})

    def _pairs(self, table: str, key: str) -> tuple[str, ...]:
        self.reads.add(f"{table}\0{key}")
        return getattr(self._index.contents, table).get(key, ())


_latest: OrderedDict[Path, Index] = OrderedDict()
_lock = threading.Lock()
_turns: dict[Path, threading.Lock] = {}


def index_of(engine: IndexedEngine, tree: Tree) -> Index:
    """Secret and hidden files are left out. Key files are in, so that their users can be linted."""
    tree = paths.runnable(tree)
    file = _file_of(engine, tree)
    # A new project's verification and its first task start together, and one can do it for both.
    with _turns.setdefault(file, threading.Lock()):
        return _index_of(engine, tree, file)


def _index_of(engine: IndexedEngine, tree: Tree, file: Path) -> Index:
    before = _latest.get(file)
    # The repository may have been replaced meanwhile, by a restore for one.
    if before is None or before.contents.tree not in tree.git:
        before = Index(engine, tree, _load(file, tree), {})
    started = time.thread_time()
    if before.contents.tree == tree.id:
        # The same contents, but read through the caller's own handle on the repository.
        index = Index(engine, tree, before.contents, before.outlines.unpacked)
    else:
        try:
            index = _advance(engine, before, tree)
        except KeyError:  # Part of the earlier tree has been collected.
            index = _advance(engine, Index(engine, tree, Contents(), {}), tree)
    index._spent(before._unsaved + time.thread_time() - started)
    with _lock:
        _latest[file] = index
        _latest.move_to_end(file)
        if len(_latest) > KEPT_PROJECTS:
            _latest.popitem(last=False)
    return index


def _file_of(engine: IndexedEngine, tree: Tree) -> Path:
    return Path(tree.git.path, f"index-{engine.name}")


def _load(file: Path, tree: Tree) -> Contents:
    version = verifier_version().encode()
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        data = file.read_bytes()
        if data.startswith(version):
            contents = pickle.loads(memoryview(data)[len(version) :])
            if contents.tree in tree.git:
                return contents
    return Contents()


def _advance(engine: IndexedEngine, before: Index, tree: Tree) -> Index:
    old = before.contents
    files, packed, unpacked = old.files.copy(), old.packed.copy(), before.outlines.unpacked.copy()
    changed: set[str] = set()
    removed: list[tuple[str, str, str]] = []
    added: list[tuple[str, str, str]] = []
    base = Tree(tree.git, old.tree) if old.tree else Tree.empty(tree.git)
    for path, was, now in tree.changes_from(base):
        changed.update((path,) if was and now else (path, LISTING))
        had = _entries(path, before.outlines.get(path) or Outline())
        packed.pop(path, None)
        unpacked.pop(path, None)
        has = set()
        if now is None:
            del files[path]
        else:
            files[path] = None
            if path.endswith(engine.reader.suffixes) and tree.size(now) <= MAX_BYTES:
                outline = engine.reader.outline(path, tree.blob(now.blob))
                packed[path], has = pickle.dumps(outline), _entries(path, outline)
        removed += had - has
        added += has - had
    tables = {name: getattr(old, name).copy() for name in ("meanings", "aliases", "wanted_by")}
    changed |= _update(tables, removed, added)
    results = {
        key: result for key, result in old.results.copy().items() if changed.isdisjoint(result[1])
    }
    contents = Contents(tree.id, files, packed, results=results, **tables)
    return Index(engine, tree, contents, unpacked)


def _entries(path: str, outline: Outline) -> set[tuple[str, str, str]]:
    """What a file adds to the tables: (table, key, value)."""
    return {
        *(("meanings", alias, meant) for alias, meant in outline.aliases.items()),
        *(("aliases", meant, alias) for alias, meant in outline.aliases.items()),
        *(("wanted_by", name, path) for needed in outline.dependencies for name in needed.targets),
    }


def _update(
    tables: dict[str, Pairs], removed: list[tuple[str, str, str]], added: list[tuple[str, str, str]]
) -> set[str]:
    """A value is there once for each file that gives it. Returns the keys that were touched."""
    counts: dict[tuple[str, str], dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for entries, step in ((removed, -1), (added, 1)):
        for table, key, value in entries:
            counts[table, key][value] += step
    for (table, key), values in counts.items():
        for value in tables[table].pop(key, ()):
            values[value] += 1
        if kept := tuple(value for value in sorted(values) for _ in range(values[value])):
            tables[table][key] = kept
    return {f"{table}\0{key}" for table, key in counts}
