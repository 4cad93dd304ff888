"""The cells of a TileMapLayer, as its `tile_map_data` holds them."""

import base64
import struct
from collections import Counter

from core.engines.godot.text.document import quote, unquote
from workspace.errors import BadInput

KEY = "tile_map_data"
MAX_CELLS = 100_000
REACH = 2**15
Cell = tuple[int, int]
Tile = tuple[int, int, int, int]
"""Its source, its column and row there, and its alternative."""
_VERSION = b"\0\0"
_RECORD = struct.Struct("<hhHHHH")


def covered(areas: list[list[int]]) -> list[Cell]:
    """Each area is [x, y] or [x, y, width, height]."""
    cells: list[Cell] = []
    for area in areas:
        if len(area) not in (2, 4) or min(area[2:], default=1) < 1:
            raise BadInput(f"{area} is neither [x, y] nor [x, y, width, height].")
        x, y, width, height = (*area, 1, 1)[:4]
        if len(cells) + width * height > MAX_CELLS:
            raise BadInput(f"One operation takes at most {MAX_CELLS:,} cells.")
        if min(x, y) < -REACH or max(x + width, y + height) > REACH:
            raise BadInput(f"Cells go from {-REACH} to {REACH - 1}.")
        cells += [(x + right, y + down) for down in range(height) for right in range(width)]
    return cells


def decoded(value: str) -> dict[Cell, Tile] | None:
    """None for data in a form that is not known."""
    inside = value.removeprefix("PackedByteArray(").removesuffix(")").strip()
    try:
        if inside.startswith('"'):
            data = base64.b64decode(unquote(inside))
        else:
            data = bytes(map(int, inside.split(",") if inside else ()))
        records = [*_RECORD.iter_unpack(data[2:])]
    except (ValueError, struct.error):
        return None
    return {one[:2]: one[2:] for one in records} if data[:2] in (b"", _VERSION) else None


def encoded(cells: dict[Cell, Tile], *, as_base64: bool) -> str:
    data = _VERSION + b"".join(_RECORD.pack(*cell, *tile) for cell, tile in cells.items())
    inside = quote(base64.b64encode(data).decode()) if as_base64 else ", ".join(map(str, data))
    return f"PackedByteArray({inside})"


def summary(value: str) -> str:
    if not (cells := decoded(value)):
        return "?" if cells is None else "no cells"
    common = Counter(tile[:3] for tile in cells.values()).most_common(3)
    tiles = ", ".join(f"[{x},{y}] of source {source}" for (source, x, y), _ in common)
    return f"<{_extent(list(cells))}, mostly {tiles}>"


def change(old: str, new: str) -> str:
    before, after = decoded(old) or {}, decoded(new) or {}
    painted = [cell for cell, tile in after.items() if before.get(cell) != tile]
    erased = [cell for cell in before if cell not in after]
    done = {"painted": painted, "erased": erased}
    told = "; ".join(f"{verb} {_extent(cells)}" for verb, cells in done.items() if cells)
    return told or f"{KEY} changed"


def _extent(cells: list[Cell]) -> str:
    (left, right), (top, bottom) = ((min(axis), max(axis)) for axis in zip(*cells, strict=True))
    count = f"{len(cells)} cell{'s' * (len(cells) > 1)}"
    return f"{count} in [{left},{top},{right - left + 1},{bottom - top + 1}]"
