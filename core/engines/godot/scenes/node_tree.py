"""A scene as a tree of nodes, and how one differs from another."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from core.engines.godot.scenes import cells
from core.engines.godot.scenes.containers import entries
from core.engines.godot.text.document import Document, Section, parse, strings
from core.engines.godot.text.resources import REFERENCE, connection, node_path
from core.engines.godot.text.transforms import decomposed
from core.index.queries import cut

MAX_CHARACTERS = 12_000
MAX_LINES = 400
MAX_NESTED = 50
"""Built-in resources that are followed from one node."""
WIDTH = 70
IDLE_GROUPS = "groups(no effect outside the header)"


class Shown(NamedTuple):
    name: str
    kind: str
    line: int
    identity: str
    properties: dict[str, str]
    """Those of built-in resources too, as `shape:size`."""


def describe(text: str) -> str | None:
    """None for a scene that does not parse: its text says more."""
    document = parse(text)
    if document.broken_at or not (nodes := _nodes(document)):
        return None
    wires = [f"  {line}: {wire}" for wire, line in _wires(document, {}).items()]
    signals = ["Signals:", *cut(wires, MAX_LINES // 4)] if wires else []
    lines = [_node_line(path, node, node.properties) for path, node in nodes.items()]
    if sum(map(len, lines)) > MAX_CHARACTERS:
        kept = ("script", "unique_name_in_owner", "groups", "tile_set", cells.KEY)
        lines = [
            _node_line(
                path, node, {key: node.properties[key] for key in kept if key in node.properties}
            )
            for path, node in nodes.items()
        ]
        lines = [
            *cut(lines, MAX_LINES),
            "(Properties are left out. Read a node's lines for them.)",
        ]
    return "\n".join([*lines, *signals])


def describe_change(
    old_text: str, new_text: str, moved: Callable[[str], str | None] | None = None
) -> list[str]:
    """`moved` gives each node's new path, where that is known. Else it is guessed."""
    before, after = parse(old_text), parse(new_text)
    if before.broken_at or after.broken_at:
        return []
    old, new = _nodes(before), _nodes(after)
    moves = (
        {path: to for path in old if (to := moved(path)) in new and to}
        if moved
        else _moves(old, new)
    )
    sources = {target: source for source, target in moves.items()}
    lines = [
        f"Removed {_title(path, node)} ({node.kind})"
        for path, node in old.items()
        if path not in moves
    ]
    for path, node in new.items():
        if path not in sources:
            lines.append(f"Added {_title(path, node)} ({node.kind})")
            continue
        source, title = sources[path], _title(path, node)
        was = old[source]
        if moves.get(_parent(source), _parent(source)) != _parent(path):
            lines.append(f"Moved {source} to {path}")
        elif was.name != node.name:
            lines.append(f"Renamed {_title(source, was)} to {node.name}")
        if was.kind != node.kind:
            lines.append(f"{title}: {was.kind} became {node.kind}")
        lines += _property_changes(title, was.properties, node.properties)
    lines += _reorderings([moves[path] for path in old if path in moves], new, sources)
    had, has = _wires(before, moves), _wires(after, {})
    lines += [f"Disconnected {wire}" for wire in had if wire not in has]
    lines += [f"Connected {wire}" for wire in has if wire not in had]
    return cut(lines, MAX_LINES)


def _nodes(document: Document) -> dict[str, Shown]:
    resources = {
        (section.tag[:3].title(), section.text("id")): section
        for section in document.all("ext_resource", "sub_resource")
    }

    def named(match: re.Match[str]) -> str:
        section = resources.get((match[1], match[2]))
        return section.text("path" if match[1] == "Ext" else "type") if section else match[0]

    nodes: dict[str, Shown] = {}
    for section in document.all("node", "resource"):
        properties = {
            key: ",".join(names)
            for key in ("groups", "node_paths")
            if (names := strings(section.attributes.get(key, "")))
        }
        holders: list[tuple[str, Section]] = [("", section)]
        for prefix, holder in holders:
            for item in holder.properties:
                key, value = prefix + item.key, item.value.replace("\r\n", "\n")
                if key == "transform" and (parts := decomposed(value)):
                    properties |= parts
                    continue
                is_idle = key == "groups" and section.tag == "node" and not section.get("script")
                properties[IDLE_GROUPS if is_idle else key] = REFERENCE.sub(named, value)
                for place, name in _built_in(value):
                    if ("Sub", name) in resources and len(holders) <= MAX_NESTED:
                        holders.append((f"{key}{place}:", resources["Sub", name]))
        scene = section.attributes.get("instance") or section.text("instance_placeholder")
        kind = section.text("type") or REFERENCE.sub(named, scene) or "inherited"
        name, identity = section.text("name"), section.text("unique_id")
        if section.tag == "resource":
            name, kind = "resource", document.sections[1].text("type")
        nodes[node_path(section)] = Shown(name, kind, section.line, identity, properties)
    return nodes


def _built_in(value: str) -> list[tuple[str, str]]:
    """The place in the value, and the id, of each. By name, so that a new one shifts no other."""
    ids = [name for kind, name in REFERENCE.findall(value) if kind == "Sub"]
    if not ids or REFERENCE.fullmatch(value):
        return [("", name) for name in ids]
    pairs = entries(value).items() if value.startswith("{") else ()
    keys = {found[2]: key for key, item in pairs if (found := REFERENCE.fullmatch(item))}
    return [(f"[{keys.get(name, number)}]", name) for number, name in enumerate(ids)]


