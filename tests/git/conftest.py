import os
import subprocess

import pytest

from workspace.git.repository import Repository


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def repository(tmp_path):
    return Repository.open(tmp_path / "repository")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "game").mkdir()
    return tmp_path / "game"


@pytest.fixture(scope="session")
def git():
    """Runs the real git, as the judge of what git would do."""

    def run(folder, *arguments, stdin=None):
        identity = ["-c", "user.name=developer", "-c", "user.email=developer@example.invalid"]
        return subprocess.run(
            ["git", "-C", folder, *identity, *arguments],
            env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"},
            input=stdin,
            capture_output=True,
            check=True,
        ).stdout

    return run
