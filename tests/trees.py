"""Trees for tests. All share one throwaway repository, so any two can be compared or merged."""

import atexit
import io
import shutil
import tempfile
import zipfile
from functools import cache
from pathlib import Path

from workspace.git.repository import Repository
from workspace.git.tree import Tree


@cache
def scratch_repository():
    path = tempfile.mkdtemp(prefix="playproof-trees-")
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    return Repository.open(Path(path))


def make_tree(files, base=None):
    """From {path: text | bytes}. On top of `base`, None removes a file."""
    base = base or Tree.empty(scratch_repository().git)
    return base.with_files(
        {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
    )


def folder_tree(folder):
    """Every file in the folder, secret and ignored ones too."""
    return make_tree(read_folder(folder))


def read_folder(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


def write_folder(folder, files):
    for name, data in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
    return Path(folder)


def contents(tree):
    return {path: tree.read(path) for path in tree.files}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()
