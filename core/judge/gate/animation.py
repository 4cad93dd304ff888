"""Tells animation from a still that is moved about, by the pixels of the frames that were drawn."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from statistics import mean
from typing import TYPE_CHECKING

from core.media.facts import judge
from core.play.shown import Frame, Shown, Turn
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say

if TYPE_CHECKING:
    from PIL.Image import Image

LEAST_TURNS = 2
LONGEST_HOLD = 1.05
"""Seconds. A picture that stays longer shows a state, and is not a frame."""
LEAST_CLIP_SECONDS = 0.1
VISIBLE_STEP = 24
"""Of 255, in one channel."""
LEAST_CHANGED = 0.002
"""The share of pixels."""


@dataclass
class Motion:
    """An animation that advanced: the frames of a picture, or a model's clip."""

    path: str
    clip: str = ""
    frames: set[Frame] = field(default_factory=set)
    holds: list[float] = field(default_factory=list)

    @property
    def hold(self) -> float:
        return mean(self.holds)

    def __str__(self) -> str:
        if self.clip:
            return say(
                "clip-played", "{path} played its clip {clip}.", path=self.path, clip=self.clip
            )
        return say(
            "frames-played",
            "{path} went through {count} frames of {length:.0f} ms.",
            path=self.path,
            count=len(self.frames),
            length=self.hold * 1000,
        )


class Animations:
    def __init__(self, tree: Tree, paths: Mapping[str, str]) -> None:
        """`paths`: by SHA-256."""
        self._tree, self._paths = tree, paths
        self._picture = cache(self._open)
        self._differ = cache(self._compare)

    def seen_in(self, shown: Shown) -> list[Motion]:
        return [*self._of_frames(shown.turns), *self._of_clips(shown)]

    def _of_frames(self, turns: list[Turn]) -> list[Motion]:
        # Frames may be files of their own. Those that follow each other are one animation.
        motions: dict[str, Motion] = {}
        for before, after, held in turns:
            if 0 < held <= LONGEST_HOLD and self._differ(before, after):
                known = motions.get(before.file) or motions.get(after.file)
                motion = known or Motion(self._paths[before.file])
                motions[before.file] = motions[after.file] = motion
                motion.frames |= {before, after}
                motion.holds.append(held)
                motion.path = min(motion.path, self._paths[before.file], self._paths[after.file])
        distinct = {id(motion): motion for motion in motions.values()}.values()
        return [motion for motion in distinct if len(motion.holds) >= LEAST_TURNS]

    def _of_clips(self, shown: Shown) -> Iterator[Motion]:
        seconds: dict[tuple[str, str], float] = defaultdict(float)
        for run in shown.clips:
            seconds[run.file, run.name] += run.seconds
        for (file, name), played in seconds.items():
            if file in self._paths and played >= LEAST_CLIP_SECONDS:
                with suppress(BadInput):
                    clips = judge(self._tree.read(self._paths[file])).distinct_clips
                    # An importer may drop a suffix such as "-loop".
                    named = [one for one in clips if one.name == name] or [
                        one for one in clips if name in one.name
                    ]
                    if any(one.articulated for one in named):
                        yield Motion(self._paths[file], clip=name)

    def _open(self, file: str) -> "Image | None":
        from core.media import images

        try:
            return images.opened(self._tree.read(self._paths[file])).convert("RGBA")
        except (KeyError, BadInput):
            return None

    def _compare(self, one: Frame, other: Frame) -> bool:
        """False for a window that slides over one picture, or a figure shifted or mirrored."""
        from PIL.Image import Transpose

        if one.file == other.file and _overlap(one, other):
            return False
        first, second = self._figure(one), self._figure(other)
        if first is None or second is None:
            return False
        second = second.resize(first.size)
        return all(
            _changed(first, it) for it in (second, second.transpose(Transpose.FLIP_LEFT_RIGHT))
        )

    def _figure(self, frame: Frame) -> "Image | None":
        """Less the margin that has the colour of its corner. None if that is all there is."""
        from PIL import Image, ImageChops

        picture = self._picture(frame.file)
        if picture is None:
            return None
        right = min(frame.x + frame.width, picture.width)
        bottom = min(frame.y + frame.height, picture.height)
        if not (0 <= frame.x < right and 0 <= frame.y < bottom):
            return None
        cell = picture.crop((frame.x, frame.y, right, bottom))
        cell = Image.alpha_composite(Image.new("RGBA", cell.size), cell)
        if cell.getchannel("A").getextrema()[0] == 0:
            box = cell.getbbox()
        else:
            margin = Image.new("RGBA", cell.size, cell.getpixel((0, 0)))
            box = ImageChops.difference(cell, margin).getbbox(alpha_only=False)
        return cell.crop(box) if box else None


def _overlap(one: Frame, other: Frame) -> bool:
    """By more than the pixel that rounding may add."""
    across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    down = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    return across > 1 and down > 1


def _changed(one: "Image", other: "Image") -> bool:
    import numpy

    steps = numpy.abs(numpy.asarray(one, dtype=int) - numpy.asarray(other, dtype=int)).max(axis=2)
    return bool((steps >= VISIBLE_STEP).mean() >= LEAST_CHANGED)
