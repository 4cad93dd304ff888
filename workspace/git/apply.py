"""Writes an accepted change into a person's folder: all of its files, or none.

New contents and copies of the old are staged in one hidden folder, then a journal is written, then
each file is swapped in by a rename. While the journal exists, `recover` undoes the swaps.
"""

import json
import os
import shutil
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from filelock import FileLock

from workspace.errors import BadInput
from workspace.git.folder import folder_cache, is_link
from workspace.git.objects import blob_id
from workspace.git.selection import APPLY_FOLDER
from workspace.paths import CaseClash, clean_path, folded, refuse_case_clashes


class FileUpdate(NamedTuple):
    path: str
    old: str | None
    """The blob id that the change was made on; None for a new file."""
    new: bytes | None
    """None deletes the file."""
    executable: bool | None = None
    """None leaves it as it is."""


class Drift(BadInput):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(
            f"Nothing was written: {', '.join(paths)} changed in the folder after the task read it."
        )
        self.paths = paths


class _Swap(NamedTuple):
    path: str
    found: str | None
    written: str | None
    new_folders: list[str]


def apply_to_folder(folder: Path | str, updates: Iterable[FileUpdate]) -> list[str]:
    """Returns the paths written or deleted. Files that already are the new ones are passed over."""
    folder = Path(folder).resolve()
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    # Deletions first, since a file may take a folder's place or a folder a file's.
    ordered = sorted(
        (update._replace(path=clean_path(update.path)) for update in updates),
        key=lambda update: update.new is not None,
    )
    with _lock(folder):
        _roll_back(folder)
        try:
            _check_paths(folder, ordered)
            swaps = _stage(folder, ordered)
            for number, swap in enumerate(swaps):
                _swap(folder, number, swap)
            (folder / APPLY_FOLDER / "journal").unlink()
        except OSError as error:
            place = error.filename2 or error.filename or folder
            raise BadInput(f"Nothing was written. {place}: {error.strerror}.") from error
        finally:
            _roll_back(folder)
    return [swap.path for swap in swaps]


def recover(folder: Path | str) -> bool:
    """Undoes a write that was cut short, but for files edited since. True if there was one."""
    folder = Path(folder).resolve()
    if not os.path.lexists(folder / APPLY_FOLDER):
        return False
    with _lock(folder):
        return _roll_back(folder)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder_cache(folder) / "apply.lock")


def _check_paths(folder: Path, updates: Sequence[FileUpdate]) -> None:
    paths = [update.path for update in updates]
    refuse_case_clashes(paths)
    if len(set(paths)) < len(paths):
        raise BadInput("The change names one file twice.")
    listings: dict[Path, tuple[set[str], dict[str, str]]] = {}
    for path in paths:
        if folded(path).split("/")[0] == APPLY_FOLDER:
            raise BadInput(f"{path} is where Playproof stages its own writes.")
        if link := _link_on_the_way(folder, path):
            raise BadInput(f"Nothing was written: {link} is a symbolic link.")
        place = folder
        for name in path.split("/"):
            if place not in listings:
                names = {entry.name for entry in place.iterdir()} if place.is_dir() else set()
                listings[place] = names, {folded(other): other for other in names}
            names, twins = listings[place]
            if name not in names and (twin := twins.get(folded(name))):
                raise CaseClash(path, (place / twin).relative_to(folder).as_posix())
            place /= name


def _link_on_the_way(folder: Path, path: str) -> str | None:
    for step in (*_parents(path), path):
        with suppress(FileNotFoundError, NotADirectoryError):
            if is_link((folder / step).lstat()):
                return step
    return None


def _parents(path: str) -> list[str]:
    """Outermost first."""
    return [str(parent) for parent in reversed(PurePosixPath(path).parents[:-1])]


