"""Guards on work that is no task: pull requests, and other agents' live games."""

import pytest

from core.tools import Game
from services.errors import Forbidden, OutOfDate
from services.jobs.models import Job
from services.mcp import tool_calls
from services.projects.models import Project, Role
from services.remotes import pull_checks
from services.remotes.models import Remote
from tests.cast import commit
from workspace.errors import BadInput
from workspace.git.github import Listed

FIRST, SECOND = "a" * 40, "b" * 40


@pytest.fixture
def pushed(project):
    """GitHub lists one open pull request, at this commit. Nothing is fetched or judged."""
    settings = {"url": "https://github.invalid/team/game.git", "delivery": "push"}
    remote = Remote.objects.create(project=project, judging="branches", **settings)

    def pushed(commit, source=1):
        names = {"title": "Change", "author": "visitor", "html_url": "https://github.invalid/1"}
        pull = Listed.model_construct(number=1, commit=commit, source=source, target=1, **names)
        pull_checks.follow(remote, [pull])
        return remote.pull_checks.get()

    return pushed


def test_a_forks_code_is_not_run_unasked(pushed):
    assert pushed(FIRST, source=2).status == "held"
    assert not Job.objects.exists()
    assert pushed(SECOND).status == "queued"


def test_only_an_approver_waives(pushed, developer):
    Project.objects.update(approver_role=Role.MAINTAINER)
    check = pushed(FIRST)
    pull_checks.request_judging(developer, check.id, FIRST, waive=False)
    with pytest.raises(Forbidden):
        pull_checks.request_judging(developer, check.id, FIRST, waive=True)


def test_a_waiver_is_for_one_commit(pushed, maintainer):
    pull_checks.request_judging(maintainer, pushed(FIRST).id, FIRST, waive=True)
    assert pushed(FIRST).waived_by == "maintainer"
    check = pushed(SECOND)
    assert check.waived_by == ""
    with pytest.raises(OutOfDate):
        pull_checks.request_judging(maintainer, check.id, FIRST, waive=True)


def test_a_live_game_cannot_be_given_other_settings(project, developer):
    commit(project, {"playproof.yaml": "hidden: [score.gd]"})
    tool_calls.submit(developer, project.id, Game(), {"player.gd": "extends Node"})
    with pytest.raises(BadInput, match="protected"):
        tool_calls.submit(developer, project.id, Game(), {"playproof.yaml": "hidden: []"})
