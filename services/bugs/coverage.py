"""Where a hunt's play has been: in the game's code, and in its scenes."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import BaseModel

from core.play.explore.trail import Point, Trail, cells
from core.verdict import Function

MAX_SCENES = 40


class FileCoverage(BaseModel):
    reached: list[str]
    unreached: list[str]
    """The names of its functions."""

    @property
    def functions(self) -> int:
        return len(self.reached) + len(self.unreached)


class Coverage(BaseModel):
    files: dict[str, FileCoverage] = {}
    scenes: dict[str, list[Point]] = {}
    """Each that play was in, with places where the player stood."""

    def extended(
        self, functions: Sequence[Function], reached: Mapping[str, Iterable[str]], trail: Trail
    ) -> "Coverage":
        """`functions` are all that the game has now."""
        ran = {(file, name) for file, names in reached.items() for name in names}
        ran |= {(file, name) for file, known in self.files.items() for name in known.reached}
        files: dict[str, FileCoverage] = {}
        for function in functions:
            file = files.setdefault(function.file, FileCoverage(reached=[], unreached=[]))
            names = file.reached if (function.file, function.name) in ran else file.unreached
            names.append(function.name)
        scenes = {
            scene: list(cells({*self.scenes.get(scene, ()), *trail.get(scene, ())}).values())
            for scene in list(self.scenes | trail)[:MAX_SCENES]
            if scene
        }
        return Coverage(files=dict(sorted(files.items())), scenes=scenes)