def _stage(folder: Path, updates: Sequence[FileUpdate]) -> list[_Swap]:
    staging = folder / APPLY_FOLDER
    staging.mkdir()
    (staging / ".gitignore").write_text("*\n")
    deleted = {folder / update.path for update in updates if update.new is None}
    swaps: list[_Swap] = []
    drifted = []
    for path, old, new, executable in updates:
        target = folder / path
        found = _content(target)
        if _is_version(found, old) and (new is None or not _in_the_way(target, deleted)):
            new = _in_endings_of(found, old, new)
        elif _is_version(found, _id(new)):
            new = found
        else:
            drifted.append(path)
            continue
        mode = target.stat().st_mode if found is not None else None
        if new == found and (mode is None or _with_executable(mode, executable) == mode):
            continue
        if new is not None:
            staged = staging / f"{len(swaps)}.new"
            _write(staged, new)
            staged.chmod(stat.S_IMODE(_with_executable(mode or staged.stat().st_mode, executable)))
            if found is not None:
                _write(staged.with_suffix(".old"), found)
                shutil.copystat(target, staged.with_suffix(".old"))
        new_folders = [parent for parent in _parents(path) if not (folder / parent).is_dir()]
        swaps.append(_Swap(path, _id(found), _id(new), new_folders))
    if drifted:
        raise Drift(sorted(drifted))
    _write(staging / "journal.new", json.dumps(swaps).encode())
    (staging / "journal.new").replace(staging / "journal")
    return swaps


def _swap(folder: Path, number: int, swap: _Swap) -> None:
    target, staging = folder / swap.path, folder / APPLY_FOLDER
    # Looked at once more, since the person may have saved it while the others were staged.
    if _id(_content(target)) != swap.found or _link_on_the_way(folder, swap.path):
        raise Drift([swap.path])
    if swap.written is None:
        target.replace(staging / f"{number}.old")
        _remove_empty(folder, _parents(swap.path))
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        (staging / f"{number}.new").replace(target)


def _roll_back(folder: Path) -> bool:
    staging = folder / APPLY_FOLDER
    if not os.path.lexists(staging):
        return False
    journal = staging / "journal"
    try:
        if is_link(staging.lstat()):
            raise ValueError("it is a symbolic link")
        if interrupted := journal.exists():
            swaps = [_Swap(*entry) for entry in json.loads(journal.read_bytes())]
            for number, swap in reversed(list(enumerate(swaps))):
                _undo(folder, number, swap)
            journal.unlink()
    except (OSError, ValueError, TypeError) as error:
        raise BadInput(
            f"An unfinished write cannot be undone: {error}. The old files are in {staging}."
        ) from error
    for staged in staging.iterdir():
        if os.name == "nt":  # Windows does not delete a read-only file.
            staged.chmod(stat.S_IWRITE)
    shutil.rmtree(staging)
    return interrupted


def _undo(folder: Path, number: int, swap: _Swap) -> None:
    """May be cut short and run again."""
    path = clean_path(swap.path)
    target, old = folder / path, folder / APPLY_FOLDER / f"{number}.old"
    if _link_on_the_way(folder, path):
        return
    swapped = not old.with_suffix(".new").exists()
    if swapped and _id(_content(target)) == swap.written:
        if swap.found is None:
            target.unlink()
        elif old.exists() and not _in_the_way(target, set()):
            target.parent.mkdir(parents=True, exist_ok=True)
            old.replace(target)
    _remove_empty(folder, [parent for parent in _parents(path) if parent in swap.new_folders])


def _in_the_way(target: Path, deleted: set[Path]) -> bool:
    """Whether something that stays keeps a file from being written at `target`."""
    if target.is_dir():
        inside = [entry for entry in target.rglob("*") if not entry.is_dir()]
        return not inside or not deleted.issuperset(inside)
    if os.path.lexists(target):
        return not target.is_file()
    return any(parent.is_file() and parent not in deleted for parent in target.parents)


def _remove_empty(folder: Path, outermost_first: list[str]) -> None:
    for path in reversed(outermost_first):
        with suppress(OSError):
            (folder / path).rmdir()


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _id(content: bytes | None) -> str | None:
    return None if content is None else blob_id(content)


def _is_version(found: bytes | None, blob: str | None) -> bool:
    """Git may have given a checkout's text other line endings."""
    if _id(found) == blob:
        return True
    if found is None or b"\0" in found:
        return False
    return any(blob_id(_with_endings(found, ending)) == blob for ending in (b"\n", b"\r\n"))


def _in_endings_of(found: bytes | None, old: str | None, new: bytes | None) -> bytes | None:
    if found is None or new is None or blob_id(found) == old or b"\0" in new:
        return new
    return _with_endings(new, b"\r\n" if b"\r\n" in found else b"\n")


def _with_endings(text: bytes, ending: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\n", ending)


def _with_executable(mode: int, executable: bool | None) -> int:
    if executable is None or os.name == "nt" or executable == bool(mode & stat.S_IXUSR):
        return mode
    return mode | (mode & 0o444) >> 2 if executable else mode & ~0o111


def _write(file: Path, content: bytes) -> None:
    with file.open("xb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
