"""Makes a preset's pack, and keeps it for as long as later edits can be laid over it."""

import hashlib
from typing import NamedTuple

from pydantic import BaseModel

from core.engines.godot import project
from core.engines.godot.exports import presets
from core.engines.godot.exports.presets import Preset
from core.engines.godot.runs import EDITOR, scratch
from core.engines.godot.warm.imports import IMPORT_SECONDS, IMPORTED, Imported
from core.engines.godot.warm.notes import Notes, changes_since
from core.play.playtest import FOLDER as PLAYTESTS
from sandbox.isolation import Sandbox
from sandbox.isolation.guest.wire import PROJECT, WORK
from workspace.git.tree import Tree
from workspace.messages import say

FOLDER = f"{WORK}/exports"
EMPTY = f"{FOLDER}/empty"
"""Godot looks in the folder that it runs in for whatever its pack lacks."""

# In a copy, since the editor rewrites caches that the games running beside it read.
_EXPORT = f"""copy={FOLDER}/project; chmod -R u+rwX $copy; rm -rf $copy "$0"
mkdir -p {EMPTY} && cp -a --reflink=auto {PROJECT} $copy && cd $copy || exit
rm -f {presets.FILE}; cat > {presets.FILE}
"$@" --export-pack {presets.NAME} "$0" || rm -f "$0"
cd /; rm -rf $copy"""
_SEAL = f"""test -f "$0" && find "$0" {EMPTY} -printf '%p %i %s %C@\\n'"""


class CannotPack(Exception):
    pass


class Pack(NamedTuple):
    path: str
    edited: list[str]
    """The files that have changed since it was made."""


class Packed(BaseModel):
    source: str
    """A digest of the preset and of the import."""
    tree: str
    seal: str


def pack(sandbox: Sandbox, notes: Notes, tree: Tree, preset: Preset, number: int) -> Pack:
    """For the tree that the sandbox holds imported."""
    name, path = f"pack-{number}", f"{FOLDER}/{number}.pck"
    source = hashlib.sha256(repr((preset.text, notes.get(IMPORTED, Imported))).encode()).hexdigest()

    def seal() -> str:
        return sandbox.run(["sh", "-c", _SEAL, path], timeout=60).stdout

    if (last := notes.get(name, Packed)) and (last.source, last.seal) == (source, seal()):
        edited = _edits(last.tree, tree, preset)
        if edited is not None:
            return Pack(path, edited)
    with scratch(sandbox) as folder:
        result = sandbox.run(
            ["sh", "-c", _EXPORT, path, *EDITOR],
            stdin=preset.text,
            timeout=IMPORT_SECONDS + len(tree.files),
            env={"HOME": f"{folder}/home"},
        )
    if result.timed_out or result.ran_out_of or not (sealed := seal()):
        raise CannotPack(
            say(
                "export-stopped",
                'Godot could not pack the export preset "{preset}". '
                "To leave it out, name it under godot.skip_presets in playproof.yaml.",
                preset=preset.name,
            )
        )
    notes.put(name, Packed(source=source, tree=tree.id, seal=sealed))
    return Pack(path, [])


def _edits(packed: str, tree: Tree, preset: Preset) -> list[str] | None:
    """None if a new pack could hold other files."""
    if (changes := changes_since(packed, tree)) is None:
        return None
    changes = [change for change in changes if not change.path.lower().startswith(PLAYTESTS)]
    for path, old, new in changes:
        if not (old and new) or (preset.follows_scenes and path.endswith(project.TEXT_RESOURCES)):
            return None
    return [change.path for change in changes]
