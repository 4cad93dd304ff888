"""Finding things: what the index knows of a name first, then plain text."""

from collections.abc import Callable, Iterator
from itertools import islice

from pydantic import Field

from core.index import queries
from core.index.store import index_of
from core.media.facts import MEDIA_TYPES
from services.tasks.models import Task
from workers.agent.tools.base import Outcome, Tool
from workers.agent.tools.file_reads import folder_or_file, missing
from workspace import paths
from workspace.git.objects import is_binary
from workspace.git.tree import Tree

MAX_HITS = 60
MAX_HITS_BESIDE_INDEX = 20
LARGEST_SEARCHED = 2**21


class Search(Tool):
    """For a name: where it is declared and used. For a file's path: what it declares, uses and is
    used by. Also finds any text in paths and lines, ignoring case. It is not a regex."""

    query: str = Field(min_length=1)
    path: str = "."
    """Only text in this folder or file."""

    def run(self, task: Task) -> Outcome:
        tree, within = paths.visible(task.working_tree), folder_or_file(self.path)
        if within and within not in tree and not tree.subtree(within).files:
            raise missing(tree, within)
        known = "" if within else self._from_index(task, tree)
        listed = {line.partition(": ")[0] for line in known.split("\n")}
        if known and self.query in tree:
            listed.add(self.query)
        found = self._hits(tree, within, task.project.game_engine.files.owner_of)
        fresh = (hit for hit in found if hit.partition(": ")[0] not in listed)
        most = MAX_HITS_BESIDE_INDEX if known else MAX_HITS
        hits = list(islice(fresh, most + 1))
        if len(hits) > most:
            hits[-1] = "[there are more; narrow the query or the path]"
        lines = [known, *["Also as text:"] * bool(hits), *hits] if known else hits
        return Outcome("\n".join(lines) or "Nothing matches.")

    def _from_index(self, task: Task, tree: Tree) -> str:
        index = index_of(task.project.game_engine, tree)
        name = self.query.strip().removeprefix("res://")
        if name in index.files:
            return queries.summary(index, name)
        return "" if " " in name else queries.find(index, name)

    def _hits(self, tree: Tree, within: str, owner_of: Callable[[str], object]) -> Iterator[str]:
        query = self.query.lower()
        for path, file in tree.files.items():
            if path != within and (owner_of(path) or not path.startswith(within and f"{within}/")):
                continue
            if query in path.lower():
                yield path
            # Most of a game's bytes are art and sound, and git can only read a file whole.
            if path.rpartition(".")[2].lower() in MEDIA_TYPES or tree.size(file) > LARGEST_SEARCHED:
                continue
            content = tree.blob(file.blob)
            text = "" if is_binary(content) else content.decode("utf-8-sig", errors="replace")
            if query in text.lower():
                for number, line in enumerate(text.split("\n"), 1):
                    if (column := line.lower().find(query)) >= 0:
                        around = line[max(0, column - 100) : column + 150]
                        yield f"{path}:{number}: {around.strip()}"
