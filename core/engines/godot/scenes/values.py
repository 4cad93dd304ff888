"""Turns the values of a tool call into a scene's own notation, checked against their types."""

import json
import math
import posixpath
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from core.engines.godot import project
from core.engines.godot.api.classes import GLOBAL, Api
from core.engines.godot.lint.game import Code, Game
from core.engines.godot.scenes.draft import Draft
from core.engines.godot.scenes.property_order import PropertyOrder
from core.engines.godot.text.document import STRING, Section, parse, quote, value_end
from core.engines.godot.text.resources import REFERENCE
from core.engines.godot.text.transforms import PARTS
from core.index.queries import suggestion
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.paths import clean_path

SIZES = {
    **{f"Vector{size}{kind}": size for size in (2, 3, 4) for kind in ("", "i")},
    **dict.fromkeys(("Color", "Rect2", "Rect2i", "Plane", "Quaternion"), 4),
    **{"Transform2D": 6, "AABB": 6, "Basis": 9, "Transform3D": 12},
}
KINDS = {
    (".gd", ".cs"): "Script",
    (".tscn", ".scn", *project.MODELS): "PackedScene",
    project.IMAGES: "Texture2D",
    project.SOUNDS: "AudioStream",
    (*project.FONTS, ".fnt"): "FontFile",
    (".gdshader",): "Shader",
    (".obj",): "ArrayMesh",
}
# Stored by nodes and resources, though the API does not list them.
UNLISTED = (
    *("libraries", "animations", "transitions", "node_connections", "graph_offset", "data"),
    *("bone_name", "bone_angle", "length", "auto_calculate_length_and_angle", "current"),
)
_NUMBER = r"-?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf)"
_CONSTRUCTORS = "|".join([*SIZES, r"Packed\w+Array", "NodePath", "(?:Ext|Sub)Resource"])
_LITERAL = re.compile(
    rf"(?:&?{STRING}|{_NUMBER}|true|false|null|(?:{_CONSTRUCTORS})\("
    r"|(?:Array|Dictionary)\[[\w, ]+\]|[\s,:()\[\]{}])++",
    re.DOTALL,
)

# Later lines that would undo a new value.
_OVERRIDDEN_BY = {
    "transform": PARTS,
    "anchors_preset": {
        *("anchor_left", "anchor_top", "anchor_right", "anchor_bottom"),
        *("grow_horizontal", "grow_vertical"),
    },
}
_TILE = re.compile(r"\d+:\d+/")


class Written(NamedTuple):
    """A value that is in a scene's notation already."""

    text: str


