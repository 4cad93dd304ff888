import os
import random

import pytest

from tests.trees import contents, folder_tree, write_folder
from workspace.errors import BadInput
from workspace.git import folder as folders
from workspace.git.folder import private_snapshot, snapshot


@pytest.fixture
def settled(monkeypatch):
    """As if every file had been saved long ago."""
    monkeypatch.setattr(folders, "SETTLE_NS", -(10**12))


def taken(folder, **options):
    return sorted(private_snapshot(folder, **options).files)


def test_a_snapshot_is_the_tree_git_would_make_and_touches_nothing(folder, repository, git):
    write_folder(
        folder, {"a.gd": "a\r\n", "美术/big.png": os.urandom(3 << 20), "run": "", "e/f": ""}
    )
    (folder / "run").chmod(0o755)
    before = {path: path.stat().st_ctime_ns for path in (folder, *folder.rglob("*"))}
    tree = snapshot(folder, repository)
    assert before == {path: path.stat().st_ctime_ns for path in (folder, *folder.rglob("*"))}
    git(repository.git.path, "fsck", "--strict")
    git(folder, "init")
    git(folder, "add", ".")
    assert tree.id == git(folder, "write-tree").decode().strip()


def test_nested_ignore_files_agree_with_git(tmp_path, git, repository):
    chance = random.Random(7)
    pieces = ["a", "b", "*", "**", "*.o", "x.o", "[ab]", "?", "[!a]", r"\#c", "y ", "a*"]
    for case in range(300):
        files = {
            "/".join([*chance.choices("ab", k=chance.randint(0, 3)), name]): ""
            for name in chance.choices(["x.o", "y", "#c", "ab.o"], k=8)
        }
        for place in ("", "a/", "a/b/"):
            files[f"{place}.gitignore"] = chance.choice(["\n", "\r\n"]).join(
                chance.choice(["", "", "!", "/", "!/"])
                + "/".join(chance.choices(pieces, k=chance.randint(1, 3)))
                + chance.choice(["", "", "/"])
                for _ in range(chance.randint(0, 3))
            )
        write_folder(tmp_path / "cases" / str(case), files)
    found = set(snapshot(tmp_path / "cases", repository).files)
    git(tmp_path / "cases", "init")
    listed = git(tmp_path / "cases", "ls-files", "-oz", "--exclude-standard")
    assert found == set(listed.decode().split("\0")[:-1])


def test_a_game_inside_a_checkout_follows_outer_rules_and_keeps_tracked_files(folder, git, settled):
    game = write_folder(folder / "client", {"a.gd": "", "a.log": "", "out/kept": "", "out/no": ""})
    write_folder(folder, {".gitignore": "*.log\n/client/out/", "other": ""})
    git(folder, "init")
    assert taken(game) == ["a.gd"]
    git(folder, "add", "-f", "client/out/kept")
    assert taken(game) == ["a.gd", "out/kept"]


def test_what_the_checkout_hides_stays_hidden_from_a_game_inside_it(folder, git):
    write_folder(folder, {"playproof.yaml": "hidden: game/story", "game/story": "", "game/a": ""})
    git(folder, "init")
    assert taken(folder / "game") == ["a"]


def test_a_pattern_meant_for_godots_cache_does_not_drop_the_project(folder):
    write_folder(folder, {".gitignore": "*.godot", "project.godot": "", "old.godot": ""})
    assert taken(folder) == [".gitignore", "project.godot"]


def test_a_checkout_that_ignores_the_whole_game_has_no_say(folder, git):
    write_folder(folder, {".gitignore": "*", "game/a.gd": ""})
    git(folder, "init")
    assert taken(folder / "game") == ["a.gd"]


@pytest.mark.parametrize("pattern", ["addons/gut", "addons/gut/**", "res://addons/gut/", "gut"])
def test_include_brings_back_ignored_paths_but_no_cache_or_secret(folder, pattern):
    names = ["addons/gut/a.gd", "addons/gut/.env", "addons/gut/node_modules/x", "addons/no/b.gd"]
    rules = {".gitignore": "\ufeffaddons/\r\n", "playproof.yaml": f"include: ['{pattern}']"}
    write_folder(folder, dict.fromkeys([*names, ".godot/x", ".gradle/x"], "") | rules)
    assert taken(folder) == [".gitignore", "addons/gut/a.gd", "playproof.yaml"]


