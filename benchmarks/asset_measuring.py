"""How well keying and realigning recover a game's own sprites.

    python -m benchmarks.asset_measuring FOLDER [--count 40] [--picture FILE]

Each sprite is flattened on a key colour, or moved about in a sheet, as an image model might leave
it. Its own alpha is the truth. No image model is asked.
"""

import argparse
import io
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean

import numpy as np
from PIL import Image

from core.media import atlas, chroma_key, images, sprites
from workspace.errors import BadInput

SIDE, CELL = 256, 48


def cutouts(folder: Path, chance: random.Random) -> Iterator[Image.Image]:
    """Sprites that are mostly solid: glass and smoke cannot be keyed."""
    files = sorted(file for file in folder.rglob("*.png") if file.stat().st_size < 300_000)
    for file in chance.sample(files, len(files)):
        try:
            image = images.opened(file.read_bytes())
        except BadInput:
            continue
        alpha = np.asarray(image)[..., 3]
        solid = (alpha > 240).sum() > max(0.8 * (alpha > 15).sum(), 0.15 * alpha.size)
        if (
            solid
            and chroma_key.has_cutout(image)
            and 16 <= min(image.size) <= max(image.size) <= 512
        ):
            yield image


def centred(sprite: Image.Image, side: int) -> Image.Image:
    canvas, inner = Image.new("RGBA", (side, side)), side * 3 // 4
    canvas.paste(
        sprites.fitted(sprite, (inner, inner), cutout=True, pixel_art=False), (side // 8,) * 2
    )
    return canvas


def flattened(truth: Image.Image, key: tuple[int, ...]) -> Image.Image:
    """On a shade near the key, through JPEG."""
    file, shade = io.BytesIO(), tuple(abs(level - 9) for level in key)
    Image.alpha_composite(Image.new("RGBA", truth.size, shade), truth).convert("RGB").save(
        file, "JPEG", quality=92
    )
    return images.opened(file.getvalue())


def overlap(one: Image.Image, other: Image.Image) -> float:
    first, second = (np.asarray(image)[..., 3] >= 128 for image in (one, other))
    return float((first & second).sum() / (first | second).sum())


def sheet(cells: list[Image.Image], moves: list[tuple[int, int]]) -> Image.Image:
    image = Image.new("RGBA", (CELL * 4, CELL * 2))
    for number, (cell, (right, down)) in enumerate(zip(cells, moves, strict=True)):
        image.alpha_composite(cell, (number % 4 * CELL + right, number // 4 * CELL + down))
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument(
        "--picture", type=Path, help="Where to save the first ten, before and after"
    )
    options, chance = parser.parse_args(), random.Random(0)
    found = list(islice(cutouts(options.folder, chance), options.count))
    scores, strip = [], Image.new("RGBA", (SIDE * 10, SIDE * 2), "#555")
    for number, sprite in enumerate(found):
        truth = centred(sprite, SIDE)
        flat = flattened(truth, chroma_key.KEYS[chroma_key.key_for("", truth)])
        scores.append(overlap(keyed := chroma_key.keyed(flat), truth))
        strip.paste(flat, (number * SIDE, 0))
        strip.alpha_composite(keyed, (number * SIDE, SIDE))
    print(f"Keying {len(found)} sprites: overlap {mean(scores):.1%}, at worst {min(scores):.1%}")
    if options.picture:
        strip.save(options.picture)

    exact = refused = 0
    still = [(0, 0)] * 8
    for _ in found:
        cells = [centred(sprite, CELL) for sprite in chance.sample(found, 8)]
        moves = [(chance.randint(-5, 5), chance.randint(-5, 5)) for _ in cells]
        source = sheet(cells, still)
        try:
            mended, _note = atlas.aligned(source, sheet(cells, moves), 4, 2, cutout=True)
            exact += overlap(mended, source) > 0.995
        except BadInput:
            pass
        try:
            atlas.aligned(source, sheet(cells[1:] + cells[:1], still), 4, 2, cutout=True)
        except BadInput:
            refused += 1
    print(f"Sheets with cells moved up to 5 px: {exact} of {len(found)} restored")
    print(f"Sheets with cells out of order: {refused} of {len(found)} refused")


if __name__ == "__main__":
    main()
