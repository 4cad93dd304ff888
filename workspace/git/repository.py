"""A bare repository that Playproof keeps: commits, history and merges, with no work tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import pygit2
from filelock import FileLock
from pygit2.enums import ObjectType, Option, RepositoryOpenFlag

from workspace.errors import BadInput
from workspace.git.durability import flush_files
from workspace.git.tree import Tree
from workspace.messages import say

# zlib's checksum already finds a damaged object; hashing it again makes each read far slower.
pygit2.option(Option.ENABLE_STRICT_HASH_VERIFICATION, False)


class Conflict(BadInput):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"Both sides changed the same part of {', '.join(paths)}.")
        self.paths = paths

    def __reduce__(self) -> tuple[type, tuple[list[str]]]:
        return type(self), (self.paths,)


@dataclass(frozen=True)
class Revision:
    id: str
    message: str
    author: str
    time: datetime
    parent: str | None

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


@dataclass(frozen=True)
class Repository:
    git: pygit2.Repository

    @classmethod
    def open(cls, path: Path | str) -> "Repository":
        """Creates the repository if there is none."""
        path = Path(path)
        ready = path / "playproof-ready"
        if not ready.exists():
            path.mkdir(parents=True, exist_ok=True)
            with _lock(path):
                if not ready.exists():
                    for stale in path.glob("[cH]*.lock"):  # config.lock, HEAD.lock
                        stale.unlink()
                    pygit2.init_repository(path, bare=True, initial_head="main")
                    ready.touch()
        return cls(pygit2.Repository(str(path), RepositoryOpenFlag.NO_SEARCH))

    def tree(self, tree_id: str) -> Tree:
        return Tree(self.git, tree_id)

    def tree_at(self, commit: str, root: str = "") -> Tree:
        return self.tree(str(self._commit(commit).tree_id)).subtree(root)

    def commit(
        self,
        tree: Tree,
        *,
        parent: str | None,
        root: str = "",
        message: str,
        author: str,
        time: int = -1,
    ) -> str:
        """The game's `tree` takes the place of `root`; the rest of the parent is kept.

        `time` is in seconds since 1970, if it is not now.
        """
        if root:
            whole = self.tree_at(parent) if parent else Tree.empty(self.git)
            tree = whole.with_files({root: tree})
        name = re.sub(r"[<>\x00-\x1f]", "", author).strip(" .,:;\"'\\") or "Playproof"
        signature = pygit2.Signature(name, "noreply@playproof.invalid", time)
        message = message.replace("\0", "").encode(errors="replace").decode()
        parents: list[str | pygit2.Oid] = [parent] if parent else []
        # libgit2's `create_commit` returns an id even when a full disk kept it from writing.
        text = self.git.create_commit_string(signature, signature, message, tree.id, parents)
        return str(self.git.write(ObjectType.COMMIT, str(text).encode()))

    def set_ref(self, name: str, commit: str) -> None:
        """`name` is a full one, such as refs/heads/main."""
        if not pygit2.reference_is_valid_name(name):
            raise ValueError(f"{name} is not a valid reference.")
        with _lock(Path(self.git.path)):
            # Our lock dies with its process. Git's does not, and would block this ref for ever.
            Path(self.git.path, f"{name}.lock").unlink(missing_ok=True)
            self.git.references.create(name, commit, force=True)
            flush_files([file := Path(self.git.path, name), file.parent])

    def drop_refs(self, prefix: str, before: float) -> None:
        """Those whose commit was made before that time."""
        with _lock(Path(self.git.path)):
            for ref in list(self.git.references.iterator()):
                if ref.name.startswith(prefix) and ref.peel(pygit2.Commit).commit_time < before:
                    ref.delete()

    def history(
        self, commit: str, root: str = "", offset: int = 0, limit: int = 50
    ) -> list[Revision]:
        """The commits that changed `root`, newest first, along first parents."""
        return [
            Revision(
                id=str(found.id),
                message=found.raw_message.decode(errors="replace").strip(),
                author=found.author.raw_name.decode(errors="replace"),
                time=datetime.fromtimestamp(min(max(found.commit_time, 0), 1 << 33), UTC),
                parent=str(found.parent_ids[0]) if found.parent_ids else None,
            )
            for found in islice(self._touching(commit, root), offset, offset + limit)
        ]

    def resolve(self, revision: str, head: str) -> str:
        """Only `head` and its ancestors: candidates and people's snapshots share the repository."""
        if re.fullmatch(r"[0-9a-fA-F]{4,40}", revision):
            try:
                found = self.git.get(revision)
            except ValueError:
                raise BadInput(
                    say(
                        "revision-ambiguous",
                        "{revision} could mean several revisions. Give more.",
                        revision=revision,
                    )
                ) from None
            if found is not None and self.reaches(head, str(found.id)):
                return str(found.id)
        raise BadInput(
            say(
                "revision-unknown",
                "This project has no revision {revision}.",
                revision=repr(revision[:60]),
            )
        )

    def reaches(self, head: str, commit: str) -> bool:
        """Whether `commit` is `head` or one of its ancestors."""
        known = re.fullmatch("[0-9a-f]{40}", commit) and self.git.get(commit)
        return isinstance(known, pygit2.Commit) and (
            commit == head or self.git.descendant_of(head, commit)
        )

    def _commit(self, commit: str) -> pygit2.Commit:
        return self.git[commit].peel(pygit2.Commit)

    def _touching(self, head: str, root: str) -> Iterator[pygit2.Commit]:
        commit = self._commit(head)
        while commit.parent_ids:
            parent = str(commit.parent_ids[0])
            if not root or self.tree_at(str(commit.id), root) != self.tree_at(parent, root):
                yield commit
            commit = self._commit(parent)
        if not root or root in commit.tree:
            yield commit


def _lock(repository: Path) -> FileLock:
    return FileLock(repository / "playproof.lock")


def merge(base: Tree, ours: Tree, theirs: Tree) -> Tree:
    """Both sides' changes to `base`. To revert a commit: merge(its tree, head, its parent's)."""
    if base.id in (ours.id, theirs.id):
        return theirs if base.id == ours.id else ours
    # Following a rename would write to a path that no plan named.
    index = ours.git.merge_trees(base.id, ours.id, theirs.id, flags=pygit2.enums.MergeFlag(0))
    if index.conflicts is not None:
        raise Conflict(sorted({side.path for sides in index.conflicts for side in sides if side}))
    return Tree(ours.git, str(index.write_tree(ours.git)))
