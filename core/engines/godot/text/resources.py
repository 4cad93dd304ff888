"""What a scene or a resource holds, and what it needs."""

import posixpath
import re
from collections import defaultdict

from core.engines.godot.text import gdscript
from core.engines.godot.text.document import STRING, Document, Section, strings, unquote
from core.engines.godot.text.facts import Animations, Connection, Link, Node, Resource, Use, link
from core.engines.godot.text.transforms import decomposed
from core.index.outline import Dependency, Outline, Symbol

REFERENCE = re.compile(r'(Ext|Sub)Resource\(\s*"?([^")\s]*)"?\s*\)')
_ENTRY = re.compile(rf"({STRING})\s*:\s*(\w+\([^()]*\)|null)")
_FRAME_NAME = re.compile(rf'"name"\s*:\s*&?({STRING})')
_NAMED = re.compile(rf'(?:NodePath\(|"method":\s*&)({STRING})')
_FILE = re.compile(r'"((?:res|uid)://[^"\\\n]*)"')

_FILLED = re.compile(r'(Ext|Sub)Resource|PackedVector2Array\((?!\))|NodePath\("(?!")')
_PHYSICAL = re.compile("Body|Area|Collision")


def node_path(section: Section) -> str:
    """As connections name it: `.` for the root, `Child/Grandchild` for the rest."""
    if "parent" not in section.attributes:
        return "."
    return posixpath.normpath(f"{section.text('parent') or '.'}/{section.text('name')}")


def connection(section: Section) -> Connection:
    source, target = (posixpath.normpath(section.text(end)) for end in ("from", "to"))
    return Connection(section.text("signal"), source, target, section.text("method"), section.line)


def external(section: Section, source: str) -> Link | None:
    return link(section.text("path"), source, section.line, uid=section.text("uid"))


def outline(path: str, document: Document, has_bom: bool = False) -> Outline:
    reader = _Reader(path, document)
    reader.facts.has_bom = has_bom
    return reader.outline()


def _scale(section: Section) -> tuple[float, ...]:
    text = (decomposed(section.value("transform")) or {}).get("scale") or section.value("scale")
    try:
        return tuple(map(float, text.partition("(")[2].rstrip(")").split(",")))
    except ValueError:
        return ()


