"""Imports a branch, with its history, from a git URL."""

import os
import re

import httpx
import pygit2

from sandbox.errors import BadInput
from sandbox.git.objects import MAX_FILES, MAX_PROJECT_BYTES, check_size
from sandbox.git.relay import Relay
from sandbox.git.repository import Repository
from sandbox.git.tree import FILE_MODES
from sandbox.paths import MAX_PATH_DEPTH, is_git_name, refuse_case_clashes

MAX_FETCH_SECONDS = 30 * 60


def without_credentials(url: str) -> str:
    """The URL as it may be stored and shown."""
    return re.sub(r"[?#].*", "", re.sub(r"(?s)^(\w+://)?.*@", r"\1", url.strip()))


def fetch(
    repository: Repository,
    url: str,
    *,
    branch: str | None = None,
    allow_local: bool,
    seconds: float = MAX_FETCH_SECONDS,
    max_bytes: int = MAX_PROJECT_BYTES,
) -> str:
    """The commit at the tip of a branch or tag; by default, of the remote's main branch.

    `allow_local` opens the server's own files and private network, so it is for administrators.
    """
    url = url.strip()
    if re.match(r"(?i)https?://", url):
        with Relay(_parsed(url), allow_local, seconds, max_bytes).running() as relay:
            try:
                commit = _fetch(repository.git, relay.url, branch)
            except BadInput:
                if relay.failure:
                    raise relay.failure from None
                raise
    elif re.match(r"(?!file:)[\w+]+://|[^/\\]+@", url):
        raise BadInput("Give the repository's https:// address: SSH and git:// are not supported.")
    elif not allow_local:
        raise BadInput("Give the repository's https:// address, not a path on the server.")
    # Path.is_dir would raise on a name that is too long.
    elif not url.startswith("file://") and not os.path.isdir(url):  # noqa: PTH112
        raise BadInput("That is neither an https:// address nor a folder on the server.")
    else:
        commit = _fetch(repository.git, url, branch)
    _check_files(repository.git, commit.tree)
    return str(commit.id)


def _parsed(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
        # A password with / ? or # in it is read as a host, which messages would then name.
        if parsed.host and "@" not in re.sub(r"^\w+://[^/?#]*", "", url).partition("/@")[0]:
            return parsed
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise BadInput("The git URL is not valid. Percent-encode / ? and # in a password.")


def _fetch(git: pygit2.Repository, url: str, branch: str | None) -> pygit2.Commit:
    try:
        remote = git.remotes.create_anonymous(url)
        heads = {str(head.name): head.oid for head in remote.list_heads()}
        name = _choose(list(heads), branch)
        # With no destination, none of the remote's names lands among our own refs.
        remote.fetch([name])
        return git[heads[name]].peel(pygit2.Commit)
    except (pygit2.GitError, OSError, KeyError, ValueError) as error:
        cause = str(error).replace(url, "the URL")
        raise BadInput(f"The repository could not be fetched: {cause}.") from None


def _choose(names: list[str], branch: str | None) -> str:
    branches = [name for name in names if name.startswith("refs/heads/")]
    if branch:
        wanted = [f"refs/heads/{branch}", f"refs/tags/{branch}"]
    else:
        wanted = ["HEAD", "refs/heads/main", "refs/heads/master", *branches]
    if found := next((name for name in wanted if name in names), None):
        return found
    if not branches:
        raise BadInput("The repository has no commits yet.")
    listed = ", ".join(name.removeprefix("refs/heads/") for name in branches[:20])
    raise BadInput(f"The repository has no branch or tag {branch!r}. Its branches: {listed}.")


def _check_files(git: pygit2.Repository, root: pygit2.Tree) -> None:
    """A few kilobytes of trees that repeat one another can stand for billions of files."""
    sizes: dict[str, int] = {}
    folders = [("", root)]
    for prefix, folder in folders:
        if len(folders) + len(sizes) > 2 * MAX_FILES or prefix.count("/") >= MAX_PATH_DEPTH:
            raise BadInput("The repository holds too many files, or folders nested too deep.")
        for entry in folder:
            name = (entry.raw_name or b"").decode(errors="replace")
            unfit = name in (".", "..") or re.search(r"[/\\\ufffd]", name) or is_git_name(name)
            if unfit:
                raise BadInput(f"The repository holds {prefix + name!r}, which is not a safe name.")
            if isinstance(entry, pygit2.Tree):
                folders.append((f"{prefix}{name}/", entry))
            elif entry.filemode in FILE_MODES:
                sizes[prefix + name] = git.odb.read_header(entry.id)[1]
    check_size(sizes.items(), "The repository")
    refuse_case_clashes(sizes)
