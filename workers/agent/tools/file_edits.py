"""Changing files. Each write makes a new git tree, and only within the approved plan."""

from collections.abc import Mapping

from services.tasks.models import Task
from services.tasks.review import scope
from workers.agent.tools.base import Outcome, Tool
from workers.agent.tools.file_reads import missing
from workspace import paths
from workspace.accents import spelled_as_in
from workspace.errors import BadInput
from workspace.git import text_edits
from workspace.git.tree import Tree


class Edit(Tool):
    """Replaces one piece of a file. `old` must occur exactly once; leave out the line numbers."""

    path: str
    old: str
    new: str

    def run(self, task: Task) -> Outcome:
        path = existing(task, self.path)
        _refuse_mask(self.old, self.new)
        content = text_edits.replace_text(task.working_tree.read(path), self.old, self.new)
        return written(task, {path: content}, f"Edited {path}.")


class Write(Tool):
    """Creates a text file, or replaces all of one."""

    path: str
    content: str

    def run(self, task: Task) -> Outcome:
        path, tree = creatable(task, self.path), task.working_tree
        _refuse_mask(self.content)
        content = text_edits.rewrite(tree.read(path) if path in tree else None, self.content)
        return written(task, {path: content}, f"Wrote {path}.")


class Delete(Tool):
    """Deletes a file."""

    path: str

    def run(self, task: Task) -> Outcome:
        path = existing(task, self.path)
        return written(task, {path: None}, f"Deleted {path}.")


def _refuse_mask(*texts: str) -> None:
    """Written back, the mask would take the place of the person's key."""
    if any((mask := paths.MASK.decode()) in text for text in texts):
        raise BadInput(
            f"{mask} stands for a key that you are not shown, and the file holds the key itself. "
            "Use edit on the text before or after it."
        )


def creatable(task: Task, path: str) -> str:
    path = scope.writable_path(task, path)
    paths.check_room_for(task.working_tree, path)
    return path


def existing(task: Task, path: str) -> str:
    path = spelled_as_in(task.working_tree, scope.writable_path(task, path))
    if path not in task.working_tree:
        raise missing(paths.visible(task.working_tree), path)
    return path


def written(task: Task, files: Mapping[str, bytes | None], text: str) -> Outcome:
    return moved_to(task.working_tree.with_files(files), text)


def moved_to(tree: Tree, text: str) -> Outcome:
    def effect(task: Task) -> None:
        task.tree = tree.id

    return Outcome(text, effect=effect)
