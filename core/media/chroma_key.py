"""Taking a flat background away, for models that will not give transparency."""

import re

import numpy as np
from PIL import Image

from core.media.images import CLEAR
from workspace.errors import BadInput

KEYS = {"green": (0, 255, 0), "magenta": (255, 0, 255), "blue": (0, 0, 255)}
LOOKS_LIKE = {
    "green": r"green|lime|emerald|jade|grass|lea[fv]|tree|plant|slime|frog|goblin|cact|绿|草|树",
    "magenta": r"magenta|pink|purple|violet|fuchsia|neon|粉|紫",
    "blue": r"blue|navy|sapphire|water|蓝",
}
LEAST_CLEAR = 0.02
VIVID = 120
TINGE = 0.05
STEEPEST_FADE = 0.14
FRINGE = 3
FAINT = 48
OFF_THE_LINE = 75
"""How far JPEG may push a mixture of two colours from the line between them."""
MAX_SWEEPS = 100
AROUND = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]


def has_cutout(image: Image.Image) -> bool:
    """A few faint pixels, or a picture that is translucent all over, are no cut-out."""
    clear = np.asarray(image.getchannel("A")) < CLEAR
    return bool(clear.mean() >= LEAST_CLEAR and _border(clear).mean() >= 0.1)


def key_for(prompt: str, source: Image.Image | None = None) -> str:
    """The key colour that the artwork is least likely to hold."""

    def risk(name: str) -> float:
        named = bool(re.search(LOOKS_LIKE[name], prompt, re.IGNORECASE))
        if source is None:
            return named
        pixels = np.asarray(source.resize((64, 64), Image.Resampling.NEAREST), np.float32)
        near = (_share_of(np.array(KEYS[name]), pixels[..., :3]) > TINGE) & (
            pixels[..., 3] >= CLEAR
        )
        return named + float(near.mean())

    return min(KEYS, key=risk)


def keyed(image: Image.Image) -> Image.Image:
    """The background is measured, since no model paints the exact colour that it was asked for.

    Only that shade goes, so artwork of the same hue stays, and only edge pixels are unmixed.
    """
    colours = np.asarray(image.convert("RGB"), np.float32)
    key = np.median(_border(colours), axis=0)
    distance = _distance(colours, key)
    noise = float(np.percentile(_border(distance), 60))
    if noise > 30:
        raise BadInput("The model gave neither transparency nor a flat background to key out.")
    clear = distance <= 24 + 2 * noise
    if np.ptp(key) < VIVID:
        # White or grey inside the artwork is artwork. A key colour there is a hole.
        rim = np.ones_like(clear)
        rim[1:-1, 1:-1] = False
        clear = connected(clear, rim)
    if clear.mean() > 0.998:
        raise BadInput("The model's picture holds nothing but its background.")

    haze = _haze(colours, key, clear)
    hazy = haze > 0
    near = clear | hazy
    for _ in range(FRINGE):
        near = grown(near)
    ys, xs = np.nonzero(near & ~clear & ~hazy)
    own = colours[ys, xs] - key
    # An edge pixel mixes the key with a neighbour's colour, which lies farther out on that line.
    pure, length = own.copy(), distance[ys, xs]
    for reach in range(1, FRINGE + 1):
        for y, x in AROUND:
            place = (
                (ys + y * reach).clip(0, image.height - 1),
                (xs + x * reach).clip(0, image.width - 1),
            )
            other = colours[place] - key
            aside = np.linalg.norm(np.cross(own, other), axis=1)
            better = (aside < OFF_THE_LINE * distance[place]) & (distance[place] > length)
            pure[better], length[better] = other[better], distance[place][better]
    share = ((own * pure).sum(axis=1) / length**2).clip(0, 1)
    # What repeats its colour further in is artwork beside a darker line, and no mixture.
    mixed = (share < 0.95) & ~_is_flat(colours, ys, xs)
    alpha = np.where(clear, 0, 255).astype(np.float32)
    colours[ys[mixed], xs[mixed]] = pure[mixed] + key
    alpha[ys[mixed], xs[mixed]] = 255 * share[mixed]
    solid = 1 - haze[hazy, None]
    colours[hazy] = (key + (colours[hazy] - key) / solid.clip(0.05)).clip(0, 255)
    alpha[hazy] = 255 * solid[:, 0]
    alpha[alpha < FAINT] = 0
    colours[alpha == 0] = 0
    return Image.fromarray(np.dstack([colours, alpha]).round().astype(np.uint8))


def _haze(colours: np.ndarray, key: np.ndarray, clear: np.ndarray) -> np.ndarray:
    """The key's share in each pixel of a glow or a shadow, and 0 elsewhere.

    Those fade out of the background and soon end. Artwork of the key's hue has an edge, or depth.
    """
    if np.ptp(key) < VIVID:
        return np.zeros(clear.shape)
    share = _share_of(key, colours)
    smooth = np.hypot(*np.gradient(share)) < STEEPEST_FADE
    haze = connected((share > TINGE) & smooth | clear, clear) & ~clear
    reach = clear
    for _ in range(max(clear.shape) // 16):
        reach = grown(reach)
    return share * haze * ((haze & ~reach).sum() < 0.05 * haze.sum())


def _share_of(key: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """How far the key's own channels stand above the others: 1 for the key, 0 for grey."""
    strong = key > key.mean()
    excess = colours[..., strong].min(axis=-1) - colours[..., ~strong].max(axis=-1)
    return (excess / (key[strong].min() - key[~strong].max())).clip(0, 1)


def _is_flat(colours: np.ndarray, ys: np.ndarray, xs: np.ndarray) -> np.ndarray:
    height, width = colours.shape[:2]
    alike = sum(
        _distance(
            colours[(ys + y).clip(0, height - 1), (xs + x).clip(0, width - 1)], colours[ys, xs]
        )
        < 10
        for y, x in AROUND
    )
    return np.asarray(alike) >= 5


def grown(mask: np.ndarray) -> np.ndarray:
    wide = np.pad(mask, 1)
    wide = wide[:-2] | wide[1:-1] | wide[2:]
    return wide[:, :-2] | wide[:, 1:-1] | wide[:, 2:]


def connected(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """What can be reached within `mask` from `seeds`, filling whole rows and columns in turn."""
    runs = [
        np.cumsum(np.diff(lines, axis=1, prepend=False) & lines).reshape(lines.shape) * lines
        for lines in (mask, mask.T)
    ]
    reached = mask & seeds
    for _ in range(MAX_SWEEPS):
        before = reached.sum()
        for numbers in (runs[0], runs[1].T):
            touched = np.zeros(numbers.max() + 1, bool)
            touched[numbers[reached]] = True
            reached = touched[numbers]
        if reached.sum() == before:
            break
    return reached


def _border(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _distance(colours: np.ndarray, colour: "np.ndarray | tuple[int, ...]") -> np.ndarray:
    return np.linalg.norm(colours - np.asarray(colour, np.float32), axis=-1)