def test_secrets_and_hidden_files_are_not_even_stored(folder, repository):
    names = [".ENV.local", "keys/Release.JKS", "story/end.txt", ".ssh/config"]
    write_folder(folder, dict.fromkeys(names, "swordfish"))
    write_folder(
        folder, {"playproof.yaml": "hidden: Story", "gradle.properties": "token=swordfish"}
    )
    assert list(snapshot(folder, repository).files) == ["gradle.properties", "playproof.yaml"]
    assert not any(b"swordfish" in repository.git[id].read_raw() for id in repository.git)


def test_only_a_link_to_an_addon_is_read(folder, tmp_path):
    write_folder(tmp_path, {"gut/plugin.cfg": "", "private/diary": "", "game/addons/own.gd": ""})
    (tmp_path / "gut/out").symlink_to(tmp_path / "private")
    (folder / "addons/gut").symlink_to(tmp_path / "gut")
    (folder / "addons/private").symlink_to(tmp_path / "private")
    (folder / "diary").symlink_to(tmp_path / "private/diary")
    os.mkfifo(folder / "pipe")
    notices = []
    assert taken(folder, notice=notices.append) == ["addons/gut/plugin.cfg", "addons/own.gd"]
    assert "addons/gut is a link to an addon. It is read, but never written." in notices
    assert "diary is a symbolic link and was left out." in notices


def test_a_warm_snapshot_reads_only_what_changed(folder, repository, settled, monkeypatch):
    snapshot(write_folder(folder, {"a": "1", "b": "1"}), repository)
    read, store = [], folders._store
    monkeypatch.setattr(folders, "_store", lambda g, file: read.append(file.name) or store(g, file))
    assert contents(snapshot(write_folder(folder, {"b": "22"}), repository))["b"] == b"22"
    assert read == ["b"]


def test_an_edit_that_leaves_size_and_times_alone_is_seen(folder, repository, monkeypatch):
    walk = folders._Walk.__init__
    first = {}

    def on_a_coarse_clock(self, *arguments):
        walk(self, *arguments)
        self.stamps = first.setdefault("stamps", self.stamps)

    monkeypatch.setattr(folders._Walk, "__init__", on_a_coarse_clock)
    monkeypatch.setattr(folders, "SETTLE_NS", 600 * 10**9)
    for text in "123":
        assert snapshot(write_folder(folder, {"a": text}), repository).text("a") == text


def test_warm_snapshots_follow_files_rules_and_kinds_as_they_change(folder, repository, settled):
    snapshot(write_folder(folder, {"a": "1", "b/c": "2", "d": "3"}), repository)
    (folder / "a").unlink()
    (folder / "b/c").unlink()
    (folder / "b").rmdir()
    write_folder(folder, {"a/x": "4", "b": "5"})
    assert snapshot(folder, repository).id == folder_tree(folder).id
    assert "d" not in snapshot(write_folder(folder, {".gitignore": "d"}), repository)
    assert "d" in snapshot(write_folder(folder, {".gitignore": ""}), repository)


def test_a_misnamed_settings_file_is_not_passed_over(folder):
    with pytest.raises(BadInput, match=r"Rename playproof\.yml"):
        taken(write_folder(folder, {"playproof.yml": "hidden: story"}))


def test_a_hidden_pattern_that_hides_nothing_is_reported(folder):
    rules = "hidden: [desing/, story/, '*.psd', build/notes.txt, '*.blend']"
    files = dict.fromkeys(["design/a", "story/a", "art/a.psd", "build/notes.txt"], "")
    write_folder(folder, files | {"playproof.yaml": rules, ".gitignore": "build/"})
    for _ in range(2):  # The second time, the choice of files is remembered.
        notices = []
        taken(folder, notice=notices.append)
        assert [notice.split("`")[1] for notice in notices] == ["desing/", "*.blend"]
