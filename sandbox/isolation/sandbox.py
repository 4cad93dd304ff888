"""A running sandbox: it holds a tree, runs commands, and hands files in and out."""

import os
import posixpath
import socket
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Self

from sandbox.isolation.backend import Limits
from sandbox.isolation.channel import PATIENCE, Channel
from sandbox.isolation.guest import wire
from sandbox.isolation.guest.wire import PROJECT, Frame, Header
from sandbox.isolation.process import Process
from sandbox.isolation.result import Result
from sandbox.isolation.streams import Streams
from sandbox.isolation.toolchain import PATH, Progress
from workspace.errors import BadInput, Cancelled, Unavailable
from workspace.git.tree import File, Tree

ENVIRONMENT = {"PATH": PATH, "HOME": "/tmp/home", "LANG": "C.UTF-8", "TZ": "UTC"}
LARGEST_GET = 256 << 20
IDLE_SECONDS = 600.0


class Sandbox:
    """Paths are relative to /work/project, or absolute below /work or /tmp.

    In globs, `*` and `?` stay within a name, `**` crosses folders, and a folder stands for all
    that is in it.
    """

    def __init__(
        self,
        channel: Channel,
        cleanup: ExitStack,
        *,
        toolchain: str,
        limits: Limits,
        secret: str | None,
        counts_processes: bool,
        open_another: Callable[[], "Sandbox"],
        progress: Progress,
    ) -> None:
        self.progress = progress
        """Tells the person who waits of a step that takes long."""
        self._open_another = open_another
        self.toolchain = toolchain
        self.limits = limits
        self.environment: dict[str, str] = {}
        """Variables for every command from now on."""
        self._channel = channel
        self._holding = threading.Lock()
        self._out_of_disk = False
        resources = {"RLIMIT_CORE": 0, "RLIMIT_FSIZE": limits.disk}
        if counts_processes:
            resources["RLIMIT_NPROC"] = limits.processes
        opening = {"limits": asdict(limits), "resources": resources, "secret": secret}
        self._held: str | None = channel.call(opening, upload=None)[0]["tree"]
        self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def alive(self) -> bool:
        """False after running out of disk too: that empties /work, and every later run fails."""
        return self._channel.alive and not self._out_of_disk

    def hold(self, tree: Tree, *, spare: Iterable[str] = ()) -> list[str]:
        """Makes /work/project exactly this tree, and returns the paths that had to be sent.

        Files that match `spare` stay, unless the tree has a file of its own there.
        """
        with self._holding:
            changes, whole = self._changes(tree)
            for path in changes:
                if not _is_plain(path):
                    raise BadInput(f"{path!r} is not a path inside the project.")
                name = path.encode(errors="replace")
                if len(name) > 4000 or max(map(len, name.split(b"/"))) > 255:
                    raise BadInput(f"{path:.300} is a longer name than Linux can hold.")
            self._held = None
            request = {"tree": tree.id, "changes": changes, "whole": whole, "spare": list(spare)}
            stale = self._paths({"do": "hold", **request})
            self._channel.call({"do": "receive"}, upload=self._contents(tree, stale, changes))
            self._held = tree.id
            return stale

    def run(
        self,
        argv: Sequence[str],
        *,
        timeout: float,
        cwd: str = PROJECT,
        env: Mapping[str, str] | None = None,
        stdin: bytes | str = b"",
        daemons: bool = False,
    ) -> Result:
        """With `daemons`, what the command leaves running stays until the sandbox closes."""
        command = self._command(argv, cwd, env)
        request = {**command, "do": "run", "timeout": timeout, "daemons": daemons}
        body = stdin.encode() if isinstance(stdin, str) else stdin
        answer = self._channel.call(request, body, upload=None, patience=timeout + PATIENCE)
        return self._note(Result.from_frame(*answer))

    def spawn(
        self,
        argv: Sequence[str],
        *,
        cwd: str = PROJECT,
        env: Mapping[str, str] | None = None,
        idle_seconds: float = IDLE_SECONDS,
    ) -> Process:
        """It closes by itself once nothing was sent to it or awaited for `idle_seconds`."""
        return Process(self._channel, self._command(argv, cwd, env), idle_seconds, self._note)

    def put(self, files: Mapping[str, bytes]) -> None:
        _check(files)
        upload = (piece for path in files for piece in wire.pieces({"path": path}, files[path]))
        self._channel.call({"do": "write"}, upload=upload)

    def get(self, globs: Iterable[str], *, limit: int = LARGEST_GET) -> dict[str, bytes]:
        """Regular files only. A path is absolute if its glob is."""
        found: dict[str, bytearray] = {}

        def collect(header: Header, content: bytes) -> None:
            if "link" not in header and _is_plain(header["path"].removeprefix("/")):
                found.setdefault(header["path"], bytearray()).extend(content)

        self._read(globs, collect, limit)
        return {path: bytes(content) for path, content in found.items()}

    def changed(self) -> list[str]:
        """Files changed, added or removed since `hold`, apart from spare ones."""
        return self._paths({"do": "compare"})

    def export(self, globs: Iterable[str], host_file: Path) -> None:
        """Streams files, with their times and links, into one that only `restore` unpacks."""
        host_file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=host_file.parent) as folder:
            partial = Path(folder, "partial")
            with partial.open("wb") as file:
                self._read(globs, lambda *frame: file.write(wire.pack(*frame)), self.limits.disk)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(host_file)

    def restore(self, host_file: Path) -> None:
        with host_file.open("rb") as file:
            try:
                self._channel.call({"do": "write"}, upload=wire.frames(file.read))
            except ValueError as error:
                host_file.unlink()
                raise Unavailable(f"The cache {host_file} was damaged, and is removed.") from error

    def fingerprint(self, globs: Iterable[str], *, but: Iterable[str] = ()) -> str:
        """Differs once any of these files is written, added or removed."""
        request = {"do": "fingerprint", "globs": _check(globs), "but": list(but)}
        return str(self._channel.call(request)[0]["digest"])

    def remove(self, globs: Iterable[str]) -> None:
        self._channel.call({"do": "remove", "globs": _check(globs)})

    def forward(self, port: int, serve: Callable[[socket.socket], None]) -> None:
        """Gives `serve`, in a thread, each connection to this port of the sandbox's loopback."""
        streams = Streams(self._channel.post, serve)
        self._cleanup.callback(streams.close)
        self._channel.on_stream = streams.deliver
        self._channel.call({"do": "listen", "port": port})

    @contextmanager
    def sibling(self) -> Iterator["Sandbox"]:
        """A fresh sandbox of the same toolchain, which closing this one closes too."""
        with self._open_another() as other:
            self._cleanup.callback(other.close)
            if not self.alive:
                raise Cancelled("The sandbox was closed.")
            yield other

    def close(self) -> None:
        self._channel.close()
        self._cleanup.pop_all().close()

    def _command(self, argv: Sequence[str], cwd: str, env: Mapping[str, str] | None) -> Header:
        return {
            "argv": list(argv),
            "cwd": posixpath.join(PROJECT, cwd),
            "env": {**ENVIRONMENT, **self.environment, **(env or {})},
        }

    def _note(self, result: Result) -> Result:
        self._out_of_disk |= result.out_of_disk
        return result

    def _changes(self, tree: Tree) -> tuple[Mapping[str, File | None], bool]:
        """What differs from the held tree or, where this repository lacks that one, everything."""
        if self._held:
            with suppress(KeyError):
                changes = tree.changes_from(Tree(tree.git, self._held))
                return {change.path: change.new for change in changes}, False
        return tree.files, True

    def _contents(
        self, tree: Tree, paths: list[str], known: Mapping[str, File | None]
    ) -> Iterator[Frame]:
        total = 0
        for path in paths:
            file = known.get(path) or tree.file(path)
            if file is None:
                raise Unavailable(f"The sandbox asked for {path}, which is not in the project.")
            content = tree.blob(file.blob)
            if (total := total + len(content)) > self.limits.disk:
                raise BadInput(f"The project is over the sandbox's {self.limits.disk >> 20} MiB.")
            left = len(content)
            for header, piece in wire.pieces(
                {"path": path, "executable": file.executable}, content
            ):
                left -= len(piece)
                yield {**header, "last": not left}, piece

    def _paths(self, request: Header) -> list[str]:
        return [path for path in self._channel.call(request)[0]["paths"] if _is_plain(path)]

    def _read(
        self, globs: Iterable[str], take: Callable[[Header, bytes], object], limit: int
    ) -> None:
        total = 0

        def count(header: Header, content: bytes) -> None:
            nonlocal total
            # Empty files are not free either.
            if (total := total + len(content) + len(header["path"]) + 256) > limit:
                raise BadInput(f"The sandbox's files are over the limit of {limit >> 20} MiB.")
            take(header, content)

        self._channel.call({"do": "read", "globs": _check(globs)}, on_file=count)


def _is_plain(path: str) -> bool:
    return "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))


def _check(paths: Iterable[str]) -> list[str]:
    checked = list(paths)
    for path in checked:
        full = posixpath.join(PROJECT, path).rstrip("/")
        if not full.startswith(("/work/", "/tmp/")) or not _is_plain(full[1:]):
            raise BadInput(f"{path!r} is not a path below /work or /tmp.")
    return checked
