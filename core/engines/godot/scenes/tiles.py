"""Defines the tiles of a tile set, and paints them on a layer."""

import re
from typing import Any

from core.engines.godot.scenes import cells
from core.engines.godot.scenes.draft import Draft
from core.engines.godot.scenes.tool import Operation
from core.engines.godot.scenes.values import Values, Written
from core.engines.godot.text.document import Section
from core.index.queries import listed, suggestion
from workspace.errors import BadInput

MAX_TILES = 1024
DEFAULT_SIZE = "Vector2i(16, 16)"
COLLISION = "physics_layer_0/polygon_0/points"
PEERING = "terrains_peering_bit/"
NEIGHBOURS = [
    f"{direction}_{part}"
    for direction in (
        *("right", "bottom_right", "bottom", "bottom_left"),
        *("left", "top_left", "top", "top_right"),
    )
    for part in ("side", "corner")
]
TRANSFORM_FLAGS = 0x7000
# What belongs to the tile in the atlas, and not to one of its alternatives.
_OF_THE_TILE = ("size_in_atlas", "animation_")
# The starts of a tile's properties that need a layer, and what the tile set calls that.
_LAYERED = re.compile(r"((?:physics|navigation|occlusion)_layer_\d+)/.+|custom_data_(\d+)")


def define_tiles(values: Values, tile_set: Section, step: Operation) -> None:
    _, atlas = _source(values.draft, tile_set, step.index)
    if not atlas or atlas.text("type") != "TileSetAtlasSource":
        raise BadInput("That source is not an atlas that is built into this file.")
    if len(chosen := cells.covered(step.cells)) > MAX_TILES or min(map(min, chosen)) < 0:
        raise BadInput(f"It takes up to {MAX_TILES} cells of the atlas, counted from [0, 0].")
    for x, y in chosen:
        tile = f"{x}:{y}"
        properties: dict[str, Any] = {f"{tile}/0": 0}
        for key, value in _spelled_out(step.properties, tile_set, atlas, tile).items():
            if key.startswith(_OF_THE_TILE):
                properties[f"{tile}/{key}"] = (
                    "Vector2i({}, {})".format(*value) if _is_pair(value) else value
                )
                continue
            number, name = _alternative(key)
            properties[f"{tile}/{number}"] = number
            kind = _type_of(values, tile_set, name, value)
            if (text := values.text_of(key, value, kind, "TileData", atlas)) is None:
                values.draft.set(atlas, f"{tile}/{number}/{name}", None)
            else:
                properties[f"{tile}/{number}/{name}"] = Written(text)
        values.assign(atlas, "TileSetAtlasSource", None, properties)


def paint(values: Values, layer: Section, step: Operation) -> None:
    draft, data = values.draft, layer.value(cells.KEY)
    if not (data or layer.text("type")):
        raise BadInput("Its cells are in the scene that it comes from. Paint them there.")
    if (painted := cells.decoded(data)) is None:
        raise BadInput(f"Its {cells.KEY} is damaged, or from a newer Godot.")
    tile = _tile(values, layer, step) if step.tile else None
    for cell in cells.covered(step.cells):
        if tile:
            painted[cell] = tile
        else:
            painted.pop(cell, None)
    is_new_format = draft.document.sections[1].text("format") == "4"
    text = cells.encoded(painted, as_base64='"' in data if data else is_new_format)
    values.assign(layer, "TileMapLayer", None, {cells.KEY: Written(text) if painted else None})