class Values:
    def __init__(self, api: Api, game: Game, tree: Tree, draft: Draft) -> None:
        self.api, self.game, self.tree, self.draft = api, game, tree, draft

    def assign(
        self,
        section: Section,
        kind: str,
        code: Code | None,
        values: Mapping[str, Any],
        *,
        is_exact: bool = True,
    ) -> None:
        """`kind` is the section's class, one of its bases, or empty if nothing is known."""
        if values.get("script"):
            code = Code(self.file(str(values["script"])))
        types, is_whole = self.types(kind, code)
        scripts = self.game.lineage(code).scripts if code else []
        variables = [name for script in reversed(scripts) for name in script.variables]
        order, native = PropertyOrder(self.api, kind, variables), self.api.members(kind, "property")
        # The script comes first, or its variables would not be there to set.
        for key, value in sorted(values.items(), key=lambda pair: pair[0] != "script"):
            outer, colon, inner = key.partition(":")
            if colon and not _TILE.match(key):
                try:
                    part = self.draft.held(section.value(outer))
                except BadInput as error:
                    raise BadInput(f"{outer}: {error}") from error
                self.assign(part, part.text("type"), self.code_of(part), {inner: value})
                continue
            is_known = (
                key in types or key in UNLISTED or re.match(r"_|[\w:]+/", key) or section.get(key)
            )
            if not key or (is_whole and is_exact and not is_known):
                raise BadInput(f'{kind} has no property "{key}".{suggestion(key, types)}')
            wanted = types.get(key, "")
            text = self.text_of(key, value, wanted, kind, section)
            self.draft.set(section, key, text, order.index_for(section, key))
            if key in _OVERRIDDEN_BY.keys() & native and text not in (None, "-1"):
                for stale in (_OVERRIDDEN_BY[key] & native.keys()) - values.keys():
                    self.draft.set(section, stale, None)
            # Godot passes over the preset of a control that is placed by its position.
            if key == "anchors_preset" and text and section.value("layout_mode") in ("", "0"):
                self.draft.set(section, "layout_mode", "1", order.index_for(section, "layout_mode"))
            if section.tag == "node":
                holds = self._is_node(wanted.removeprefix("Array[").removesuffix("]"))
                if wanted or text is None:
                    self.draft.set_holds_node(section, key, holds and text is not None)

    def text_of(
        self, key: str, value: object, wanted: str, kind: str, holder: Section
    ) -> str | None:
        if isinstance(value, Written):
            return value.text
        try:
            return None if value is None else self._written(value, wanted, kind, holder)
        except BadInput as error:
            raise BadInput(f"{key}: {error}") from error

    def code_of(self, resource: Section) -> Code | None:
        script = resource.value("script")
        return None if script in ("", "null") else Code(self.draft.file_of(script))

    def resource_type(self, name: str) -> tuple[str, str]:
        kind, script = self.native_type(name)
        if "Resource" not in self.api.ancestry(kind) or not self.api.classes[kind].concrete:
            concrete = (name for name, one in self.api.classes.items() if one.concrete)
            raise BadInput(
                f"{name} is not a resource that can be made.{suggestion(name, concrete)}"
            )
        return kind, script

    def native_type(self, name: str) -> tuple[str, str]:
        """The engine's class, and the script if the name is a class of the project."""
        scripts = [path for path in self.game.view.meanings(name) if path.endswith(".gd")]
        script = scripts[0] if scripts and name not in self.api.classes else ""
        return self.game.lineage(Code(script)).native if script else name, script

    def types(self, kind: str, code: Code | None) -> tuple[dict[str, str], bool]:
        """The type of each property (empty if it has none), and whether that is all of them."""
        types = {name: one.type for name, one in self.api.members(kind, "property").items()}
        scripts, native = self.game.lineage(code) if code else ([], kind)
        for script in reversed(scripts):
            types |= script.variables
        return types | {"script": "Script"}, bool(native) and kind in self.api.classes

    def file(self, text: str) -> str:
        path = clean_path(text)
        if path not in self.tree:
            raise BadInput(f"There is no file {path}.{suggestion(path, self.tree.files)}")
        return path

    def external(self, text: str, wanted: str) -> str:
        path = self.file(text)
        kind = next((kind for endings, kind in KINDS.items() if path.lower().endswith(endings)), "")
        if path.endswith(".tres"):
            headers = parse(project.header(self.tree, path) + "]").all("gd_resource")
            kind = "".join(header.text("type") for header in headers)
        # An image can be imported as several kinds of texture.
        if kind and not (kind == "Texture2D" and "Texture" in self.api.ancestry(wanted)):
            self._fits(kind, wanted, posixpath.basename(path))
        uid = next((name for name in self.game.view.names(path) if name.startswith("uid://")), "")
        # A binary file does not say what it is, but the property does.
        kind = kind or (
            wanted if "Resource" in self._ancestry(wanted) and wanted in self.api.classes else ""
        )
        return self.draft.external(path, kind or "Resource", uid)

    def _written(self, value: object, wanted: str, kind: str, holder: Section) -> str:
        is_resource = "Resource" in self._ancestry(wanted.partition(",")[0])
        if isinstance(value, dict) and "type" in value and wanted != "Dictionary":
            return self._resource(dict(value), wanted, holder)
        if isinstance(value, str):
            if wanted in ("String", "StringName"):
                return "&" * (wanted == "StringName") + quote(value)
            if value.startswith("res://") or (is_resource and value in self.tree):
                return self.external(value, wanted)
            if (wanted == "NodePath" or self._is_node(wanted)) and not value.startswith(
                "NodePath("
            ):
                return f"NodePath({quote(value)})"
            text = self._literal(value.strip(), wanted, kind)
        elif isinstance(value, list) and (wanted in SIZES or wanted.startswith("Packed")):
            flat = [part for item in value for part in (item if isinstance(item, list) else [item])]
            text = self._literal(
                f"{wanted}({json.dumps(flat, ensure_ascii=False)[1:-1]})", wanted, kind
            )
        elif isinstance(value, list):
            inner = wanted[6:-1] if wanted.startswith("Array[") else ""
            text = f"[{', '.join(self._written(item, inner, kind, holder) for item in value)}]"
        elif isinstance(value, dict):
            pairs = (
                f"{quote(key)}: {self._written(item, '', kind, holder)}"
                for key, item in value.items()
            )
            text = f"{{{', '.join(pairs)}}}"
        elif isinstance(value, float) and not math.isfinite(value):
            raise BadInput(f"{value} is not a number that a scene can hold.")
        else:
            text = json.dumps(float(value) if wanted == "float" and type(value) is int else value)
        _check_type(text, wanted, is_resource)
        return text

    def _literal(self, text: str, wanted: str, kind: str) -> str:
        owner, _, name = text.rpartition(".")
        for holder in (owner, kind, GLOBAL) if re.fullmatch(r"[A-Z][A-Z_\d]+", name) else ():
            constants = self.api.members(holder, "enum value") | self.api.members(
                holder, "constant"
            )
            if name in constants and (owner or wanted):
                return constants[name].signature.rpartition(" = ")[2]
        if wanted in ("Color", "") and re.fullmatch(r"#([0-9a-fA-F]{2}){3,4}", text):
            parts = [f"{part / 255:.6g}" for part in bytes.fromhex(text[1:].ljust(8, "f"))]
            return f"Color({', '.join(parts)})"
        text = re.sub(r"\b(Color\([^,()]+,[^,()]+,[^,()]+)\)", r"\1, 1)", text)
        if not (_LITERAL.fullmatch(text) and value_end(text, 0) == len(text)):
            if not wanted and not re.match(r"[A-Z]\w+\(", text):
                return quote(text)
            raise BadInput(f"{text!r} is not a value that a scene can hold, such as Vector2(1, 2).")
        for name, arguments in re.findall(r"(\w+)\(([^()]*)\)", re.sub(STRING, '""', text)):
            numbers = [part for part in arguments.split(",") if re.fullmatch(_NUMBER, part.strip())]
            if name in SIZES and not len(numbers) == arguments.count(",") + 1 == SIZES[name]:
                raise BadInput(f"{name} takes {SIZES[name]} numbers.")
        known = {(one.tag[:3].title(), one.text("id")) for one in self.draft.sections}
        if lacking := [pair for pair in REFERENCE.findall(text) if pair not in known]:
            raise BadInput(f'The scene has no resource "{lacking[0][1]}". Give a res:// path.')
        return text

    def _resource(self, values: dict[str, Any], wanted: str, holder: Section) -> str:
        kind, script = self.resource_type(str(values.pop("type")))
        self._fits(kind, wanted, "it")
        section = self.draft.internal(kind, holder)
        self.assign(section, kind, None, {"script": script, **values} if script else values)
        return f"SubResource({section.attributes['id']})"

    def _fits(self, kind: str, wanted: str, what: str) -> None:
        choices = [name for name in wanted.split(",") if name in self.api.classes]
        related = (
            one in self.api.ancestry(kind) or kind in self.api.ancestry(one) for one in choices
        )
        if choices and kind in self.api.classes and not any(related):
            raise BadInput(f"It takes a {' or '.join(choices)}, and {what} is a {kind}.")

    def _ancestry(self, name: str) -> list[str]:
        declared = self.game.view.meanings(name) if name not in self.api.classes else ()
        return self.api.ancestry(self.game.lineage(Code(declared[0])).native if declared else name)

    def _is_node(self, name: str) -> bool:
        return "Node" in self._ancestry(name)


def _check_type(text: str, wanted: str, is_resource: bool) -> None:
    if is_resource:
        pattern, wanted = r"(Ext|Sub)Resource\(.*", f'{wanted}: a res:// path, or {{"type": ...}}'
    elif wanted in SIZES:
        pattern = rf"{wanted.removesuffix('i')}i?\(.*"
    else:
        patterns = {"bool": "true|false", "int": r"-?\d+(\.0)?", "float": _NUMBER, "String": '".*'}
        pattern = patterns.get(wanted, ".*")
    if not re.fullmatch(pattern, text, re.DOTALL):
        raise BadInput(f"{text[:60]} is not of type {wanted}.")
