"""The project's own test games as trees."""

from pathlib import Path

from sandbox.git.repository import Repository
from sandbox.git.tree import Tree

GAMES = Path(__file__).parent / "games"


def tree_of(folder, repository_folder):
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
    return Tree.empty(Repository.open(repository_folder).git).with_files(files)


def written(tree, files):
    """`files` maps a path to its text or bytes, to (old, new) for an edit, or to None."""

    def content(path, value):
        if isinstance(value, tuple):
            assert value[0] in tree.text(path)
            value = tree.text(path).replace(*value)
        return value.encode() if isinstance(value, str) else value

    return tree.with_files({path: content(path, value) for path, value in files.items()})
