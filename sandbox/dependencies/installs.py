"""Puts a tree's dependencies in a sandbox, from the cache or else by fetching them.

An entry's key covers every file that was in the sandbox that made it. So a build script can
spoil only the entry of projects that have that same script, and entries can be shared.
"""

import hashlib
import inspect
import json
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from sandbox.dependencies.allowed import HOSTS_VARIABLE, Allowed, Mirror, configured_mirrors
from sandbox.dependencies.fetcher import Fetcher, FetchFailed, NotFetched
from sandbox.isolation import Result, Sandbox
from workspace.cache import cache_folder
from workspace.errors import Cancelled
from workspace.git.tree import Tree

UNUSED_SECONDS = 14 * 24 * 3600
LARGEST_CACHE = 20 << 30
FILES = "files"


@dataclass(frozen=True)
class Provided:
    mirrors: Mapping[str, str]
    """As in `Network`: a tool that works offline must be given the URLs that it fetched from."""
    restored: bool
    """False if the sandbox had them already, untouched."""


def provide(sandbox: Sandbox, fetcher: Fetcher, tree: Tree) -> Provided:
    """Raises FetchFailed if the project is at fault, and NotFetched if a host is."""
    inputs, mirrors = fetcher.inputs(tree), configured_mirrors(fetcher.host_mirrors())
    urls = {name: mirror.url for name, mirror in mirrors.items()}
    entry = cache_folder("dependencies") / _key(sandbox, fetcher, inputs, urls)

    def receipt() -> Path:
        # Kept on the host, where project code cannot forge one.
        state = sandbox.fingerprint(fetcher.outputs, but=fetcher.scratch)
        return entry / f"restored-{hashlib.sha256(state.encode()).hexdigest()[:32]}"

    with _locked(entry, sandbox):
        if fetched := not (entry / FILES).exists():
            _fetch(sandbox, fetcher, inputs, mirrors, entry)
        if restored := fetched or not receipt().exists():
            sandbox.remove(fetcher.outputs)
            sandbox.restore(entry / FILES)
            receipt().touch()
        (entry / FILES).touch()
    if restored:
        _evict()
    return Provided(urls, restored)


def _key(sandbox: Sandbox, fetcher: Fetcher, inputs: Tree, urls: Mapping[str, str]) -> str:
    code = Path(inspect.getfile(type(fetcher))).read_bytes()
    parts = [sandbox.toolchain, fetcher.name, list(fetcher.outputs), inputs.id, urls]
    return hashlib.sha256(json.dumps(parts).encode() + code).hexdigest()[:40]


def _fetch(
    asking: Sandbox, fetcher: Fetcher, inputs: Tree, mirrors: dict[str, Mirror], entry: Path
) -> None:
    from sandbox.dependencies.gateway import Gateway
    from sandbox.dependencies.network import connect

    asking.progress(f"Fetching the {fetcher.name} dependencies. They are cached afterwards.")
    with asking.sibling() as sandbox:
        hosts = fetcher.hosts(sandbox)
        gateway = Gateway(Allowed(hosts, mirrors.values()))
        network = connect(sandbox, gateway, mirrors, hosts)
        sandbox.hold(inputs)
        result = fetcher.run(sandbox, network)
        if result.exit_code or result.timed_out:
            raise _failure(fetcher, result, dict(gateway.refused), dict(gateway.failed))
        shutil.rmtree(entry, ignore_errors=True)  # A killed export leaves its part behind.
        sandbox.export(fetcher.outputs, entry / FILES)


def _failure(
    fetcher: Fetcher, result: Result, refused: Mapping[str, str], failed: Mapping[str, str]
) -> Exception:
    start = f"The {fetcher.name} dependencies were not fetched"
    said = (result.stderr.strip() or result.stdout.strip())[-1500:]
    if refused:
        return NotFetched(
            f"{start}: {', '.join(refused)} is not an allowed package host. If you trust it, "
            f"add it where Playproof runs: {HOSTS_VARIABLE}={','.join(refused)}"
        )
    if failed:
        causes = "; ".join(f"{host} {cause}" for host, cause in failed.items())
        return NotFetched(f"{start}: {causes}.")
    if result.timed_out:
        return NotFetched(f"{start} within {result.seconds:.0f} seconds.")
    if result.ran_out_of:
        return NotFetched(f"{start}: the sandbox ran out of {result.ran_out_of}.")
    if fetcher.is_outage(result):
        return NotFetched(f"{start}: a package host failed.\n{said}")
    return FetchFailed(f"{start}:\n{said}", result)


@contextmanager
def _locked(entry: Path, sandbox: Sandbox) -> Iterator[None]:
    lock = FileLock(entry.with_suffix(".lock"))
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
        if not lock.is_locked and not sandbox.alive:
            raise Cancelled("The sandbox was closed.")
    try:
        yield
    finally:
        lock.release()


def _evict() -> None:
    """Removes what is old or past the size, and whatever a failed or killed fetch left."""
    oldest, total = time.time() - UNUSED_SECONDS, 0
    locks = cache_folder("dependencies").glob("*.lock")
    for used, size, entry in sorted(map(_usage, locks), reverse=True):
        total += size
        lock = entry.with_suffix(".lock")
        with suppress(OSError), FileLock(lock, timeout=0):
            if _usage(lock)[0] != used:
                continue  # It was made or used meanwhile.
            if used < oldest or total > LARGEST_CACHE:
                (entry / FILES).unlink(missing_ok=True)
                shutil.rmtree(entry, ignore_errors=True)
                lock.unlink()
            for receipt in entry.glob("restored-*"):
                if receipt.stat().st_mtime < oldest:
                    receipt.unlink()


def _usage(lock: Path) -> tuple[float, int, Path]:
    """When its entry was last used, the entry's size, and the entry."""
    entry = lock.with_suffix("")
    try:
        status = (entry / FILES).stat()
    except FileNotFoundError:
        return 0, 0, entry
    return status.st_mtime, status.st_size, entry
