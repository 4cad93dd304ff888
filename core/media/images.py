"""Reading and writing images."""

import io

import numpy as np
from PIL import Image, ImageOps

from core.media.facts import Facts
from workspace.errors import BadInput
from workspace.messages import say

FORMATS = {"png": "PNG", "jpg": "JPEG", "webp": "WEBP"}
MAX_PIXELS = 8192 * 8192
LONGEST_SIDE = 16384
CLEAR = 16
"""Below this alpha, a pixel counts as transparent."""


def opened(content: bytes) -> Image.Image:
    """As RGBA, the way up that a viewer shows it."""
    too_large = BadInput(
        f"The image has more than {MAX_PIXELS:,} pixels, or a side over {LONGEST_SIDE:,}."
    )
    try:
        image: Image.Image = Image.open(io.BytesIO(content), formats=list(FORMATS.values()))
        if image.width * image.height > MAX_PIXELS or max(image.size) > LONGEST_SIDE:
            raise too_large
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):  # Converting would clip 16-bit grey to white.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return image.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise BadInput(say("image-damaged", "The image is damaged or cut short.")) from None


def facts_of(content: bytes) -> Facts:
    image = opened(content)
    return Facts(
        medium="image",
        format={0x89: "png", 0xFF: "jpg"}.get(content[0], "webp"),
        size=len(content),
        width=image.width,
        height=image.height,
        transparent=transparent_share(image),
    )


def transparent_share(image: Image.Image) -> float:
    return sum(image.getchannel("A").histogram()[:CLEAR]) / (image.width * image.height)


def encoded(image: Image.Image, suffix: str = "png") -> bytes:
    file = io.BytesIO()
    if suffix == "jpg":
        image.convert("RGB").save(file, "JPEG", quality=95)
    else:
        image.save(file, FORMATS[suffix], lossless=True)
    return file.getvalue()


def preview(content: bytes, side: int) -> Image.Image:
    """A small image grows by whole pixels, so that it stays crisp."""
    image = opened(content)
    if (zoom := side // max(image.size)) > 1:
        return image.resize((image.width * zoom, image.height * zoom), Image.Resampling.NEAREST)
    image.thumbnail((side, side))
    return image


def on_checkerboard(image: Image.Image) -> Image.Image:
    """For a model to look at: most would see transparency as black."""
    rows, columns = np.indices((image.height, image.width)) // 16
    board = Image.fromarray(((rows + columns) % 2 * 24 + 200).astype(np.uint8)).convert("RGBA")
    return Image.alpha_composite(board, image)
