import os
import uuid

import pygit2
import pytest

from sandbox.isolation import kept, sweep
from sandbox.isolation.backend import find_backend
from tests.isolation.support import OWNER, eventually, python, shell
from workspace.errors import BadInput, Unavailable
from workspace.git.tree import File, Tree


def contents(tree):
    return {path: tree.read(path) for path in tree.files}


def test_only_files_that_differ_are_sent(sandbox, tree):
    assert sandbox.hold(tree) == ["a.txt", "src/b.txt", "src/deep/c.txt"]
    assert sandbox.hold(tree) == []
    script = File(str(tree.git.create_blob(b"#!/bin/sh\necho ran")), executable=True)
    after = tree.with_files({"src/deep": None, "a.txt": None}).with_files(
        {"a.txt/游戏 [1].bin": os.urandom(3 << 20), "src/deep": script, "empty": b""}
    )
    assert sandbox.hold(after) == ["a.txt/游戏 [1].bin", "empty", "src/deep"]
    assert sandbox.get(["**"]) == contents(after)
    assert shell(sandbox, "src/deep").stdout == "ran\n"
    sandbox.hold(tree)
    assert sandbox.get(["**"]) == contents(tree)


def test_hold_undoes_what_project_code_did(sandbox, tree):
    listing = "find . -printf '%p %y %m\\n' | sort"
    sandbox.hold(tree)
    clean = shell(sandbox, listing).stdout
    for damage, changed in {
        "cp -p a.txt /tmp; printf two >a.txt; touch -r /tmp/a.txt a.txt": ["a.txt"],
        "touch a.txt": [],
        "chmod +x a.txt; mkfifo pipe": ["a.txt", "pipe"],
        "rm a.txt; mkdir -p a.txt/x new; touch new/y; chmod 0 new src": ["a.txt", "new/y"],
        "mv src/deep /tmp; ln -s /tmp/deep src/deep": ["src/deep", "src/deep/c.txt"],
        "mv /work/project /work/old; ln -s old /work/project": sorted(tree.files),
    }.items():
        assert shell(sandbox, damage).exit_code == 0
        assert sandbox.changed() == changed
        sandbox.hold(tree)
        assert shell(sandbox, listing).stdout == clean
        assert sandbox.get(["**"]) == contents(tree)


def test_spare_files_stay_unless_the_tree_has_or_had_them(sandbox, tree):
    spare = [".cache", "**/*.uid"]
    sandbox.hold(tree.with_files({"own.uid": b"1", "gone.uid": b"1"}), spare=spare)
    shell(sandbox, "mkdir .cache new; touch .cache/x new/y.uid new/z; echo 2 >own.uid")
    sandbox.hold(tree.with_files({"own.uid": b"1"}), spare=spare)
    extra = {".cache/x": b"", "new/y.uid": b"", "own.uid": b"1"}
    assert sandbox.get(["**"]) == contents(tree) | extra


def test_a_name_that_linux_cannot_hold_is_the_projects_fault(sandbox, tree):
    with pytest.raises(BadInput, match="longer name"):
        sandbox.hold(tree.with_files({"游" * 100: b""}))
    assert sandbox.hold(tree) == sorted(tree.files)


def test_each_version_of_a_file_has_a_later_second(sandbox, tree):
    seconds = []
    for text in (b"1", b"2", b"3"):
        sandbox.hold(tree.with_files({"a.txt": text}))
        seconds.append(int(shell(sandbox, "stat -c %Y a.txt").stdout))
    assert seconds[0] < seconds[1] < seconds[2]


def test_put_and_get_follow_no_link_and_stay_in_bounds(sandbox):
    shell(sandbox, "ln -s /proc/self/fd/1 out; ln -s /etc etc; ln -s /etc/passwd users; mkfifo f")
    assert sandbox.get(["users", "etc/passwd", "etc/*", "f", "absent/*"]) == {}
    sandbox.put({"out": b"text", "/tmp/in/big": bytes(3 << 20)})
    assert sandbox.get(["o?t", "/tmp/in"]) == {"out": b"text", "/tmp/in/big": bytes(3 << 20)}
    with pytest.raises(BadInput, match="limit of 2 MiB"):
        sandbox.get(["/tmp/in"], limit=2 << 20)
    for path in ("../x", "/etc/passwd", "/tmp/../proc/self/mem"):
        with pytest.raises(BadInput, match="not a path below"):
            sandbox.get([path])
    assert sandbox.alive


def test_a_cache_moves_between_sandboxes_with_its_times_and_links(start, tmp_path):
    first, second, file = start(), start(), tmp_path / "caches" / "one"
    shell(first, "mkdir c; head -c 3M /dev/urandom >c/x; chmod +x c/x; ln -s x c/y")
    first.export(["c"], file)
    second.restore(file)
    describe = "stat -c '%a %y' c/x; readlink c/y; md5sum c/x"
    assert shell(second, describe).stdout == shell(first, describe).stdout
    file.write_bytes(file.read_bytes()[: 2 << 20])
    with pytest.raises(Unavailable, match="damaged"):
        second.restore(file)
    assert not file.exists()


@pytest.fixture
def keep(backend, monkeypatch, tmp_path):
    """A key whose workspace is aged out after the test."""
    records = tmp_path / "records"
    records.mkdir()
    monkeypatch.setattr(kept, "_records", lambda backend: records)
    # With these records, the user's own workspaces would look like strays.
    monkeypatch.setattr(type(find_backend()), "prune", lambda self, kept: None)
    yield uuid.uuid4().hex
    for record in records.glob("*.secret"):
        os.utime(record, (0, 0))
    eventually(lambda: kept.discard_unused(find_backend()) or not list(records.glob("*.secret")))


def test_a_kept_workspace_serves_the_next_sandbox_but_never_two(keep, start, tree, tmp_path):
    with start(keep=keep) as first:
        first.hold(tree)
        shell(first, "touch cache junk; echo changed >src/b.txt")
        assert start(keep=keep).get(["**"]) == {}
    with start(keep=keep) as second:
        assert second.hold(tree.with_files({"a.txt": b"new"}), spare=["cache"]) == [
            "a.txt",
            "src/b.txt",
        ]
        assert second.get(["cache", "junk"]) == {"cache": b""}
    elsewhere = Tree.empty(pygit2.init_repository(tmp_path / "other", bare=True))
    sweep(OWNER)
    with start(keep=keep) as third:
        assert third.hold(elsewhere.with_files({"src/b.txt": b"two"})) == []
        assert third.get(["**"]) == {"src/b.txt": b"two"}


def test_a_kept_workspace_that_was_tampered_with_starts_cold(keep, start, tree):
    with start(keep=keep) as first:
        first.hold(tree)
        python(first, "import os\nfor _ in range(50): os.mkdir('d' * 200); os.chdir('d' * 200)")
        shell(first, "echo >>/work/.record")
    with start(keep=keep) as second:
        assert second.hold(tree) == sorted(tree.files)
        assert second.get(["**"]) == contents(tree)
