"""Reads a person's folder into a tree. Nothing here writes in that folder."""

import hashlib
import marshal
import os
import stat
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pygit2

from workspace.atomic_write import write_whole
from workspace.cache import DAY, cache_folder, mark_used, prune
from workspace.errors import BadInput
from workspace.git import garbage
from workspace.git.objects import CHUNK, MAX_FILES, WrongSize, check_size, loose_objects, store_blob
from workspace.git.repository import Repository
from workspace.git.selection import APPLY_FOLDER, RULE_FILES, Selection, tracked_paths
from workspace.git.tree import File, Link, Tree
from workspace.paths import MAX_PATH_DEPTH, may_hold_passwords, without_passwords
from workspace.project_file import CONFIG_FILE, PathRules

# A second edit within one tick of the file system's clock (2 s on FAT) leaves the times as they
# were. So a file is read again each time until it was read this long after its last change.
SETTLE_NS = 2_100_000_000
UNUSED_DAYS = 14
# Raise this when the choice of files changes, so that remembered choices are dropped.
_CACHE_VERSION = 2

_Stamp = tuple[int, int, int, int, int]  # size, mode, inode, modified, changed
_Known = dict[str, tuple[_Stamp | None, str, bool]]  # path: stamp, blob, executable
_Choices = dict[str, tuple[str, dict[str, bool]]]  # folder: key of its rules, {name: taken}


class HalfWritten(BadInput):
    def __init__(self, folder: str) -> None:
        super().__init__(
            f"{folder} is half written: `playproof run` was cut short while it wrote a change "
            "there. Run `playproof run` on that folder, with no request, to finish it."
        )
        self.folder = folder


def folder_cache(folder: Path | str) -> Path:
    """Where this user keeps what Playproof knows of the folder."""
    entry = cache_folder("folders") / _key(folder)
    if not mark_used(entry):
        entry.mkdir(mode=0o700, exist_ok=True)
        prune(entry.parent, UNUSED_DAYS)
    return entry


def private_snapshot(folder: Path | str, *, notice: Callable[[str], None] = lambda _: None) -> Tree:
    """In a repository of the folder's own, which keeps it for `UNUSED_DAYS`."""
    kept = folder_cache(folder)
    tree = snapshot(folder, Repository.open(kept / "repository"), notice=notice)
    (kept / "snapshots").mkdir(exist_ok=True)
    (kept / "snapshots" / tree.id).touch()
    _forget_old_snapshots(tree.git, kept)
    return tree


def snapshot(
    folder: Path | str, repository: Repository, *, notice: Callable[[str], None] = lambda _: None
) -> Tree:
    """The folder less its ignored, secret and hidden files.

    `notice` hears of symbolic links, and of `hidden` patterns that match nothing.
    """
    folder = Path(folder).resolve()
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    git = repository.git
    cache_file = Path(git.path, f"snapshot-{_CACHE_VERSION}-{_key(folder)}")
    tree, known, choices = _remembered(cache_file, git)
    settled_before = time.time_ns() - SETTLE_NS
    try:
        walk = _Walk(folder, choices, notice, os.path.normpath(git.path))
        check_size(((path, stamp[0]) for path, stamp in walk.stamps.items()), str(folder))
        stale = {
            path: stamp
            for path, stamp in walk.stamps.items()
            if path not in known or known[path][0] != stamp
        }
        blobs = _store_all(git, folder, stale)
    except OSError as error:
        raise BadInput(f"{error.filename or folder} cannot be read: {error.strerror}.") from error

    changes: dict[str, File | None] = dict.fromkeys(known.keys() - walk.stamps.keys())
    for path, stamp in stale.items():
        blob = blobs[path]
        file = File(blob, os.name != "nt" and bool(stamp[1] & stat.S_IXUSR)) if blob else None
        if path not in known or known[path][1:] != file:
            changes[path] = file
        if file:
            known[path] = (stamp if max(stamp[3:]) < settled_before else None, file[0], file[1])
    if stale or changes or walk.choices != choices:
        known = {path: entry for path, entry in known.items() if changes.get(path, True)}
        tree = tree.with_files(changes)
        write_whole(cache_file, marshal.dumps((tree.id, known, walk.choices)))
    return tree.with_files(dict.fromkeys(walk.links, Link())) if walk.links else tree


