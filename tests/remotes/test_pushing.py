import json

import pytest
from django.db import connections

from services.audit.models import Entry
from services.delivery import to_remote
from services.jobs.models import Job
from services.projects import history
from services.projects.models import Membership, Role
from services.remotes import tracked_branch
from services.remotes.models import Remote
from services.tasks import requests
from tests.api.support import answer, refusal
from tests.cast import WHOLE_FIX, broken_game
from tests.git_host import TOKEN, git
from tests.remotes.conftest import GAME, pass_verdict
from tests.trees import contents, read_folder
from workspace import network

CHANGE = {"player.gd": b"extends Node2D\n"}


class Killed(BaseException):
    """Nothing in a job catches it, as nothing catches a kill."""


def kill_after(monkeypatch, owner, name):
    real = getattr(owner, name)

    def dying(*arguments):
        monkeypatch.setattr(owner, name, real)
        real(*arguments)
        Job.objects.update(worker="")  # What the sweep for dead workers does.
        raise Killed

    monkeypatch.setattr(owner, name, dying)
    return pytest.raises(Killed)


@pytest.mark.usefixtures("real_programs")
def test_a_fix_is_planned_on_the_newest_commit_and_pushed(
    host, tracked, administrator, model, work, monkeypatch
):
    project = tracked(files=broken_game())
    Job.objects.all().delete()
    newest = host.commit({"notes.txt": "From a teammate\n"})
    real, in_transaction = network.request, []
    main_connection = connections["default"]

    def watched(*arguments, **options):
        in_transaction.append(main_connection.in_atomic_block)
        return real(*arguments, **options)

    monkeypatch.setattr(network, "request", watched)
    model.script(*WHOLE_FIX)
    task = work(requests.create_task(administrator, project.id, "fix", "It crashes", "auto"))
    assert (task.state, task.base_commit) == ("applied", newest), task.reason
    assert task.applied_commit == task.project.head == host.ask("rev-parse", "main")
    assert host.subjects() == ["It crashes", "Change", "Begin"]
    assert in_transaction and not any(in_transaction)
    host.ask("fsck", "--strict")


@pytest.mark.usefixtures("real_programs")
def test_a_push_that_loses_a_race_is_rebased_and_verified_again(host, tracked, accepted, step):
    task = accepted(tracked(), CHANGE)
    host.before["git-receive-pack"] = lambda: host.commit({"notes.txt": "two\n"}, "First")
    step()
    step(task)
    assert (task.state, task.candidate.number) == ("verifying", 2), task.reason
    assert host.subjects() == ["First", "Begin"]
    pass_verdict(task)
    step(task)
    assert task.state == "applied"
    assert host.subjects() == ["Mend the player", "First", "Begin"]


@pytest.mark.usefixtures("real_programs")
@pytest.mark.parametrize("discarded", [False, True])
def test_a_kill_after_the_push_applies_the_change_once(
    host, tracked, accepted, step, monkeypatch, administrator, discarded
):
    task = accepted(tracked(), CHANGE)
    with kill_after(monkeypatch, to_remote, "push"):
        step()
    pushed = host.ask("rev-parse", "main")
    host.commit({"player.gd": GAME["player.gd"]}, "Take it back")
    if discarded:
        requests.discard(administrator, task.id)
    step(task)
    assert (task.state, task.applied_commit) == ("applied", pushed)
    assert host.subjects() == ["Take it back", "Mend the player", "Begin"]


@pytest.mark.usefixtures("real_programs")
def test_a_protected_branch_blocks_the_task_with_the_hosts_reason(
    host, tracked, accepted, step, administrator
):
    project = tracked()
    task, hook = accepted(project, CHANGE), host.folder / "team/game.git/hooks/pre-receive"
    hook.write_text(f"#!/bin/sh\necho main is protected from {TOKEN}\nexit 1\n")
    hook.chmod(0o755)
    step(task, project)
    assert task.state == "blocked" and "main is protected" in task.reason
    assert TOKEN not in task.reason and project.head == task.base_commit
    hook.unlink()
    requests.resume(administrator, task.id)
    step(task)
    assert task.state == "applied"


