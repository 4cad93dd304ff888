"""The arguments of a scene edit. One flat shape for all operations keeps the schema short."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field

from core.engines.editors import Edited, Editor
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.paths import clean_path

if TYPE_CHECKING:
    from core.engines.base import Session

MAX_OPERATIONS = 200


class Operation(BaseModel, extra="forbid"):
    op: Literal[
        "add", "instance", "remove", "rename", "move", "duplicate", "change_type", "set",
        "connect", "disconnect", "tiles", "paint", "animate",
    ]  # fmt: skip
    node: str = ""
    parent: str = ""
    name: str = ""
    type: str = ""
    scene: str = ""
    index: int | None = Field(None, ge=0)
    properties: dict[str, Any] = {}
    groups: list[str] | None = None
    signal: str = ""
    to: str = ""
    method: str = ""
    cells: list[list[int]] = []
    tile: list[int] = []


def check_arguments(step: Operation, needed: Sequence[str], optional: Sequence[str]) -> None:
    given = step.model_dump(exclude_defaults=True).keys() - {"op"}
    if not set(needed) <= given <= {*needed, *optional}:
        needs = f"needs {', '.join(needed)}" if needed else ""
        takes = f"takes {', '.join(optional)}" if optional else ""
        raise BadInput(f"It {', and '.join(filter(None, [needs, takes]))}{' only' * (not takes)}.")


class EditScene(Editor):
    """Edit or create a .tscn or .tres, all or nothing. Scene paths and signals follow nodes.
    A node is a path from the root (".") or a name that only one has. A new root has no parent.
    add(parent,name,type) instance(parent,name,scene) duplicate(node,name) change_type(node,type) \
set(node): each takes properties and groups. remove(node) rename(node,name) \
move(node,parent,index) connect/disconnect(node,signal,to,method).
    properties: {"text":"Go","position":"Vector2(1, 2)","script":"res://a.gd",\
"shape":{"type":"CircleShape2D","radius":8},"mesh:size":[1,1,1]}; null resets one.
    also: other scenes that may be rewritten to follow.
    For .tres, tiles, paint and animate, look up "edit_scene"."""

    name = "edit_scene"

    path: str
    operations: list[Operation] = Field(min_length=1, max_length=MAX_OPERATIONS)
    also: list[str] = []

    def apply(self, tree: Tree, session: "Session") -> Edited:
        from core.engines.godot.api.classes import api_of
        from core.engines.godot.scenes.batch import edit_scene
        from core.engines.godot.scenes.read_back import read_back

        files, note = edit_scene(tree, api_of(session.sandbox), self)
        path = clean_path(self.path)
        if path in tree and tree.read(path) == files[path]:
            return Edited(files, note)
        return Edited(files, "\n".join([note, *read_back(session, tree, path, files[path])]))
