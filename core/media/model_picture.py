"""A picture of a model, made without a graphics card by scattering points over its triangles."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from core.media import images
from core.media.glb import Glb, reading

POINTS_PER_PIXEL = 5
MAX_POINTS = 1_500_000
MAX_PRIMITIVES = 3000
GAMMA = 2.2
LIGHT = np.array([-0.35, 0.6, 0.72])
# Steps that fill a square evenly: the R2 sequence.
SPREAD = np.array([0.7548776662, 0.5698402910])


def render(content: bytes, side: int) -> Image.Image:
    """From the front, a little to the right and above."""
    with reading(), np.errstate(all="ignore"):
        model = Glb(content)
        parts = [part for part in _placed(model) if len(part[1])]
        if not parts:
            return Image.new("RGBA", (side, side))
        size = side * 3 // 2
        low = np.min([corners.min(axis=(0, 1)) for _, _, corners in parts], axis=0)
        high = np.max([corners.max(axis=(0, 1)) for _, _, corners in parts], axis=0)
        scale = 0.9 * size / max((high - low)[:2].max(), 1e-9)
        normals = [np.cross(one[:, 1] - one[:, 0], one[:, 2] - one[:, 0]) for _, _, one in parts]
        area = sum(np.abs(normal[:, 2]).sum() for normal in normals) / 2
        density = min(POINTS_PER_PIXEL * scale**2, MAX_POINTS / max(area, 1e-18))

        @cache
        def texture(index: int) -> np.ndarray:
            picture = images.opened(model.image(index)).resize((256, 256))
            return (np.asarray(picture) / np.float32(255)) ** GAMMA

        places, colours = [], []
        for (primitive, triangles, corners), normal in zip(parts, normals, strict=True):
            owner, weights = _scatter(np.abs(normal[:, 2]) / 2 * density)
            places.append(np.einsum("pc,pcx->px", weights, corners[owner]))
            facing = normal * np.sign(normal[:, 2:]) / np.linalg.norm(normal, axis=1)[:, None]
            shade = 0.25 + 0.8 * np.nan_to_num(facing @ LIGHT).clip(0, 1)
            colour = _colours(model, primitive, triangles[owner], weights, texture)
            colours.append(colour * shade[owner, None])
        points = (np.concatenate(places) - (low + high) / 2) * scale
        x, y = np.nan_to_num(points[:, :2] + size / 2).clip(0, size - 1).astype(int).T
        far_first = np.argsort(points[:, 2])
        pixels = np.full((size, size, 4), 0, np.uint8)
        shown = np.nan_to_num(np.concatenate(colours)[far_first]).clip(0, 1) ** (1 / GAMMA)
        pixels[size - 1 - y[far_first], x[far_first], :3] = shown * 255
        pixels[size - 1 - y, x, 3] = 255
    return Image.fromarray(pixels).resize((side, side), Image.Resampling.LANCZOS)


def _scatter(wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, its triangle and its share of each corner."""
    counts = np.diff(np.cumsum(np.nan_to_num(wanted, posinf=0)).astype(int), prepend=0)
    owner = np.repeat(np.arange(len(wanted)), counts)
    steps = np.arange(len(owner))[:, None] * SPREAD % 1
    depth, across = np.sqrt(steps[:, 0]), steps[:, 1]
    return owner, np.stack([1 - depth, depth * (1 - across), depth * across], axis=1)


def _colours(
    model: Glb, primitive: Any, vertices: np.ndarray, weights: np.ndarray, texture: Any
) -> np.ndarray:
    def blended(attribute: str) -> np.ndarray:
        values = model.array(primitive["attributes"][attribute])
        return np.einsum("pc,pcx->px", weights, values[vertices])

    material = model.one("materials", primitive["material"]) if "material" in primitive else {}
    surface = material.get("pbrMetallicRoughness", {})
    colour = np.ones((len(weights), 3)) * surface.get("baseColorFactor", [1, 1, 1])[:3]
    if "COLOR_0" in primitive["attributes"]:
        colour *= blended("COLOR_0")[:, :3]
    if painted := surface.get("baseColorTexture"):
        source = model.one("textures", painted["index"]).get("source")
        coordinates = f"TEXCOORD_{painted.get('texCoord', 0)}"
        if source is not None and coordinates in primitive["attributes"]:
            u, v = (np.nan_to_num(blended(coordinates) % 1) * 255).astype(int).T
            colour *= texture(source)[v, u, :3]
    return colour


def _placed(model: Glb) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
    """Each primitive, its triangles, and their corners as the camera sees them."""
    camera = _matrix({"rotation": [0.19, -0.29, -0.06, 0.936]})
    world: dict[int | None, np.ndarray] = {None: camera}
    drawn: list[tuple[Any, np.ndarray]] = []
    for index, parent in model.parents().items():
        node = model.one("nodes", index)
        world[index] = world[parent] @ _matrix(node)
        if "mesh" in node and len(drawn) < MAX_PRIMITIVES:
            # A skin places its own vertices, and they are stored in its resting pose.
            matrix = camera if "skin" in node else world[index]
            drawn += [(one, matrix) for one in model.one("meshes", node["mesh"])["primitives"]]
    for primitive, matrix in drawn[:MAX_PRIMITIVES]:
        positions = model.array(primitive["attributes"]["POSITION"])
        seen = np.nan_to_num(positions @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32)
        triangles = model.triangles(primitive)
        yield primitive, triangles, seen[triangles]


def _matrix(node: Any) -> np.ndarray:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    x, y, z, w = node.get("rotation", [0, 0, 0, 1])
    turn = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], float)
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * turn + 2 * turn @ turn) * node.get("scale", [1, 1, 1])
    matrix[:3, 3] = node.get("translation", [0, 0, 0])
    return matrix
