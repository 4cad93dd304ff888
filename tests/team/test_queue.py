import json

import pytest
from django.db.models import F

from services.jobs import queue
from services.jobs.models import Job
from services.projects.models import Role, Verification
from services.projects.policy import change_policy
from services.tasks import requests
from services.tasks.lifecycle import locked, move
from services.tasks.review import candidates
from tests.api.support import answer, refusal
from tests.cast import APPROVE, FINISH
from tests.scripted_model import call
from tests.team.support import socket, task_in, with_approved_plan


@pytest.fixture
def other(make_project, project):
    return make_project({"project.godot": b""})


def claim(name="agent"):
    claimed = queue.claim_next(name, "worker")
    return claimed and claimed.job.arguments["task"]


def run_order():
    """As one worker would run them, one after another."""
    while task := claim():
        queue.withdraw(f"task:{task}")
        yield task


def test_a_busy_project_takes_turns_with_a_quiet_one(api, project, other, developer):
    many = [task_in("planning", project, developer).id for _ in range(20)]
    for task in many:
        answer(api(developer).send(f"tasks/{task}/priority/", {"priority": "high"}))
    few = [task_in("planning", other, developer).id for _ in range(2)]
    shown = [
        card["task"]["id"] for card in answer(api(developer).read("queue/"))["waiting"]["cards"]
    ]
    assert list(run_order()) == shown == [many[0], few[0], many[1], few[1], *many[2:]]


def test_a_free_worker_goes_to_the_project_that_has_fewest(project, other, developer):
    busy = [task_in("planning", project, developer).id for _ in range(3)]
    assert [claim(), claim()] == busy[:2]
    quiet = [task_in("planning", other, developer).id for _ in range(3)]
    assert [claim(), claim(), claim()] == [*quiet[:2], busy[2]]


def test_priority_and_place_order_a_projects_tasks_in_every_stage(api, browser, project, developer):
    a, b, c, d, e = (task_in("planning", project, developer).id for _ in range(5))
    answer(api(developer).send(f"tasks/{a}/priority/", {"priority": "low"}))
    answer(api(developer).send(f"tasks/{e}/reorder/", {"before": c}))
    browser(developer).post(f"/queue/tasks/{d}/", {"action": f"before:{c}"})
    with locked(b) as task:
        move(with_approved_plan(task), "editing")
    assert list(run_order()) == [b, e, d, c, a]


def test_reordering_and_stopping_take_the_right_to_steer(
    api, browser, project, other, maintainer, developer
):
    mine, foreign = task_in("planning", project, maintainer), task_in("planning", other, developer)
    refusal(api(maintainer).send(f"tasks/{mine.id}/reorder/", {"before": foreign.id}), 400)
    change_policy(maintainer, project.id, approver_role=Role.MAINTAINER)
    refusal(api(developer).send(f"tasks/{mine.id}/priority/", {"priority": "low"}), 403)
    board = browser(developer).get("/queue/").text
    assert f"/queue/tasks/{foreign.id}/" in board and f"/queue/tasks/{mine.id}/" not in board
    browser(maintainer).post(f"/queue/tasks/{mine.id}/", {"action": "stop"})
    assert list(run_order()) == [foreign.id]


def test_a_projects_limit_counts_both_queues(api, project, other, maintainer):
    answer(api(maintainer).send(f"projects/{project.id}/policy/", {"most_jobs": 2}, "PATCH"))
    checked, first, second = (
        task_in(state, project, maintainer).id for state in ("verifying", "planning", "planning")
    )
    assert [claim("verify"), claim(), claim()] == [checked, first, None]
    [card] = answer(api(maintainer).read("queue/"))["waiting"]["cards"]
    assert card["waits_for"] == "limit"
    assert task_in("planning", other, maintainer).id == claim()
    requests.stop(maintainer, checked)
    assert claim() == second


