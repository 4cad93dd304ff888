"""A hunt's coverage, laid out for the page."""

from typing import NamedTuple

from core.play.explore.trail import Point, cells
from services.bugs.coverage import Coverage

MAX_FILES = 60
"""Of each list."""


class Plot(NamedTuple):
    scene: str
    view_box: str
    path: str
    """Both are for an SVG, in which a place is a unit square."""


def play_map(coverage: Coverage) -> dict[str, object]:
    files = sorted(coverage.files.items(), key=lambda one: -len(one[1].unreached))
    unentered = [(path, file) for path, file in files if not file.reached]
    in_part = [(path, file) for path, file in files if file.reached and file.unreached]
    return {
        "functions": sum(file.functions for _, file in files),
        "reached": sum(len(file.reached) for _, file in files),
        "unentered": unentered[:MAX_FILES],
        "in_part": in_part[:MAX_FILES],
        "more": len(unentered[MAX_FILES:]) + len(in_part[MAX_FILES:]),
        "plots": [_plot(scene, points) for scene, points in coverage.scenes.items() if points[1:]],
        "scenes": [scene.removeprefix("res://") for scene in coverage.scenes],
    }


def _plot(scene: str, points: list[Point]) -> Plot:
    squares = cells(set(points))
    width, height = (max(along) + 1 for along in zip(*squares, strict=True))
    path = "".join(f"M{x} {y}h1v1h-1z" for x, y in squares)
    return Plot(scene.removeprefix("res://"), f"-2 -2 {width + 4} {height + 4}", path)
