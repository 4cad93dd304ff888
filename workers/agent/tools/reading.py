"""Looking at the project. These see the working tree, less its secret and hidden files."""

import difflib
from collections.abc import Iterable, Iterator
from itertools import islice

from pydantic import Field

from sandbox import paths
from sandbox.errors import BadInput
from sandbox.git.tree import Tree
from services.tasks.models import Task
from services.tasks.scope import ATTACHMENT
from workers.agent.tools.base import Outcome, Tool

MOST_LINES = 600
MOST_CHARACTERS = 30_000
MOST_HITS = 60
LARGEST_SEARCHED = 2**21


class Read(Tool):
    """Reads a text file, or lists a folder ("." is the project)."""

    path: str
    start: int = Field(default=1, ge=1)
    """First line to show."""

    def run(self, task: Task) -> Outcome:
        if self.path.startswith(ATTACHMENT):
            attachment = task.attachments.filter(name=self.path.removeprefix(ATTACHMENT)).first()
            if attachment is None:
                raise BadInput("The request has no attachment of that name.")
            return Outcome(self._page(attachment.text))
        tree = paths.visible(task.working_tree)
        path = folder_or_file(self.path)
        if path in tree:
            content = tree.read(path)
            if is_binary(content):
                return Outcome(f"{path} is a binary file of {len(content):,} bytes.")
            return Outcome(self._page(tree.text(path)))
        if inside := tree.subtree(path).files:
            return Outcome(listing(inside, f"{path}/" if path else ""))
        raise missing(tree, path)

    def _page(self, text: str) -> str:
        lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
        if self.start > len(lines):
            raise BadInput(f"It has only {len(lines)} lines.")
        shown: list[str] = []
        room = MOST_CHARACTERS
        for number, line in islice(
            enumerate(lines, 1), self.start - 1, self.start - 1 + MOST_LINES
        ):
            shown.append(f"{number}|{line[:2000]}{'[cut]' if len(line) > 2000 else ''}")
            if (room := room - len(shown[-1])) < 0:
                break
        if (following := self.start + len(shown)) <= len(lines):
            shown.append(f"[{len(lines)} lines in all; go on with start={following}]")
        return "\n".join(shown)


class Search(Tool):
    """Finds text in the names and lines of files, ignoring case. It is not a regex."""

    query: str = Field(min_length=1)
    path: str = "."
    """Only in this folder or file."""

    def run(self, task: Task) -> Outcome:
        tree = paths.visible(task.working_tree)
        hits = list(islice(self._hits(tree, folder_or_file(self.path)), MOST_HITS + 1))
        if len(hits) > MOST_HITS:
            hits[-1] = "[there are more; narrow the query or the path]"
        return Outcome("\n".join(hits) or "Nothing matches.")

    def _hits(self, tree: Tree, within: str) -> Iterator[str]:
        query = self.query.lower()
        for path, file in tree.files.items():
            if within and path != within and not path.startswith(f"{within}/"):
                continue
            if query in path.lower():
                yield path
            if tree.git.odb.read_header(file.blob)[1] > LARGEST_SEARCHED:
                continue
            if not is_binary(tree.blob(file.blob)) and query in (text := tree.text(path)).lower():
                for number, line in enumerate(text.split("\n"), 1):
                    if (column := line.lower().find(query)) >= 0:
                        around = line[max(0, column - 100) : column + 150]
                        yield f"{path}:{number}: {around.strip()}"


def is_binary(content: bytes) -> bool:
    return b"\0" in content[:8000]


def folder_or_file(path: str) -> str:
    path = path.removeprefix("res://").rstrip("/")
    return "" if path in ("", ".") else paths.clean_path(path)


def missing(tree: Tree, path: str) -> BadInput:
    nearest = difflib.get_close_matches(path, tree.files, n=3)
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
