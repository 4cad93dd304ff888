"""Removes the objects that nothing holds, and packs a project's history, while it is in use.

Whoever starts to use an object that nothing holds touches its file first, as libgit2 does when it
is asked to write one that exists. Packs hold history, which never shrinks, and what was fetched.
"""

import struct
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pygit2
from filelock import FileLock
from pygit2.enums import FileMode, ObjectType

from workspace.git.durability import flush_files
from workspace.git.objects import loose_objects, loose_path, remove_file

LEAST_PACKED = 500
MAX_SMALL_PACKS = 20
# Large files are assets, which are compressed already, and would only cost memory.
LARGEST_PACKED = 1 << 20
SMALL_PACK = 32 << 20
LEAST_FREED = 0.1
"""Of the size of the packs that have to be written anew for it."""


def lock_on(repository: Path) -> FileLock:
    """Whoever moves or removes objects holds it, and so does whoever copies them."""
    return FileLock(repository / "collecting.lock")


def reachable(
    git: pygit2.Repository, roots: Iterable[str], known: Collection[str] = (), *, strict: bool
) -> set[str]:
    """All that `roots` hold and `known` lacks. Unless `strict`, what is missing holds nothing."""
    found: set[str] = set()
    waiting = list(roots)
    while waiting:
        if (object_id := waiting.pop()) in found or object_id in known:
            continue
        found.add(object_id)
        lost = not strict and object_id not in git
        if lost or git.odb.read_header(object_id)[0] == ObjectType.BLOB:
            continue
        if isinstance(holder := git[object_id], pygit2.Commit):
            waiting += map(str, [holder.tree_id, *holder.parent_ids])
        elif isinstance(holder, pygit2.Tree):
            for entry in holder:
                if entry.filemode == FileMode.TREE:
                    waiting.append(str(entry.id))
                elif entry.filemode != FileMode.COMMIT:
                    found.add(str(entry.id))
    return found


def remove_untouched(git: pygit2.Repository, ids: Iterable[str], since: float) -> None:
    """A writer touches a file before it is moved aside, or else misses it and writes it anew."""
    for object_id in ids:
        file = loose_path(git, object_id)
        if file.stat().st_mtime < since:
            aside = file.replace(file.with_name(f"tmp_aside_{object_id}"))
            if aside.stat().st_mtime < since:
                remove_file(aside)
            else:
                aside.replace(file)


def remove_drafts(git: pygit2.Repository, since: float) -> None:
    """What a process that was killed had half written."""
    objects = Path(git.path, "objects")
    for file in [*objects.rglob("tmp_*"), *objects.glob("tmp_*/*"), *objects.glob("pack/pack_*")]:
        with suppress(FileNotFoundError):
            if file.is_file() and file.stat().st_mtime < since:
                remove_file(file)


def packed_objects(git: pygit2.Repository) -> dict[Path, set[str]]:
    """By the index of their pack."""
    indexes = Path(git.path, "objects", "pack").glob("pack-*.idx")
    return {one: set(_ids_in(one)) for one in indexes if one.with_suffix(".pack").exists()}


def remove_packed(git: pygit2.Repository, ids: set[str], since: float) -> None:
    """Writes their packs anew without them, if that gives enough back. No fetch may be running.

    It is all of them or none, since a fetch takes a commit that is here to be here whole.
    """
    packs = {index: held for index, held in packed_objects(git).items() if held & ids}
    files = [index.with_suffix(".pack").stat() for index in packs]
    if not packs or any(file.st_mtime >= since for file in files):
        return
    held = set().union(*packs.values())
    freed = sum(git.odb.read_header(object_id)[1] for object_id in held & ids)
    if freed >= LEAST_FREED * sum(file.st_size for file in files):
        _replace(git, held - ids, list(packs), [])


def pack(git: pygit2.Repository, history: Collection[str]) -> None:
    """Each fetch leaves a pack, and every pack slows every look-up, so small ones are joined."""
    folder = Path(git.path, "objects", "pack")
    loose = {
        object_id: file
        for object_id, file in loose_objects(git).items()
        if object_id in history and file.stat().st_size < LARGEST_PACKED
    }
    small = [
        index
        for index in folder.glob("pack-*.idx")
        if (data := index.with_suffix(".pack")).exists() and data.stat().st_size < SMALL_PACK
    ]
    joined = small if len(small) > MAX_SMALL_PACKS else []
    if len(loose) >= LEAST_PACKED or joined:
        _replace(git, set(loose).union(*map(_ids_in, joined)), joined, list(loose.values()))


def _replace(git: pygit2.Repository, ids: set[str], indexes: list[Path], loose: list[Path]) -> None:
    """Puts one pack of `ids` in the place of these packs and files."""
    new = _write_pack(git, ids) if ids else None
    old = [file for index in indexes if index != new for file in _files_of(index)]
    for file in [*loose, *old]:
        with suppress(PermissionError):  # Windows keeps a file that somebody is reading.
            remove_file(file)


def _write_pack(git: pygit2.Repository, ids: set[str]) -> Path:
    folder, builder = Path(git.path, "objects", "pack"), pygit2.PackBuilder(git)
    for object_id in ids:
        builder.add(pygit2.Oid(hex=object_id))
    with TemporaryDirectory(prefix="tmp_", dir=folder.parent) as draft:
        builder.write(draft)
        [index] = Path(draft).glob("*.idx")
        flush_files([index, data := index.with_suffix(".pack")])
        for file in (data, index):  # A pack is found by its index, so that comes last.
            file.replace(folder / file.name)
    flush_files([folder])
    return folder / index.name


def _files_of(index: Path) -> list[Path]:
    return [index, index.with_suffix(".pack")]


def _ids_in(index: Path) -> list[str]:
    """Version 2 of the format: a header, 256 running counts, then the ids."""
    content, start = index.read_bytes(), 8 + 256 * 4
    [count] = struct.unpack_from(">I", content, start - 4)
    return [content[at : at + 20].hex() for at in range(start, start + 20 * count, 20)]
