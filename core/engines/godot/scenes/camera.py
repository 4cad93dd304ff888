"""The free camera: a picture of a scene or a tile set, which is not played."""

import base64
from contextlib import closing

from core.engines.godot import project
from core.engines.godot.play import faults
from core.engines.godot.play.game import DRAWING_SECONDS
from core.engines.godot.play.launcher import Launcher
from core.engines.godot.play.process import Lost
from core.engines.godot.scenes.read_back import values_in
from core.engines.godot.text.document import parse
from core.engines.godot.text.resources import REFERENCE
from core.play.game import CannotPlay
from core.play.view import Framing, View
from workspace.errors import BadInput
from workspace.git.tree import Tree

MAX_FRAMED = 40
PROBLEMS = {
    "unloadable": "{path} is no scene or tile set that Godot can load.",
    "missing": '{path} has no node "{node}".',
    "empty": "{path} holds nothing that can be seen.",
}


def view(launcher: Launcher, framing: Framing) -> View:
    path, tree = framing.path, launcher.tree
    if path not in tree:
        raise BadInput(f"There is no file {path}.")
    nodes, tiles = ([framing.node], {}) if framing.node else _changed(framing.base, tree, path)
    job = {
        "path": project.resource(path),
        "nodes": nodes[:MAX_FRAMED],
        "is_named": bool(framing.node),
        "tiles": tiles,
        "angle": framing.angle,
    }
    with closing(launcher.drawing("camera.gd", job)) as process:
        try:
            reply = process.ask({"do": "view", "patience": DRAWING_SECONDS * 2, "budget": 600})
        except Lost as reason:
            raise CannotPlay(str(reason)) from reason
    if not (answer := reply.last("answer")):
        raise CannotPlay(faults.probe_failure(reply.all("logged")) or "Godot stopped drawing it.")
    if problem := answer.get("problem"):
        raise BadInput(PROBLEMS[problem].format(path=path, node=framing.node))
    return View.model_validate(answer | {"png": base64.b64decode(answer["png"])})


def _changed(base: Tree | None, tree: Tree, path: str) -> tuple[list[str], dict[str, str]]:
    """The outermost nodes that are new or differ, and the cells that each tile map had."""
    if not (base and path in base and path.endswith(".tscn")):
        return [], {}
    old, new = (values_in(parse(side.text(path))) for side in (base, tree))
    changed = {name for name in new if new[name] != old.get(name)}
    for name, values in new.items():  # A resource comes before whatever holds it.
        held = (found for text in values.values() for found in REFERENCE.findall(text))
        if any(kind == "Sub" and f"::{id}" in changed for kind, id in held):
            changed.add(name)
    nodes = [name for name in new if name in changed and not name.startswith("::")]
    nodes = [name for name in nodes if not any(name.startswith(f"{one}/") for one in nodes)]
    return nodes, {name: old[name].get("tile_map_data", "") for name in nodes if name in old}
