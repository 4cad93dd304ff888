"""Bringing a model's large picture to the size and place that a game needs."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageColor, ImageOps

from core.media.images import CLEAR
from workspace.errors import BadInput

Size = tuple[int, int]
CANVASES = ((1024, 1024), (1536, 1024), (1024, 1536))
"""The sizes that every image provider takes."""
PIXEL_ART_COLOURS = 32


def canvas_for(size: Size) -> Size:
    return min(CANVASES, key=lambda one: abs(np.log(one[0] / one[1] * size[1] / size[0])))


def resized(image: Image.Image, size: Size, *, pixel_art: bool) -> Image.Image:
    if not pixel_art:
        return image.resize(size, Image.Resampling.LANCZOS)
    source, (width, height) = np.asarray(image), size
    ys, xs = _near_centres(height, image.height), _near_centres(width, image.width)
    pixels = np.stack([_middle_sample(source[rows], xs) for rows in ys])
    solid = pixels[..., 3] >= 128
    crisp = np.zeros_like(pixels)
    if solid.any():
        crisp[solid, :3], crisp[solid, 3] = _few_colours(pixels[solid][:, :3]), 255
    return Image.fromarray(crisp)


def _near_centres(count: int, length: int) -> np.ndarray:
    """For each of `count` pixels, three places around its centre on a line of that length."""
    return ((np.arange(count)[:, None] + [0.3, 0.5, 0.7]) * length / count).astype(int)


def _middle_sample(rows: np.ndarray, xs: np.ndarray) -> np.ndarray:
    """One row, each pixel the middle one of nine by brightness, so that colours never blend."""
    samples = rows[:, xs.T].reshape(9, -1, 4)
    brightness = np.where(samples[..., 3] >= 128, samples[..., :3].sum(axis=-1, dtype=np.int16), -1)
    return samples[np.argsort(brightness, axis=0)[4], np.arange(len(xs))]


def _few_colours(colours: np.ndarray) -> np.ndarray:
    """Shades that only noise tells apart become the commonest of them."""
    reduced = Image.fromarray(colours[None]).quantize(PIXEL_ART_COLOURS, kmeans=2)
    palette, numbers = np.reshape(reduced.getpalette() or [], (-1, 3)), np.asarray(reduced)[0]
    by_use = np.argsort(-np.bincount(numbers, minlength=len(palette)))
    for rank, number in enumerate(by_use):
        commoner = palette[by_use[: rank + 1]]
        palette[number] = commoner[np.argmax(np.abs(commoner - palette[number]).max(axis=1) <= 8)]
    return palette[numbers]


def fitted(
    image: Image.Image, size: Size, *, cutout: bool, pixel_art: bool, stretch: bool = False
) -> Image.Image:
    """A cut-out is trimmed and centred. A backdrop is cropped to fill the size."""
    if not cutout:
        scale = min(image.width / size[0], image.height / size[1])
        kept = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
        return resized(ImageOps.fit(image, kept), size, pixel_art=pixel_art)
    box = image.getchannel("A").point(lambda alpha: alpha >= CLEAR).getbbox()
    if box is None:
        raise BadInput("The model's picture is empty.")
    image = image.crop(box)
    scale = min(size[0] / image.width, size[1] / image.height)
    inner = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    image = resized(image, size if stretch else inner, pixel_art=pixel_art)
    result = Image.new("RGBA", size)
    result.paste(image, ((size[0] - image.width) // 2, (size[1] - image.height) // 2))
    return result


@dataclass(frozen=True)
class Mount:
    """Where a source lies on the canvas that a provider edits."""

    source: Image.Image

    @property
    def canvas(self) -> Size:
        return canvas_for(self.source.size)

    @property
    def box(self) -> tuple[int, int, int, int]:
        (width, height), source = self.canvas, self.source
        scale = 0.94 * min(width / source.width, height / source.height)
        scale = int(scale) or scale
        wide, high = max(round(source.width * scale), 1), max(round(source.height * scale), 1)
        left, top = (width - wide) // 2, (height - high) // 2
        return left, top, left + wide, top + high

    def on(self, background: tuple[int, ...]) -> Image.Image:
        left, top, right, bottom = self.box
        grows = right - left >= self.source.width
        method = Image.Resampling.NEAREST if grows else Image.Resampling.LANCZOS
        canvas = Image.new("RGBA", self.canvas, background)
        canvas.alpha_composite(
            self.source.resize((right - left, bottom - top), method), (left, top)
        )
        return canvas

    def taken_from(self, picture: Image.Image, margin: Size, *, pixel_art: bool) -> Image.Image:
        """The source's part, with a margin. The picture has the canvas's shape, at any size."""
        across, down = picture.width / self.canvas[0], picture.height / self.canvas[1]
        if not 0.95 < across / down < 1.05:
            raise BadInput(
                f"The model answered with {picture.width}×{picture.height}, "
                "which is not the shape of the picture that it was given."
            )
        left, top, right, bottom = self.box
        x, y = (pixels * (right - left) / self.source.width for pixels in margin)
        box = (left - x) * across, (top - y) * down, (right + x) * across, (bottom + y) * down
        size = self.source.width + 2 * margin[0], self.source.height + 2 * margin[1]
        return resized(picture.crop(box), size, pixel_art=pixel_art)


def is_pixel_art(image: Image.Image) -> bool:
    """Few colours, and no soft edge."""
    colours = image.getcolors(PIXEL_ART_COLOURS)
    return colours is not None and not any(image.getchannel("A").histogram()[1:255])


def drawn(rows: list[str], palette: dict[str, str], scale: int) -> Image.Image:
    colours = {letter: (*ImageColor.getrgb(colour), 255) for letter, colour in palette.items()}
    colours.setdefault(".", (0, 0, 0, 0))
    for number, row in enumerate(rows, 1):
        if not row or len(row) != len(rows[0]):
            raise BadInput(f"Row {number} has {len(row)} pixels, and the first {len(rows[0])}.")
        if unknown := set(row) - set(colours):
            raise BadInput(f"Row {number} uses {min(unknown)!r}, which is not in the palette.")
    pixels = np.array([[colours[letter] for letter in row] for row in rows], np.uint8)
    return Image.fromarray(pixels.repeat(scale, axis=0).repeat(scale, axis=1))
