"""Makes clips, close-ups and contact sheets of the frames that an engine captured."""

import io
from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

from core.play.observation import Box
from core.play.view import View

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_CLIP_FRAMES = 60
CLIP_WIDTH = 480
MODEL_PIXELS = 960
"""The longest side of a picture for a model. It can zoom for more."""
LAST_FRAME_MILLISECONDS = 1000


def clip_interval(frames: int) -> int:
    """How many frames apart to capture, for a playtest of at most this length."""
    return max(4, -(-frames // MAX_CLIP_FRAMES))


def as_clip(pictures: Sequence[bytes], interval: int) -> bytes | None:
    """An animated WebP. A long playtest is shown faster than it was played."""
    frames = [_opened(picture) for picture in pictures]
    if not frames:
        return None
    frames[0].thumbnail((CLIP_WIDTH, CLIP_WIDTH))
    rest = [frame.resize(frames[0].size) for frame in frames[1:]]
    durations = [min(interval, 10) * 1000 // 60] * len(rest) + [LAST_FRAME_MILLISECONDS]
    clip = io.BytesIO()
    frames[0].save(clip, "WEBP", save_all=True, append_images=rest, duration=durations, method=2)
    return clip.getvalue()


def for_model(picture: bytes) -> bytes:
    image = _opened(picture)
    image.thumbnail((MODEL_PIXELS, MODEL_PIXELS))
    return _small_png(image)


def close_up(picture: bytes, box: Box, window: tuple[int, int]) -> bytes:
    """A part of the window, enlarged, under a grid in the coordinates that a click takes."""
    image = _opened(picture)
    return _small_png(under_grid(image, box, scale=image.width / window[0]))


def marked_view(view: View) -> bytes:
    """With what it frames outlined and named, and in 2D under a grid of the scene's coordinates."""
    from PIL import ImageDraw

    image = _opened(view.png)
    if view.region:
        _draw_grid(image, view.region, image.width / view.region[2])
    pen = ImageDraw.Draw(image)
    for name, (left, top, width, height) in view.boxes.items():
        pen.rectangle((left - 2, top - 2, left + width + 2, top + height + 2), outline="yellow")
        label = name.rpartition("/")[2]
        pen.text((max(left, 0), max(top - 14, 12)), label, stroke_width=2, stroke_fill="black")
    return _small_png(image)


def under_grid(image: "Image", box: Box, *, scale: float = 1, cell: int = 0) -> "Image":
    """The box, enlarged. Lines are numbered in its units, or in cells of that size."""
    from PIL import Image

    left, top, width, height = box
    zoom = min(MODEL_PIXELS / max(width, height), 12)
    corners = (left * scale, top * scale, (left + width) * scale, (top + height) * scale)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    image = image.crop(corners).resize(size, Image.Resampling.NEAREST)
    _draw_grid(image, box, zoom, cell)
    return image


def _draw_grid(image: "Image", box: Box, zoom: float, cell: int = 0) -> None:
    from PIL import ImageDraw

    (left, top, width, height), size = box, image.size
    steps = (first * 10**power for power in count() for first in (5, 10, 20))
    spacing = cell or next(step for step in steps if step * zoom >= 90)
    pen = ImageDraw.Draw(image, "RGBA")
    for axis, (origin, length) in enumerate([(left, width), (top, height)]):
        for value in range(int(-(-origin // spacing) * spacing), int(origin + length), spacing):
            at = (value - origin) * zoom
            pen.line((0, at, size[0], at) if axis else (at, 0, at, size[1]), (128, 128, 128, 140))
            label = str(value // (cell or 1))
            pen.text((2, at) if axis else (at + 2, 0), label, stroke_width=1, stroke_fill="black")


def contact_sheet(pictures: dict[str, bytes]) -> bytes:
    """In rows of three, each under its caption."""
    from PIL import Image, ImageDraw

    frames = [_opened(picture) for picture in pictures.values()]
    width = MODEL_PIXELS // 3
    height = round(frames[0].height * width / frames[0].width)
    sheet = Image.new("RGB", (width * 3, height * -(-len(frames) // 3)))
    pen = ImageDraw.Draw(sheet)
    for index, (caption, frame) in enumerate(zip(pictures, frames, strict=True)):
        left, top = index % 3 * width, index // 3 * height
        sheet.paste(frame.resize((width - 2, height - 2)), (left, top))
        pen.text((left + 4, top + 2), caption, stroke_width=2, stroke_fill="black")
    return _small_png(sheet)


def _opened(picture: bytes) -> "Image":
    from PIL import Image

    return Image.open(io.BytesIO(picture), formats=["PNG", "JPEG"]).convert("RGB")


def _small_png(image: "Image") -> bytes:
    """With a palette it is a third of the size, and every request carries it again."""
    png = io.BytesIO()
    image.quantize().save(png, "PNG")
    return png.getvalue()
