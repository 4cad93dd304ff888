"""A game is not blamed for files that Playproof did not read."""

import pytest

from core.engines import ENGINES
from core.judge.verifier import Verifier
from tests.trees import write_folder
from workspace.git.folder import snapshot
from workspace.git.repository import Repository

GAME = {
    "project.godot": "config_version=5\n",
    "main.gd": 'extends Node\nconst A = preload("res://art/a.gd")\n'
    'const S = preload("res://secrets.gd")\n',
    "secrets.gd": 'const KEY = "k"\n',
    "art/a.gd": "extends Node\n",
}


@pytest.mark.parametrize(
    ("linked", "more", "status", "note"),
    [
        (False, {}, "passed", ""),
        (True, {}, "unverified", "art is a symbolic link"),
        (True, {"b.gd": 'const B = preload("res://smart/b.gd")\n'}, "failed", ""),
        (False, {".gitignore": "secrets.gd"}, "unverified", "The game needs secrets.gd"),
    ],
)
def test_only_what_was_left_out_is_excused(tmp_path, linked, more, status, note):
    folder = tmp_path / "game"
    write_folder(folder, GAME | more)
    if linked:
        (folder / "art").symlink_to((folder / "art").rename(tmp_path / "art"))
    tree = snapshot(folder, Repository.open(tmp_path / "git"))
    verdict = Verifier(ENGINES["godot"], owner="tests", cache=None).verify(tree, only=["lint"])
    assert verdict.status == status
    assert note in verdict.checks[0].note
