"""Two tiers of tests. `scripts/check` runs the quick one, which starts nothing heavy.

A test is in the other if it uses `real_programs`, itself or through a fixture. A quick test that
starts a sandbox, a browser, Docker, Redis, PostgreSQL or the `playproof` command fails.
"""

import os
import sys
from pathlib import Path

import docker
import pytest

HEAVY_PROGRAMS = {
    *(
        "bwrap",
        "setpriv",
        "mmdebstrap",
        "docker",
        "docker-compose",
        "chromium",
        "node",
        "npm",
        "godot",
    ),
    *("java", "javac", "gradle", "redis-server", "initdb", "postgres", "playproof"),
}
_quick_test_runs = False
_refusals = []


@pytest.fixture(scope="session")
def real_programs():
    """Says that a test needs more than Python, git and gettext."""


def pytest_configure():
    sys.addaudithook(_refuse_heavy_programs)
    connect = docker.APIClient.__init__

    def refuse_docker(*arguments, **options):
        if _quick_test_runs:
            _refuse("Docker")
        connect(*arguments, **options)

    docker.APIClient.__init__ = refuse_docker


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "real_programs" not in item.fixturenames:
            item.add_marker("quick")
    # Files with none but quick tests go last, to fill the time until the slowest has ended.
    heavy = {item.path for item in items if "real_programs" in item.fixturenames}
    items.sort(key=lambda item: item.path not in heavy)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    global _quick_test_runs
    _quick_test_runs = "real_programs" not in item.fixturenames
    try:
        return (yield)
    finally:
        _quick_test_runs = False
        if _refusals:  # It may have been raised in another thread, or caught.
            message, _refusals[:] = _refusals[0], []
            pytest.fail(message)


pytest_runtest_setup = pytest_runtest_call


def _refuse_heavy_programs(event, arguments):
    if _quick_test_runs and event == "subprocess.Popen":
        words = [os.fsdecode(word) for word in arguments[1]]
        program = words[2] if words[1:2] == ["-m"] else Path(words[0]).name
        if program in HEAVY_PROGRAMS:
            _refuse(program)


def _refuse(program):
    _refusals.append(
        f"This test uses {program}, so it or one of its fixtures must ask for the fixture "
        "`real_programs`. See tests/tiers.py."
    )
    pytest.fail(_refusals[-1])
