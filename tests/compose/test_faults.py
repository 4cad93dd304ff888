"""A few of the faults of `benchmarks.faults`, on the embedded default."""

from random import Random

from benchmarks.faults import KINDS, small_disk, trial
from tests.compose.installs import Embedded


def test_tasks_survive_each_kind_of_fault(tmp_path):
    kinds = ("stream", "sandbox", "disk", "server")
    assert set(kinds) == set(KINDS["embedded"])
    with small_disk(tmp_path / "disk") as disk, Embedded(tmp_path, home=disk / "home") as install:
        workload, faults = trial(install, disk, kinds, Random(1), at_once=2)
    assert not workload.problems
    assert len(faults) == len(kinds)
    assert workload.repeats > 0
