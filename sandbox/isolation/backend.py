"""What Docker and bubblewrap each provide: toolchains, and a way to start a program in one."""

import os
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Protocol

from sandbox.isolation.toolchain import Progress, Recipe
from workspace.errors import BadInput, Unavailable


@dataclass(frozen=True)
class Limits:
    """For the whole sandbox, in bytes; `output` is for each stream of each run."""

    memory: int = 4 << 30
    processes: int = 1024  # Threads count too.
    disk: int = 16 << 30
    output: int = 4 << 20

    @property
    def memory_folders(self) -> dict[str, int]:
        """Their files count as memory. Full, they still leave a command room to run."""
        return {"/tmp": self.memory // 2, "/dev/shm": self.memory // 4}


class Connection(Protocol):
    def read(self, size: int, /) -> bytes:
        """Returns less only at the end of the stream."""

    def write(self, data: bytes, /) -> None: ...

    def complaint(self) -> str:
        """The end of what the program wrote to its standard error."""

    def close(self, *, force: bool) -> None: ...


class Backend(Protocol):
    name: str
    # Whether the sandbox's user has a process count of its own, which RLIMIT_NPROC can bound.
    counts_processes: bool

    def toolchain(self, recipe: Recipe) -> str | None:
        """The identity of the recipe's toolchain, if it is built. Asking counts as using it."""

    def build(self, recipe: Recipe, progress: Progress) -> None: ...

    def start(
        self, recipe: Recipe, argv: list[str], *, owner: str, kept: str | None, limits: Limits
    ) -> Connection: ...

    def discard(self, kept: str) -> None: ...

    def prune(self, kept: Collection[str]) -> None:
        """Removes toolchains that nobody has used for long, and old workspaces not in `kept`."""

    def sweep(self, owner: str) -> None: ...


def _docker() -> Backend:
    from sandbox.isolation.docker import Docker

    return Docker()


def _bubblewrap() -> Backend:
    if sys.platform != "linux":
        raise Unavailable("bubblewrap needs Linux.")
    from sandbox.isolation.bubblewrap import Bubblewrap

    return Bubblewrap()


BACKENDS: dict[str, Callable[[], Backend]] = {"docker": _docker, "bubblewrap": _bubblewrap}


def find_backend() -> Backend:
    forced = os.environ.get("PLAYPROOF_SANDBOX")
    if forced and forced not in BACKENDS:
        raise BadInput(f"PLAYPROOF_SANDBOX is {forced!r}; it must be docker or bubblewrap.")
    causes = []
    for name in [forced] if forced else BACKENDS:
        try:
            return BACKENDS[name]()
        except Unavailable as error:
            causes.append(str(error))
    raise Unavailable(" ".join(["There is no sandbox, so no project code is run.", *causes]))