def _tile(values: Values, layer: Section, step: Operation) -> cells.Tile:
    if len(step.tile) not in (2, 3) or not all(0 <= part < cells.REACH for part in step.tile):
        raise BadInput("`tile` is [x, y] in the atlas, or [x, y, alternative].")
    x, y, alternative = (*step.tile, 0)[:3]
    draft, reference = values.draft, layer.value("tile_set")
    if (path := draft.file_of(reference)).endswith(".tres"):
        draft = Draft(path, values.tree.read(values.file(path)))
        found = draft.document.all("resource")
    else:
        found = draft.built_in(reference)
    if not found:  # It is binary, inherited or set by a script.
        if step.index is None or step.index >= cells.REACH:
            raise BadInput("Its tile set cannot be read here. Give the source's id as `index`.")
        return step.index, x, y, alternative
    number, source = _source(draft, found[0], step.index)
    is_atlas = source and source.text("type") == "TileSetAtlasSource"
    if source and is_atlas and not source.get(f"{x}:{y}/{alternative & ~TRANSFORM_FLAGS}"):
        keys = (re.fullmatch(r"(\d+):(\d+)/0", item.key) for item in source.properties)
        tiles = listed([f"[{key[1]},{key[2]}]" for key in keys if key], 30)
        raise BadInput(f"Source {number} has no tile {step.tile}. It has: {tiles or 'none'}.")
    return number, x, y, alternative


def _source(draft: Draft, tile_set: Section, wanted: int | None) -> tuple[int, Section | None]:
    keys = (re.fullmatch(r"sources/(\d+)", item.key) for item in tile_set.properties)
    numbers = [int(key[1]) for key in keys if key]
    if not numbers:
        raise BadInput('The tile set has no source. Set "sources/0" to a TileSetAtlasSource first.')
    if (number := numbers[0] if wanted is None and len(numbers) == 1 else wanted) not in numbers:
        raise BadInput(f"`index` has to be one of its sources: {listed([*map(str, numbers)], 30)}.")
    assert number is not None
    return number, next(iter(draft.built_in(tile_set.value(f"sources/{number}"))), None)


def _spelled_out(
    given: dict[str, Any], tile_set: Section, atlas: Section, tile: str
) -> dict[str, Any]:
    """Without the shorthands, and with a terrain's set before all that needs it."""
    properties = dict(sorted(given.items(), key=lambda pair: not pair[0].endswith("terrain_set")))
    if "collision" in properties:
        properties[COLLISION] = properties.pop("collision")
    if properties.get(COLLISION) == "full":
        size = re.findall(r"(?<!\w)\d+", tile_set.value("tile_size") or DEFAULT_SIZE)
        x, y = (int(side) / 2 for side in size[:2])
        properties[COLLISION] = [[-x, -y], [x, -y], [x, y], [-x, y]]
    if (sides := properties.pop("peering", None)) is not None:
        terrain = properties.get("terrain", atlas.value(f"{tile}/0/terrain"))
        if terrain in ("", None) or not isinstance(sides, list):
            raise BadInput("`peering` is a list of neighbours, for a tile that has a terrain.")
        properties |= {PEERING + side: None for side in NEIGHBOURS}
        properties |= {f"{PEERING}{side}": terrain for side in sides}
    return properties


def _alternative(key: str) -> tuple[int, str]:
    found = re.fullmatch(r"(\d{1,4})/(.+)", key)
    return (int(found[1]), found[2]) if found else (0, key)


def _is_pair(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2


def _type_of(values: Values, tile_set: Section, name: str, value: object) -> str:
    """Of a tile's property. Godot would drop one that the tile set has no place for."""
    types = {key: one.type for key, one in values.api.members("TileData", "property").items()}
    types |= {PEERING + side: "int" for side in NEIGHBOURS}
    layered = _LAYERED.fullmatch(name)
    if not layered and name not in types:
        raise BadInput(f'A tile has no property "{name}".{suggestion(name, types)}')
    needed = layered and (layered[1] or f"custom_data_layer_{layered[2]}")
    if name == "terrain_set" and value != -1:
        needed = f"terrain_set_{value}"
    has = any(item.key.startswith(f"{needed}/") for item in tile_set.properties)
    if needed and value is not None and not has:
        if needed != "physics_layer_0":
            raise BadInput(f"The tile set has no {needed}. Set its properties first.")
        values.assign(tile_set, "TileSet", None, {f"{needed}/collision_layer": 1})
    return "PackedVector2Array" if name.endswith("/points") else types.get(name, "")
