"""The arguments of a scene edit. One flat shape for all operations keeps the schema short."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field

from core.engines.editors import Edited, Editor
from workspace.git.tree import Tree

if TYPE_CHECKING:
    from core.engines.base import Session

MAX_OPERATIONS = 200


class Operation(BaseModel, extra="forbid"):
    op: Literal[
        "add", "instance", "remove", "rename", "move", "duplicate", "change_type", "set",
        "connect", "disconnect",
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


class EditScene(Editor):
    """Edit or create a .tscn by structure, all or nothing. Scene paths and signals follow nodes.
    A node is a path from the root (".") or a name that only one has.
    add(parent,name,type) instance(parent,name,scene) duplicate(node,name) change_type(node,type) \
set(node): each takes properties and groups. remove(node) rename(node,name) \
move(node,parent,index) connect/disconnect(node,signal,to,method).
    properties: {"text":"Go","position":"Vector2(1, 2)","script":"res://a.gd",\
"shape":{"type":"CircleShape2D","radius":8},"mesh:size":[1,1,1]}; null resets one.
    also: other scenes that may be rewritten to follow."""

    name = "edit_scene"

    path: str
    operations: list[Operation] = Field(min_length=1, max_length=MAX_OPERATIONS)
    also: list[str] = []

    def apply(self, tree: Tree, session: "Session") -> Edited:
        from core.engines.godot.api.classes import api_of
        from core.engines.godot.scenes.batch import edit_scene

        return edit_scene(tree, api_of(session.sandbox), self)
