"""A GLB built from a list of simple shapes and their movements. No code of the author's runs."""

import json
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import ImageColor

from core.media.glb import BINARY_CHUNK, JSON_CHUNK
from core.media.orders import Part, Track
from workspace.errors import BadInput

SIDES = 16
PATHS = {"at": "translation", "turn": "rotation", "scale": "scale"}
_HALF, _WHOLE = np.linspace(0, np.pi, 9), np.linspace(0, 2 * np.pi, 11)
PROFILES: dict[str, Any] = {
    "box": [(0, -0.5), (0.5**0.5, -0.5), (0.5**0.5, 0.5), (0, 0.5)],
    "cylinder": [(0, -0.5), (0.5, -0.5), (0.5, 0.5), (0, 0.5)],
    "cone": [(0, -0.5), (0.5, -0.5), (0, 0.5)],
    "sphere": np.stack([np.sin(_HALF), -np.cos(_HALF)], axis=1) / 2,
    "torus": np.stack([0.375 + 0.125 * np.cos(_WHOLE), 0.5 * np.sin(_WHOLE)], axis=1),
}
"""Radius and height, swept about the Y axis. Each shape fills a cube of one metre."""


class _Writer:
    def __init__(self) -> None:
        self.json: dict[str, Any] = {"asset": {"version": "2.0", "generator": "Playproof"}}
        self.binary = bytearray()

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def accessor(self, rows: Any) -> int:
        rows = np.asarray(rows, "<f4").reshape(len(rows), -1)
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": rows.nbytes}
        self.binary += rows.tobytes()
        accessor = {
            "bufferView": self.add("bufferViews", view),
            "componentType": 5126,
            "count": len(rows),
            "type": "SCALAR" if rows.shape[1] == 1 else f"VEC{rows.shape[1]}",
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        return self.add("accessors", accessor)

    def finished(self) -> bytes:
        self.add("buffers", {"byteLength": len(self.binary)})
        text = json.dumps(self.json, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<2I", len(text), JSON_CHUNK) + text
        chunks += struct.pack("<2I", len(self.binary), BINARY_CHUNK) + self.binary
        return b"glTF" + struct.pack("<2I", 2, 12 + len(chunks)) + chunks


def built(parts: Sequence[Part], tracks: Sequence[Track]) -> bytes:
    writer = _Writer()
    nodes: dict[str, int] = {}
    scene: dict[str, Any] = {}
    writer.json["scene"] = writer.add("scenes", scene)
    for part in parts:
        if part.name in nodes:
            raise BadInput(f"Two parts are named {part.name}.")
        if part.parent and part.parent not in nodes:
            raise BadInput(f"{part.name}'s parent {part.parent} has to come before it.")
        if min(part.size) < 1e-4:
            raise BadInput(f"{part.name} needs a size above zero each way.")
        node = {"name": part.name, "mesh": _mesh(writer, part), "translation": part.at}
        nodes[part.name] = writer.add("nodes", node | {"rotation": _quaternion(part.turn)})
        holder = writer.json["nodes"][nodes[part.parent]] if part.parent else scene
        holder.setdefault("children" if part.parent else "nodes", []).append(nodes[part.name])

    clips: dict[str, dict[str, Any]] = {}
    for track in tracks:
        if track.part not in nodes:
            raise BadInput(f"The clip {track.clip} moves {track.part}, which is not a part.")
        clip = clips.setdefault(track.clip, {"name": track.clip, "samplers": [], "channels": []})
        target = {"node": nodes[track.part], "path": PATHS[track.change]}
        if any(channel["target"] == target for channel in clip["channels"]):
            raise BadInput(f"The clip {track.clip} changes {track.part}'s {track.change} twice.")
        keys = _turns(track.keys) if track.change == "turn" else track.keys
        times = np.linspace(0, track.seconds, len(keys))
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
        clip["samplers"].append({"input": writer.accessor(times), "output": writer.accessor(keys)})
    for clip in clips.values():
        writer.add("animations", clip)
    return writer.finished()


def _mesh(writer: _Writer, part: Part) -> int:
    sides = 4 if part.shape == "box" else SIDES
    angles = (np.arange(sides + 1) + (part.shape == "box") / 2) * 2 * np.pi / sides
    radius, height = np.array(PROFILES[part.shape]).T[..., None]
    grid = np.dstack(np.broadcast_arrays(radius * np.sin(angles), height, radius * np.cos(angles)))
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    corners = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3) * part.size
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    real = areas > 1e-12 * areas.max()
    attributes = {
        "POSITION": writer.accessor(corners[real].reshape(-1, 3) + part.offset),
        "NORMAL": writer.accessor((normals[real] / areas[real, None]).repeat(3, axis=0)),
    }
    linear = [(level / 255) ** 2.2 for level in ImageColor.getrgb(part.colour)]
    surface = {"baseColorFactor": [*linear, 1], "metallicFactor": 0, "roughnessFactor": 0.8}
    material = writer.add("materials", {"name": part.name, "pbrMetallicRoughness": surface})
    primitive = {"attributes": attributes, "material": material}
    return writer.add("meshes", {"name": part.name, "primitives": [primitive]})


def _turns(keys: Sequence[Sequence[float]]) -> list[list[float]]:
    """Engines turn the short way between keys, so 0° to 360° needs keys in between."""
    degrees = np.array(keys)
    steps = min(int(np.abs(np.diff(degrees, axis=0)).max() // 90) + 1, 40)
    places = np.linspace(0, len(keys) - 1, (len(keys) - 1) * steps + 1)
    between = [np.interp(places, np.arange(len(keys)), axis) for axis in degrees.T]
    return [_quaternion(turn) for turn in np.transpose(between)]


def _quaternion(degrees: Any) -> list[float]:
    """About X, then Y, then Z."""
    half = np.radians(degrees) / 2
    (sx, sy, sz), (cx, cy, cz) = np.sin(half).tolist(), np.cos(half).tolist()
    return [
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    ]
