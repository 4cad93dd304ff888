"""A few of the faults of `benchmarks.faults`, on the embedded default."""

from random import Random

import pygit2
import pytest

from benchmarks.faults.trial import KINDS, filled, small_disk, trial
from tests.compose.installs import Embedded
from workspace.git.repository import Repository, merge
from workspace.git.tree import Tree


@pytest.mark.usefixtures("real_programs")
@pytest.mark.slow
def test_tasks_survive_each_kind_of_fault(tmp_path):
    kinds = ("stream", "sandbox", "disk", "server")
    assert set(kinds) == set(KINDS["embedded"])
    with small_disk(tmp_path / "disk") as disk, Embedded(tmp_path, home=disk / "home") as install:
        workload, faults = trial(install, disk, kinds, Random(1), at_once=2)
    assert not workload.problems
    assert len(faults) == len(kinds)
    assert workload.repeats > 0


def test_no_write_to_a_full_disk_passes_for_done(tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        repository = Repository.open(disk / "repository")
        base = Tree.empty(repository.git).with_files({"a": b"1", "b": b"1"})
        ours, theirs = base.with_files({"a": b"2"}), base.with_files({"b": b"2"})
        with filled(disk):
            for write in (
                lambda: base.with_files({"a": b"3"}),
                lambda: base.with_files({"a": None}),
                lambda: merge(base, ours, theirs),
                lambda: repository.commit(base, parent=None, message="First", author="maintainer"),
            ):
                with pytest.raises((OSError, pygit2.GitError)):
                    write()
        repository.git.free()