@pytest.mark.parametrize("gives_way", ["editing", "awaiting_acceptance", "blocked", "discarded"])
def test_a_landing_keeps_its_turn_only_while_it_is_checked(api, project, developer, gives_way):
    first, second = (
        with_approved_plan(task_in("landing", project, developer)).id for _ in range(2)
    )
    for state in ("verifying", "reviewing", "landing", gives_way):
        assert claim("verify") == first or claim() == first
        assert claim("verify") is None
        [card] = answer(api(developer).read("queue/"))["waiting"]["cards"]
        assert card["waits_for"] == "line"
        with locked(first) as task:
            move(task, state)
    assert claim("verify") == second


@pytest.mark.usefixtures("real_programs")
def test_accepted_changes_are_each_verified_once_more(make_project, developer, model, work, worker):
    project, tasks = make_project({"project.godot": b"config_version=5"}), []
    for number in range(3):
        task = task_in("editing", project, developer)
        model.script(call("write", path=f"{number}.txt", content="Hello") + FINISH, APPROVE)
        tasks.append(work(task))
    before = Verification.objects.count()
    for task in tasks:
        candidates.accept(developer, task.id, 1)
    # Taking turns is the worst order: without the line, each landing would outdate the rest.
    while claimed := queue.claim_next("verify", worker.name):
        worker._attempt(claimed)
        Job.objects.update(position=F("id"))
    assert [work(task).state for task in tasks] == ["applied"] * 3
    assert Verification.objects.count() - before == 2
    head = tasks[-1].project.tree_at(tasks[-1].project.head)
    assert all(head.read(f"{number}.txt") for number in range(3))
    assert head.id in {task.candidate.verification.tree for task in tasks}


def inbox(api, user):
    return {task["id"] for task in answer(api(user).read("inbox/"))["results"]}


def test_the_inbox_obeys_the_policy(api, project, maintainer, developer, viewer, outsider):
    plans = [task_in("awaiting_plan", project, author) for author in (maintainer, developer)]
    assert inbox(api, viewer) == inbox(api, outsider) == set()
    for role, own, for_developer, for_maintainer in [
        (Role.DEVELOPER, True, [0, 1], [0, 1]),
        (Role.DEVELOPER, False, [0], [1]),
        (Role.MAINTAINER, True, [], [0, 1]),
        (Role.MAINTAINER, False, [], [1]),
    ]:
        change_policy(maintainer, project.id, approver_role=role, allow_self_approval=own)
        assert inbox(api, developer) == {plans[index].id for index in for_developer}
        assert inbox(api, maintainer) == {plans[index].id for index in for_maintainer}


def test_the_inbox_gives_each_task_to_who_can_move_it(api, project, maintainer, developer):
    own = {task_in(state, project, developer).id for state in ("awaiting_brief", "blocked")}
    folder = task_in("accepted", project, developer).id
    unverified, mended = (task_in("awaiting_acceptance", project, developer) for _ in range(2))
    for task, statuses in (
        (unverified, ["passed", "unverified"]),
        (mended, ["unverified", "passed"]),
    ):
        for number, status in enumerate(statuses, 1):
            task.candidates.create(number=number, comparison_data={"status": status})
    assert inbox(api, developer) == {*own, folder, mended.id}
    assert inbox(api, maintainer) == {unverified.id, mended.id}
    project.memberships.filter(user=developer).delete()
    assert inbox(api, maintainer) == {*own, unverified.id, mended.id}


def test_the_board_is_live_and_shows_only_ones_own_projects(
    address, api, bearer, project, developer, outsider
):
    with socket(address, "queue/", bearer(developer)) as board:
        assert json.loads(board.recv(20))["waiting"] == 0
        task_in("planning", project, developer)
        while json.loads(board.recv(20))["waiting"] != 1:
            pass
        with socket(address, "queue/", bearer(outsider)) as empty:
            assert json.loads(empty.recv(20))["waiting"] == 0
        claim()
        while json.loads(board.recv(20))["running"] != 1:
            pass
    assert answer(api(outsider).read("queue/"))["running"] == {"count": 0, "cards": []}
