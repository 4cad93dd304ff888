"""Accented names. macOS may store é as e and an accent, and finds the file by either spelling."""

import unicodedata
from typing import cast

import pygit2

from workspace.git.objects import is_binary
from workspace.git.tree import Content, Tree

MAX_TEXT_BYTES = 8 << 20

_decomposed_by_folder: dict[pygit2.Oid, frozenset[str]] = {}
_mentions: dict[tuple[str, frozenset[str]], set[str]] = {}


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def spelled_as_in(tree: Tree, path: str) -> str:
    """The path of the file that looks like this one, if there is one."""
    if path.isascii() or path in tree:
        return path
    return next((other for other in tree.files if composed(other) == composed(path)), path)


def with_composed_names(tree: Tree) -> Tree:
    """For Linux: names as they are typed, but for those that the project spells decomposed."""
    stems = _decomposed_stems(cast(pygit2.Tree, tree.git[tree.id]))
    if not stems:
        return tree
    to_compose = set(stems)
    for path, file in tree.files.items():
        # An asset's own .import file names it as the disk does, and is written again.
        own = {_stem(name) for name in path.split("/")} if path.endswith(".import") else set()
        to_compose -= _mentioned(tree.git, file.blob, stems) - own
    moves: dict[str, Content] = {}
    for path, file in tree.files.items():
        names = (composed(name) if _stem(name) in to_compose else name for name in path.split("/"))
        if (new := "/".join(names)) != path and new not in tree:
            moves |= {path: None, new: file}
    return tree.with_files(moves)


def _stem(name: str) -> str:
    """Shared by a file and those that go with it, such as héros.png and héros.png.import."""
    return name.partition(".")[0]


def _decomposed_stems(folder: pygit2.Tree) -> frozenset[str]:
    if (known := _decomposed_by_folder.get(folder.id)) is None:
        stems = (_stem(str(entry.name)) for entry in folder)
        inner = (_decomposed_stems(entry) for entry in folder if isinstance(entry, pygit2.Tree))
        known = frozenset(stem for stem in stems if composed(stem) != stem).union(*inner)
        if len(_decomposed_by_folder) > 50_000:
            _decomposed_by_folder.clear()
        _decomposed_by_folder[folder.id] = known
    return known


def _mentioned(git: pygit2.Repository, blob: str, stems: frozenset[str]) -> set[str]:
    if (known := _mentions.get((blob, stems))) is None:
        small = git.odb.read_header(blob)[1] <= MAX_TEXT_BYTES
        content = cast(pygit2.Blob, git[blob]).data if small else b""
        text = "" if content.isascii() or is_binary(content) else content.decode(errors="replace")
        if len(_mentions) > 200_000:
            _mentions.clear()
        known = _mentions[blob, stems] = {stem for stem in stems if stem in text}
    return known
