"""Sandboxes on Linux without Docker."""

import fcntl
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sandbox.isolation import rootfs, seccomp
from sandbox.isolation.backend import Limits
from sandbox.isolation.toolchain import UNUSED_DAYS, USER_ID, Progress, Recipe
from workspace.cache import cache_folder, mark_used, prune
from workspace.errors import Unavailable

_ISOLATE = [
    *("bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--as-pid-1", "--clearenv"),
    *("--uid", str(USER_ID), "--gid", str(USER_ID), "--cap-drop", "ALL", "--hostname", "sandbox"),
]
_IF_FREE = fcntl.LOCK_EX | fcntl.LOCK_NB
_LEAVE_ROOT = ["setpriv", f"--reuid={USER_ID}", f"--regid={USER_ID}", "--clear-groups"]
_APPARMOR_REMEDY = """That is how AppArmor stops bubblewrap on Ubuntu 24.04 and later.
Either install Docker (sudo apt install docker.io; sudo usermod -aG docker $USER; log in again),
or allow bubblewrap to make user namespaces:
  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' |
    sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser -r /etc/apparmor.d/bwrap"""


class Bubblewrap:
    name = "bubblewrap"
    counts_processes = True

    def __init__(self) -> None:
        if not shutil.which("bwrap"):
            raise Unavailable("bubblewrap is not installed (sudo apt install bubblewrap).")
        self._filter = seccomp.program()
        trial = [*(_LEAVE_ROOT if os.getuid() == 0 else []), *_ISOLATE, "--ro-bind", "/", "/"]
        tried = subprocess.run([*trial, "/bin/sh", "-c", ":"], capture_output=True, text=True)
        if tried.returncode and re.search("setting up uid map|RTM_NEWADDR", tried.stderr):
            raise Unavailable(f"{tried.stderr.strip()}. {_APPARMOR_REMEDY}")
        if tried.returncode:
            raise Unavailable(
                "bubblewrap must be 0.8 or later and be allowed to make user namespaces "
                f"({tried.stderr.strip()})."
            )

    def toolchain(self, recipe: Recipe) -> str | None:
        mark_used(rootfs.folder(recipe))
        versions = rootfs.versions(recipe)
        return versions and f"{recipe.label}-{versions}"

    def build(self, recipe: Recipe, progress: Progress) -> None:
        rootfs.build(recipe, progress)

    def start(
        self, recipe: Recipe, argv: list[str], *, owner: str, kept: str | None, limits: Limits
    ) -> "Pipe":
        self.sweep(owner)
        with ExitStack() as cleanup:
            work = cache_folder("workspaces") / kept if kept else cleanup.enter_context(_scratch())
            work = work / "work"
            work.mkdir(parents=True, exist_ok=True)
            work.chmod(0o700)
            system, prefix = rootfs.folder(recipe), []
            cleanup.enter_context(_locked(system, fcntl.LOCK_SH))
            if os.getuid() == 0:
                # Root's processes are not counted, and its files would be the sandbox's own. An
                # outer bubblewrap puts both folders where an unprivileged user can reach them.
                os.chown(work, USER_ID, USER_ID)
                prefix = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/mnt"]
                prefix += ["--bind", str(system), "/mnt/system", "--bind", str(work), "/mnt/work"]
                prefix += _LEAVE_ROOT
                system, work = Path("/mnt/system"), Path("/mnt/work")
            mounts = ["--ro-bind", str(system), "/", "--bind", str(work), "/work"]
            mounts += ["--proc", "/proc", "--dev", "/dev"]
            for folder, size in limits.memory_folders.items():
                mounts += ["--size", str(size), "--tmpfs", folder]
            mounts += ["--remount-ro", "/dev", "--chdir", "/"]
            with tempfile.TemporaryFile(buffering=0) as rules:
                os.pwrite(rules.fileno(), self._filter, 0)
                command = [*prefix, *_ISOLATE, "--seccomp", str(rules.fileno()), *mounts, *argv]
                return Pipe(command, rules.fileno(), cleanup)

    def discard(self, kept: str) -> None:
        _remove(cache_folder("workspaces") / kept)

    def prune(self, kept: Collection[str]) -> None:
        prune_toolchain_folders()

    def sweep(self, owner: str) -> None:
        """A scratch folder that nobody has locked is an orphan, whoever made it."""
        with _locked(cache_folder("scratch")):
            for folder in cache_folder("scratch").iterdir():
                with suppress(OSError), _locked(folder, _IF_FREE):
                    _remove(folder)


def prune_toolchain_folders() -> None:
    for folder in cache_folder("toolchains").glob("*/"):
        try:
            with suppress(FileNotFoundError), _locked(folder, _IF_FREE):
                pass
        except BlockingIOError:  # A sandbox runs on it, however long ago it was opened.
            mark_used(folder)
    prune(cache_folder("toolchains"), UNUSED_DAYS)


class Pipe:
    def __init__(self, command: list[str], descriptor: int, cleanup: ExitStack) -> None:
        self._errors = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        # In a session of its own it has no terminal to type into, and is killed as one group.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env={"PATH": os.environ.get("PATH", os.defpath)},
            cwd="/",
            start_new_session=True,
            pass_fds=[descriptor],
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._cleanup = cleanup.pop_all()

    def read(self, size: int) -> bytes:
        return self._output.read(size)

    def write(self, data: bytes) -> None:
        self._input.write(data)
        self._input.flush()

    def complaint(self) -> str:
        with suppress(ValueError, OSError):
            return os.pread(self._errors.fileno(), 1 << 16, 0)[-2000:].decode(errors="replace")
        return ""

    def close(self, *, force: bool) -> None:
        with self._cleanup:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            with suppress(OSError):
                self._input.close()
            self._output.close()


@contextmanager
def _scratch() -> Iterator[Path]:
    with ExitStack() as stack:
        with _locked(cache_folder("scratch")):
            folder = Path(tempfile.mkdtemp(dir=cache_folder("scratch")))
            stack.enter_context(_locked(folder))
        stack.callback(_remove, folder)
        yield folder


@contextmanager
def _locked(folder: Path, how: int = fcntl.LOCK_EX) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def _remove(folder: Path) -> None:
    """These two follow no link inside the folder, and cope with any depth."""
    for command in (["rm", "-rf"], ["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
        if folder.exists():
            subprocess.run([*command, folder], capture_output=True)
