"""Many threads at once. The last test runs the others again on PostgreSQL."""

import os
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from django.db import connection
from django.test import Client

from services.accounts import attempts
from services.accounts.models import User
from services.jobs import queue
from services.projects.models import Role
from services.projects.policy import change_policy
from services.providers.transcript import Usage
from services.spending.limits import spent_this_month
from services.tasks.budgets import record_spend
from services.tasks.lifecycle import claimed, move
from services.tasks.models import Task
from services.team import invitations, members, people
from tests.team.support import task_in, with_approved_plan
from workspace.errors import PlayproofError

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(work, threads=8):
    """What each thread got, or None for a refusal."""
    barrier = threading.Barrier(threads)

    def run(number):
        try:
            connection.ensure_connection()
            barrier.wait(60)
            return work(number)
        except PlayproofError:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, range(threads)))


def successes(results):
    return len(list(filter(None, results)))


def test_each_stage_of_each_task_runs_once(make_project, developer):
    projects = [make_project({"project.godot": b""}) for _ in range(3)]
    tasks = [
        with_approved_plan(task_in("planning", project, developer)).id for project in projects * 8
    ]

    def drain(number):
        ran = []
        while claim := queue.claim_next("agent", f"worker-{number}"):
            with claimed(claim) as task:
                ran.append((task.id, task.state))
                move(task, "editing" if task.state == "planning" else "discarded")
        return ran

    ran = Counter(step for steps in at_once(drain) for step in steps)
    assert ran == {(task, state): 1 for task in tasks for state in ("planning", "editing")}


def test_a_limit_of_jobs_and_a_landing_line_hold(project, make_project, maintainer):
    other = make_project({"project.godot": b""})
    change_policy(maintainer, project.id, most_jobs=3)
    for _ in range(8):
        task_in("verifying", project, maintainer)
        task_in("landing", other, maintainer)
    claims = filter(None, at_once(lambda number: queue.claim_next("verify", f"worker-{number}")))
    assert Counter(claim.job.project_id for claim in claims) == {project.id: 3, other.id: 1}


def test_the_last_two_cannot_both_leave(project, maintainer, developer):
    members.set_member(maintainer, project.id, "developer", Role.MAINTAINER)
    User.objects.filter(id__in=[maintainer.id, developer.id]).update(is_superuser=True)
    both = [maintainer, developer]
    at_once(lambda n: members.remove_member(both[n], project.id, both[n].username), 2)
    at_once(lambda n: people.change_person(both[n], both[n].id, administrator=False), 2)
    assert project.memberships.filter(role=Role.MAINTAINER).count() == 1
    assert User.objects.filter(is_superuser=True).count() == 1


def test_an_invitation_admits_one(administrator):
    invitation, _code = invitations.invite(administrator, "invitee@example.com")
    assert successes(at_once(lambda n: invitations.accept(invitation, f"invitee{n}", None))) == 1


def test_every_guess_is_counted():
    results = at_once(lambda _: attempts.count_attempt("developer", "192.0.2.1") or True)
    assert successes(results) == attempts.FOR_NAME_AT_ADDRESS


def test_every_cost_is_counted(project):
    used = Usage(input=1, output=1, cost=Decimal("0.25"))
    at_once(lambda _: record_spend(project.id, None, "one", used))
    assert spent_this_month(project.id) == 2


def test_one_key_makes_one_task(bearer, project, developer):
    headers = bearer(developer) | {"Idempotency-Key": "one"}
    body = {"project": project.id, "kind": "ask", "request": "Why?"}
    replies = at_once(lambda _: Client(headers=headers).post("/api/v1/tasks/", body).status_code)
    assert 201 in replies and set(replies) <= {201, 409} and Task.objects.count() == 1


def test_all_of_that_holds_on_postgresql(postgres_url):
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "not postgresql"]
    environment = os.environ | {"PLAYPROOF_TEST_DATABASE_URL": postgres_url}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
