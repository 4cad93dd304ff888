"""Looking at the project. These see the working tree, less its secret and hidden files."""

import difflib
from collections.abc import Iterable
from itertools import islice

from pydantic import Field

from services.tasks.chat import images
from services.tasks.models import Task
from services.tasks.review.scope import ATTACHMENT, attachment_for
from workers.agent import guidance
from workers.agent.tools.base import Outcome, Tool
from workspace import paths
from workspace.accents import spelled_as_in
from workspace.errors import BadInput
from workspace.git.objects import is_binary
from workspace.git.tree import Tree

MAX_LINES = 600
MAX_CHARACTERS = 30_000
MAX_COMPARED = 1000
"""Paths that a missing one is compared with. All of a large project would take seconds."""


class Read(Tool):
    """Reads a file or an image, or lists a folder ("." is the project). A scene is shown as a
    tree, unless `raw` or lines are asked for."""

    path: str
    start: int = Field(default=1, ge=1)
    end: int | None = None
    """The last line to show."""
    raw: bool = False
    region: list[int] | None = None
    """Zooms an image: [x,y,w,h]."""
    grid: int = 0
    """Numbers its cells of this size."""

    def run(self, task: Task) -> Outcome:
        if self.path.startswith(guidance.SKILL):
            return Outcome(self._page(guidance.read_skill(task, self.path)))
        if self.path.startswith(ATTACHMENT):
            return Outcome(self._page(attachment_for(task, self.path).text))
        tree = paths.visible(task.working_tree)
        path = spelled_as_in(tree, folder_or_file(self.path))
        if path in tree:
            return self._file(task, tree, path)
        if inside := tree.subtree(path).files:
            own = [name for name in inside if not task.project.game_engine.files.owner_of(name)]
            return Outcome(listing(own or inside, f"{path}/" if path else ""))
        raise missing(tree, path)

    def _file(self, task: Task, tree: Tree, path: str) -> Outcome:
        content = tree.read(path)
        if path.lower().endswith(images.SUFFIXES):
            image, caption = self._image(path, content)
            return Outcome(caption, images=[image])
        if is_binary(content):
            return Outcome(f"{path} is a binary file of {len(content):,} bytes.")
        as_lines = self.raw or self.start > 1 or self.end
        described = None if as_lines else task.project.game_engine.reader.describe(tree, path)
        return Outcome(described or self._page(tree.text(path)))

    def _image(self, path: str, content: bytes) -> images.Shown:
        if not (self.region or self.grid):
            return images.shown(path, content)
        if self.grid < 0 or (self.region and len(self.region) != 4):
            raise BadInput("`region` is [x, y, width, height], and `grid` a cell's side in pixels.")
        return images.close_up(path, content, self.region, self.grid)

    def _page(self, text: str) -> str:
        lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
        if self.start > len(lines):
            raise BadInput(f"It has only {len(lines)} lines.")
        last = min(self.end or len(lines), len(lines))
        if last < self.start:
            raise BadInput("`end` is before `start`.")
        shown: list[str] = []
        room = MAX_CHARACTERS
        for number, line in islice(
            enumerate(lines, 1), self.start - 1, min(self.start - 1 + MAX_LINES, last)
        ):
            shown.append(f"{number}|{line[:2000]}{'[cut]' if len(line) > 2000 else ''}")
            if (room := room - len(shown[-1])) < 0:
                break
        if (following := self.start + len(shown)) <= last:
            shown.append(f"[{len(lines)} lines in all; go on with start={following}]")
        return "\n".join(shown)


def folder_or_file(path: str) -> str:
    path = path.removeprefix("res://").rstrip("/")
    return "" if path in ("", ".") else paths.clean_path(path)


def missing(tree: Tree, path: str) -> BadInput:
    likely = list(tree.files)
    if len(likely) > MAX_COMPARED:
        folder, _, name = path.rpartition("/")
        same_name = [one for one in likely if one.rpartition("/")[2] == name]
        likely = [*same_name, *(one for one in likely if one.rpartition("/")[0] == folder)]
    nearest = difflib.get_close_matches(path, likely[:MAX_COMPARED], n=3)
    return BadInput(
        f"There is no file {path}." + (f" Nearest: {', '.join(nearest)}" * bool(nearest))
    )


def listing(files: Iterable[str], prefix: str = "", most: int = 150) -> str:
    """Goes as deep as fits, and gives a count for each folder below that."""
    split = [path.split("/") for path in files]
    lines: list[str] = []
    for depth in range(1, max(map(len, split), default=0) + 1):
        counts: dict[str, int] = {}
        for parts in split:
            name = "/".join(parts[:depth]) + "/" * (len(parts) > depth)
            counts[name] = counts.get(name, 0) + 1
        if lines and len(counts) > most:
            break
        lines = [
            prefix + name + (f" ({count} files)" if name.endswith("/") else "")
            for name, count in counts.items()
        ]
    return "\n".join(lines[:most] + [f"[and {len(lines) - most} more]"] * (len(lines) > most))