class _Reader:
    def __init__(self, path: str, document: Document) -> None:
        self.path, self.document = path, document
        self.facts = Resource(broken=bool(document.broken_at))
        self.externals = {
            section.text("id"): found
            for section in document.all("ext_resource")
            if (found := external(section, path))
        }
        self.internals = {section.text("id"): section for section in document.all("sub_resource")}
        self.symbols: list[Symbol] = []
        self.references: dict[str, list[int]] = defaultdict(list)
        self.dependencies: list[Dependency] = []
        self.aliases: dict[str, str] = {}

    def outline(self) -> Outline:
        facts, kind = self.facts, ""
        facts.links += self.externals.values()
        for section in self.document.sections:
            if section.tag in ("gd_scene", "gd_resource"):
                kind = section.text("type")
                if uid := section.text("uid"):
                    facts.uid, self.aliases[uid] = Use(uid, section.line), self.path
            elif section.tag == "node":
                self._node(section)
            elif section.tag == "connection":
                facts.connections.append(wire := connection(section))
                for alias in (f"heard:{wire.signal}", f"connected:{wire.method}"):
                    self.aliases[alias] = self.path
                ends = (*wire.source.split("/"), *wire.target.split("/"))
                self._refer((wire.signal, wire.method, *ends), section.line)
            elif section.tag == "resource":
                facts.animations = self._animations_in(section, kind)
                name, line = posixpath.splitext(posixpath.basename(self.path))[0], section.line
                self.symbols.append(Symbol(name, "resource", line, line, f"resource {kind}"))
            self._properties(section)
        files = [Dependency(tuple(filter(None, (to.uid, to.path))), to.line) for to in facts.links]
        dependencies = files + self.dependencies
        return Outline(self.symbols, dict(self.references), dependencies, self.aliases, facts=facts)

    def _refer(self, names: tuple[str, ...] | list[str], line: int) -> None:
        for name in set(names) - {"", ".", ".."}:
            self.references[name].append(line)

    def _properties(self, section: Section) -> None:
        scripted = section.get("script") is not None or "instance" in section.attributes
        for item in section.properties:
            if scripted and "/" not in item.key:
                self.references[item.key].append(item.line)
            if item.key == "script/source":
                self._built_in_script(section.text("id"), unquote(item.value), item.line)
            elif '"' in item.value and not item.key.startswith("metadata/_"):
                for text in _NAMED.findall(item.value):
                    self._refer(re.split("[/:%]", unquote(text)), item.line)
                if "://" in item.value and item.key not in ("code", "text", "load_path"):
                    found = (link(to, "", item.line, "mention") for to in _FILE.findall(item.value))
                    self.facts.links += filter(None, found)

    def _built_in_script(self, name: str, source: str, line: int) -> None:
        inner = gdscript.outline(self.path, source, line)
        self.facts.scripts[name] = inner.facts  # type: ignore[assignment]
        self.symbols += inner.symbols
        self.dependencies += inner.dependencies
        self.aliases |= inner.aliases
        for used, lines in inner.references.items():
            self.references[used] += lines

    def _node(self, section: Section) -> None:
        node = Node(node_path(section), section.text("name"), section.line, section.text("type"))
        node.placeholder = "instance_placeholder" in section.attributes
        if "instance" in section.attributes:
            found = self._resource(section.attributes["instance"])
            node.instance = found if isinstance(found, Link) else Link("")
        holders = strings(section.attributes.get("node_paths", ""))
        for item in section.properties:
            if item.key == "script":
                found = self._resource(item.value)
                node.script = found.text("id") if isinstance(found, Section) else found or ""
            elif item.key == "unique_name_in_owner":
                node.unique = item.value == "true"
            elif item.key == "libraries":
                for name, value in _ENTRY.findall(item.value):
                    node.libraries[unquote(name)] = self._animations(value)
            elif item.key.startswith("libraries/") or item.key == "sprite_frames":
                node.libraries[item.key.partition("/")[2]] = self._animations(item.value)
            elif item.key == "groups":
                node.groups_line = item.line
            elif item.key == "autoplay" and item.value.endswith('"'):
                node.autoplay = Use(unquote(item.value), item.line)
            elif item.key in holders and item.value.startswith("NodePath("):
                node.exported[item.key] = Use(unquote(item.value), item.line)
        node.filled = frozenset(one.key for one in section.properties if _FILLED.match(one.value))
        node.scale = _scale(section) if node.instance or _PHYSICAL.search(node.type) else ()
        self.facts.nodes.append(node)
        if node.path == ".":
            self.aliases[f"root:{node.name}"] = self.path
        what = node.type or (node.instance.path if node.instance else "inherited")
        shown = f"node {node.name if node.path == '.' else node.path} ({what})"
        end = section.properties[-1].line if section.properties else node.line
        self.symbols.append(Symbol(node.name, "node", node.line, end, shown))
        self._refer([node.type, *strings(section.attributes.get("groups", ""))], node.line)

    def _resource(self, value: str) -> Link | Section | None:
        if not (match := REFERENCE.fullmatch(value)):
            return None
        return self.externals.get(match[2]) if match[1] == "Ext" else self.internals.get(match[2])

    def _animations(self, value: str) -> Animations:
        found = self._resource(value)
        if isinstance(found, Section):
            return self._animations_in(found, found.text("type"))
        return found

    def _animations_in(self, section: Section, kind: str) -> Animations:
        if kind == "AnimationLibrary":
            item = section.get("_data")
            names = [name for name, _ in _ENTRY.findall(item.value)] if item else []
        elif kind == "SpriteFrames":
            item = section.get("animations")
            names = _FRAME_NAME.findall(item.value) if item else ['"default"']
        else:
            return None
        line = item.line if item else section.line
        self.symbols += [Symbol(unquote(name), "animation", line, line) for name in names]
        return tuple(map(unquote, names))
