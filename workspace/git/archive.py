"""Projects in and out as zip files, a chunk at a time."""

import io
import re
import shutil
import stat
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import IO, Any, cast
from zipfile import ZipFile, ZipInfo

import pygit2

from workspace.errors import BadInput
from workspace.git.objects import CHUNK, WrongSize, check_size, is_binary, store_blob
from workspace.git.repository import Repository
from workspace.git.selection import RULE_FILES, Selection, is_never_taken, tracked_paths
from workspace.git.tree import File, Tree
from workspace.messages import say
from workspace.paths import MAX_PATH_DEPTH, clean_path, refuse_case_clashes

# Uncompressed art and sound can shrink a hundredfold, so the ratio counts only for large totals.
MAX_RATIO = 100
RATIO_FREE_BYTES = 256 << 20
MAX_LISTING_BYTES = 128 << 20
_ENCRYPTED = 0x1
_SAYS_UTF8 = 0x800


def import_zip(repository: Repository, file: IO[bytes] | Path | str) -> Tree:
    try:
        _check_listing(file)
        # Latin-1 keeps a name's bytes as they are, for `_decode_names`.
        with ZipFile(file, metadata_encoding="latin-1") as archive:
            chosen = _chosen(archive)
            files = {path: _store(repository.git, archive, info) for path, info in chosen.items()}
    except (zipfile.BadZipFile, zlib.error, EOFError, WrongSize, ValueError) as error:
        raise BadInput(
            say(
                "zip-damaged",
                "The file is not a zip, or is damaged or cut off ({error}).",
                error=error,
            )
        ) from error
    except NotImplementedError as error:
        raise BadInput(
            say("zip-feature", "The zip uses a feature that cannot be read: {error}.", error=error)
        ) from error
    return Tree.empty(repository.git).with_files(files)


def _check_listing(file: IO[bytes] | Path | str) -> None:
    """ZipFile loads the whole list of files at once, and has no public way to ask its size."""
    if isinstance(file, Path | str):
        with Path(file).open("rb") as stream:
            return _check_listing(stream)
    end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    if end and end[zipfile._ECD_SIZE] > MAX_LISTING_BYTES:  # type: ignore[attr-defined]
        raise BadInput(
            say(
                "zip-too-many-files",
                "The zip lists too many files. Leave out node_modules and other caches.",
            )
        )
    return None


def _decode_names(archive: ZipFile) -> set[ZipInfo]:
    """macOS and Linux write UTF-8 without saying so. Returns the entries in other encodings."""
    unreadable = set()
    for info in archive.infolist():
        # From Python 3.12 on, a name that differs was taken from the entry's Unicode field.
        as_stored = info.filename.replace("\\", "/") == info.orig_filename.replace("\\", "/")
        if as_stored and not info.flag_bits & _SAYS_UTF8:
            try:
                info.filename = info.filename.encode("latin-1").decode()
            except UnicodeDecodeError:
                unreadable.add(info)
    return unreadable


def _chosen(archive: ZipFile) -> dict[str, ZipInfo]:
    unreadable = _decode_names(archive)
    infos = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    if any(info.flag_bits & _ENCRYPTED for info in infos):
        raise BadInput(say("zip-encrypted", "The zip is encrypted. Make one without a password."))
    if any(info.header_offset < 0 for info in infos):
        raise zipfile.BadZipFile("its start is missing")
    entries: dict[str, ZipInfo] = {}
    git_index: dict[str, ZipInfo] = {}
    for info in infos:
        name = info.filename
        parts = [part for part in name.replace("\\", "/").split("/") if part != "."]
        path = "/".join(parts)
        if ".." in parts or re.match("/|[A-Za-z]:", path):
            raise BadInput(
                say(
                    "zip-escapes",
                    "The zip holds {name}, which leads outside its folder.",
                    name=repr(name),
                )
            )
        if parts[-2:] == [".git", "index"]:
            git_index[path.removesuffix(".git/index")] = info
        if not any(map(is_never_taken, parts)):
            if path in entries:
                raise BadInput(say("zip-duplicate", "The zip holds {path} twice.", path=path))
            entries[path] = info

    # `git archive`, GitHub and Playproof sign a zip with an id. It holds tracked files only.
    if not re.fullmatch(rb"[0-9a-f]{40}", archive.comment):
        entries = _not_ignored(archive, entries, git_index)
    if not entries:
        raise BadInput(say("zip-empty", "The zip holds no project files."))
    entries = _unwrapped(entries)
    check_size(((path, info.file_size) for path, info in entries.items()), "The zip")
    packed = min(sum(info.compress_size for info in entries.values()), archive.start_dir)
    if sum(info.file_size for info in entries.values()) > max(RATIO_FREE_BYTES, packed * MAX_RATIO):
        raise BadInput(
            say(
                "zip-bomb",
                "The zip unpacks to over {limit} times its size, like a zip bomb.",
                limit=MAX_RATIO,
            )
        )
    for path, info in entries.items():
        if info in unreadable and not path.isascii():
            name = path.encode("latin-1").decode(errors="replace")
            raise BadInput(
                say(
                    "zip-name-encoding",
                    "The zip does not say how the name {name} is encoded. Make it again with "
                    "UTF-8 names (in 7-Zip, give the parameter cu=on).",
                    name=name,
                )
            )
        if stat.S_ISLNK(info.external_attr >> 16):
            raise BadInput(
                say(
                    "zip-link",
                    "{path} is a symbolic link. Zip the files that it points to instead.",
                    path=path,
                )
            )
    entries = {clean_path(path): info for path, info in entries.items()}
    refuse_case_clashes(entries)
    return entries


