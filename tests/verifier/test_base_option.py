"""`playproof verify --base`, on a real checkout."""

import hashlib
import json

import pygit2
import pytest

from playproof.folder_judge import judge_folder
from tests.trees import contents, read_folder, write_folder
from tests.verifier.test_verify_command import verify
from workspace.errors import BadInput
from workspace.git.checkout import Checkout
from workspace.git.folder import private_snapshot

PAGE = {"index.html": "<p>Score: 0</p><img src='gone.png'>\n"}
SCORE = "steps: [expect: 'text().includes(\"Score\")']"


def committed(folder, files):
    git = pygit2.init_repository(write_folder(folder, files), initial_head="main")
    git.index.add_all()
    git.index.write()
    author = pygit2.Signature("Test", "test@example.invalid")
    git.create_commit("HEAD", author, author, "Start", git.index.write_tree(), [])
    return git


@pytest.mark.usefixtures("real_programs")
def test_an_old_error_passes_but_removing_a_test_that_would_be_red_needs_a_waiver(tmp_path):
    settings = {"playproof.yaml": "autoplay: {seconds: 1}", "playtests/score.yaml": SCORE}
    committed(tmp_path, {f"game/{path}": text for path, text in (PAGE | settings).items()})
    (tmp_path / "game/playtests/score.yaml").unlink()
    write_folder(tmp_path, {"game/index.html": PAGE["index.html"].replace("Score", "Points")})
    untouched = read_folder(tmp_path)

    failed = verify(tmp_path, "--base", "main", "--json")
    comparison = json.loads(failed.stdout)["comparison"]
    assert (failed.returncode, comparison["status"], comparison["added"]) == (1, "failed", [])
    assert comparison["removed_tests"] == ["game/playtests/score.yaml"]

    waived = verify(tmp_path, "--base", "main", "--waive", "game/playtests/score.yaml")
    assert waived.returncode == 0, waived.stdout
    assert "as the base has it, is red" in waived.stdout
    assert "that the base has too" in waived.stdout
    assert read_folder(tmp_path) == untouched


def test_a_revision_reads_as_its_checkout_would(tmp_path):
    art = b"\0art"
    oid = hashlib.sha256(art).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(art)}\n"
    rules = {".gitignore": "made.js\n", "playproof.yaml": "include: [made.js]", ".env": "KEY=1"}
    git = committed(tmp_path, PAGE | rules | {"a.png": pointer, "old.js": "1\n", "made.js": "2"})
    windows = PAGE["index.html"].replace("\n", "\r\n")
    write_folder(tmp_path, {"a.png": art, "index.html": windows})
    expected = contents(private_snapshot(tmp_path))
    (tmp_path / "old.js").rename(tmp_path / "new.js")

    checkout, now = Checkout(tmp_path), private_snapshot(tmp_path)
    with pytest.raises(BadInput, match="git lfs fetch"):
        checkout.tree_at(checkout.commit("main"), now)
    write_folder(git.path, {f"lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}": art})
    assert contents(checkout.tree_at(checkout.commit("main"), now)) == expected


def test_a_branch_that_has_moved_on_counts_from_where_the_change_left_it(tmp_path):
    git = committed(tmp_path, PAGE)
    start, author = git.head.peel(pygit2.Commit), pygit2.Signature("Test", "test@example.invalid")
    later = git.create_commit("refs/heads/trunk", author, author, "On", start.tree_id, [start.id])
    bases = [Checkout(tmp_path).base_for(name).id for name in ("trunk", str(later), "trunk^{}")]
    assert bases == [start.id, later, later]


def test_bad_bases_say_what_to_do(tmp_path):
    def refusal(folder, base):
        with pytest.raises(BadInput) as raised:
            judge_folder(folder, base)
        return str(raised.value)

    assert "in no git checkout" in refusal(write_folder(tmp_path / "plain", PAGE), "main")
    git = committed(folder := tmp_path / "clone", {"notes.txt": ""})
    write_folder(folder, PAGE)
    assert "has no Browser game" in refusal(folder, "main")
    assert "git fetch`" in refusal(folder, "mian")
    write_folder(git.path, {"shallow": f"{git.head.target}\n"})
    assert "--unshallow" in refusal(folder, "HEAD~1")
    side = pygit2.IndexEntry("notes.txt", git.create_blob(b"x"), pygit2.enums.FileMode.BLOB)
    git.index.add_conflict(side, side, side)
    git.index.write()
    assert "merge conflict" in refusal(folder, "main")
