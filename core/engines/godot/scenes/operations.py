"""What each operation does to a scene."""

import copy
import posixpath
import re

from core.engines.godot import project
from core.engines.godot.lint.spots import Miss, Spot, around
from core.engines.godot.scenes import animations, tiles
from core.engines.godot.scenes.draft import child_path, within
from core.engines.godot.scenes.path_updates import Move, follow
from core.engines.godot.scenes.tool import Operation, check_arguments
from core.engines.godot.scenes.values import Values
from core.engines.godot.text.document import Section, quote, unquote
from core.engines.godot.text.resources import connection, node_path, outline
from core.index.queries import listed, suggestion
from workspace.errors import BadInput

_FITTINGS = ("properties", "groups")
# What each operation needs, and what else it takes.
ARGUMENTS = {
    "add": (("name", "type"), ("parent", "index", *_FITTINGS)),
    "instance": (("name", "scene"), ("parent", "index", *_FITTINGS)),
    "remove": (("node",), ()),
    "rename": (("node", "name"), ()),
    "move": (("node",), ("parent", "index")),
    "duplicate": (("node", "name"), ("parent", "index", *_FITTINGS)),
    "change_type": (("node", "type"), _FITTINGS),
    "set": (("node",), _FITTINGS),
    "connect": (("node", "signal", "method"), ("to",)),
    "disconnect": (("node", "signal"), ("to", "method")),
    "tiles": (("node", "cells"), ("index", "properties")),
    "paint": (("node", "cells"), ("tile", "index")),
    "animate": (("node", "name"), ("cells", "properties")),
}


