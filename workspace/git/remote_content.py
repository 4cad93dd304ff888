"""Between a remote's commits and the project's own, which hold real content.

On the way in, LFS pointers become their files and submodules become folders. On the way out, a
change is laid on the remote's own commit, so whatever it does not touch stays as it was.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, cast

import httpx
import pygit2

from workspace.errors import BadInput
from workspace.git import remote
from workspace.git.access import Access, is_http
from workspace.git.file_check import FileCheck
from workspace.git.lfs import Pointer, Store
from workspace.git.objects import check_size
from workspace.git.repository import Repository
from workspace.git.settings import LfsRules, sections
from workspace.git.tree import SUBMODULE_MARK, Content, File, Gitlink, Tree
from workspace.messages import say

MAX_SUBMODULES = 100
DEEPEST_SUBMODULE = 5
MAX_REVISIONS = 50
LFS_SETTINGS = (".gitattributes", ".lfsconfig")
TRAILER = "Remote-Commit"
FILLED_IN = "Fetch Git LFS files and submodules"


@dataclass
class _Tally:
    """Counts before anything is downloaded, over a repository and all its submodules."""

    sizes: list[tuple[str, int]] = field(default_factory=list)
    submodules: int = 0


@dataclass(frozen=True)
class Border:
    repository: Repository
    access: Access
    root: str
    """The game's folder. Nothing outside it is filled in."""
    _lfs: dict[tuple[str, str], "_LfsFiles"] = field(default_factory=dict, compare=False)
    """By URL and folder, for the commit that was filled in last. The next one differs little."""

    @cached_property
    def _files(self) -> FileCheck:
        return FileCheck(self.repository.git)

    def filled(self, commit: str) -> Tree:
        """The commit's whole tree, with real content in the game's folder."""
        tree = self._filled(commit, self.access, self.root, _Tally(), 0)
        if tree.id != self.repository.tree_at(commit).id:
            self._files.check(tree.id)
        return tree

    def first_revision(self, tip: str) -> str:
        tree = self.filled(tip)
        if tree.id == self.repository.tree_at(tip).id:
            return tip
        message = f"{FILLED_IN}\n\n{TRAILER}: {tip}"
        return self.repository.commit(tree, parent=tip, message=message, author="Playproof")

    def take_in(self, tip: str, taken: str, head: str) -> str:
        """The new head: a revision on `head` for each commit since `taken`, where it was last.

        The head only ever grows, so a remote whose history was rewritten adds one revision.
        """
        for commit in self._since(taken, tip):
            try:
                self._files.check(commit.tree_id)
                tree = self.filled(str(commit.id))
            except BadInput:
                if str(commit.id) == tip:
                    raise
                continue  # A later commit has mended it, and takes its changes along.
            if str(commit.tree_id) == tree.id and head in map(str, commit.parent_ids[:1]):
                head = str(commit.id)
            elif tree.id != self.repository.tree_at(head).id:
                said = commit.raw_message.decode(errors="replace").strip()
                head = self.repository.commit(
                    tree,
                    parent=head,
                    message=f"{said}\n\n{TRAILER}: {commit.id}",
                    author=commit.author.raw_name.decode(errors="replace"),
                    time=commit.commit_time,
                )
        return head

    def merged(self, tip: str, commit: str, *, is_fork: bool) -> Tree:
        """The game as it would be with a pull request's commit merged into the branch."""
        git = self.repository.git
        index = git.merge_commits(pygit2.Oid(hex=tip), pygit2.Oid(hex=commit))
        if index.conflicts is not None:
            paths = {side.path for sides in index.conflicts for side in sides if side}
            raise BadInput(f"It conflicts with its base in {min(paths)}. Merge or rebase it.")
        whole = Tree(git, str(index.write_tree(git)))
        self._files.check(whole.id)
        # The token that would fetch these may open other repositories, and the game could tell.
        if is_fork and _sources(whole) != _sources(self.repository.tree_at(tip)):
            raise BadInput(
                "A fork's change to submodules or to .lfsconfig is not fetched. "
                "Push it to a branch of this repository to have it judged."
            )
        merge = self.repository.commit(whole, parent=commit, message="Merge", author="Playproof")
        return self.filled(merge).subtree(self.root)

    def revision_of(self, commit: str, head: str) -> str:
        """The project's own revision for a commit of the remote, or else the head."""
        recent = self.repository.history(head, limit=10 * MAX_REVISIONS)
        marked = f"{TRAILER}: {commit}"
        return next((r.id for r in recent if r.id == commit or r.message.endswith(marked)), head)

    def prepare(
        self, before: Tree, after: Tree, *, onto: str, branch: str, message: str, author: str
    ) -> str:
        """A commit for the remote with the game's change, once its LFS files are uploaded."""
        whole, prefix = self.repository.tree_at(onto), f"{self.root}/" if self.root else ""
        changes = dict(_outgoing(before, after, prefix))
        # Removals first: a folder may have taken a file's place, or the other way round.
        whole = whole.with_files(dict.fromkeys(changes)).with_files(changes)
        rules, store = LfsRules(whole), Store(whole, self.access)
        pointers: dict[str, Content] = {}
        uploads: dict[Pointer, str] = {}
        for path, file in changes.items():
            # Git LFS leaves an empty file as it is.
            is_content = isinstance(file, File) and whole.size(file) and rules.cover(path)
            if is_content and not Pointer.in_file(whole, cast(File, file)):
                pointer = store.pointer_to(cast(File, file))
                pointers[path], uploads[pointer] = pointer.text, path
        tree = whole.with_files(pointers)
        if tree.id == self.repository.tree_at(onto).id:
            raise BadInput(
                say("remote-unchanged", "That would change nothing in the remote repository.")
            )
        store.upload(uploads, branch)
        return self.repository.commit(tree, parent=onto, message=message, author=author)

    def _since(self, taken: str, tip: str) -> list[pygit2.Commit]:
        commits = [self.repository.git[tip].peel(pygit2.Commit)]
        if taken and self.repository.reaches(tip, taken):
            while len(commits) < MAX_REVISIONS and (parents := commits[-1].parents):
                if self.repository.reaches(taken, str(parents[0].id)):
                    break
                commits.append(parents[0])
        return commits[::-1]

    def _filled(self, commit: str, access: Access, root: str, tally: _Tally, depth: int) -> Tree:
        whole, prefix = self.repository.tree_at(commit), f"{root}/" if root else ""
        game = whole.subtree(root)
        source = access.url, prefix
        lfs = self._lfs[source] = _lfs_files(whole, prefix, access, tally, self._lfs.get(source))
        changes: dict[str, Content] = {**lfs.files}
        modules = {
            module.get("path", "").strip("/"): module
            for (kind, _name), module in sections(whole, ".gitmodules").items()
            if kind == "submodule" and module.get("url") and module.get("update") != "none"
        }
        for name, pinned in game.gitlinks.items() if modules else ():
            if (path := prefix + name) not in modules:
                continue
            tally.submodules += 1
            if tally.submodules > MAX_SUBMODULES or depth == DEEPEST_SUBMODULE:
                raise BadInput(
                    say(
                        "remote-many-submodules",
                        "There are over {limit} submodules, or they nest more than "
                        "{deepest_submodule} deep.",
                        limit=MAX_SUBMODULES,
                        deepest_submodule=DEEPEST_SUBMODULE,
                    )
                )
            try:
                inner = access.leading_to(_submodule_url(access.url, modules[path]["url"]))
                remote.fetch_commit(self.repository, inner, pinned)
                content = self._filled(pinned, inner, "", tally, depth + 1)
            except BadInput as error:
                raise BadInput(
                    say(
                        "remote-submodule-failed",
                        "The submodule {path}: {error}",
                        path=path,
                        error=error,
                    )
                ) from None
            changes[path] = content.with_files({SUBMODULE_MARK: f"{pinned}\n".encode()})
        return whole.with_files(changes)


