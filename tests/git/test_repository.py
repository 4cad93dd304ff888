from pathlib import Path

import pytest

from tests.trees import contents, make_tree, read_folder, scratch_repository, write_folder
from workspace.errors import BadInput
from workspace.git.diff import Line, file_diffs, patch
from workspace.git.repository import Conflict, merge


def commit(files, parent=None, root=""):
    return scratch_repository().commit(
        make_tree(files), parent=parent, root=root, message=str(files), author="<developer>"
    )


def test_a_game_in_a_subfolder_has_its_own_history():
    repository = scratch_repository()
    first = commit({"game/a": "1", "README": "1"})
    head = commit({"a": "2"}, commit({"game/a": "1", "README": "2"}, first), root="game")
    assert contents(repository.tree_at(head)) == {"game/a": b"2", "README": b"2"}
    assert [revision.id for revision in repository.history(head, "game")] == [head, first]
    assert repository.resolve(first[:10], head) == first
    for foreign in (commit({"b": ""}, head), "HEAD", repository.tree_at(head).id, "0" * 40):
        with pytest.raises(BadInput, match="no revision"):
            repository.resolve(foreign, head)


def test_a_lock_left_by_a_kill_does_not_block_a_ref():
    repository, head = scratch_repository(), commit({"a": ""})
    Path(repository.git.path, "refs/heads/main.lock").touch()
    repository.set_ref("refs/heads/main", head)
    assert str(repository.git.head.target) == head


def test_merging_rebases_reverts_and_names_conflicts():
    base = make_tree({"a": "1\n2\n3\n4\n5\n", "b": ""})
    ours = make_tree({"a": "X\n2\n3\n4\n5\n"}, base)
    theirs = make_tree({"a": "1\n2\n3\n4\nY\n", "b": None}, base)
    both = merge(base, ours, theirs)
    assert contents(both) == {"a": b"X\n2\n3\n4\nY\n"}
    assert merge(ours, both, base) == theirs
    for other in ({"a": "Z\n"}, {"a": None}):
        with pytest.raises(Conflict) as caught:
            merge(base, ours, make_tree(other, base))
        assert caught.value.paths == ["a"]


def test_diffs_number_lines_and_git_applies_the_patch(folder, git):
    base = make_tree({"a": "1\r\n2", "gone": "x\n", "图.png": b"\0a"})
    tree = make_tree({"a": "1\r\n3", "gone": None, "new": "y\n", "图.png": b"\0b"}, base)
    diffs = file_diffs(base, tree)
    assert [(diff.status, diff.binary, diff.added, diff.removed) for diff in diffs] == [
        ("modified", False, 1, 1),
        ("deleted", False, 0, 1),
        ("added", False, 1, 0),
        ("modified", True, 0, 0),
    ]
    assert diffs[0].hunks[0].lines[1:] == [
        Line("removed", 2, None, "2"),
        Line("added", None, 2, "3"),
    ]
    git(
        write_folder(folder, contents(base)), "apply", stdin=patch(base, tree, binary=True).encode()
    )
    assert read_folder(folder) == contents(tree)
