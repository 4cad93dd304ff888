"""Gets objects safely onto the disk. Flushing each as it is written would slow every edit."""

import os
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pygit2

from workspace.errors import Unavailable
from workspace.git.objects import loose_objects, loose_path, remove_file, touch

# The file system commits flushes that arrive together as one.
AT_ONCE = 16


def flush(git: pygit2.Repository, object_id: str, known: str | None = None) -> None:
    """A commit, tree or blob with all that it holds, but for what `known` holds in that place.

    `known` is of the same kind, and has been flushed before.
    """
    ids = set(_unflushed(git, object_id, known))
    loose = {one for one in ids if touch(git, one)}
    if not all(one in git for one in ids - loose):
        raise Unavailable("A power cut has taken some stored files, which must be written again.")
    files = [loose_path(git, one) for one in loose]
    flush_files([*files, *{file.parent for file in files}, *{file.parents[1] for file in files}])


def flush_files(paths: Iterable[Path]) -> None:
    """A new file is safe once it, and the folder that names it, have been flushed."""
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(_flush_file, paths))


def flush_folder(folder: Path) -> None:
    flush_files([folder.parent, folder, *folder.rglob("*")])


def survived(git: pygit2.Repository, tree: str, known: str) -> bool:
    """Whether all of a tree that was never flushed is there. If not, it can be written again."""
    with suppress(pygit2.GitError, OSError):
        if _is_whole(git, tree, known):
            return True
    # Git never writes an object whose file exists, so one that was torn would stay so.
    for file in loose_objects(git).values():
        with suppress(FileNotFoundError):
            if _is_torn(file):
                remove_file(file)
    return _is_whole(git, tree, known)


def _is_whole(git: pygit2.Repository, tree: str, known: str) -> bool:
    try:
        for object_id in _differing(git[tree], git[known]):
            git.odb.read(object_id)
    except KeyError:
        return False
    return True


def _is_torn(file: Path) -> bool:
    inflater = zlib.decompressobj()
    with file.open("rb") as stream, suppress(zlib.error):
        while chunk := stream.read(1 << 16):
            inflater.decompress(chunk)
    return not inflater.eof


def _unflushed(git: pygit2.Repository, object_id: str, known: str | None) -> Iterator[str]:
    found, before = git[object_id], git[known] if known else None
    if isinstance(found, pygit2.Commit):
        return _revisions(git, found, before)
    return _differing(found, before)


def _revisions(
    git: pygit2.Repository, commit: pygit2.Commit, known: pygit2.Object | None
) -> Iterator[str]:
    """A commit that lies in a pack was fetched or packed, and flushed then with all before it."""
    before = known.peel(pygit2.Tree) if known is not None else None
    while (known is None or commit.id != known.id) and loose_path(git, str(commit.id)).exists():
        yield str(commit.id)
        yield from _differing(commit.tree, before)
        if not commit.parents:
            return
        commit = commit.parents[0]


def _differing(found: pygit2.Object, known: pygit2.Object | None) -> Iterator[str]:
    if known is not None and known.id == found.id:
        return
    yield str(found.id)
    if isinstance(found, pygit2.Tree):
        earlier = known if isinstance(known, pygit2.Tree) else ()
        before = {entry.raw_name: entry for entry in earlier}
        for entry in found:
            if entry.filemode != pygit2.enums.FileMode.COMMIT:
                yield from _differing(entry, before.get(entry.raw_name))


def _flush_file(path: Path) -> None:
    on_windows = os.name == "nt"
    if on_windows and path.is_dir():
        return
    if on_windows:
        path.chmod(0o600)  # It flushes only a file that is open for writing.
    with suppress(FileNotFoundError):  # It has just been packed.
        descriptor = os.open(path, os.O_RDWR if on_windows else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
