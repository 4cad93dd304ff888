"""Folders for a game to run in: links to the project's files, with some of them replaced.

A run has its folder to itself. The folder is then kept for the next run, which redoes only what
differs, or all of it if anything has been written there.
"""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from pydantic import BaseModel

from core.engines.godot import ENGINE, project
from core.engines.godot.runs import HOOKS_FILE, probes
from core.engines.godot.suites.frameworks import FOLDERS
from core.engines.godot.warm.imports import Imports
from core.engines.godot.warm.notes import Notes, changes_since
from core.index.store import index_of
from sandbox.isolation import Sandbox
from sandbox.isolation.guest.wire import PROJECT, WORK
from workspace.git.tree import Tree

# Each script is given the stage as $0. `cp --parents` puts the game at the project's path below it.
_EMPTY = f"""chmod -R u+rwX "$0"; rm -rf "$0"
mkdir -p "$0{PROJECT}" && ln -s {PROJECT}/.godot "$0{PROJECT}" """
_UNLINK = f'cd "$0{PROJECT}" && xargs -0r rm -f -- && find . -mindepth 1 -type d -empty -delete'
_LINK = 'xargs -0r cp --symbolic-link --parents -t "$0"'
_SEAL = """find "$0" -printf '%p %i %C@\\n' | sha256sum"""


class Overlay(NamedTuple):
    name: str
    """Runs that give the same name take turns with the same folders."""
    versions: Mapping[str, str]
    """For each file that is replaced, a text that differs whenever its content does."""
    content: Callable[[str], bytes]


def without_arguments(tree: Tree) -> Overlay:
    """A game would take the option that names the probe for one of its own, or for a file."""
    readers = index_of(ENGINE, tree).outlines.mentioning("get_cmdline_args")
    scripts = [
        one for one in readers if one.endswith(project.SCRIPTS) and not one.startswith(FOLDERS)
    ]
    return Overlay(
        "plain",
        {path: str(tree.file(path)) for path in scripts},
        lambda path: tree.read(path).replace(b"OS.get_cmdline_args", b"OS.get_cmdline_user_args"),
    )


class Staged(BaseModel):
    tree: str
    versions: dict[str, str]
    seal: str


class Stages:
    def __init__(self, sandbox: Sandbox, notes: Notes, imports: Imports) -> None:
        self.sandbox, self._notes, self._imports = sandbox, notes, imports
        self._taken: set[str] = set()
        self._taking = threading.Lock()

    @contextmanager
    def set_with(self, overlay: Overlay) -> Iterator[str]:
        """Gives the game's folder, for the tree that the sandbox holds imported."""
        with self._taking:
            names = (f"{overlay.name}-{number}" for number in itertools.count())
            self._taken.add(name := next(name for name in names if name not in self._taken))
        try:
            stage = f"{WORK}/stages/{name}"
            self._set(name, stage, self._imports.held, overlay)
            yield stage + PROJECT
        finally:
            self._taken.remove(name)

    def _set(self, name: str, stage: str, tree: Tree, overlay: Overlay) -> None:
        def run(script: str, paths: Iterable[str] = ()) -> tuple[bool, str]:
            listed = "\0".join(paths).encode(errors="surrogateescape")
            result = self.sandbox.run(["sh", "-c", script, stage], stdin=listed, timeout=300)
            return result.exit_code == 0, result.stdout

        versions, last = {**overlay.versions, HOOKS_FILE: ""}, self._notes.get(name, Staged)
        changes = changes_since(last.tree, tree) if last else None
        if last and changes is not None and last.seal == run(_SEAL)[1]:
            stale = {change.path for change in changes if not (change.old and change.new)}
            stale |= {path for path, _ in last.versions.items() ^ versions.items()}
            if not stale:
                return
            unlinked = stale - versions.keys()
            sound = not unlinked or run(_UNLINK, unlinked)[0]
            linked = [path for path in unlinked if path in tree]
        else:
            sound, stale = run(_EMPTY)[0], set(versions)
            linked = [path for path in tree.files if path not in versions]
        if linked:
            sound &= run(_LINK, (f"{PROJECT}/{path}" for path in linked))[0]
        files = {
            path: probes()["play/hooks.gd"] if path == HOOKS_FILE else overlay.content(path)
            for path in stale & versions.keys()
        }
        self.sandbox.put({f"{stage}{PROJECT}/{path}": data for path, data in files.items()})
        seal = run(_SEAL)[1] if sound else ""
        self._notes.put(name, Staged(tree=tree.id, versions=versions, seal=seal))
