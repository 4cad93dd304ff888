from contextlib import ExitStack

import pygit2
import pytest

from sandbox.isolation import open_sandbox
from tests.isolation.support import OWNER, PLAIN
from workspace.git.tree import Tree


@pytest.fixture(params=["bubblewrap", "docker"])
def backend(real_programs, request, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_SANDBOX", request.param)
    return request.param


@pytest.fixture
def start(backend):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(open_sandbox(PLAIN, owner=OWNER, **options))


@pytest.fixture
def sandbox(start):
    return start()


@pytest.fixture
def tree(tmp_path):
    empty = Tree.empty(pygit2.init_repository(tmp_path / "git", bare=True))
    return empty.with_files({"a.txt": b"one", "src/b.txt": b"two", "src/deep/c.txt": b"three"})
