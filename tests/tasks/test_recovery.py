"""Stops, faults and dead workers."""

import threading
from datetime import timedelta

import pytest
from django.db import connection

from playproof.pool import running_jobs
from services.jobs import queue
from services.jobs.models import Job
from services.tasks import requests
from services.tasks.events import events_after
from services.tasks.lifecycle import claimed
from services.tasks.models import Task
from tests.scripted_model import call, cut, held, http_error, say
from tests.server import wait_for
from workers.agent.tools.code_search import Search
from workspace.errors import Cancelled

READ = call("read", path="score.gd")


@pytest.fixture
def task(project, developer):
    return requests.create_task(developer, project.id, "ask", "What is the score?")


def in_state(task, state):
    return lambda: Task.objects.filter(id=task.id, state=state).exists()


def test_a_providers_faults_are_retried_and_cost_no_step(task, model, work):
    model.script(http_error(500), cut(say("Half")), http_error(429), say("Zero."))
    assert (work(task).answer, task.steps) == ("Zero.", 1)
    assert sum(event["kind"] == "notice" for event in events_after(task.id, 0)) == 3


def test_a_fault_that_lasts_blocks_the_task_until_it_is_continued(task, developer, model, work):
    model.script(*[http_error(503)] * 7, http_error(401), say("Zero."))
    assert work(task).state == "blocked"
    assert work(requests.resume(developer, task.id)).state == "blocked"
    assert work(requests.resume(developer, task.id)).answer == "Zero."


def test_with_no_model_the_task_says_what_to_do(task, work):
    assert work(task).state == "blocked"
    assert "PLAYPROOF_MODEL" in task.reason


def test_a_worker_that_dies_between_a_call_and_its_result_is_replaced(
    task, model, work, monkeypatch
):
    def die(*_):
        raise SystemExit

    model.script(READ + call("search", query="points") + READ, say("Zero."))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Search, "run", die)
        work()
    queue.requeue_abandoned(silent_for=timedelta())
    assert work(task).answer == "Zero."
    *_, asked, first, second, third = model.requests[-1]["messages"]
    answered = [result["tool_call_id"] for result in (first, second, third)]
    assert answered == [call["id"] for call in asked["tool_calls"]]


def test_a_worker_given_up_for_dead_cannot_write(task, model, work):
    slow = queue.claim_next("agent", "slow worker")
    assert queue.claim_next("agent", "another") is None
    queue.requeue_abandoned(silent_for=timedelta())
    replacement = queue.claim_next("agent", "slow worker")
    with pytest.raises(Cancelled), claimed(slow) as stale:
        stale.answer = "From the dead."
    slow.finish()
    replacement.check()
    assert Task.objects.get().answer == ""


def test_a_job_delivered_many_times_runs_once(task, model, worker):
    def deliver():
        worker.work("agent")
        connection.close()

    model.script(say("Zero."))
    deliveries = [threading.Thread(target=deliver) for _ in range(6)]
    for delivery in deliveries:
        delivery.start()
    for delivery in deliveries:
        delivery.join()
    assert (len(model.requests), Task.objects.get().state) == (1, "answered")


def test_a_reserved_job_waits_for_its_worker_only_while_that_lives(task, worker):
    Job.objects.update(reserved_for="holder")
    queue.beat("holder", [])
    assert queue.claim_next("agent", "another") is None
    queue.sign_off("holder")
    assert queue.claim_next("agent", "another")


def test_stop_cuts_the_stream_and_continue_goes_on(transactional_db, task, developer, model):
    model.script(READ, stream := held(say("Never said.")), say("Zero."))
    with running_jobs():
        stream.wait_until_asked()
        assert requests.stop(developer, task.id).state == "cancelled"
        assert stream.abandoned.wait(30)
        requests.resume(developer, task.id)
        wait_for(in_state(task, "answered"))
    assert model.requests[-1]["messages"] == model.requests[-2]["messages"]


def test_a_shutdown_leaves_the_task_to_the_next_start(transactional_db, task, model):
    model.script(stream := held(say("Never said.")), say("Zero."))
    with running_jobs():
        stream.wait_until_asked()
    assert (Job.objects.get().worker, Job.objects.get().failures) == ("", 0)
    with running_jobs():
        wait_for(in_state(task, "answered"))
