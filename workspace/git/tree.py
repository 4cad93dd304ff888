"""An immutable set of files, named by its git tree id."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import pygit2
from pygit2.enums import FileMode

from workspace.errors import BadInput
from workspace.messages import say

FILE_MODES = (FileMode.BLOB, FileMode.BLOB_EXECUTABLE)
SUBMODULE_MARK = ".gitsubmodule"
"""Lies in a folder that was filled from a submodule, and holds that commit's id."""


class File(NamedTuple):
    blob: str
    executable: bool = False


class Gitlink(NamedTuple):
    """A submodule, as its parent repository stores it."""

    commit: str


class Link:
    """Marks the place of a symbolic link that was not followed. Where it led is not kept."""


class Change(NamedTuple):
    path: str
    old: File | None
    new: File | None


@dataclass(frozen=True)
class Tree:
    """Only regular files are seen: symbolic links and submodules are kept, but never followed."""

    git: pygit2.Repository
    id: str

    @classmethod
    def empty(cls, git: pygit2.Repository) -> "Tree":
        return cls(git, str(git.TreeBuilder().write()))

    @cached_property
    def files(self) -> Mapping[str, File]:
        return {path: new for path, _, new in _changes(None, self._root, "") if new}

    @cached_property
    def gitlinks(self) -> Mapping[str, str]:
        """The commit of each submodule."""
        return self._entries_of(FileMode.COMMIT)

    @cached_property
    def links(self) -> list[str]:
        """Where there are symbolic links."""
        return list(self._entries_of(FileMode.LINK))

    def size(self, file: File) -> int:
        return self.git.odb.read_header(file.blob)[1]

    def file(self, path: str) -> File | None:
        return _as_file(self._entry(path))

    def __contains__(self, path: str) -> bool:
        return self.file(path) is not None

    def read(self, path: str) -> bytes:
        file = self.file(path)
        if file is None:
            raise BadInput(say("tree-no-file", "There is no file {path}.", path=path))
        return self.blob(file.blob)

    def text(self, path: str) -> str:
        """For reading only: an edit works on bytes, so that it keeps those it does not change."""
        return self.read(path).decode("utf-8-sig", errors="replace")

    def blob(self, blob_id: str) -> bytes:
        return cast(pygit2.Blob, self.git[blob_id]).data

    def subtree(self, folder: str) -> "Tree":
        entry = self._entry(folder) if folder else self._root
        return (
            Tree(self.git, str(entry.id))
            if isinstance(entry, pygit2.Tree)
            else self.empty(self.git)
        )

    def submodule_of(self, path: str) -> str | None:
        """The outermost folder above `path` that was filled from a submodule."""
        names = path.split("/")
        folders = ("/".join(names[:depth]) for depth in range(1, len(names) + 1))
        return next((one for one in folders if f"{one}/{SUBMODULE_MARK}" in self), None)

    def changes_from(self, base: "Tree") -> list[Change]:
        """Costs what differs: folders with the same id are not opened."""
        return list(_changes(base._root, self._root, ""))

    def with_files(self, changes: Mapping[str, "Content"]) -> "Tree":
        """Writes bytes, a stored file or a whole folder at each path; None removes it."""
        return Tree(self.git, str(self._rebuild(self._root, changes, "")))

    @property
    def _root(self) -> pygit2.Tree:
        return cast(pygit2.Tree, self.git[self.id])

    def _entries_of(self, mode: FileMode) -> dict[str, str]:
        found, folders = {}, [("", self._root)]
        for prefix, folder in folders:
            for entry in folder:
                if isinstance(entry, pygit2.Tree):
                    folders.append((f"{prefix}{entry.name}/", entry))
                elif entry.filemode == mode:
                    found[f"{prefix}{entry.name}"] = str(entry.id)
        return found

    def _entry(self, path: str) -> pygit2.Object | None:
        try:
            return self._root[path]
        except (KeyError, ValueError):
            return None

    def _rebuild(
        self,
        folder: pygit2.Tree | None,
        changes: Mapping[str, "Content"],
        prefix: str,
    ) -> pygit2.Oid:
        builder = self.git.TreeBuilder() if folder is None else self.git.TreeBuilder(folder)

        def put(name: str, target: pygit2.Oid | str, mode: FileMode) -> None:
            try:
                builder.insert(name, target, mode)
            except (pygit2.GitError, ValueError) as error:
                raise BadInput(
                    say(
                        "tree-bad-name",
                        "{prefix}{name} is not a name that git can store.",
                        prefix=prefix,
                        name=name,
                    )
                ) from error

        def remove(name: str) -> None:
            if builder.get(name) is not None:
                builder.remove(name)

        deeper: dict[str, dict[str, Content]] = defaultdict(dict)
        for path, content in changes.items():
            name, slash, rest = path.partition("/")
            if slash:
                deeper[name][rest] = content
            elif content is None:
                remove(name)
            elif isinstance(content, Tree):
                put(name, content.id, FileMode.TREE)
            elif isinstance(content, Gitlink):
                put(name, content.commit, FileMode.COMMIT)
            elif isinstance(content, Link):
                put(name, self.git.create_blob(b"."), FileMode.LINK)
            elif isinstance(content, File):
                put(name, content.blob, FILE_MODES[content.executable])
            else:
                old = _as_file(builder.get(name))
                put(name, self.git.create_blob(content), FILE_MODES[bool(old and old.executable)])

        for name, inner in deeper.items():
            entry = builder.get(name)
            is_folder = entry is not None and entry.filemode == FileMode.TREE
            if not is_folder and all(content is None for content in inner.values()):
                continue
            if entry is not None and not is_folder:
                raise BadInput(
                    say(
                        "tree-no-folder",
                        "{prefix}{name} is not a folder.",
                        prefix=prefix,
                        name=name,
                    )
                )
            old_folder = None if entry is None else cast(pygit2.Tree, self.git[entry.id])
            rebuilt = self._rebuild(old_folder, inner, f"{prefix}{name}/")
            if len(cast(pygit2.Tree, self.git[rebuilt])):
                put(name, rebuilt, FileMode.TREE)
            else:
                remove(name)
        return builder.write()


Content = bytes | File | Gitlink | Link | Tree | None


def _as_file(entry: pygit2.Object | None) -> File | None:
    if entry is None or entry.filemode not in FILE_MODES:
        return None
    return File(str(entry.id), entry.filemode == FileMode.BLOB_EXECUTABLE)


def _as_folder(entry: pygit2.Object | None) -> pygit2.Tree | None:
    return entry if isinstance(entry, pygit2.Tree) else None


def _changes(old: pygit2.Tree | None, new: pygit2.Tree | None, prefix: str) -> Iterator[Change]:
    before = {entry.name: entry for entry in old or ()}
    after = {entry.name: entry for entry in new or ()}
    for name in sorted(map(str, before.keys() | after.keys())):
        was, now = before.get(name), after.get(name)
        same = was is not None and now is not None and was.id == now.id
        if not same and (isinstance(was, pygit2.Tree) or isinstance(now, pygit2.Tree)):
            yield from _changes(_as_folder(was), _as_folder(now), f"{prefix}{name}/")
        if (old_file := _as_file(was)) != (new_file := _as_file(now)):
            yield Change(prefix + name, old_file, new_file)
