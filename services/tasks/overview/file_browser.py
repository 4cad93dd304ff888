"""Reading a project's files at a revision or as a task has them, and what changed there."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, cast

import pygit2
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import NotFound
from services.projects.access import project_for, shown_to
from services.projects.models import Project
from services.tasks.models import Task
from workspace.errors import BadInput
from workspace.git.repository import Revision
from workspace.git.tree import FILE_MODES, SUBMODULE_MARK, File, Tree


class Entry(NamedTuple):
    name: str
    path: str
    kind: str
    """`file`, `folder` or `submodule`."""
    size: int | None


@dataclass
class Version:
    """Both trees are without what this person may not see."""

    user: User
    project: Project
    revision: Revision | None
    task: Task | None
    candidate: int | None
    _trees: tuple[Tree, Tree]

    @cached_property
    def before(self) -> Tree:
        return shown_to(self.user, self.project, self._trees[0])

    @cached_property
    def after(self) -> Tree:
        return shown_to(self.user, self.project, self._trees[1])

    def since(self, number: int) -> "Version":
        """A task's work, compared with one of its earlier candidates in place of its base."""
        earlier = self.task.candidates.filter(number=number).first() if self.task else None
        if earlier is None:
            raise NotFound(_("There is no such task or candidate."))
        # Laid over today's base, or what the project has gained since would show as the task's.
        before, after = earlier.trees
        edits = {change.path: change.new for change in after.changes_from(before)}
        return replace(self, _trees=(self._trees[0].with_files(edits), self._trees[1]))

    def entries(self, folder: str, offset: int, limit: int) -> list[Entry]:
        """Folders first."""
        tree = self.after.subtree(folder)
        listed = cast(pygit2.Tree, tree.git[tree.id])
        found = [e for e in listed if isinstance(e, pygit2.Tree) or e.filemode in FILE_MODES]
        if folder and not found:
            raise NotFound(_("There is no such file or folder."))
        found.sort(key=lambda entry: (entry.filemode in FILE_MODES, str(entry.name).casefold()))
        entries = []
        for entry in found[offset : offset + limit]:
            name = str(entry.name)
            path = f"{folder}/{name}" if folder else name
            if isinstance(entry, pygit2.Tree):
                kind = "submodule" if SUBMODULE_MARK in entry else "folder"
                entries.append(Entry(name, path, kind, None))
            else:
                entries.append(Entry(name, path, "file", tree.size(File(str(entry.id)))))
        return entries

    def read(self, path: str, *, before: bool = False) -> bytes:
        tree = self.before if before else self.after
        if path not in tree:
            raise NotFound(_("There is no such file or folder."))
        return tree.read(path)


def version_for(
    user: User,
    project_id: int,
    revision: str = "",
    task: int | None = None,
    candidate: int | None = None,
) -> Version:
    """The head, a revision, a task's work so far, or one of its candidates."""
    project = project_for(user, project_id)
    if (revision and task) or (candidate and not task):
        raise BadInput(_("Name a revision, a task, or a task and one of its candidates."))
    if task:
        found = project.tasks.filter(id=task).first()
        proposed = (
            found.candidates.filter(number=candidate).first() if found and candidate else None
        )
        if found is None or (candidate and proposed is None):
            raise NotFound(_("There is no such task or candidate."))
        trees = proposed.trees if proposed else (found.base_tree, found.working_tree)
        return Version(user, project, None, found, candidate, trees)
    repository = project.repository
    commit = repository.resolve(revision, project.head) if revision else project.head
    [shown] = repository.history(commit, limit=1)
    before = project.tree_at(shown.parent) if shown.parent else Tree.empty(repository.git)
    return Version(user, project, shown, None, None, (before, project.tree_at(commit)))
