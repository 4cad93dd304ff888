"""Reading a GLB file, which has to hold everything that it refers to."""

import base64
import hashlib
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from core.media import images
from core.media.facts import Clip, Facts
from workspace.errors import BadInput
from workspace.messages import say

JSON_CHUNK, BINARY_CHUNK = 0x4E4F534A, 0x004E4942
COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
# Godot and three.js both read these with no decoder added.
READABLE = ("KHR_materials_", "KHR_texture_transform", "KHR_lights_punctual", "EXT_texture_webp")
LARGEST_JSON = 16 * 2**20
MAX_TRIANGLES = 5_000_000
MAX_NUMBERS = 200_000_000
MAX_TEXTURE_PIXELS = 4 * images.MAX_PIXELS
TRIANGLES, STRIP, FAN = 4, 5, 6


@contextmanager
def reading() -> Iterator[None]:
    """Any field may be missing or of the wrong type."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, struct.error):
        raise BadInput(
            say("glb-malformed", "The GLB is malformed: a part of it is missing or does not fit.")
        ) from None
    except RecursionError:
        raise BadInput(say("glb-too-deep", "The GLB is nested too deeply.")) from None


class Glb:
    def __init__(self, content: bytes) -> None:
        version, length, text_size, kind = struct.unpack_from("<4I", content, 4)
        if version != 2 or kind != JSON_CHUNK:
            raise BadInput(say("glb-version", "The GLB is not of glTF version 2."))
        if length != len(content):
            raise BadInput(
                say(
                    "glb-length",
                    "The GLB should have {length} bytes, but has {content}.",
                    length=f"{length:,}",
                    content=f"{len(content):,}",
                )
            )
        if text_size > LARGEST_JSON:
            raise BadInput(
                say(
                    "glb-description-too-large",
                    "The GLB's description is larger than {limit} MiB.",
                    limit=LARGEST_JSON >> 20,
                )
            )
        self.json: dict[str, Any] = json.loads(content[20 : 20 + text_size])
        rest, binary = memoryview(content)[20 + text_size :], memoryview(b"")
        if rest and (chunk := struct.unpack_from("<2I", rest))[1] == BINARY_CHUNK:
            binary = rest[8 : 8 + chunk[0]]
        if self.json["asset"]["version"] != "2.0":
            raise BadInput(say("glb-version", "The GLB is not of glTF version 2."))
        for name in self.all("extensionsRequired"):
            if not name.startswith(READABLE):
                raise BadInput(
                    say(
                        "glb-compressed",
                        "The GLB needs {name}. Export it without compression.",
                        name=name[:80],
                    )
                )
        self._buffers = [
            _part(_embedded(one["uri"]) if "uri" in one else binary, 0, one["byteLength"])
            for one in self.all("buffers")
        ]
        self._numbers = 0

    def all(self, kind: str) -> list[Any]:
        return self.json.get(kind, [])

    def one(self, kind: str, index: int) -> Any:
        if index < 0:
            raise IndexError
        return self.all(kind)[index]

    def view(self, index: int) -> memoryview:
        view = self.one("bufferViews", index)
        return _part(self._buffers[view["buffer"]], view.get("byteOffset", 0), view["byteLength"])

    def image(self, index: int) -> bytes:
        image = self.one("images", index)
        return bytes(_embedded(image["uri"]) if "uri" in image else self.view(image["bufferView"]))

    def array(self, index: int) -> np.ndarray:
        """An accessor, as a row for each element."""
        accessor = self.one("accessors", index)
        shape = accessor["count"], WIDTHS[accessor["type"]]
        # Accessors may overlap or have no data at all, so the file's size does not bound this.
        self._numbers += max(shape[0] * shape[1], 200)
        if self._numbers > MAX_NUMBERS:
            raise BadInput(
                say(
                    "glb-too-many-numbers",
                    "The GLB unfolds to more than {limit} numbers.",
                    limit=f"{MAX_NUMBERS:,}",
                )
            )
        kind = np.dtype(COMPONENTS[accessor["componentType"]])
        has_data = "bufferView" in accessor
        values = self._stored(accessor, shape, kind) if has_data else np.zeros(shape, kind)
        if sparse := accessor.get("sparse"):
            where, count, values = sparse["indices"], sparse["count"], values.copy()
            rows = self._stored(where, (count, 1), np.dtype(COMPONENTS[where["componentType"]]))
            values[rows[:, 0]] = self._stored(sparse["values"], (count, shape[1]), kind)
        return values / np.float32(np.iinfo(kind).max) if accessor.get("normalized") else values

    def _stored(self, place: Any, shape: tuple[int, int], kind: np.dtype) -> np.ndarray:
        view = self.one("bufferViews", place["bufferView"])
        strides = view.get("byteStride") or shape[1] * kind.itemsize, kind.itemsize
        data = self.view(place["bufferView"])
        return np.ndarray(shape, kind, data, place.get("byteOffset", 0), strides)

    def parents(self) -> dict[int, int | None]:
        """Each node after its parent."""
        nodes = self.all("nodes")
        children = [child for node in nodes for child in node.get("children", [])]
        order = sorted(set(range(len(nodes))) - set(children))
        parents: dict[int, int | None] = dict.fromkeys(order)
        if len(children) == len(set(children)):
            for index in order:
                order += (own := self.one("nodes", index).get("children", []))
                parents |= dict.fromkeys(own, index)
        if len(parents) != len(nodes) or len(children) != len(set(children)):
            raise BadInput(say("glb-no-tree", "The GLB's nodes do not form a tree."))
        return parents

    def triangles(self, primitive: Any) -> np.ndarray:
        """Rows of three vertex numbers."""
        vertices = len(self.array(primitive["attributes"]["POSITION"]))
        indexed = "indices" in primitive
        order = self.array(primitive["indices"])[:, 0] if indexed else np.arange(vertices)
        if order.dtype.kind == "f" or (len(order) and order.max() >= vertices):
            raise IndexError
        mode = primitive.get("mode", TRIANGLES)
        if mode in (STRIP, FAN):
            first = order[:-2] if mode == STRIP else np.full_like(order[:-2], order[0])
            return np.stack([first, order[1:-1], order[2:]], axis=1)
        return order[: len(order) // 3 * 3 if mode == TRIANGLES else 0].reshape(-1, 3)


def _embedded(uri: str) -> memoryview:
    if not uri.startswith("data:"):
        raise BadInput(
            say(
                "glb-external",
                "The GLB refers to {uri}, outside itself. Export it embedded.",
                uri=repr(uri[:80]),
            )
        )
    return memoryview(base64.b64decode(uri.partition(",")[2]))


def _part(data: memoryview, start: int, length: int) -> memoryview:
    if not 0 <= start <= start + length <= len(data):
        raise IndexError
    return data[start : start + length]


def facts_of(content: bytes) -> Facts:
    with reading():
        model = Glb(content)
        parents = model.parents()
        _check_references(model)
        sizes = [
            sum(len(model.triangles(primitive)) for primitive in mesh["primitives"])
            for mesh in model.all("meshes")
        ]
        drawn = [node for node in model.all("nodes") if "mesh" in node]
        triangles = sum(sizes[node["mesh"]] for node in drawn)
        if triangles > MAX_TRIANGLES:
            raise BadInput(
                say(
                    "glb-too-many-triangles",
                    "The GLB has more than {limit} triangles.",
                    limit=f"{MAX_TRIANGLES:,}",
                )
            )
        if not (drawn or model.all("animations")):
            raise BadInput(say("glb-empty", "The GLB holds neither a mesh nor an animation."))
        return Facts(
            medium="model",
            format="glb",
            size=len(content),
            triangles=triangles,
            rigged=any("skin" in node for node in drawn),
            clips=_clips(model, parents),
        )


def _check_references(model: Glb) -> None:
    for index in range(len(model.all("accessors"))):
        model.array(index)
    pixels = 0
    for index in range(len(model.all("images"))):
        width, height = images.opened(model.image(index)).size
        if (pixels := pixels + max(width * height, 2**18)) > MAX_TEXTURE_PIXELS:
            raise BadInput(say("glb-textures", "The GLB has too many textures, or too large ones."))
    primitives = [one for mesh in model.all("meshes") for one in mesh["primitives"]]
    references = {
        "nodes": [
            *(node for scene in model.all("scenes") for node in scene.get("nodes", [])),
            *(node for skin in model.all("skins") for node in skin["joints"]),
        ],
        "accessors": [index for one in primitives for index in one["attributes"].values()],
        "materials": [one["material"] for one in primitives if "material" in one],
        "images": [one["source"] for one in model.all("textures") if "source" in one],
        "skins": [one["skin"] for one in model.all("nodes") if "skin" in one],
    }
    for kind, indices in references.items():
        for index in indices:
            model.one(kind, index)


def _clips(model: Glb, parents: dict[int, int | None]) -> list[Clip]:
    parts = _parts_carried(model, parents)
    whole = sum(parts[node] for node, parent in parents.items() if parent is None)
    clips: list[Clip] = []
    names: dict[bytes, str] = {}
    for number, animation in enumerate(model.all("animations"), 1):
        seconds, articulated, tracks = 0.0, False, []
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            times = model.array(sampler["input"])[:, 0]
            keys = model.array(sampler["output"])
            if sampler.get("interpolation") == "CUBICSPLINE":
                keys = keys.reshape(len(times), 3, -1)[:, 1]
            keys = np.nan_to_num(keys.reshape(len(times), -1))
            seconds = max(seconds, float(np.nan_to_num(times[-1])))
            if "node" in target and times[-1] > times[0] and _changes(keys, target["path"]):
                articulated |= target["path"] == "weights" or 0 < parts[target["node"]] < whole
                place = f"{target['node']} {target['path']}".encode()
                tracks.append(hashlib.sha256(place + (keys.round(3) + 0).tobytes()).digest())
        name, motion = str(animation.get("name") or number)[:100], b"".join(sorted(tracks))
        clips.append(
            Clip(
                name=name,
                seconds=round(seconds, 3),
                moves=bool(tracks),
                articulated=articulated,
                same_as=names.get(motion) if tracks else None,
            )
        )
        names.setdefault(motion, name)
    return clips


def _changes(keys: np.ndarray, path: str) -> bool:
    apart = np.abs(keys - keys[0]).max(axis=1)
    if path == "rotation":  # A quaternion and its negative are one rotation.
        apart = np.minimum(apart, np.abs(keys + keys[0]).max(axis=1))
    return bool(apart.max() > 1e-3)


def _parts_carried(model: Glb, parents: dict[int, int | None]) -> dict[int, int]:
    """How many joints and rigid meshes move with each node."""
    joints = {joint for skin in model.all("skins") for joint in skin["joints"]}
    parts = dict.fromkeys(parents, 0)
    for index, parent in reversed(parents.items()):
        node = model.one("nodes", index)
        parts[index] += index in joints or ("mesh" in node and "skin" not in node)
        if parent is not None:
            parts[parent] += parts[index]
    return parts
