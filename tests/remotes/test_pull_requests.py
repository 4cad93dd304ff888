from datetime import timedelta

import pytest
from django.utils import timezone

from services import housekeeping
from services.delivery import to_remote
from services.jobs.models import Job
from services.remotes.models import Remote
from services.remotes.tracked_branch import queue_due_fetches
from services.tasks import requests
from services.tasks.overview.board import board
from tests.api.support import refusal
from tests.remotes.test_pushing import CHANGE, kill_after
from tests.trees import contents
from workspace.git.github import GitHub

pytestmark = pytest.mark.usefixtures("real_programs")


@pytest.fixture
def task(tracked, accepted):
    return accepted(tracked("pull_request"), CHANGE, "Mend ``` @team, fixes #1")


@pytest.mark.parametrize("squash", [False, True])
def test_a_merged_request_applies_the_task(host, task, step, squash):
    project = task.project
    step(task, project)
    [pull] = host.pulls
    assert (task.state, project.head) == ("awaiting_merge", task.base_commit)
    assert pull["base"] == "main" and host.subjects() == ["Begin"]
    assert pull["body"].startswith("````text\nMend ``` @team, fixes #1\n````\n\n## Verdict: passed")
    host.commit({"notes.txt": "two\n"})
    step(task)
    assert task.state == "awaiting_merge"
    host.merge(1, squash=squash)
    step(task, project)
    assert (task.state, task.applied_commit) == ("applied", pull["merge_commit_sha"])
    assert contents(project.tree_at(project.head))["player.gd"] == CHANGE["player.gd"]
    assert not Job.objects.filter(name="fetch_remote").exists()


def test_the_board_shows_a_task_that_waits_for_its_merge(task, step, administrator):
    step()
    step()
    Job.objects.filter(name="verify_revision").delete()
    shown = board(administrator)
    assert [card.task for card in shown.needs_person.cards] == [task]
    assert shown.waiting.count == shown.running.count == 0


def test_a_push_by_someone_else_shows_up_by_itself(host, tracked, step):
    project = tracked()
    host.commit({"notes.txt": "two\n"})
    queue_due_fetches()
    assert not Job.objects.filter(name="fetch_remote")
    Remote.objects.update(fetched_at=timezone.now() - timedelta(minutes=1), problem="HTTP 401")
    queue_due_fetches()
    assert not Job.objects.filter(name="fetch_remote")
    housekeeping.tidy()
    step(project)
    assert project.tree_at(project.head).read("notes.txt") == b"two\n"
    host.commit({"notes.txt": "three\n"})
    Remote.objects.update(fetched_at=timezone.now() - timedelta(minutes=1))
    queue_due_fetches()
    step(project)
    assert project.tree_at(project.head).read("notes.txt") == b"three\n"


def test_a_closed_request_discards_the_task(host, task, step):
    step()
    host.pulls[0]["state"] = "closed"
    step(task)
    assert task.state == "discarded" and "#1 was closed" in task.reason


def test_a_task_does_not_wait_for_a_branch_that_is_no_longer_tracked(
    host, task, step, api, administrator
):
    step()
    client, path = api(administrator), f"projects/{task.project_id}/remote/"
    other = {"url": host.address(), "branch": "other", "delivery": "push"}
    refusal(client.send(path, other, "PUT"), 409)
    assert client.send(path, method="DELETE").status_code == 204
    step(task)
    assert task.state == "blocked" and "no longer tracked" in task.reason
    requests.resume(administrator, task.id)
    step(task)
    assert task.state == "applied" and host.subjects() == ["Begin"]


@pytest.mark.parametrize("give_up", [requests.discard, requests.delete])
def test_giving_a_task_up_closes_its_request(host, task, step, administrator, give_up):
    step()
    give_up(administrator, task.id)
    step()
    assert host.pulls[0]["state"] == "closed" and not Job.objects.filter(name="fetch_remote")


@pytest.mark.parametrize("moment", [(to_remote, "push"), (GitHub, "open")])
def test_a_kill_opens_no_second_request(host, task, step, monkeypatch, moment):
    with kill_after(monkeypatch, *moment):
        step()
    host.commit({"notes.txt": "two\n"})
    step(task)
    assert task.state == "awaiting_merge" and len(host.pulls) == 1
    assert len(host.ask("branch").splitlines()) == 2
    assert Job.objects.filter(name="fetch_remote").exists()


def test_a_revert_goes_by_request_too(host, task, step, administrator):
    step()
    host.merge(1, squash=True)
    step(task)
    change = to_remote.revert(administrator, task.project_id, task.applied_commit)
    step(change)
    assert (change.status, change.number) == ("open", 2)
    host.merge(2, squash=True)
    project = task.project
    step(change, project)
    assert change.status == "arrived" and project.tree_at(project.head).id == task.base_tree.id
