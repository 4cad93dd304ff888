import pytest

from services.errors import Forbidden, OutOfDate
from services.jobs.models import Job
from services.projects.models import Role
from services.remotes import pull_checks, tracked_branch
from services.remotes.models import PullCheck
from tests.git_host import TOKEN
from workspace.git import github

pytestmark = pytest.mark.usefixtures("real_programs")

GAME = {
    "index.html": "<p>Score</p>",
    "playproof.yaml": "autoplay: {seconds: 1}",
    "playtests/score.yaml": "steps: [expect: 'text().includes(\"Score\")']",
}
RENAMED = {path: text.replace("Score", "Points") for path, text in GAME.items()}


@pytest.fixture
def project(tracked, host, administrator, settings):
    settings.PUBLIC_URL = "https://playproof.invalid"
    project = tracked(files=GAME)
    tracked_branch.track(
        administrator, project.id, host.address(), "push", "main", judging="branches"
    )
    return project


@pytest.fixture
def poll(project, step):
    def poll():
        """Only the fetch: nothing is judged."""
        Job.objects.all().delete()
        tracked_branch.queue_fetch(project.id)
        step()

    return poll


def states(host):
    return [(one["sha"], one["state"]) for one in host.statuses]


def test_a_request_fails_is_waived_and_keeps_one_comment(
    host, project, step, poll, administrator, developer, monkeypatch
):
    monkeypatch.setattr(github, "PER_PAGE", 1)
    commit = host.propose(RENAMED)
    host.comments.append({"id": 1, "issue": 1, "body": "Looks good"})
    host.commit({"notes.txt": "The branch has moved on."})
    for _ in ("fetch", "judge", "post"):
        step()
    assert states(host) == [(commit, "pending"), (commit, "failure")]
    check, comment = PullCheck.objects.get(), host.comments[1]
    assert host.statuses[-1]["target_url"] == f"https://playproof.invalid/pull-checks/{check.id}/"
    assert "as the base has it, is red" in comment["body"]
    assert check.is_waivable

    project.memberships.create(user=developer, role=Role.DEVELOPER)
    type(project).objects.update(approver_role=Role.MAINTAINER)
    with pytest.raises(Forbidden):
        pull_checks.request_judging(developer, check.id, commit, waive=True)
    pull_checks.request_judging(administrator, check.id, commit, waive=True)
    step()
    step()
    assert states(host)[-1] == (commit, "success")
    assert "waived its changes" in comment["body"]

    told = len(host.statuses)
    PullCheck.objects.update(posted_comment="")  # As after a kill.
    poll()
    assert (len(host.statuses), len(host.comments)) == (told, 2)

    newer = host.propose(RENAMED | {"more.txt": ""}, number=1)
    poll()
    assert states(host)[-1] == (newer, "pending")
    assert "Passed" not in comment["body"]
    assert PullCheck.objects.get().waived_by == ""
    with pytest.raises(OutOfDate):
        pull_checks.request_judging(administrator, check.id, commit, waive=True)

    host.pulls[0]["state"] = "closed"
    poll()
    assert PullCheck.objects.get().closed_at
    assert host.comments[0]["body"] == "Looks good"


def test_a_fork_waits_for_a_click_hides_nothing_and_is_told_only_counts(
    host, project, step, administrator
):
    loosened = {
        "index.html": "<p>Score</p><img src='private.png'>",
        "playproof.yaml": "hidden: [playtests]",
    }
    commit = host.propose(loosened, fork=True)
    step()
    assert (states(host), host.comments) == ([(commit, "pending")], [])
    assert not Job.objects.filter(name="judge_pull_request").exists()

    pull_checks.request_judging(administrator, PullCheck.objects.get().id, commit, waive=False)
    step()
    step()
    assert states(host)[-1] == (commit, "failure")
    said = " ".join(
        item.text for one in PullCheck.objects.get().report.sections for item in one.items
    )
    assert "private.png" in said
    assert "hidden files are not checked" in said
    assert "private.png" not in host.comments[0]["body"]


def test_what_cannot_be_judged_says_why_and_a_fork_gets_no_other_repository(
    host, project, step, administrator
):
    tracked_branch.track(administrator, project.id, host.address(), "push", "main", judging="all")
    host.create({"plans.txt": "Secret"}, "private")
    modules = '[submodule "x"]\npath = x\nurl = ../private.git\n'
    pinned = host.ask("rev-parse", "main", name="private")
    host.propose({".gitmodules": modules}, fork=True, links={"x": pinned})
    host.propose({"index.html": "<p>Theirs"})
    host.commit({"index.html": "<p>Ours"})
    for _ in ("fetch", "judge", "post"):
        step()
    fork, conflict = (one["body"] for one in sorted(host.comments, key=lambda one: one["issue"]))
    assert "submodules" in fork
    assert "conflicts with its base in index.html" in conflict
    assert [state for _, state in states(host)] == ["pending", "pending", "error", "error"]
    assert not any("private" in path for _, path, _ in host.seen)
    assert TOKEN not in fork + conflict
