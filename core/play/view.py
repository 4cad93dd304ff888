"""What the free camera is asked for, and what it gives."""

from typing import NamedTuple

from core.play.observation import Box, Seen
from workspace.git.tree import Tree


class Framing(NamedTuple):
    path: str
    node: str
    """Without one, what differs from `base`, or else all of the scene."""
    base: Tree | None
    angle: tuple[float, float]
    """In 3D: degrees around the upright axis from +z, and above the horizon."""


class View(Seen):
    png: bytes
    boxes: dict[str, Box] = {}
    """Where each framed node is in the picture."""
    region: Box | None = None
    """In 2D: the part of the world that it shows."""
    extent: str = ""
    """In 3D: the corners of what is framed."""
