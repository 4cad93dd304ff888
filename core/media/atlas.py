"""Measuring each cell of a repainted sheet against its source. A single sprite is one cell."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from core.media.chroma_key import connected, grown
from workspace.errors import BadInput

LEAST_OVERLAP = 0.6
LEAST_LIKENESS = 0.25
FARTHEST = 0.3
"""How far a cell may have drifted, as a share of its size."""
MAX_NAMED = 6


class Cell(NamedTuple):
    pixels: np.ndarray
    drift: tuple[int, int] = (0, 0)
    fault: str = ""


def margin_for(source: Image.Image, columns: int, rows: int) -> tuple[int, int]:
    """A result that has this much around it keeps what drifted over the sheet's edge."""
    return int(source.width // columns * FARTHEST), int(source.height // rows * FARTHEST)


def aligned(
    source: Image.Image,
    result: Image.Image,
    columns: int,
    rows: int,
    *,
    cutout: bool,
    least_overlap: float = LEAST_OVERLAP,
) -> tuple[Image.Image, str]:
    """The result with each cell where the source has it, and what was done. Or BadInput."""
    width, height = source.width // columns, source.height // rows
    across, down = margin_for(source, columns, rows)
    old, new, wide = np.asarray(source), np.array(source), np.asarray(result)
    margins = (down, down), (across, across), (0, 0)
    if result.size == source.size:
        wide = np.pad(wide, margins) if cutout else np.pad(wide, margins, "edge")
    if not cutout:
        old = np.pad(old, margins, "edge")
    # A plain tile has nothing to be found by, so it is taken to have moved with the whole sheet.
    whole = (0, 0) if cutout else _tile(old, wide, (source.height, source.width), (0, 0)).drift
    cells = {}
    for row, column in np.ndindex(rows, columns):
        top, left = row * height, column * width
        place = np.s_[top : top + height, left : left + width]
        window = np.s_[top : top + height + 2 * down, left : left + width + 2 * across]
        if cutout:
            cell = _sprite(old[place], wide[window], least_overlap)
        else:
            cell = _tile(old[window], wide[window], (height, width), whole)
        new[place], cells[f"row {row + 1}, column {column + 1}"] = cell.pixels, cell
    if faults := [f"{name} {cell.fault}" for name, cell in cells.items() if cell.fault]:
        if len(cells) == 1:
            raise BadInput(f"The picture was refused: it {cell.fault}.")
        named = "; ".join(faults[:MAX_NAMED]) + ("…" if len(faults) > MAX_NAMED else ".")
        raise BadInput(f"{len(faults)} of {len(cells)} cells do not match the source: {named}")
    drifts = [max(map(abs, cell.drift)) for cell in cells.values() if any(cell.drift)]
    moved = f"{len(drifts)} moved back by up to {max(drifts)} px" if drifts else "none had moved"
    return Image.fromarray(new), f"Cells measured against the source: {len(cells)}; {moved}."


def _sprite(old: np.ndarray, window: np.ndarray, least_overlap: float) -> Cell:
    """Found by its silhouette."""
    shape, around = _solid(old), _solid(window)
    height, width = shape.shape
    if not shape.any():
        # Only its middle counts, since a neighbour may have drifted over the rest.
        down, across = np.array(around.shape) - shape.shape
        filled = around[down:height, across:width].mean() > 0.25
        return Cell(np.zeros_like(old), fault="should be empty" if filled else "")
    shared = _slid(around, shape)
    overlap = shared / (shape.sum() + _slid(around, np.ones_like(shape)) - shared)
    (top, left), drift = _best(overlap)
    place = np.s_[top : top + height, left : left + width]
    pixels, found = window[place].copy(), around[place]
    # What reaches in over the rim, and is no part of this figure, is a neighbour's.
    rim = np.ones_like(shape)
    rim[1:-1, 1:-1] = False
    own = connected(found, grown(shape))
    pixels[grown(connected(found & ~own, rim)) & ~own] = 0
    found = _solid(pixels)
    if not found.any():
        return Cell(pixels, fault="is empty")
    # A pixel of slack on both sides, or thin lines could never match.
    match = ((found & grown(shape)).sum() + (shape & grown(found)).sum()) / 2
    share = match / (found.sum() + shape.sum() - match)
    if share < least_overlap:
        return Cell(pixels, fault=f"has another outline ({share:.0%} overlap)")
    if (own & rim & ~grown(grown(shape))).sum() > 0.15 * min(height, width) + 1:
        return Cell(pixels, fault="is cut off at its edge")
    return Cell(pixels, drift)


def _tile(
    old: np.ndarray, window: np.ndarray, size: tuple[int, int], usual: tuple[int, int]
) -> Cell:
    """With no silhouette to go by, it is found by its lines and its seams."""
    (height, width), lines, around = size, _lines(old), _lines(window)
    down, across = (np.array(around.shape) - size) // 2
    lines = lines[down : down + height, across : across + width]
    unmoved = window[down + usual[1] :, across + usual[0] :][:height, :width]
    if lines.std() < 1:
        return Cell(unmoved, usual)
    lines, ones = lines - lines.mean(), np.ones_like(lines)
    spread = (_slid(around**2, ones) - _slid(around, ones) ** 2 / lines.size).clip(1)
    likeness = _slid(around, lines) / np.sqrt(spread * (lines**2).sum())
    (top, left), drift = _best(likeness)
    if likeness[top, left] < LEAST_LIKENESS:
        return Cell(unmoved, fault="has lost its layout")
    return Cell(window[top : top + height, left : left + width], drift)


def _solid(pixels: np.ndarray) -> np.ndarray:
    return pixels[..., 3] >= 64


def _lines(pixels: np.ndarray) -> np.ndarray:
    colours = pixels[..., :3].astype(np.float32)
    steps = (np.diff(colours, axis=axis, prepend=colours.take([0], axis)) for axis in (0, 1))
    return np.sqrt(sum(np.abs(step).sum(axis=-1) for step in steps))


def _slid(window: np.ndarray, part: np.ndarray) -> np.ndarray:
    """The sum of products of `part` with each place in `window`."""
    spectrum = np.fft.rfft2(window) * np.fft.rfft2(part, window.shape).conj()
    down, across = np.array(window.shape) - part.shape + 1
    return np.fft.irfft2(spectrum, window.shape)[:down, :across]


def _best(scores: np.ndarray) -> tuple[tuple[int, int], tuple[int, int]]:
    """The best place, and its way from the middle. A cell is moved only for a clear gain."""
    ys, xs = np.indices(scores.shape) - (np.array(scores.shape) // 2)[:, None, None]
    cost = 0.02 * ((ys != 0) | (xs != 0)) + 1e-4 * np.hypot(ys, xs)
    top, left = map(int, np.unravel_index(np.argmax(scores - cost), scores.shape))
    return (top, left), (int(xs[top, left]), int(ys[top, left]))