def _open(archive: ZipFile, info: ZipInfo) -> IO[bytes]:
    # Python bounds what one read unpacks only for these two methods.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadInput(
            say(
                "zip-method",
                "{filename} is packed with Deflate64, BZip2, LZMA or the like. Make the "
                "zip again with the usual method, Deflate.",
                filename=info.filename,
            )
        )
    return archive.open(info)


def _start_of(archive: ZipFile, info: ZipInfo) -> bytes:
    with _open(archive, info) as stream:
        return stream.read(CHUNK + 1)


def _store(git: pygit2.Repository, archive: ZipFile, info: ZipInfo) -> File:
    with _open(archive, info) as stream:
        blob = store_blob(git, stream, info.file_size)
    return File(blob, bool(info.external_attr >> 16 & stat.S_IXUSR))


def _not_ignored(
    archive: ZipFile, entries: dict[str, ZipInfo], git_index: dict[str, ZipInfo]
) -> dict[str, ZipInfo]:
    @cache
    def tracked() -> set[str]:
        paths: set[str] = set()
        for prefix, info in git_index.items():
            if info.file_size > MAX_LISTING_BYTES:
                raise BadInput(
                    say(
                        "zip-index-too-large",
                        "{prefix}.git/index lists too many files.",
                        prefix=prefix,
                    )
                )
            with tempfile.TemporaryDirectory() as scratch, _open(archive, info) as stream:
                with Path(scratch, "index").open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
                paths |= {prefix + path for path in tracked_paths(copy.name)}
        return paths

    @cache
    def rules_in(folder: str) -> Selection | None:
        rules = Selection(tracked)
        if folder:
            outer = rules_in(folder.rpartition("/")[0])
            if outer is None or not outer.takes(folder, True):
                return None
            rules = outer.inside(folder)
        prefix = f"{folder}/" if folder else ""
        for name in RULE_FILES:
            if prefix + name in entries:
                content = _start_of(archive, entries[prefix + name])
                rules = rules.with_rule_file(prefix, name, content)
        return rules

    for path in entries:
        if path.count("/") > MAX_PATH_DEPTH:
            raise BadInput(
                say(
                    "zip-too-deep",
                    "{path}... is more than {limit} folders deep.",
                    path=path[:80],
                    limit=MAX_PATH_DEPTH,
                )
            )
    return {
        path: info
        for path, info in entries.items()
        if (rules := rules_in(path.rpartition("/")[0])) and rules.takes(path, False)
    }


def _unwrapped(entries: dict[str, ZipInfo]) -> dict[str, ZipInfo]:
    folders = (path.split("/")[:-1] for path in entries)
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    length = sum(len(names[0]) + 1 for names in shared)
    return {path[length:]: info for path, info in entries.items()}


class _Pipe(io.RawIOBase):
    """Holds what ZipFile writes until it is sent on."""

    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: Any) -> int:
        self.held += data
        return len(memoryview(data))

    def take(self) -> bytes:
        taken, self.held = bytes(self.held), bytearray()
        return taken


def zip_chunks(tree: Tree, folder_name: str) -> Iterator[bytes]:
    folder = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", folder_name).strip(". ")
    pipe = _Pipe()
    with ZipFile(cast(IO[bytes], pipe), "w") as archive:
        archive.comment = tree.id.encode()
        for path, file in tree.files.items():
            content = memoryview(cast(bytes, tree.git[file.blob]))
            info = ZipInfo(f"{folder}/{path}" if folder else path, time.localtime()[:6])
            info.file_size = len(content)
            info.create_system = 3  # Unix, without which the mode is not read.
            info.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
            # Assets are mostly compressed already, and a second try is slow.
            if not is_binary(content):
                info.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(info, "w") as entry:
                for start in range(0, len(content), CHUNK):
                    entry.write(content[start : start + CHUNK])
                    if len(pipe.held) >= CHUNK // 4:
                        yield pipe.take()
    yield pipe.take()
