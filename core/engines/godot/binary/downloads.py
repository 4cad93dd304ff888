"""Builds of Godot on the host: the official ones, and an administrator's. None is run here."""

import hashlib
import os
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import IO

from filelock import FileLock

from sandbox.isolation.toolchain import Progress
from workspace.cache import cache_folder, mark_used, prune
from workspace.errors import BadInput

RELEASES = "https://github.com/godotengine/godot-builds/releases/download"
CHECKSUMS = "SHA512-SUMS.txt"
LARGEST = 1 << 30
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
    release = f"{version.removesuffix('.0')}-stable"
    binary = cache_folder(BUILDS) / f"Godot_v{release}_linux.{architecture}"
    with FileLock(f"{binary}.lock"):
        if not mark_used(binary):
            source = os.environ.get("PLAYPROOF_GODOT_MIRROR") or RELEASES
            if source == "off":
                raise BadInput("Downloads are off (PLAYPROOF_GODOT_MIRROR).")
            progress(f"Downloading Godot {version}. This happens once.")
            _fetch(f"{source.rstrip('/')}/{release}", binary)
    prune(binary.parent, UNUSED_DAYS)
    return binary


def _fetch(release: str, binary: Path) -> None:
    name = f"{binary.name}.zip"
    with tempfile.TemporaryDirectory(dir=binary.parent) as folder, tempfile.TemporaryFile() as file:
        listed = _download(release, CHECKSUMS, file).read().decode(errors="replace").split()
        if name not in listed[1:]:
            raise BadInput(f"{CHECKSUMS} does not list {name}.")
        digest = hashlib.file_digest(_download(release, name, file), "sha512")  # type: ignore[call-overload]
        if digest.hexdigest() != listed[listed.index(name) - 1].lower():
            raise BadInput(f"{name} does not match its checksum.")
        partial = Path(folder, binary.name)
        try:
            with zipfile.ZipFile(file) as archive, partial.open("wb") as unpacked:
                if archive.getinfo(binary.name).file_size > LARGEST:
                    raise BadInput(f"{binary.name} is over {LARGEST >> 20} MiB.")
                shutil.copyfileobj(archive.open(binary.name), unpacked)
        except (zipfile.BadZipFile, KeyError) as error:
            raise BadInput(f"{name} is no zip that holds {binary.name}.") from error
        partial.replace(binary)


def _download(release: str, name: str, file: IO[bytes]) -> IO[bytes]:
    """Messages leave the address out: a mirror's may hold a password."""
    import httpx

    file.seek(0)
    file.truncate()
    try:
        with httpx.stream("GET", f"{release}/{name}", follow_redirects=True, timeout=20) as answer:
            if answer.status_code != 200:
                raise BadInput(f"The download of {name} was answered with {answer.status_code}.")
            for chunk in answer.iter_bytes():
                if file.write(chunk) and file.tell() > LARGEST:
                    raise BadInput(f"{name} is over {LARGEST >> 20} MiB.")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise BadInput(f"The download of {name} failed ({type(error).__name__}).") from error
    file.seek(0)
    return file
