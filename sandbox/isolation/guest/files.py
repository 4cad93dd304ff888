"""Reading and writing among files that project code controls.

No link is ever followed: one that points into /proc/self would reach the supervisor's own stream.
"""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader

from .wire import PIECE, PROJECT, WORK, Frame, Header

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def absolute(path: str) -> str:
    return os.path.normpath(os.path.join(PROJECT, path))


def matcher(globs: Iterable[str]) -> Callable[[str], object]:
    """Tests absolute paths. A glob that names a folder matches everything in it."""
    patterns = [
        "".join(
            _WILDCARDS.get(part) or re.escape(part)
            for part in re.split(r"(\*\*/|\*\*|\*|\?)", absolute(glob))
        )
        for glob in globs
    ]
    return re.compile(f"(?:{'|'.join(patterns) or '(?!)'})(?:/.*)?", re.DOTALL).fullmatch


@contextmanager
def folder(path: str, *, make: bool = False) -> Iterator[int]:
    flags = os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW
    current = os.open("/", flags)
    try:
        for name in filter(None, path.split("/")):
            try:
                inner = os.open(name, flags, dir_fd=current)
            except (FileNotFoundError, NotADirectoryError):
                if not make:
                    raise
                with suppress(FileNotFoundError):
                    os.unlink(name, dir_fd=current)
                os.mkdir(name, dir_fd=current)
                inner = os.open(name, flags, dir_fd=current)
            os.close(current)
            current = inner
        yield current
    finally:
        os.close(current)


def walk(
    top: str, enter: Callable[[str], object] = lambda path: True
) -> Iterator[tuple[str, os.stat_result]]:
    """`top` and all below it, parents first. Folders that were made unreadable are opened up."""
    try:
        found = [(top, os.lstat(top))]
    except (FileNotFoundError, NotADirectoryError):
        return
    while found:
        path, status = item = found.pop()
        yield item
        if stat.S_ISDIR(status.st_mode) and enter(path):
            with suppress(FileNotFoundError, NotADirectoryError):
                if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                    os.chmod(path, 0o755)
                for entry in os.scandir(path):
                    try:
                        found.append((entry.path, entry.stat(follow_symlinks=False)))
                    except FileNotFoundError:
                        continue


def remove(top: str) -> None:
    for path, status in reversed(list(walk(top))):
        (os.rmdir if stat.S_ISDIR(status.st_mode) else os.unlink)(path)


def wipe() -> None:
    """Empties /work, even of folders nested deeper than a path can name."""
    if os.listdir(WORK):
        os.system(f"(chmod -R u+rwX {WORK}; find {WORK} -mindepth 1 -delete) <&- >/dev/null 2>&1")


def reading(path: str) -> BufferedReader:
    parent, name = os.path.split(path)
    with folder(parent) as inside:
        file = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=inside)
    if not stat.S_ISREG(os.fstat(file).st_mode):
        os.close(file)
        raise OSError(f"{path} is not a file")
    return open(file, "rb")


def write(header: Header, content: bytes) -> None:
    path = absolute(header["path"])
    parent, name = os.path.split(path)
    append = header.get("append")
    with folder(parent, make=True) as inside:
        if not append:
            remove(path)
        if "link" in header:
            os.symlink(header["link"], name, dir_fd=inside)
            return
        flags = os.O_APPEND | os.O_NONBLOCK if append else os.O_CREAT | os.O_EXCL
        mode = 0o755 if header.get("executable") else 0o644
        descriptor = os.open(name, os.O_WRONLY | os.O_NOFOLLOW | flags, mode, dir_fd=inside)
    with open(descriptor, "wb") as file:
        file.write(content)
        if modified := header.get("modified"):
            file.flush()
            os.utime(descriptor, ns=(modified, modified))


def find(globs: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    for glob in globs:
        matches = matcher([glob])
        top = re.sub(r"/[^/]*[*?].*", "", absolute(glob), flags=re.DOTALL)
        try:
            with folder(os.path.dirname(top)):
                found = [item for item in walk(top) if matches(item[0])]
        except (FileNotFoundError, NotADirectoryError):
            continue
        yield from sorted(found)


def fingerprint(globs: list[str], but: list[str]) -> str:
    """No program can write a file and keep its change time, so none has to be read."""
    import hashlib

    digest, left_out = hashlib.sha256(), matcher(but)
    for path, status in find(globs):
        if not stat.S_ISDIR(status.st_mode) and not left_out(path):
            digest.update(ascii((path, status.st_ino, status.st_size, status.st_ctime_ns)).encode())
    return digest.hexdigest()


def read(globs: list[str]) -> Iterator[Frame]:
    """Matching files and links, as frames that `write` takes, named the way their glob is."""
    seen = set()
    for glob in globs:
        for path, status in find([glob]):
            if path in seen:
                continue
            seen.add(path)
            name = path if glob.startswith("/") else path.removeprefix(f"{PROJECT}/")
            if stat.S_ISLNK(status.st_mode):
                yield {"path": name, "link": os.readlink(path)}, b""
            elif stat.S_ISREG(status.st_mode) and status.st_mode & stat.S_IRUSR:
                executable = bool(status.st_mode & stat.S_IXUSR)
                header = {"path": name, "executable": executable, "modified": status.st_mtime_ns}
                with suppress(FileNotFoundError), reading(path) as file:
                    yield header, file.read(PIECE)
                    while content := file.read(PIECE):
                        yield {**header, "append": True}, content