class Operations:
    def __init__(self, values: Values) -> None:
        self.values, self.api, self.game, self.draft = values, values.api, values.game, values.draft
        self.moves: list[Move] = []
        self.notes: list[str] = []
        self.retyped: list[tuple[str, str, str]] = []
        """The name of each such node, and the type that it had and has."""
        self.touched: list[Section] = []
        """Nodes whose script or signals may no longer fit their type."""
        self._reread()

    def run(self, step: Operation) -> None:
        check_arguments(step, *ARGUMENTS[step.op])
        path = getattr(self, f"_{step.op}")(step)
        self._reread()
        if path and (step.properties or step.groups is not None):
            self._fit(path, step)
            self._reread()

    def moved(self, path: str) -> str | None:
        """Where the node is that had this path before the batch. None if it was removed."""
        now: str | None = path
        for move in self.moves:
            now = now and move(now)
        return now

    def spot(self, text: str) -> Spot:
        nodes = self.game.layout(self.draft.path).nodes
        if "." not in nodes:
            raise BadInput("The scene has no nodes yet. Add its root first, with no parent.")
        path = text.removeprefix("$") or "."
        found = Spot.at(self.game, self.draft.path, path)
        if isinstance(found, Miss):
            top, _, rest = path.partition("/")
            namesakes = [node.path for node in nodes.values() if node.name == path]
            if len(namesakes) > 1:
                raise BadInput(f"Several nodes are named {path}: {listed(namesakes)}.")
            if namesakes or top == nodes["."].name:
                return self.spot(namesakes[0] if namesakes else rest)
            hint = suggestion(path, nodes) or suggestion(found.name, found.choices)
            raise BadInput(f'There is no node "{text}".{hint}')
        if found is None:
            raise BadInput(f'"{text}" lies outside the scene, or in a part that is not text.')
        return found

    def _add(self, step: Operation) -> str:
        kind, script = self._node_type(step.type)
        path = self._create(step, "type", quote(kind))
        if script:
            self.draft.set(self._own(path), "script", self.values.external(script, "Script"))
        return path

    def _instance(self, step: Operation) -> str:
        scene, root = self.values.file(step.scene), Spot(self.game, [(self.draft.path, ".")])
        if scene in (spot.scene for spot in around(self.game, [root])):
            raise BadInput(f"{scene} contains this scene, so it cannot also lie inside it.")
        return self._create(step, "instance", self.values.external(scene, "PackedScene"))

    def _create(self, step: Operation, key: str, value: str) -> str:
        if not self.draft.document.all("node") and step.parent in ("", "."):
            self.touched.append(
                self.draft.add("node", {"name": quote(_valid(step.name)), key: value})
            )
            return "."
        path = self._free_path(parent := self.spot(step.parent), step.name)
        self._open_instances(parent.path)
        attributes = {
            "name": quote(step.name),
            "type": "",
            "parent": quote(parent.path),
            key: value,
        }
        self.touched.append(
            self.draft.add("node", {key: text for key, text in attributes.items() if text})
        )
        self.draft.place(path, step.index)
        return path

    def _remove(self, step: Operation) -> None:
        self._relocate(Move(self._below_root(step.node), None))

    def _rename(self, step: Operation) -> None:
        spot = self.spot(step.node)
        if spot.parent is None:
            self._own(".").set_attribute("name", quote(_valid(step.name)))
        elif step.name != spot.name:
            self._relocate(
                Move(self._below_root(step.node), self._free_path(spot.parent, step.name))
            )

    def _move(self, step: Operation) -> str:
        old = self._below_root(step.node)
        parent = self.spot(step.parent or posixpath.dirname(old))
        if within(parent.path, old):
            raise BadInput(f"{old} cannot be moved into itself.")
        if (new := child_path(parent.path, posixpath.basename(old))) != old:
            self._open_instances(parent.path)
            self._relocate(Move(old, self._free_path(parent, posixpath.basename(old))))
        self._own(new).set_attribute("index", None)
        self.draft.place(new, step.index)
        return new

    def _duplicate(self, step: Operation) -> str:
        old = self._below_root(step.node)
        parent = self.spot(step.parent or posixpath.dirname(old))
        new = self._free_path(parent, step.name)
        self._open_instances(parent.path)
        # Moving the branch in a second copy of the scene gives each of its paths the right form.
        twin = copy.deepcopy(self.draft)
        branch = twin.branch(old)
        wires = [
            one for one in twin.document.all("connection") if within(connection(one).source, old)
        ]
        opened = [one for one in twin.document.all("editable") if within(one.text("path"), old)]
        follow(twin, Move(old, new))
        for section in (*branch, *wires, *opened):
            section.set_attribute("unique_id", None)
            made = self.draft.add(section.tag, section.attributes)
            made.header, made.properties = section.header, section.properties
            self.draft.set(made, "unique_name_in_owner", None)
        if step.index is None and posixpath.dirname(new) == posixpath.dirname(old):
            self.draft.place_after(new, old)
        else:
            self.draft.place(new, step.index)
        return new

    def _change_type(self, step: Operation) -> str:
        spot = self.spot(step.node)
        section = self._own(spot.path)
        if not (old := section.text("type")):
            raise BadInput(
                f"The type of {spot.name} is set in {spot.layers[-1][0]}. Change it there."
            )
        kind, script = self._node_type(step.type)
        section.set_attribute("type", quote(kind))
        if script:
            self.draft.set(section, "script", self.values.external(script, "Script"))
        had, _ = self.values.types(old, None)
        has, _ = self.values.types(kind, spot.code())
        is_themed = {"Control", "Window"} & set(self.api.ancestry(kind))
        lost = [
            key
            for key in (item.key for item in section.properties)
            if (key in had and not _same_type(had[key], has.get(key)))
            or (key.startswith("theme_override_") and not is_themed)
        ]
        for key in lost:
            self.notes.append(
                f"Dropped {key} = {section.value(key)[:60]}, which {kind} does not take."
            )
            self.draft.set(section, key, None)
        self.touched.append(section)
        if old not in self.api.ancestry(kind):
            self.retyped.append((spot.name, old, kind))
        return spot.path

    def _set(self, step: Operation) -> str:
        if not step.properties and step.groups is None:
            raise BadInput("It needs properties or groups.")
        return self.spot(step.node).path

    def _connect(self, step: Operation) -> None:
        source, target = self.spot(step.node), self.spot(step.to)
        if not step.method.isidentifier():
            raise BadInput(f'"{step.method}" is not the name of a method.')
        self.check_signal(source, step.signal)
        if not self._wires(step.model_copy(update={"to": target.path})):
            ends = {
                "signal": step.signal,
                "from": source.path,
                "to": target.path,
                "method": step.method,
            }
            self.draft.add("connection", {key: quote(value) for key, value in ends.items()})

    def _disconnect(self, step: Operation) -> None:
        if not (wires := self._wires(step)):
            raise BadInput(
                f'This scene does not connect "{step.signal}" of {step.node} in that way.'
            )
        for section in wires:
            self.draft.remove(section)

    def _tiles(self, step: Operation) -> None:
        _, layer = self._written_here(step.node, "TileMapLayer", "TileMap")
        tiles.define_tiles(self.values, self.draft.held(layer.value("tile_set")), step)

    def _paint(self, step: Operation) -> None:
        tiles.paint(self.values, self._written_here(step.node, "TileMapLayer")[1], step)

    def _animate(self, step: Operation) -> None:
        sprites = ("AnimatedSprite2D", "AnimatedSprite3D")
        spot, node = self._written_here(step.node, "AnimationPlayer", *sprites)
        if spot.type in sprites:
            if node.text("type") and not node.get("sprite_frames"):
                first = {"sprite_frames": {"type": "SpriteFrames"}, "animation": step.name}
                self.values.assign(node, spot.type, spot.code(), first)
            animations.set_frames(self.values, self.draft.held(node.value("sprite_frames")), step)
            return
        root = child_path(spot.path, unquote(node.value("root_node")) or "..")
        library_name, _, name = step.name.rpartition("/")
        library = animations.library_of(self.values, node, spot.type, library_name)
        animation = animations.animation_in(self.values, library, name)
        animations.set_tracks(
            self.values, animation, step.properties, lambda track: self._animated(root, track)
        )

    def _animated(self, root: str, track: str) -> tuple[str, str]:
        """The class of a track's node, and the type of its property."""
        node, *members = track.split(":")
        path = node if node.startswith("%") else child_path(root, node)
        if (spot := Spot.at(self.game, self.draft.path, path)) is None:
            return "", ""
        if isinstance(spot, Miss):
            hint = suggestion(spot.name, spot.choices)
            raise BadInput(f'There is no node "{node}", as seen from "{root}".{hint}')
        types, is_whole = self.values.types(spot.type, spot.code())
        if members and is_whole and members[0] not in types and "/" not in members[0]:
            lack = f'{spot.name} ({spot.type}) has no property "{members[0]}".'
            raise BadInput(lack + suggestion(members[0], types))
        wanted = types.get(members[0], "") if members else ""
        for member in members[1:]:
            wanted = self.values.types(wanted, None)[0].get(member, "")
        return spot.type, wanted

    def _written_here(self, text: str, *kinds: str) -> tuple[Spot, Section]:
        if (spot := self.spot(text)).type not in kinds:
            raise BadInput(f"{spot.name} ({spot.type}) is no {' or '.join(kinds)}.")
        return spot, self.draft.node(spot.path) or self._own(spot.path)

    def check_signal(self, source: Spot, signal: str) -> None:
        code = source.code()
        scripts, native = self.game.lineage(code) if code else ([], source.type)
        signals = {
            *self.api.members(source.type, "signal"),
            *(name for one in scripts for name in one.signals),
        }
        if native and source.type in self.api.classes and signal not in signals:
            lack = f'{source.name} ({source.type}) has no signal "{signal}".'
            raise BadInput(lack + suggestion(signal, signals))

    def _wires(self, step: Operation) -> list[Section]:
        wanted = (
            step.signal,
            self.spot(step.node).path,
            step.to and self.spot(step.to).path,
            step.method,
        )
        return [
            section
            for section in self.draft.document.all("connection")
            if all(
                want in ("", has) for want, has in zip(wanted, connection(section), strict=False)
            )
        ]

    def _fit(self, path: str, step: Operation) -> None:
        spot = self.spot(path)
        if not (section := self.draft.node(path)):
            parent, name = posixpath.split(path)
            self._open_instances(path)
            section = self.draft.add("node", {"name": quote(name), "parent": quote(parent or ".")})
            self.draft.place(path, None)
        # A model's root may be of any class, but is at least a Node3D.
        parts = (node.instance.path for _, node in spot.nodes() if node.instance)
        is_model = not spot.type and any(part.lower().endswith(project.MODELS) for part in parts)
        kind = "Node3D" if is_model else spot.type
        self.values.assign(section, kind, spot.code(), step.properties, is_exact=not is_model)
        if step.groups is not None:
            groups = f"[{', '.join(map(quote, step.groups))}]"
            section.set_attribute("groups", groups if step.groups else None)
        if "script" in step.properties:
            self.touched.append(section)

    def _open_instances(self, path: str) -> None:
        """Godot's editor drops changes inside an instance unless its children are editable."""
        opened = {section.text("path") for section in self.draft.document.all("editable")}
        own = self.draft.node(path)
        if own and own.attributes.keys() & {"type", "instance"}:
            return
        for node in self.draft.document.all("node"):
            top = node_path(node)
            if "instance" in node.attributes and top not in (".", *opened) and within(path, top):
                self.draft.add("editable", {"path": quote(top)})

    def _own(self, path: str) -> Section:
        section = self.draft.node(path)
        if not section or not section.attributes.keys() & {
            "type",
            "instance",
            "instance_placeholder",
        }:
            raise BadInput(f"{path} belongs to {self.spot(path).layers[-1][0]}. Change it there.")
        return section

    def _below_root(self, text: str) -> str:
        if (path := node_path(self._own(self.spot(text).path))) == ".":
            raise BadInput("That cannot be done to the scene's root.")
        return path

    def _free_path(self, parent: Spot, name: str) -> str:
        if _valid(name) in parent.children():
            raise BadInput(f"{parent.name} already has a child named {name}.")
        return child_path(parent.path, name)

    def _node_type(self, name: str) -> tuple[str, str]:
        kind, script = self.values.native_type(name)
        nodes = [
            one
            for one, found in self.api.classes.items()
            if found.concrete and "Node" in self.api.ancestry(one)
        ]
        if kind not in nodes:
            raise BadInput(
                f"{name} is not a type of node that can be made.{suggestion(name, nodes)}"
            )
        return kind, script

    def _relocate(self, move: Move) -> None:
        self.moves.append(move)
        self.notes += follow(self.draft, move)

    def _reread(self) -> None:
        self.game.replace(self.draft.path, outline(self.draft.path, self.draft.document))


def _valid(name: str) -> str:
    if name != name.strip() or re.search(r'[.:@/"%\x00-\x1f]', name):
        raise BadInput(f'{name!r} cannot name a node: leave out . : @ / " % and outer spaces.')
    return name


def _same_type(old: str, new: str | None) -> bool:
    return new is not None and (new == "" or old.removesuffix("i") == new.removesuffix("i"))