def _forget_old_snapshots(git: pygit2.Repository, kept: Path) -> None:
    done, yesterday = kept / "collected", time.time() - DAY
    if not done.exists() or done.stat().st_mtime < yesterday:
        done.touch()
        with garbage.lock_on(Path(git.path)):
            prune(kept / "snapshots", UNUSED_DAYS)
            recent = [mark.name for mark in (kept / "snapshots").glob("?" * 40)]
            held = garbage.reachable(git, recent, strict=False)
            garbage.remove_untouched(git, loose_objects(git).keys() - held, yesterday)
            garbage.remove_drafts(git, yesterday)


def _key(folder: Path | str) -> str:
    return hashlib.sha256(os.fsencode(Path(folder).resolve())).hexdigest()[:20]


def _remembered(cache_file: Path, git: pygit2.Repository) -> tuple[Tree, _Known, _Choices]:
    try:
        tree_id, known, choices = marshal.loads(cache_file.read_bytes())
        if tree_id in git:
            return Tree(git, tree_id), known, choices
    except (OSError, EOFError, ValueError, TypeError):
        pass
    return Tree.empty(git), {}, {}


def _store_all(
    git: pygit2.Repository, folder: Path, stamps: dict[str, _Stamp]
) -> dict[str, str | None]:
    # Threads pay only for large files, whose hashing runs outside Python's lock.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        large = {
            path: pool.submit(_store, git, folder / path)
            for path, stamp in stamps.items()
            if stamp[0] > CHUNK // 8
        }
        blobs = {path: _store(git, folder / path) for path in stamps if path not in large}
        return blobs | {path: job.result() for path, job in large.items()}


def _store(git: pygit2.Repository, file: Path) -> str | None:
    """None for a file that has gone since it was listed, as an editor's temporary ones do."""
    for _ in range(3):
        try:
            stream = file.open("rb")
        except FileNotFoundError:
            return None
        with stream:
            if may_hold_passwords(file.name):
                return str(git.create_blob(without_passwords(file.name, stream.read())))
            try:
                return store_blob(git, stream, os.fstat(stream.fileno()).st_size)
            except WrongSize:
                continue
    raise BadInput(f"{file} keeps changing while it is read.")