def _node_line(path: str, node: Shown, properties: dict[str, str]) -> str:
    # The parent of a node inside an instance may have no line of its own.
    name = path if node.kind == "inherited" else node.name
    depth = 0 if path == "." else path.count("/") + 1
    shown = [
        f"{key}={cells.summary(value) if key == cells.KEY else _short(value)}"
        for key, value in properties.items()
        if key.count(":") < 2
        and "[" not in key
        and not key.startswith(("metadata/_", "node_paths"))
    ]
    return " ".join([f"{node.line}: {'  ' * depth}{name} ({node.kind})", *cut(shown, 24)])


def _short(value: str) -> str:
    if len(value) > WIDTH and (points := re.match(r"PackedVector([23])Array\(", value)):
        return _extent(value[points.end() :], int(points[1]))
    value = re.sub(r"\s*\n\s*", " ", value[: WIDTH * 2])
    return value if len(value) <= WIDTH or value.startswith("res://") else f"{value[:WIDTH]}..."


def _extent(numbers: str, dimensions: int) -> str:
    """How large a shape is says more than its first few corners."""
    parts = [float(one) for one in re.findall(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", numbers)]
    axes = {axis: parts[at::dimensions] or [0] for at, axis in enumerate("xyz"[:dimensions])}
    spans = (f"{axis} {min(along):.4g} to {max(along):.4g}" for axis, along in axes.items())
    return f"({len(parts) // dimensions} points, {', '.join(spans)})"


def _wires(document: Document, moves: dict[str, str]) -> dict[str, int]:
    wires = {}
    for section in document.all("connection"):
        wire = connection(section)
        source, target = (_followed(end, moves) for end in (wire.source, wire.target))
        options = ("flags", "unbinds", "binds")
        extras = "".join(
            f" {key}={_short(section.text(key))}" for key in options if section.text(key)
        )
        wires[f"{source} {wire.signal} -> {target} {wire.method}{extras}"] = wire.line
    return wires


def _followed(path: str, moves: dict[str, str]) -> str:
    if path in moves or "/" not in path:
        return moves.get(path, path)
    parent, name = path.rsplit("/", 1)
    return f"{moves.get(parent, parent)}/{name}"


def _moves(old: dict[str, Shown], new: dict[str, Shown]) -> dict[str, str]:
    """Where each node that is still there now is."""
    moves = {path: path for path in old if path in new}
    free = {path: node for path, node in new.items() if path not in old}
    likes: dict[object, list[str]] = defaultdict(list)
    old_children, new_children = _children(old), _children(new)
    for path, node in free.items():
        for sign in _signs(path, node, new_children[path]):
            likes[sign].append(path)
    for path, node in old.items():
        if path not in moves:
            signs = _signs(_followed(path, moves), node, old_children[path])
            alike = (other for sign in signs for other in likes[sign])
            if found := next((other for other in alike if other in free), None):
                moves[path] = found
                del free[found]
    return moves


def _children(nodes: dict[str, Shown]) -> dict[str, list[str]]:
    children = defaultdict(list)
    for path, node in nodes.items():
        children[_parent(path)].append(node.name)
    return children


def _signs(path: str, node: Shown, children: list[str]) -> list[object]:
    """What a node may be known again by, the surest first."""
    # The paths that it holds change when it moves.
    looks = tuple(pair for pair in node.properties.items() if "NodePath(" not in pair[1])
    signs: list[object] = [path, (node.name, node.kind), (_parent(path), node.kind, looks)]
    if looks or children:
        signs.append((node.kind, looks, tuple(children)))
    return [("id", node.identity), *signs] if node.identity else signs


def _property_changes(title: str, old: dict[str, str], new: dict[str, str]) -> Iterator[str]:
    for key in old | new:
        was, now = old.get(key), new.get(key)
        holder = re.sub(r"(\[[^\]]*\])?:(\d+:\d+/)?[^:]*$", "", key)
        if was == now or (holder != key and not (holder in old and holder in new)):
            continue
        if key == cells.KEY:
            yield f"{title}: {cells.change(was or '', now or '')}"
        elif was is None or now is None:
            yield f"{title}: {key} " + (f"set to {_short(now)}" if now else "reset")
        elif _short(was) == _short(now):
            yield f"{title}: {key} changed"
        else:
            yield f"{title}: {key} {_short(was)} -> {_short(now)}"


def _reorderings(old_order: list[str], new: dict[str, Shown], sources: dict[str, str]) -> list[str]:
    orders: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, paths in enumerate((old_order, new)):
        for path in paths:
            if path != "." and _parent(sources.get(path, "?/?")) == sources.get(_parent(path)):
                orders[_parent(path)][side].append(path)
    return [
        f"Reordered the children of {_title(parent, new[parent])}"
        for parent, (was, now) in orders.items()
        if was != now
    ]


def _parent(path: str) -> str:
    return posixpath.dirname(path) or "."


def _title(path: str, node: Shown) -> str:
    return node.name if path == "." else path
