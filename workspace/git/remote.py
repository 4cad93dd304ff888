"""Fetches from a git URL, and pushes to one."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import pygit2

from workspace.errors import BadInput
from workspace.git.access import Access, is_http
from workspace.git.durability import flush_files
from workspace.git.file_check import FileCheck
from workspace.git.objects import MAX_PROJECT_BYTES
from workspace.git.relay import Relay
from workspace.git.repository import Repository
from workspace.messages import say

MAX_SECONDS = 30 * 60
FETCHED = "refs/fetched/"
NO_COMMIT = "0" * 40


class Tip(NamedTuple):
    commit: str
    ref: str


class Rejected(BadInput):
    """The branch has moved, or the host's rules bar the push."""


def fetch(
    repository: Repository,
    access: Access,
    branch: str | None = None,
    *,
    known: str = "",
    seconds: float = MAX_SECONDS,
    max_bytes: int = MAX_PROJECT_BYTES,
) -> Tip:
    """The tip of a branch or tag; by default, of the remote's main branch."""
    with _connected(repository, access, "fetched", seconds, max_bytes) as remote:
        heads = {str(head.name): head for head in remote.list_heads()}
        name = _choose(list(heads), branch)
        ref = heads[name].symref_target or name
        if str(heads[name].oid) == known:
            return Tip(known, ref)
        # With no destination, none of the remote's names lands among our own refs.
        remote.fetch([name])
        commit = repository.git[heads[name].oid].peel(pygit2.Commit)
    FileCheck(repository.git).check(commit.tree_id)
    # The next fetch tells the host what our refs hold, and so gets only what is new.
    repository.set_ref(f"{FETCHED}tip", str(commit.id))
    return Tip(str(commit.id), ref)


def fetch_commit(repository: Repository, access: Access, commit: str, ref: str = "") -> None:
    """Not every host gives a commit by its id. Those that do not are asked for everything.

    `ref` is one that is known to lead to it.
    """
    git = repository.git
    if commit not in git:
        with _connected(repository, access, "fetched") as remote:
            with suppress(pygit2.GitError, KeyError, ValueError):
                remote.fetch([ref or commit])
            if commit not in git:
                names = [str(head.name) for head in remote.list_heads()]
                remote.fetch([n for n in names if re.fullmatch(r"refs/(heads|tags)/[^^]+", n)])
    if not isinstance(found := git.get(commit), pygit2.Commit):
        raise BadInput(
            say(
                "git-no-commit",
                "Its repository has no commit {commit}. Was that pushed?",
                commit=commit[:8],
            )
        )
    FileCheck(git).check(found.tree_id)
    repository.set_ref(f"{FETCHED}submodules/{commit}", commit)


def push(repository: Repository, access: Access, commit: str, branch: str, expected: str) -> None:
    """Never forced, and only if the branch is at `expected`, or at NO_COMMIT for a new one."""
    watcher = _PushWatcher(access, {expected, commit})
    with _connected(repository, access, "pushed to") as remote:
        try:
            remote.push([f"{commit}:refs/heads/{branch}"], watcher)
        except pygit2.GitError as error:
            # libgit2's own check for a fast-forward has no error code in pygit2.
            if re.search("fastforward|not present locally", str(error)):
                raise Rejected(
                    say("git-branch-moved", "{branch} has moved.", branch=branch)
                ) from None
            raise


class _PushWatcher(pygit2.RemoteCallbacks):
    def __init__(self, access: Access, expected: set[str]) -> None:
        super().__init__()
        self._access, self._expected, self._said = access, expected, ""

    def push_negotiation(self, updates: list[Any]) -> None:
        """A branch that was wound back would take the push, and get its dropped commits again."""
        if any(str(update.src) not in self._expected for update in updates):
            raise Rejected(say("git-tip-moved", "The branch has moved."))

    def sideband_progress(self, string: str) -> None:
        self._said = (self._said + string)[:10_000]

    def push_update_reference(self, refname: str, message: str | None) -> None:
        if message:
            why = self._access.redacted(f"{message}. {self._said}")
            raise Rejected(say("git-push-refused", "The git host refused the push: {why}", why=why))


@contextmanager
def _connected(
    repository: Repository,
    access: Access,
    verb: str,
    seconds: float = MAX_SECONDS,
    max_bytes: int = MAX_PROJECT_BYTES,
) -> Iterator[pygit2.Remote]:
    """One at a time for a repository: the caller sees to that."""
    Path(repository.git.path, "FETCH_HEAD.lock").unlink(missing_ok=True)  # Left by a kill.
    packs = Path(repository.git.path, "objects", "pack")
    earlier = set(packs.iterdir())
    with _address(access, seconds, max_bytes) as url:
        try:
            yield repository.git.remotes.create_anonymous(url)
        except (pygit2.GitError, OSError, KeyError, ValueError) as error:
            cause = access.redacted(str(error).replace(url, "the URL"))
            raise BadInput(
                say(
                    "git-transfer-failed",
                    "The repository could not be {verb}: {cause}.",
                    verb=verb,
                    cause=cause,
                )
            ) from None
    if fetched := set(packs.iterdir()) - earlier:
        flush_files([*fetched, packs])


@contextmanager
def _address(access: Access, seconds: float, max_bytes: int) -> Iterator[str]:
    url = access.url
    if is_http(url):
        with Relay(access, seconds, max_bytes).running() as relay:
            try:
                yield relay.url
            except BadInput:
                if relay.failure:
                    raise relay.failure from None
                raise
    elif re.match(r"(?!file:)[\w+]+://|[^/\\]+@", url):
        raise BadInput(
            say(
                "git-needs-https",
                "Give the repository's https:// address: SSH and git:// are not supported.",
            )
        )
    elif not access.trusted:
        raise BadInput(
            say(
                "git-local-path",
                "Give the repository's https:// address, not a path on the server.",
            )
        )
    # Path.is_dir would raise on a name that is too long.
    elif not url.startswith("file://") and not os.path.isdir(url):  # noqa: PTH112
        raise BadInput(
            say("git-no-address", "That is neither an https:// address nor a folder on the server.")
        )
    else:
        yield url


def _choose(names: list[str], branch: str | None) -> str:
    branches = [name for name in names if name.startswith("refs/heads/")]
    if branch:
        wanted = [f"refs/heads/{branch}", f"refs/tags/{branch}"]
    else:
        wanted = ["HEAD", "refs/heads/main", "refs/heads/master", *branches]
    if found := next((name for name in wanted if name in names), None):
        return found
    if not branches:
        raise BadInput(say("git-empty", "The repository has no commits yet."))
    listed = ", ".join(name.removeprefix("refs/heads/") for name in branches[:20])
    raise BadInput(
        say(
            "git-no-branch",
            "The repository has no branch or tag {branch}. Its branches: {listed}.",
            branch=repr(branch),
            listed=listed,
        )
    )
