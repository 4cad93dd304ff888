"""Images for a model: judged by their content, bounded, and with a person's marks drawn in."""

import io
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from django.utils.translation import gettext as _

from core.play.pictures import MODEL_PIXELS, under_grid
from services.providers.transcript import Image
from workspace.errors import BadInput

if TYPE_CHECKING:
    import PIL.Image
    import PIL.ImageDraw

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TGA")
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tga")
SHAPES = ("arrow", "circle", "rectangle")
LARGEST_FILE = 20 * 2**20
MAX_PIXELS = 8192 * 8192
MAX_MARKS = 32
LONGEST_SIDE, SHORTEST_LONG_SIDE = 1568, 512
IMAGE_BYTES, SCREENSHOT_BYTES = 150_000, 40_000
"""What each is squeezed towards: every later request carries it again."""
SCREENSHOT_SIDES = (MODEL_PIXELS, 800, 640, 480)
JPEG_QUALITIES = (88, 75, 60, 45)
SMALLEST_CELL = 14
"""Pixels, as shown. The numbers of smaller cells would run into each other."""
INK, BACKDROP = "#ff2d55", "#808080"

Point = tuple[float, float]


class Mark(NamedTuple):
    """Points are fractions of the width and height, from the top left.

    An arrow points at `end`. A circle or a rectangle fills the box between the two.
    """

    shape: Literal["arrow", "circle", "rectangle"]
    start: Point
    end: Point


class Shown(NamedTuple):
    image: Image
    caption: str
    """Its name, true size and marks, which a model without vision can still use."""


def shown(name: str, content: bytes, marks: Sequence[Mark] = ()) -> Shown:
    """Encoded afresh, so that neither metadata nor anything else in the file goes along."""
    check_marks(marks)
    picture = _decoded(name, content)
    size = picture.size
    picture, transparent = _flattened(_scaled(picture))
    _draw(picture, marks)
    notes = [f"{name}, {size[0]}x{size[1]}", *["transparent parts are grey"] * transparent]
    notes += [_described(number, mark, size) for number, mark in enumerate(marks, 1)]
    return Shown(_encoded(picture, IMAGE_BYTES), "; ".join(notes))


