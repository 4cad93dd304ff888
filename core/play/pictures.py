"""Makes a short clip of the frames that an engine captured."""

import io
from collections.abc import Sequence

MAX_CLIP_FRAMES = 60
CLIP_WIDTH = 480
LAST_FRAME_MILLISECONDS = 1000


def clip_interval(frames: int) -> int:
    """How many frames apart to capture, for a playtest of at most this length."""
    return max(4, -(-frames // MAX_CLIP_FRAMES))


def as_clip(pictures: Sequence[bytes], interval: int) -> bytes | None:
    """An animated WebP. A long playtest is shown faster than it was played."""
    from PIL import Image

    frames = [
        Image.open(io.BytesIO(picture), formats=["PNG", "JPEG"]).convert("RGB")
        for picture in pictures
    ]
    if not frames:
        return None
    frames[0].thumbnail((CLIP_WIDTH, CLIP_WIDTH))
    rest = [frame.resize(frames[0].size) for frame in frames[1:]]
    durations = [min(interval, 10) * 1000 // 60] * len(rest) + [LAST_FRAME_MILLISECONDS]
    clip = io.BytesIO()
    frames[0].save(clip, "WEBP", save_all=True, append_images=rest, duration=durations, method=2)
    return clip.getvalue()
