import json
import subprocess
import sys
from pathlib import Path

import pygit2
import pytest

from core.engines import ENGINES
from core.judge.bisect import Culprit, first_bad, shows, when_it_began
from core.judge.verifier import Verifier
from playproof.folder_bisect import bisect_folder
from tests.git_host import git
from tests.trees import make_tree, read_folder, write_folder
from workspace.errors import BadInput

AUTHOR = pygit2.Signature("Test", "test@example.invalid")


def line(repository, count, *parents, name="main"):
    """Commits, each on the one before. The first has `parents`."""
    tree, commits = repository.TreeBuilder().write(), []
    for number in range(count):
        on = commits[-1:] or list(parents)
        commits.append(
            str(repository.create_commit(None, AUTHOR, AUTHOR, f"{name} {number}", tree, on))
        )
    return commits


@pytest.fixture
def repository(tmp_path):
    return pygit2.init_repository(tmp_path, bare=True)


def test_every_culprit_is_found_in_few_tries_also_on_a_merged_branch(repository):
    main = line(repository, 20)
    side = line(repository, 9, main[5], name="side")
    merged = line(repository, 4, main[-1], side[-1], name="merged")
    for culprit in [*main, *side, *merged]:
        tried = []

        def is_bad(commit, culprit=culprit, tried=tried):
            tried.append(commit)
            return commit == culprit or repository.descendant_of(commit, culprit)

        if culprit != main[0]:
            assert first_bad(repository, merged[-1], main[0], is_bad) == Culprit(culprit, [])
            assert len(tried) <= 8
        assert when_it_began(repository, merged[-1], is_bad) == Culprit(culprit, [])


def test_commits_that_cannot_be_told_are_passed_and_named_if_they_hide_the_culprit(repository):
    commits = line(repository, 12)

    def search(first, untold):
        answers = {one: None if at in untold else at >= first for at, one in enumerate(commits)}
        return first_bad(repository, commits[-1], commits[0], answers.get)

    assert search(9, {4, 5, 6}) == Culprit(commits[9], [])
    assert search(5, {4, 5}) == Culprit(commits[6], [commits[5], commits[4]])


def test_a_finding_is_recognised_on_another_line():
    verifier = Verifier(ENGINES["web"], owner="tests", cache=None)
    page = "<img src='gone.png'>"
    [finding] = verifier.verify(make_tree({"index.html": page}), only=["lint"]).findings
    assert shows(verifier, make_tree({"index.html": f"\n\n{page}"}), finding) is True
    assert shows(verifier, make_tree({"index.html": "<p>"}), finding) is False


def commit(folder, files):
    git(write_folder(folder, files), "add", ".")
    git(folder, "commit", "-qm", "Change")
    return git(folder, "rev-parse", "HEAD")


@pytest.mark.usefixtures("real_programs")
def test_the_command_names_the_commit_and_leaves_a_dirty_folder_as_it_is(tmp_path):
    git(tmp_path, "init", "-q", folder := tmp_path / "clone")
    good = commit(folder, {"game/index.html": "<p>Score"})
    culprit = commit(folder, {"game/index.html": "<p>Points"})
    commit(folder, {"notes.txt": "Later"})
    score = "steps: [expect: 'text().includes(\"Score\")']"
    write_folder(folder, {"game/index.html": "<p>Score, mended", "game/playtests/new.yaml": score})
    untouched = read_folder(folder)

    command = ["bisect", folder, "playtests/new.yaml", "--good", good[:8], "--json"]
    done = subprocess.run([sys.executable, "-m", "playproof", *command], capture_output=True)
    assert json.loads(done.stdout or "null") == {"commit": culprit}, done.stderr
    assert read_folder(folder) == untouched

    for playtest, revision, advice in [
        ("playtests/new.yaml", "HEAD", "earlier revision"),
        ("playtests/new.yaml", "mian", "git fetch"),
        ("playtests/gone.yaml", good, "no playtest file"),
        ("notes.txt", good, "needs `steps:`"),
        ("playtests/new.yaml", culprit, "is red at .* too"),
    ]:
        with pytest.raises(BadInput, match=advice):
            bisect_folder(folder, Path(playtest), revision)
