import itertools
import multiprocessing
import os
import sys

import pytest

from tests.trees import read_folder, write_folder
from workspace.errors import BadInput
from workspace.git import apply
from workspace.git.apply import Drift, FileUpdate, apply_to_folder, recover
from workspace.git.folder import snapshot
from workspace.git.objects import blob_id

KILLED = 9
# Windows cannot fork, and is slow to start a process.
STRIDE = 7 if os.name == "nt" else 1
BEFORE = {"a.gd": b"a\n", "gone/b.gd": b"b\n", "turns": b"file\n", "was/x": b"x", "same": b"s"}
AFTER = {"a.gd": b"A\n", "new/deep/c": b"c\n", "turns/d": b"d\n", "was": b"w", "same": b"s"}
UPDATES = [
    FileUpdate(path, blob_id(BEFORE[path]) if path in BEFORE else None, AFTER.get(path))
    for path in BEFORE | AFTER
]


def killed_at(step, action, folder):
    """Runs the action in a child that is killed before its step-th use of the file system."""
    start = multiprocessing.get_context("spawn" if os.name == "nt" else "fork").Process
    (child := start(target=act_until, args=(step, action, folder))).start()
    child.join()
    assert child.exitcode in (0, KILLED)
    return child.exitcode == KILLED


def act_until(step, action, folder):
    steps = itertools.count()

    def count(event, _):
        if (event == "open" or event.startswith("os.")) and next(steps) == step:
            os._exit(KILLED)

    sys.addaudithook(count)
    action(folder)


def write_all(folder):
    apply_to_folder(folder, UPDATES)


def die_before_the_last_file(folder):
    swap = apply._swap
    apply._swap = lambda *given: swap(*given) if given[1] < 6 else os._exit(KILLED)
    write_all(folder)


def test_a_change_is_written_once(folder):
    write_folder(folder, BEFORE)
    assert len(apply_to_folder(folder, UPDATES)) == 7
    assert read_folder(folder) == AFTER
    assert not (folder / "gone").exists()
    assert apply_to_folder(folder, UPDATES) == []


@pytest.mark.parametrize("path", ["a.gd", "gone/b.gd", "new/deep/c"])
def test_drift_in_one_file_stops_them_all(folder, path):
    write_folder(folder, BEFORE | {path: b"mine"})
    with pytest.raises(Drift) as caught:
        apply_to_folder(folder, UPDATES)
    assert caught.value.paths == [path]
    assert read_folder(folder) == BEFORE | {path: b"mine"}


def test_an_edit_saved_while_the_others_are_written_is_kept(folder, monkeypatch):
    swap = apply._swap

    def swap_while_a_person_saves(*arguments):
        write_folder(folder, {"a.gd": "mine"})
        swap(*arguments)

    monkeypatch.setattr(apply, "_swap", swap_while_a_person_saves)
    with pytest.raises(Drift):
        apply_to_folder(write_folder(folder, BEFORE), UPDATES)
    assert read_folder(folder) == BEFORE | {"a.gd": b"mine"}


@pytest.mark.parametrize(("stored", "checkout"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_a_checkouts_line_endings_are_no_drift_and_are_kept(folder, stored, checkout):
    write_folder(folder, {"a": b"1" + checkout})
    updates = [FileUpdate("a", blob_id(b"1" + stored), b"1" + stored + b"2" + stored)]
    assert apply_to_folder(folder, updates) == ["a"]
    assert apply_to_folder(folder, updates) == []
    assert read_folder(folder) == {"a": b"1" + checkout + b"2" + checkout}


def test_permissions_are_kept(folder):
    (write_folder(folder, {"a": "1"}) / "a").chmod(0o640)
    apply_to_folder(folder, [FileUpdate("a", blob_id(b"1"), b"2", True)])
    assert (folder / "a").stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("link/x", "symbolic link"),
        (".GIT/hooks/x", "git's own"),
        ("../x", "out of the project"),
        ("A.gd", "letter case"),
        ("Gone/x", "letter case"),
        ("FINE", "letter case"),
        ("a.gd/x", "changed in the folder"),
    ],
)
def test_unsafe_paths_are_refused(folder, tmp_path, path, cause):
    (tmp_path / "outside").mkdir()
    (write_folder(folder, BEFORE) / "link").symlink_to(tmp_path / "outside")
    with pytest.raises(BadInput, match=cause):
        apply_to_folder(folder, [FileUpdate("fine", None, b""), FileUpdate(path, None, b"")])
    assert read_folder(folder) == BEFORE
    assert read_folder(tmp_path / "outside") == {}


def test_a_kill_at_any_step_leaves_all_or_none(tmp_path, repository):
    half_written = 0
    for step in itertools.count(0, STRIDE):
        folder = write_folder(tmp_path / str(step), BEFORE)
        if not killed_at(step, write_all, folder):
            break
        if not (folder / "gone").exists() and not (folder / "was").is_file():
            half_written += 1
            with pytest.raises(BadInput, match="half written"):
                snapshot(folder, repository)
        recover(folder)
        assert read_folder(folder) in (BEFORE, AFTER), step
    assert half_written


def test_recovery_may_be_killed_too_and_keeps_a_later_edit(tmp_path):
    for step in itertools.count(0, STRIDE):
        folder = write_folder(tmp_path / str(step), BEFORE)
        assert killed_at(-1, die_before_the_last_file, folder)
        assert (folder / "a.gd").read_bytes() == AFTER["a.gd"]
        write_folder(folder, {"a.gd": "mine"})
        killed = killed_at(step, recover, folder)
        recover(folder)
        assert read_folder(folder) == BEFORE | {"a.gd": b"mine"}, step
        assert not (folder / "new").exists()
        if not killed:
            break


@pytest.mark.real_windows  # Only Windows locks a file that is open.
def test_a_file_that_another_program_holds_open_stops_the_whole_write(folder):
    write_folder(folder, BEFORE)
    with (folder / "a.gd").open(), pytest.raises(BadInput, match=r"Nothing was written.*a\.gd"):
        write_all(folder)
    assert read_folder(folder) == BEFORE
    write_all(folder)
    assert read_folder(folder) == AFTER