def _sources(whole: Tree) -> tuple[object, ...]:
    return dict(whole.gitlinks), whole.file(".gitmodules"), whole.file(".lfsconfig")


class _LfsFiles(NamedTuple):
    whole: Tree
    pointers: dict[str, Pointer]
    files: dict[str, File]


def _lfs_files(
    whole: Tree, prefix: str, access: Access, tally: _Tally, last: _LfsFiles | None
) -> _LfsFiles:
    """Looks only at what differs from the `last` tree, unless the rules do."""
    changes = whole.changes_from(last.whole) if last else []
    if last is None or any(change.path.endswith(LFS_SETTINGS) for change in changes):
        last = _LfsFiles(Tree.empty(whole.git), {}, {})
        changes = whole.changes_from(last.whole)
    rules, pointers, files = LfsRules(whole), dict(last.pointers), dict(last.files)
    new: dict[str, File] = {}
    for path, _old, file in changes:
        if pointers.pop(path, None):
            del files[path]
        is_covered = file and path.startswith(prefix) and rules.cover(path)
        if file and is_covered and (pointer := Pointer.in_file(whole, file)):
            pointers[path], new[path] = pointer, file
    tally.sizes += [(path, pointer.size) for path, pointer in pointers.items()]
    check_size(tally.sizes, "With its LFS files and submodules, the repository")
    store = Store(whole, access)
    store.download({pointers[path]: path for path in new})
    for path, file in new.items():
        files[path] = file._replace(blob=str(store.blob_of(pointers[path])))
    return _LfsFiles(whole, pointers, files)


def _outgoing(before: Tree, after: Tree, prefix: str) -> Iterator[tuple[str, Content]]:
    """Only the revert of a submodule's update changes one, and that moves its gitlink back."""
    for path, _old, new in after.changes_from(before):
        folder = before.submodule_of(path) or after.submodule_of(path)
        if folder is None:
            yield prefix + path, new
            continue
        mark = f"{folder}/{SUBMODULE_MARK}"
        if before.file(mark) == after.file(mark):
            raise BadInput(
                say(
                    "remote-in-submodule",
                    "{path} is in the submodule {folder}, which cannot be changed here.",
                    path=path,
                    folder=folder,
                )
            )
        if mark not in after or mark not in before:
            raise BadInput(
                say(
                    "remote-submodule-added",
                    "That adds or removes the submodule {folder}. Do it with git.",
                    folder=folder,
                )
            )
        yield prefix + folder, Gitlink(after.text(mark).strip())


def _submodule_url(parent: str, url: str) -> str:
    if url.startswith(("./", "../")):
        if is_http(parent):
            return str(httpx.URL(parent.rstrip("/") + "/").join(url))
        scheme = "file://" if parent.startswith("file://") else ""
        return scheme + posixpath.normpath(f"{parent.removeprefix(scheme)}/{url}")
    ssh = re.fullmatch(
        r"(?:ssh|git)://(?:[^@/]+@)?([^:/]+)(?::\d+)?/(.+)|[^@/:]+@([^:/]+):/?(.+)", url
    )
    if ssh is None:
        return url
    # Hosts serve the same path over HTTPS.
    host, path = ssh[1] or ssh[3], ssh[2] or ssh[4]
    if is_http(parent) and (home := httpx.URL(parent)).host == host:
        return f"{home.scheme}://{home.netloc.decode()}/{path}"
    return f"https://{host}/{path}"
