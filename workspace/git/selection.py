"""Which files of a folder or zip belong to the project."""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace

import pygit2

from workspace.errors import BadInput
from workspace.git.objects import blob_id
from workspace.paths import is_git_name, is_secret
from workspace.patterns import Patterns
from workspace.project_file import CONFIG_FILE, MISSPELT_CONFIG_FILES, PathRules

APPLY_FOLDER = ".playproof-apply"
RULE_FILES = (".gitignore", CONFIG_FILE, *MISSPELT_CONFIG_FILES)
_ESSENTIAL = (CONFIG_FILE, "project.godot")
"""`*.godot` is a common slip for `.godot/`, which goes unnoticed once git tracks the file."""
_CACHES_AND_LITTER = {
    *(".godot", "node_modules", ".gradle", APPLY_FOLDER),
    *("__macosx", ".ds_store", "icon\r", "thumbs.db", "desktop.ini"),
}

_Scoped = tuple[tuple[str, Patterns], ...]


def is_never_taken(name: str) -> bool:
    return name.lower() in _CACHES_AND_LITTER or name.startswith("._") or is_git_name(name)


def tracked_paths(index_file: str) -> set[str]:
    """The files in a git index, and the folders they lie in."""
    try:
        paths = [str(entry.path) for entry in pygit2.Index(index_file)]
    except (pygit2.GitError, OSError) as error:
        raise BadInput(
            f"Git's index cannot be read: {error}. If it is split or sparse, run "
            "`git update-index --no-split-index` or "
            "`git sparse-checkout reapply --no-sparse-index`."
        ) from error
    tracked: set[str] = set()
    for path in paths:
        while path and path not in tracked:
            tracked.add(path)
            path = path.rpartition("/")[0]
    return tracked


@dataclass(frozen=True)
class Selection:
    """The rules in force in one folder. Paths start at the top of the checkout or archive."""

    tracked: Callable[[], Container[str]]
    key: str = ""
    """Changes whenever the rules do."""
    ignores: _Scoped = ()
    includes: _Scoped = ()
    hidden: _Scoped = ()
    all_ignored: bool = False

    def with_rule_file(self, prefix: str, name: str, content: bytes) -> "Selection":
        rules = replace(self, key=blob_id(repr((self.key, prefix, name, content)).encode()))
        if name == ".gitignore":
            lines = content.decode("utf-8-sig", errors="replace").splitlines()
            return replace(rules, ignores=((prefix, Patterns(lines)), *self.ignores))
        if name != CONFIG_FILE:
            raise BadInput(f"Rename {prefix}{name} to {CONFIG_FILE}, or its settings cannot apply.")
        config = PathRules.parse(content, prefix + name)
        return replace(
            rules,
            includes=(*self.includes, (prefix, Patterns(config.include, any_case=True))),
            hidden=(*self.hidden, (prefix, config.hidden_patterns)),
        )

    def inside(self, folder: str) -> "Selection":
        if self.all_ignored or not self.ignored(folder, True):
            return self
        return replace(self, all_ignored=True, key=f"{self.key}!")

    def takes(self, path: str, is_folder: bool) -> bool:
        name = path.rpartition("/")[2]
        if is_never_taken(name):
            return False
        if not self.ignored(path, is_folder) or (name in _ESSENTIAL and not self.all_ignored):
            return True
        for prefix, patterns in self.includes:
            inner = path[len(prefix) :]
            if patterns.covers(inner) or (is_folder and patterns.may_match_inside(inner)):
                return True
            if is_folder and patterns.covers(f"{inner}/file"):
                return True
        return path in self.tracked()

    def sends(self, top: str, inner: str, is_folder: bool) -> bool:
        """Whether an entry may leave the person's folder, which lies at `top`."""
        path = top + inner
        if not self.takes(path, is_folder) or is_secret(f"{inner}/" if is_folder else inner):
            return False
        return not any(
            patterns.decide(path[len(prefix) :], is_folder)
            for prefix, patterns in self.hidden
            if path != prefix + CONFIG_FILE
        )

    def ignored(self, path: str, is_folder: bool) -> bool:
        if self.all_ignored:
            return True
        for prefix, patterns in self.ignores:
            if (decision := patterns.decide(path[len(prefix) :], is_folder)) is not None:
                return decision
        return False
