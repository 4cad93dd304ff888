"""Godot and its export templates on the host, official or an administrator's. None is run here."""

import hashlib
import os
import shutil
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from filelock import FileLock

from sandbox.isolation.toolchain import Progress
from workspace.cache import cache_folder, mark_used, prune
from workspace.errors import BadInput

RELEASES = "https://github.com/godotengine/godot-builds/releases/download"
CHECKSUMS = "SHA512-SUMS.txt"
LARGEST = 1 << 30
LARGEST_TEMPLATES = 3 << 30
BUILDS = "godot-builds"
UNUSED_DAYS = 60


def named_by_administrator(version: str) -> Path | None:
    entries = os.environ.get("PLAYPROOF_GODOT_BINARIES", "").split(",")
    paths = {name.strip(): path.strip() for name, _, path in (e.partition("=") for e in entries)}
    return Path(paths[version]) if paths.get(version) else None


def identity(binary: Path) -> str:
    status = binary.stat()
    # A release never changes, and its file's time says when it was last used.
    changed = 0 if binary.parent == cache_folder(BUILDS) else int(status.st_mtime)
    return f"{binary.name}-{status.st_size}-{changed}"


def official(version: str, architecture: str, progress: Progress) -> Path:
    """Downloaded once for each user. Raises BadInput with the reason."""
    binary = cache_folder(BUILDS) / f"Godot_v{_release(version)}_linux.{architecture}"
    with FileLock(f"{binary}.lock"):
        if not mark_used(binary):
            source = _source(version)
            progress(f"Downloading Godot {version}. This happens once.")
            _fetch(source, f"{binary.name}.zip", {binary.name: binary}, binary.name, LARGEST)
    prune(binary.parent, UNUSED_DAYS)
    return binary


def template(version: str, name: str, kept: Sequence[str], progress: Progress) -> Path:
    """One export template. All come in one archive, of which those in `kept` are kept."""
    stem = cache_folder(BUILDS) / f"Godot_v{_release(version)}_export_templates"
    files = {f"templates/{one}": Path(f"{stem}_{one}") for one in kept}
    with FileLock(f"{stem}.lock"):
        if not mark_used(files[wanted := f"templates/{name}"]):
            source = _source(version)
            progress(f"Downloading the export templates of Godot {version}. This happens once.")
            _fetch(source, f"{stem.name}.tpz", files, wanted, LARGEST_TEMPLATES)
    prune(stem.parent, UNUSED_DAYS)
    return files[wanted]


def _release(version: str) -> str:
    return f"{version.removesuffix('.0')}-stable"


def _source(version: str) -> str:
    source = os.environ.get("PLAYPROOF_GODOT_MIRROR") or RELEASES
    if source == "off":
        raise BadInput("Downloads are off (PLAYPROOF_GODOT_MIRROR).")
    return f"{source.rstrip('/')}/{_release(version)}"


def _fetch(release: str, name: str, files: Mapping[str, Path], needed: str, largest: int) -> None:
    """`files` says where each member of the archive goes, if it has that one."""
    # On the cache's disk, since /tmp may be in memory.
    with (
        tempfile.TemporaryDirectory(dir=cache_folder(BUILDS)) as folder,
        tempfile.TemporaryFile(dir=folder) as file,
    ):
        sums = _download(release, CHECKSUMS, file, largest).read()
        if name not in (listed := sums.decode(errors="replace").split())[1:]:
            raise BadInput(f"{CHECKSUMS} does not list {name}.")
        digest = hashlib.file_digest(_download(release, name, file, largest), "sha512")  # type: ignore[call-overload]
        if digest.hexdigest() != listed[listed.index(name) - 1].lower():
            raise BadInput(f"{name} does not match its checksum.")
        try:
            with zipfile.ZipFile(file) as archive:
                for member in {needed, *files.keys() & archive.namelist()}:
                    if archive.getinfo(member).file_size > LARGEST:
                        raise BadInput(f"{member} is over {LARGEST >> 20} MiB.")
                    with (partial := Path(folder, "partial")).open("wb") as unpacked:
                        shutil.copyfileobj(archive.open(member), unpacked)
                    partial.replace(files[member])
        except (zipfile.BadZipFile, KeyError) as error:
            raise BadInput(f"{name} is no zip that holds {needed}.") from error


def _download(release: str, name: str, file: IO[bytes], largest: int) -> IO[bytes]:
    """Messages leave the address out: a mirror's may hold a password."""
    import httpx

    file.seek(0)
    file.truncate()
    try:
        with httpx.stream("GET", f"{release}/{name}", follow_redirects=True, timeout=20) as answer:
            if answer.status_code != 200:
                raise BadInput(f"The download of {name} was answered with {answer.status_code}.")
            for chunk in answer.iter_bytes():
                if file.write(chunk) and file.tell() > largest:
                    raise BadInput(f"{name} is over {largest >> 20} MiB.")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise BadInput(f"The download of {name} failed ({type(error).__name__}).") from error
    file.seek(0)
    return file
