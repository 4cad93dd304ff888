"""Keeps every path in a scene pointing at its node when one is renamed, moved or removed."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from core.engines.godot.scenes.draft import Draft, child_path, within
from core.engines.godot.text.document import STRING, Section, quote, unquote
from core.engines.godot.text.resources import node_path

_NODE_PATH = re.compile(rf"NodePath\(({STRING})\)")
# The paths in these nodes' resources start at the node that this property names.
_ROOT_PROPERTY = {
    "AnimationPlayer": "root_node",
    "AnimationTree": "root_node",
    "MultiplayerSynchronizer": "root_path",
}
# Room for paths that climb out of the scene.
_ABOVE = "/" + ":/" * 32


class Move(NamedTuple):
    old: str
    new: str | None
    """None when the node is removed."""

    def __call__(self, path: str) -> str | None:
        if not within(path, self.old):
            return path
        return self.new and self.new + path[len(self.old) :]

    def under(self, top: str) -> "Move":
        """As a scene sees it that has this one as its node `top`."""
        return Move(child_path(top, self.old), self.new and child_path(top, self.new))


def follow(draft: Draft, move: Move) -> list[str]:
    """Returns what still points at a removed node."""
    left: list[str] = []
    for section, base in list(_bases(draft, move)):
        for item in section.properties:
            if item.key == "script/source" or item.value.startswith('"'):
                continue
            paths = {
                text: _followed(unquote(text), base, move)
                for text in _NODE_PATH.findall(item.value)
            }
            changed = {
                text: quote(new) for text, new in paths.items() if new and new != unquote(text)
            }
            item.value = _replaced(item.value, changed)
            if None in paths.values():
                owner = section.text("name") or section.text("id")
                left.append(f"{draft.path}: {item.key} of {owner} still names {move.old}.")
    for section in draft.document.all("node", "connection", "editable"):
        _follow_header(draft, section, move)
    return left


def _replaced(value: str, changed: dict[str, str]) -> str:
    return _NODE_PATH.sub(lambda match: f"NodePath({changed.get(match[1], match[1])})", value)


def _bases(draft: Draft, move: Move) -> Iterator[tuple[Section, str]]:
    """Each section that stays, with the node from which its paths start."""
    seen: set[Section] = set()
    for node in draft.document.all("node"):
        path = node_path(node)
        if move(path) is None:
            continue
        if key := _ROOT_PROPERTY.get(node.text("type")):
            if not node.get(key) and _followed("..", path, move) != "..":
                draft.set(node, key, 'NodePath("..")')
            root = child_path(path, unquote(node.value(key)) or "..")
            holders = [node]
            for holder in holders:
                for item in holder.properties:
                    found = [one for one in draft.built_in(item.value) if one not in seen]
                    seen.update(found)
                    holders += found
            yield from ((resource, root) for resource in holders[1:] if move(root))
        yield node, path
    for resource in draft.document.all("sub_resource"):
        if resource.text("type") == "ViewportTexture":
            yield resource, "."


def _followed(text: str, base: str, move: Move) -> str | None:
    path, colon, member = text.partition(":")
    if not path or path.startswith("/"):
        return text
    if path.startswith("%"):
        old, new = (f"%{posixpath.basename(end or '')}" for end in move)
        if not within(path, old):
            return text
        return move.new and new + text[len(old) :]
    target = child_path(base, path)
    new_base, new_target = move(base), move(target)
    if new_base is None or new_target is None:
        return None
    # A path may also pass through the node on its way to another.
    names = path.split("/")
    passed = (child_path(base, "/".join(names[:end])) for end in range(1, len(names)))
    if (base, target) == (new_base, new_target) and not any(
        within(one, move.old) for one in passed
    ):
        return text
    return posixpath.relpath(_ABOVE + new_target, _ABOVE + new_base) + colon + member


def _follow_header(draft: Draft, section: Section, move: Move) -> None:
    if section.tag == "node":
        if (new := move(old := node_path(section))) is None:
            draft.remove(section)
        elif new != old:
            parent, name = posixpath.split(new)
            section.set_attribute("name", quote(name))
            section.set_attribute("parent", quote(parent or "."))
        return
    for key in ("from", "to") if section.tag == "connection" else ("path",):
        if (new := move(old := posixpath.normpath(section.text(key)))) is None:
            draft.remove(section)
            return
        if new != old:
            section.set_attribute(key, quote(new))