class _Walk:
    """Lists the files to take. Matching patterns costs more than a stat, so choices are reused."""

    def __init__(
        self, folder: Path, earlier: _Choices, notice: Callable[[str], None], own_folder: str
    ) -> None:
        self.stamps: dict[str, _Stamp] = {}
        self.choices: _Choices = {}
        self.links: list[str] = []
        self._left_out: list[str] = []  # A folder ends in a slash.
        self._path_rules: list[tuple[str, PathRules]] = []
        self._earlier, self._notice, self._own_folder = earlier, notice, own_folder
        self._top, rules = _outer_rules(folder)
        self._visit(str(folder), "", rules, follow_addons=True)
        for prefix, rules_there in self._path_rules:
            inner = [path[len(prefix) :] for path in self._left_out if path.startswith(prefix)]
            for pattern in rules_there.hiding_none_of(inner):
                notice(f"{prefix}{CONFIG_FILE}: `{pattern}` under `hidden` matches no file.")

    def _visit(self, place: str, prefix: str, rules: Selection, follow_addons: bool) -> None:
        if prefix.count("/") >= MAX_PATH_DEPTH:
            raise BadInput(f"{prefix} is more than {MAX_PATH_DEPTH} folders deep.")
        if len(self.stamps) > MAX_FILES:
            raise BadInput(f"The folder holds more than {MAX_FILES:,} files.")
        with os.scandir(place) as listing:
            entries = {entry.name: entry for entry in listing}
        if APPLY_FOLDER in entries and Path(place, APPLY_FOLDER, "journal").exists():
            raise HalfWritten(place)
        for name in RULE_FILES:
            if name in entries and entries[name].is_file():
                content = Path(entries[name]).read_bytes()
                rules = rules.with_rule_file(self._top + prefix, name, content)
                if name == CONFIG_FILE:
                    self._path_rules.append((prefix, PathRules.parse(content)))
        key, earlier = self._earlier.get(prefix, ("", {}))
        if key != rules.key:
            earlier = {}
        chosen: dict[str, bool] = {}
        self.choices[prefix] = (rules.key, chosen)

        for name, entry in entries.items():
            path = prefix + name
            try:
                status = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            if stat.S_ISREG(status.st_mode):
                taken = earlier.get(name)
                chosen[name] = taken = self._takes(rules, path, False) if taken is None else taken
                if taken:
                    self.stamps[path] = (
                        status.st_size,
                        status.st_mode,
                        status.st_ino,
                        status.st_mtime_ns,
                        status.st_ctime_ns,
                    )
                else:
                    self._left_out.append(path)
            elif entry.path == self._own_folder or not self._takes(rules, path, entry.is_dir()):
                self._left_out.append(f"{path}/")
            else:
                linked = is_link(status)
                if self._follows(entry, path, follow_addons) if linked else entry.is_dir():
                    inner = rules.inside(self._top + path)
                    self._visit(entry.path, f"{path}/", inner, follow_addons and not linked)

    def _takes(self, rules: Selection, path: str, is_folder: bool) -> bool:
        if not rules.sends(self._top, path, is_folder):
            return False
        if path.encode(errors="ignore").decode() != path:
            raise BadInput(f"The name of {path!r} is not UTF-8. Rename or ignore it.")
        return True

    def _follows(self, link: os.DirEntry[str], path: str, follow_addons: bool) -> bool:
        """A cloned project can link anywhere, so only what is plainly an addon is read."""
        target = Path(link.path)
        is_addon = (
            follow_addons
            and target.parent.name == "addons"
            and link.is_dir()
            and ((target / "plugin.cfg").is_file() or any(target.glob("*.gdextension")))
        )
        self._notice(
            f"{path} is a link to an addon. It is read, but never written."
            if is_addon
            else f"{path} is a symbolic link and was left out."
        )
        if not is_addon:
            self.links.append(path)
        return is_addon


def is_link(status: os.stat_result) -> bool:
    """Windows junctions too. Their tag has the bit that marks one name standing for another."""
    return stat.S_ISLNK(status.st_mode) or bool(getattr(status, "st_reparse_tag", 0) & 0x20000000)


def _outer_rules(folder: Path) -> tuple[str, Selection]:
    """The folder's path in the git checkout around it, and the rules that this sets for it."""
    alone = "", Selection(frozenset, key="alone")
    top = next((place for place in (folder, *folder.parents) if (place / ".git").exists()), None)
    if top is None:
        return alone
    data = top / ".git"
    if data.is_file():  # A linked work tree or a submodule.
        data = top / os.fsdecode(data.read_bytes()).removeprefix("gitdir:").strip()
    index = data / "index"
    status = index.stat() if index.is_file() else None
    rules = Selection(
        cache(lambda: tracked_paths(str(index))),
        key=repr((str(top), status and (status.st_mtime_ns, status.st_size, status.st_ino))),
    )
    if (exclude := data / "info" / "exclude").is_file():
        rules = rules.with_rule_file("", ".gitignore", exclude.read_bytes())
    prefix = ""
    for name in folder.relative_to(top).parts:
        for file in (top / prefix / ".gitignore", top / prefix / CONFIG_FILE):
            if file.is_file():
                rules = rules.with_rule_file(prefix, file.name, file.read_bytes())
        # A checkout that ignores the whole folder, as one of dotfiles does, has no say in it.
        if rules.ignored(prefix + name, True):
            return alone
        prefix += f"{name}/"
    return prefix, rules