@pytest.mark.usefixtures("real_programs")
def test_a_branch_that_was_wound_back_does_not_get_its_commits_again(
    host, tracked, accepted, step, monkeypatch
):
    host.create(GAME)
    host.commit({"leak.txt": "oops\n"})
    project = tracked(files=None)
    task, real = accepted(project, CHANGE), to_remote.push

    def wind_back(*arguments):
        monkeypatch.setattr(to_remote, "push", real)
        host.ask("update-ref", "refs/heads/main", "main~")
        real(*arguments)

    monkeypatch.setattr(to_remote, "push", wind_back)
    step()
    step()
    pass_verdict(task)
    step(task, project)
    assert task.state == "applied" and host.subjects() == ["Mend the player", "Begin"]
    assert "leak.txt" not in project.tree_at(project.head)
    assert project.repository.reaches(project.head, task.candidates.first().base_commit)


def test_a_revert_is_pushed_once(host, tracked, api, administrator, step, monkeypatch):
    project = tracked()
    unwanted = host.commit({"notes.txt": "two\n"}, "Count on")
    client, path = api(administrator), f"projects/{project.id}"
    answer(client.send(f"{path}/remote/fetch/"), 202)
    step()
    host.commit({"later.txt": "kept\n"}, "Later")
    for _ in range(2):
        answer(client.send(f"{path}/revert/", {"revision": unwanted}), 202)
    with kill_after(monkeypatch, to_remote, "push"):
        step()
    step(project)
    assert host.subjects() == ['Revert "Count on"', "Later", "Count on", "Begin"]
    assert project.head == host.ask("rev-parse", "main")
    assert contents(project.tree_at(project.head))["notes.txt"] == b"one\n"
    [change] = answer(client.read(f"{path}/remote/shipments/"))["results"]
    assert change["status"] == "arrived"
    assert Entry.objects.filter(action="project.reverted").count() == 1


@pytest.mark.usefixtures("real_programs")
def test_an_import_is_a_copy_unless_told_otherwise(host, api, administrator, accepted, step):
    url = host.create(GAME).replace("//", f"//{TOKEN}@")
    made = answer(api(administrator).send("projects/", {"name": "Game", "git_url": url}), 201)
    task = accepted(history.project_for(administrator, made["id"]), CHANGE)
    step(task)
    assert task.state == "applied" and host.subjects() == ["Begin"]
    assert not Remote.objects.exists()


def test_the_token_is_write_only_and_for_one_address(host, tracked, api, maintainer, step):
    project = tracked()
    Membership.objects.create(project=project, user=maintainer, role=Role.MAINTAINER)
    client, path = api(maintainer), f"projects/{project.id}/remote/"
    settings = {"url": host.address(), "branch": "main", "delivery": "push"}
    assert answer(client.send(path, settings, "PUT"))["has_token"]
    step()
    shown = answer(client.read(path))
    stored = [*Remote.objects.values(), *Entry.objects.values(), shown]
    assert not shown["problem"] and TOKEN not in json.dumps(stored, default=str)
    assert not any(TOKEN.encode() in data for data in read_folder(project.folder).values())

    refusal(client.send(path, settings | {"allow_local": True}, "PUT"), 403)
    for url in (str(host.folder / "team/game.git"), "git@localhost:team/game.git"):
        assert "https://" in refusal(client.send(path, settings | {"url": url}, "PUT"), 400)
    host.seen.clear()
    moved = answer(client.send(path, settings | {"url": host.address("other")}, "PUT"))
    step()
    assert not moved["has_token"] and not host.seen
    assert "private network" in answer(client.read(path))["problem"]


def test_a_branch_without_the_game_does_not_become_the_head(host, tracked, administrator, step):
    project = tracked()
    before = project.head
    git(host.folder / "game", "rm", "project.godot")
    host.commit({"notes.txt": "two\n"})
    tracked_branch.request_fetch(administrator, project.id)
    step(project)
    assert project.head == before and "does not fit" in Remote.objects.get().problem


def test_nothing_is_planned_while_the_remote_refuses(host, tracked, administrator, step):
    project = tracked()
    tracked_branch.track(administrator, project.id, host.address(), "push", "main", token="expired")
    task = requests.create_task(administrator, project.id, "fix", "It crashes")
    step(task)
    assert task.state == "blocked" and "HTTP 401" in task.reason and "expired" not in task.reason
