"""Running any program on a tree, and taking back the files that it changed."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from core.engines import Session
from core.judge.verifier import Verifier
from workspace.git.selection import is_never_taken
from workspace.git.tree import Tree

if TYPE_CHECKING:
    from sandbox.isolation.sandbox import Result

LARGEST_CHANGE = 64 << 20


class Ran(NamedTuple):
    result: "Result"
    kept: dict[str, bytes | None]
    """None for a file that was removed."""
    dropped: list[str]


def run_command(
    verifier: Verifier,
    tree: Tree,
    argv: Sequence[str],
    seconds: float,
    *,
    keeps: Callable[[str], bool],
) -> Ran:
    """The program can alter caches and dependencies, so no verdict may come from `verifier`."""

    def run(session: Session, shown: Tree) -> Ran:
        sandbox = session.sandbox
        if session.prepare(shown):
            sandbox.hold(shown)  # A game that cannot be run can still be looked at.
        result = sandbox.run(argv, timeout=seconds)
        if result.out_of_disk:
            return Ran(result, {}, [])
        changed = [
            path for path in sandbox.changed() if not any(map(is_never_taken, path.split("/")))
        ]
        # What a program that was killed left behind may be half written.
        whole = not (result.timed_out or result.out_of_memory)
        wanted = {path for path in changed if whole and keeps(path)}
        found = sandbox.get(wanted, limit=LARGEST_CHANGE) if wanted else {}
        kept = {path: found.get(path) for path in sorted(wanted) if path in found or path in shown}
        return Ran(result, kept, [path for path in changed if path not in kept])

    return verifier.use(tree, run)
