"""Reads revisions of the git checkout that a person's folder lies in. Nothing there is written."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import pygit2

from workspace.errors import BadInput
from workspace.git.lfs import Pointer
from workspace.git.objects import store_blob
from workspace.git.selection import is_never_taken
from workspace.git.tree import Content, File, Link, Tree
from workspace.paths import may_hold_passwords, without_passwords


class Checkout:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        try:
            self.git = pygit2.Repository(str(self.folder))
        except pygit2.GitError as error:
            raise BadInput(
                f"{folder} is in no git checkout that can be read ({error}). "
                "Without git, only `verify --base FOLDER` can compare two versions."
            ) from None
        inside = self.folder.relative_to(Path(self.git.workdir or self.folder).resolve())
        self._prefix = "".join(f"{name}/" for name in inside.parts)

    def commit(self, revision: str) -> pygit2.Commit:
        try:
            return self.git.revparse_single(revision).peel(pygit2.Commit)
        except (KeyError, ValueError, pygit2.GitError):
            raise BadInput(
                f"There is no revision or folder {revision}. {self._advice(revision)}"
            ) from None

    def fork_point(self, revision: str) -> pygit2.Commit:
        """The last commit that HEAD shares with it."""
        shared = self.git.merge_base(self.commit("HEAD").id, self.commit(revision).id)
        if shared is None:
            raise BadInput(f"HEAD shares no commit with {revision}. {self._advice(revision)}")
        return self.git[shared].peel(pygit2.Commit)

    def base_for(self, revision: str) -> pygit2.Commit:
        """What a branch has gained since HEAD left it is not this change's to answer for."""
        commit = self.commit(revision)
        with suppress(BadInput, ValueError):
            if revision in self.git.branches:
                return self.fork_point(revision)
        return commit

    def refuse_conflicts(self) -> None:
        sides = (side for conflict in self.git.index.conflicts or () for side in conflict if side)
        if path := next((side.path for side in sides if side.path.startswith(self._prefix)), None):
            raise BadInput(f"{path} has a merge conflict. Settle it, or abort the merge.")

    def tree_at(self, commit: pygit2.Commit, snapshot: Tree) -> Tree:
        """What a snapshot of the folder would hold with that commit checked out.

        `snapshot` is the folder as it is now. It gives the repository for the result, and what
        git does not hold: ignored files that are included, and linked addons.
        """
        stored = Tree(self.git, str(commit.tree_id)).subtree(self._prefix.rstrip("/"))
        files: dict[str, Content] = {
            path: file
            for path, file in snapshot.files.items()
            if path not in stored and self._is_outside_git(path)
        }
        for path, file in stored.files.items():
            now = snapshot.file(path)
            left_out = now is None and (self.folder / path).is_file()
            if not (left_out or any(map(is_never_taken, path.split("/")))):
                same = now and now.blob == file.blob
                files[path] = now if same else self._copied(stored, path, snapshot)
        for path, inner in self._submodules(stored, snapshot):
            files = {at: file for at, file in files.items() if not at.startswith(f"{path}/")}
            files[path] = inner
        # Without its links the base would be blamed for the files behind them.
        taken = {folder for path in files for folder in map(str, PurePosixPath(path).parents)}
        files = {link: Link() for link in snapshot.links if link not in taken} | files
        return Tree.empty(snapshot.git).with_files(files)

    def _advice(self, revision: str) -> str:
        for remote in self.git.remotes.names():
            if f"{remote}/{revision}" in self.git.branches.remote:
                return f"Did you mean {remote}/{revision}?"
        if self.git.is_shallow:
            return (
                "This clone is shallow: run `git fetch --unshallow`, "
                "or give actions/checkout `fetch-depth: 0`."
            )
        return "Check its spelling, or run `git fetch`."

    def _is_outside_git(self, path: str) -> bool:
        in_link = (self.folder / path).resolve() != self.folder / path
        whole = self._prefix + path
        return in_link or (self.git.path_is_ignored(whole) and whole not in self.git.index)

    def _copied(self, stored: Tree, path: str, snapshot: Tree) -> File:
        file, now = stored.files[path], snapshot.file(path)
        if pointer := Pointer.in_file(stored, file):
            return File(self._lfs_blob(pointer, path, snapshot), file.executable)
        try:
            content = stored.read(path)
        except KeyError:
            raise BadInput(
                f"This clone is partial, and lacks the base's {path}. Run `git fetch --refetch "
                "--no-filter`, or check the base out in another folder and name that."
            ) from None
        if may_hold_passwords(path):
            content = without_passwords(path, content)
        # Git may have changed the line ends as it checked the file out.
        if now and snapshot.read(path).replace(b"\r\n", b"\n") == content:
            return now
        return File(str(snapshot.git.create_blob(content)), file.executable)

    def _lfs_blob(self, pointer: Pointer, path: str, snapshot: Tree) -> str:
        data, oid = Path(self.git.path), pointer.oid
        if (common := data / "commondir").is_file():  # A linked work tree.
            data /= common.read_text().strip()
        if (kept := data / "lfs" / "objects" / oid[:2] / oid[2:4] / oid).is_file():
            with kept.open("rb") as stream:
                return store_blob(snapshot.git, stream, pointer.size)
        raise BadInput(
            f"The base's {path} is in Git LFS and not on this machine. "
            "Run `git lfs fetch origin BASE`."
        )

    def _submodules(self, stored: Tree, snapshot: Tree) -> Iterator[tuple[str, Tree]]:
        """Those that are checked out. Any other is missing from both sides."""
        for path, commit in stored.gitlinks.items():
            if (self.folder / path / ".git").exists():
                inner = Checkout(self.folder / path)
                if commit not in inner.git:
                    raise BadInput(f"The submodule {path} lacks {commit}. Run `git fetch` there.")
                yield path, inner.tree_at(inner.commit(commit), snapshot.subtree(path))