def close_up(name: str, content: bytes, region: Sequence[int] | None, cell: int) -> Shown:
    """A part of an image (x, y, width, height), under a grid of pixels or of square cells."""
    picture, transparent = _flattened(_decoded(name, content))
    whole = f"{name}, {picture.width}x{picture.height}"
    left, top, width, height = region or (0, 0, *picture.size)
    width, height = min(width, picture.width - left), min(height, picture.height - top)
    if min(left, top) < 0 or min(width, height) < 1:
        raise BadInput(f"The region has to start inside the image ({whole}), and have a size.")
    if cell and max(width, height) > (most := MODEL_PIXELS // SMALLEST_CELL * cell):
        raise BadInput(f"That is too many cells ({whole}). Give a region of at most {most} pixels.")
    notes = [whole, f"shown: {width}x{height} from ({left}, {top})"]
    notes.append(f"the numbers count cells of {cell}" if cell else "the numbers are pixels")
    notes += ["transparent parts are grey"] * transparent
    part = under_grid(picture, (left, top, width, height), cell=cell)
    return Shown(_encoded(part, IMAGE_BYTES), "; ".join(notes))


def screenshot(content: bytes) -> Image:
    picture = _decoded("The screenshot", content).convert("RGB")
    for side in SCREENSHOT_SIDES:
        picture.thumbnail((side, side))
        if len((image := _encoded(picture, SCREENSHOT_BYTES)).data) <= SCREENSHOT_BYTES:
            break
    return image


def check_marks(marks: Sequence[Mark]) -> None:
    if len(marks) > MAX_MARKS:
        raise BadInput(_("An image can have at most %d marks.") % MAX_MARKS)
    for shape, start, end in marks:
        if shape not in SHAPES:
            raise BadInput(_("A mark's shape is one of: %s.") % ", ".join(SHAPES))
        if not all(0 <= fraction <= 1 for fraction in (*start, *end)):
            raise BadInput(_("A mark's points are fractions of the image, from 0 to 1."))


def _decoded(name: str, content: bytes) -> "PIL.Image.Image":
    import PIL.Image
    import PIL.ImageOps

    if len(content) > LARGEST_FILE:
        raise BadInput(_("%s is over 20 MB.") % name)
    too_many_pixels = BadInput(_("%s has more pixels than 8192 by 8192.") % name)
    try:
        picture = PIL.Image.open(io.BytesIO(content), formats=FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise too_many_pixels
        upright = PIL.ImageOps.exif_transpose(picture)
        if upright.mode.startswith("I"):  # Sixteen bits of grey, which would be clipped to white.
            upright = upright.point(lambda value: value / 256)
        return upright.convert("RGBA")
    except PIL.Image.DecompressionBombError:
        raise too_many_pixels from None
    except (OSError, ValueError, SyntaxError):
        raise BadInput(
            _("%s is not a whole PNG, JPEG, WebP, GIF, BMP or TGA image.") % name
        ) from None


def _scaled(picture: "PIL.Image.Image") -> "PIL.Image.Image":
    """A small sprite is enlarged by a whole factor, so that its pixels stay square."""
    import PIL.Image

    factor = SHORTEST_LONG_SIDE // max(picture.size)
    if factor > 1:
        size = picture.width * factor, picture.height * factor
        return picture.resize(size, PIL.Image.Resampling.NEAREST)
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return picture


def _flattened(picture: "PIL.Image.Image") -> tuple["PIL.Image.Image", bool]:
    """Providers differ in what they put behind transparency, and black or white hides artwork."""
    import PIL.Image

    alpha = picture.getchannel("A")
    flat = PIL.Image.new("RGB", picture.size, BACKDROP)
    flat.paste(picture, mask=alpha)
    return flat, alpha.getextrema() != (255, 255)


def _draw(picture: "PIL.Image.Image", marks: Sequence[Mark]) -> None:
    import PIL.ImageDraw

    pen = PIL.ImageDraw.Draw(picture)
    width = max(2, max(picture.size) // 250)
    for number, mark in enumerate(marks, 1):
        start, end = (_at(point, picture.size) for point in (mark.start, mark.end))
        (left, right), (top, bottom) = map(sorted, zip(start, end, strict=True))
        if mark.shape == "arrow":
            _arrow(pen, start, end, width)
        else:
            outline = pen.ellipse if mark.shape == "circle" else pen.rectangle
            outline((left, top, right, bottom), outline=INK, width=width)
            start = left, top
        size = 7 * width
        corner = [
            max(0, min(at, side - size)) for at, side in zip(start, picture.size, strict=True)
        ]
        pen.text(
            (corner[0] + width, corner[1]),
            str(number),
            "white",
            font_size=size,
            stroke_width=width // 2 + 1,
            stroke_fill=INK,
        )


def _arrow(pen: "PIL.ImageDraw.ImageDraw", start: Point, end: Point, width: int) -> None:
    back = math.atan2(start[1] - end[1], start[0] - end[0])
    first, second = (
        (end[0] + 6 * width * math.cos(back + turn), end[1] + 6 * width * math.sin(back + turn))
        for turn in (-0.45, 0.45)
    )
    pen.line([start, end], INK, width)
    pen.line([first, end, second], INK, width, joint="curve")


def _at(point: Point, size: tuple[int, int]) -> tuple[int, int]:
    return round(point[0] * size[0]), round(point[1] * size[1])


def _described(number: int, mark: Mark, size: tuple[int, int]) -> str:
    start, end = _at(mark.start, size), _at(mark.end, size)
    place = f"pointing at {end}" if mark.shape == "arrow" else f"from {start} to {end}"
    return f"mark {number} (red): {mark.shape} {place}"


def _encoded(picture: "PIL.Image.Image", most_bytes: int) -> Image:
    """The best encoding that fits, or else the smallest."""

    def saved(kind: str, **options: int) -> Image:
        picture.save(file := io.BytesIO(), kind, **options)
        return Image(media_type=f"image/{kind}", data=file.getvalue())

    smallest = saved("png")
    for quality in JPEG_QUALITIES:
        if len(smallest.data) > most_bytes:
            jpeg = saved("jpeg", quality=quality, optimize=True)
            smallest = min(smallest, jpeg, key=lambda image: len(image.data))
    return smallest
