"""A sprite's animation: the grid that a model is given to pose, and the checks of what it drew.

Every frame has the same size, with the figure's feet at the same place. A sheet has one row for
each action.
"""

import io
import itertools
from collections.abc import Sequence

import numpy as np
from PIL import Image

from core.media import sprites
from core.media.chroma_key import grown
from core.media.orders import SpriteAction
from workspace.errors import BadInput

LONGEST_FIGURE = 256
"""Eight larger frames would not fit on a provider's canvas."""
ROOM = 1.6
SOLID = 64
SIZE_RANGE = 0.55, 1.8
"""The area that a frame's figure may cover, as a multiple of the source's."""
SAME_COLOUR = 48
"""The largest difference in a channel that is still the model's noise."""
MAX_FOREIGN_COLOURS = 0.3
LEAST_CHANGE = 0.02
PREVIEW_SIDE = 256


class Figure:
    """The source's figure in a square frame, with room around it for other poses."""

    def __init__(self, source: Image.Image, *, pixel_art: bool) -> None:
        self.pixel_art = pixel_art
        box = Image.fromarray(_solid(np.asarray(source))).getbbox()
        if box is None:
            raise BadInput("The source is empty.")
        figure = source.crop(box)
        if (scale := LONGEST_FIGURE / max(figure.size)) < 1:
            size = max(round(figure.width * scale), 1), max(round(figure.height * scale), 1)
            figure = sprites.resized(figure, size, pixel_art=pixel_art)
        pixels = np.asarray(figure)
        middle = _feet(pixels)[0]
        reach = max(middle, figure.width - middle, figure.height / 2)
        self.side = 2 * max(round(reach * ROOM), 4)
        # Its middle on the frame's, so that mirroring the sprite does not move it.
        self.anchor = self.side // 2, (self.side + figure.height) // 2
        self.frame = self._anchored(pixels)
        self.area = _solid(pixels).sum()
        colours = Image.fromarray(pixels[_solid(pixels)][None, :, :3]).quantize(64)
        self.palette = np.unique(np.asarray(colours.convert("RGB"))[0], axis=0).astype(np.int16)

    def grid(self, count: int) -> Image.Image:
        """The figure `count` times, for a model to pose."""
        return _sheet(_rows_of([self.frame] * count, columns_for(count)), self.side)

    def frames(self, posed: Image.Image, action: SpriteAction) -> list[np.ndarray]:
        """Cut from the grid as the model returned it, and anchored. Or BadInput."""
        pixels, side, frames = np.asarray(posed), self.side, []
        for number in range(action.frames):
            row, column = divmod(number, columns_for(action.frames))
            cell = pixels[row * side : (row + 1) * side, column * side : (column + 1) * side]
            try:
                frames.append(self._checked(cell))
            except BadInput as fault:
                raise BadInput(f"Frame {number + 1} of {action.name} {fault}.") from None
        # One pose may be held for a while, but most steps have to show something new.
        moves = sum(_change(*pair) >= LEAST_CHANGE for pair in itertools.pairwise(frames))
        if 2 * moves <= len(frames) - 1:
            raise BadInput(
                f"{action.name} hardly moves: {len(frames) - 1 - moves} of its {len(frames)} "
                "frames repeat the one before."
            )
        return frames

    def _checked(self, cell: np.ndarray) -> np.ndarray:
        solid = _solid(cell)
        if not solid.any():
            raise BadInput("is empty")
        if solid.sum() - solid[1:-1, 1:-1].sum() > 0.05 * self.side + 1:
            raise BadInput("is cut off at its edge")
        if not SIZE_RANGE[0] <= (share := solid.sum() / self.area) <= SIZE_RANGE[1]:
            raise BadInput(f"is of another size: it covers {share:.0%} of the source's area")
        distances = np.abs(cell[solid][:, None, :3] - self.palette).max(axis=-1)
        if (foreign := (distances.min(axis=1) > SAME_COLOUR).mean()) > MAX_FOREIGN_COLOURS:
            raise BadInput(f"has other colours than the source, in {foreign:.0%} of it")
        if self.pixel_art:
            cell = cell.copy()
            cell[solid, :3] = self.palette[distances.argmin(axis=1)]
        frame = self._anchored(cell)
        if _solid(frame).sum() < 0.99 * solid.sum():
            raise BadInput("does not fit once its feet are in place")
        return frame

    def _anchored(self, pixels: np.ndarray) -> np.ndarray:
        (x, y), frame = _feet(pixels), Image.new("RGBA", (self.side, self.side))
        frame.paste(Image.fromarray(pixels), (self.anchor[0] - x, self.anchor[1] - y))
        return np.asarray(frame)

    def sheet(self, rows: Sequence[Sequence[np.ndarray]]) -> Image.Image:
        return _sheet(rows, self.side)

    def preview(
        self, rows: Sequence[Sequence[np.ndarray]], actions: Sequence[SpriteAction]
    ) -> bytes:
        """An animated PNG that plays each action twice."""
        side = self.side * (PREVIEW_SIDE // self.side) or PREVIEW_SIDE
        method = Image.Resampling.NEAREST if side >= self.side else Image.Resampling.LANCZOS
        pictures, milliseconds = [], []
        for frames, action in zip(rows, actions, strict=True):
            pictures += [Image.fromarray(one).resize((side, side), method) for one in frames] * 2
            milliseconds += [1000 // action.fps] * 2 * len(frames)
        file = io.BytesIO()
        pictures[0].save(
            file, "PNG", save_all=True, append_images=pictures[1:], duration=milliseconds
        )
        return file.getvalue()


def columns_for(count: int) -> int:
    """Of a grid that is near a canvas in shape."""
    return 2 if count <= 4 else 3 if count <= 6 else 4


def _rows_of(frames: list[np.ndarray], columns: int) -> list[list[np.ndarray]]:
    return [frames[start : start + columns] for start in range(0, len(frames), columns)]


def _sheet(rows: Sequence[Sequence[np.ndarray]], side: int) -> Image.Image:
    sheet = Image.new("RGBA", (max(map(len, rows)) * side, len(rows) * side))
    for row, frames in enumerate(rows):
        for column, frame in enumerate(frames):
            sheet.paste(Image.fromarray(frame), (column * side, row * side))
    return sheet


def _solid(pixels: np.ndarray) -> np.ndarray:
    return pixels[..., 3] >= SOLID


def _feet(pixels: np.ndarray) -> tuple[int, int]:
    """Under the figure, at the median of its width, which an outstretched arm hardly moves."""
    ys, xs = np.nonzero(_solid(pixels))
    return int(np.median(xs) + 0.5), int(ys.max()) + 1


def _change(one: np.ndarray, other: np.ndarray) -> float:
    """The share of the figure that differs. A copy that lies a pixel aside is still a copy."""
    shares = []
    for shift in itertools.product((-1, 0, 1), repeat=2):
        moved = np.roll(other, shift, axis=(0, 1))
        first, second = _solid(one), _solid(moved)
        recoloured = np.abs(one[..., :3].astype(np.int16) - moved[..., :3]).max(-1) > SAME_COLOUR
        differs = (first ^ second) | (first & second & recoloured)
        if len(one) > 100:
            # At this size, a line one pixel wide is an outline that was drawn again.
            differs = ~grown(~differs)
        shares.append(differs.sum() / (first | second).sum())
    return float(min(shares))
