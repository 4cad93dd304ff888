"""Runs untrusted code: no network, no root, a read-only system, and limits on all it can use."""

from contextlib import ExitStack

from filelock import FileLock, Timeout

from sandbox.isolation import kept
from sandbox.isolation.backend import Backend, Limits, find_backend
from sandbox.isolation.channel import SUPERVISOR, Channel
from sandbox.isolation.process import Process
from sandbox.isolation.result import Result
from sandbox.isolation.sandbox import Sandbox
from sandbox.isolation.toolchain import Progress, Recipe
from workspace.cache import cache_folder
from workspace.errors import Unavailable

__all__ = [
    "Limits",
    "Process",
    "Recipe",
    "Result",
    "Sandbox",
    "open_sandbox",
    "sweep",
    "toolchain_id",
]


def open_sandbox(
    recipe: Recipe,
    *,
    owner: str,
    keep: str | None = None,
    limits: Limits = Limits(),  # noqa: B008
    progress: Progress | None = None,
) -> Sandbox:
    """`owner` labels it for `sweep`. Under a `keep` key, /work stays for the next sandbox."""
    backend = find_backend()
    toolchain = _built(backend, recipe, progress)
    with ExitStack() as cleanup:
        workspace = None
        if keep is not None:
            workspace = cleanup.enter_context(kept.claim(backend, f"{toolchain} {keep}"))
        name, secret = workspace or (None, None)
        channel = Channel(backend.start(recipe, SUPERVISOR, owner=owner, kept=name, limits=limits))
        return Sandbox(
            channel,
            cleanup,
            toolchain=toolchain,
            limits=limits,
            secret=secret,
            counts_processes=backend.counts_processes,
            open_another=lambda: open_sandbox(recipe, owner=owner, limits=limits),
            progress=progress or (lambda message: None),
        )


def toolchain_id(recipe: Recipe, progress: Progress | None = None) -> str:
    """The recipe's digest and that of the installed versions. Builds the toolchain if need be."""
    return _built(find_backend(), recipe, progress)


def sweep(owner: str) -> None:
    """Removes what this owner's killed processes left behind. Sandboxes in use are safe."""
    find_backend().sweep(owner)


def _built(backend: Backend, recipe: Recipe, progress: Progress | None) -> str:
    if toolchain := backend.toolchain(recipe):
        return toolchain
    report = progress or (lambda message: None)
    lock = FileLock(cache_folder("toolchains") / f"{recipe.label}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        report(f"The {recipe.name} toolchain is being built. This happens once, and takes minutes.")
        lock.acquire()
    try:
        if not backend.toolchain(recipe):
            report(f"Building the {recipe.name} toolchain. This happens once, and takes minutes.")
            backend.build(recipe, report)
    finally:
        lock.release()
    if toolchain := backend.toolchain(recipe):
        kept.discard_unused(backend)
        return toolchain
    raise Unavailable(f"The {recipe.name} toolchain was built, but {backend.name} did not keep it.")
