"""Hunts on the server: what they find, and that they hold up nothing."""

from datetime import timedelta

import pytest
from django.utils import timezone

from core.verdict import Finding, Verdict
from services.bugs import hunts, records, triage
from services.bugs.models import Routes, Schedule
from services.jobs import queue
from services.jobs.models import Job, Queue
from services.projects.models import Verification
from services.projects.policy import change_policy
from services.projects.verifications import (
    queue_verification,
    request_verification,
    store_verdict,
)
from services.webhooks.models import Delivery
from tests.cast import CRASHING_JUMP, JUMP, commit, crashing_game
from tests.scripted_model import call
from workers import bugs
from workspace.errors import Cancelled

NOISE = Finding(check="autoplay", severity="warning", file="hud.gd", message="7 sounds at once.")


@pytest.fixture
def told(monkeypatch):
    """Subscribes to a project's bugs. Nothing is sent."""
    monkeypatch.setattr("services.webhooks.hooks._enqueue", lambda delivery: None)

    def subscribe(project):
        project.webhooks.create(topics=["bug.found", "bug.closed"])
        return lambda: list(Delivery.objects.order_by("id").values_list("topic", flat=True))

    return subscribe


@pytest.mark.usefixtures("real_programs")
def test_a_bug_from_its_finding_to_its_fix(
    project, developer, maintainer, model, work, told, settings, monkeypatch
):
    settings.PICTURES = True
    sound, topics = project.tree_at(project.head).read("player.gd"), told(project)
    commit(project, {"player.gd": crashing_game()["player.gd"]})
    culprit = project.head
    commit(project, {"credits.txt": "Thanks"})

    # The second slice is cut off just before it is stored.
    record, calls = records.record_findings, []

    def interrupted(*arguments):
        calls.append(project.hunts.get().kept)
        if len(calls) == 2:
            raise Cancelled("Stopped on request.")
        record(*arguments)

    monkeypatch.setattr(records, "record_findings", interrupted)
    monkeypatch.setattr(bugs, "SLICE_SECONDS", 10)
    hunt = work(hunts.start_hunt(developer, project.id, 12))
    assert (hunt.status, hunt.played, calls) == ("done", 12, [0, 10, 10]), hunt.note
    [bug] = project.bugs.filter(severity="error")
    assert (bug.finding.file, bug.first_commit) == ("player.gd", project.head)
    assert triage.footage_for(developer, bug.id, "picture").startswith(b"\x89PNG")
    assert b"WEBP" in triage.footage_for(developer, bug.id, "clip")[:16]
    coverage = hunts.coverage_of(project)
    assert coverage.files["player.gd"].reached and coverage.scenes["res://level.tscn"]
    assert hunts.corpus_of(project).routes and Routes.objects.get().slices == 2
    settings.PICTURES = False

    assert work(triage.trace(developer, bug.id)).origin_commit == culprit

    model.script(call("propose_plan", summary="Use the body itself.", files=["player.gd"]))
    task = work(triage.fix(developer, bug.id))
    assert list(task.plan.playtests.values()) == [bug.finding.replay]
    assert [case["passed"] for case in task.plan.trial["cases"]] == [False]

    triage.dismiss(maintainer, bug.id)
    Job.objects.all().delete()
    commit(project, {"playtests/jump.yaml": bug.finding.replay})
    verdict = work(request_verification(developer, project.id, only=["playtests"])).verdict
    assert (verdict.status, verdict.errors) == ("passed", [])
    triage.restore(maintainer, bug.id)
    Job.objects.all().delete()

    broken_otherwise = sound.replace(JUMP.encode(), CRASHING_JUMP.encode() + b" +")
    for player, status in [(broken_otherwise, "open"), (sound, "closed")]:
        commit(project, {"player.gd": player})
        hunts.queue_due_work()
        bug = work(bug)
        assert (bug.status, bug.checked_commit) == (status, project.head)
    assert topics() == ["bug.found"] * project.bugs.count() + ["bug.closed"]


def test_one_cause_is_one_bug_however_it_moves_and_returns(project, developer, told):
    topics, first = told(project), project.head
    records.record_findings(project, first, [NOISE])
    commit(project, {"credits.txt": "Thanks"})
    moved = NOISE.model_copy(update={"line": 40, "message": "12 sounds at once."})
    records.record_findings(project, project.head, [moved, NOISE])
    bug = project.bugs.get()
    assert (bug.first_commit, bug.last_commit, bug.finding.line) == (first, project.head, 40)

    hunt = hunts.start_hunt(developer, project.id)
    records.close_unseen(project, hunt, project.head)
    assert topics() == ["bug.found"]
    commit(project, {"credits.txt": "Thank you"})
    records.close_unseen(project, hunt, project.head)
    records.record_findings(project, project.head, [NOISE])
    assert topics() == ["bug.found", "bug.closed", "bug.found"]
    assert (project.bugs.get().status, project.bugs.get().first_commit) == ("open", first)


def test_a_verdict_on_the_head_opens_a_bug_for_each_finding_with_a_replay(project, told):
    topics, replayed = told(project), NOISE.model_copy(update={"replay": "steps: [wait: 1]"})
    findings = [replayed, NOISE.model_copy(update={"file": "menu.gd"})]

    def record(tree):
        verdict = Verdict(engine="godot", tree=tree, verifier="", toolchain="", checks=[])
        verdict.findings = findings
        hunts.record_verdict(store_verdict(Verification(project=project, tree=tree), verdict))

    earlier = project.tree_at(project.head).id
    commit(project, {"credits.txt": "Thanks"})
    record(earlier)
    assert not project.bugs.exists()
    for _ in range(2):
        record(project.tree_at(project.head).id)
    assert (project.bugs.get().finding.replay, topics()) == (replayed.replay, ["bug.found"])
    hunts.queue_due_work()
    assert Job.objects.get().name == "hunt_bugs"


def test_a_hunt_comes_after_every_other_job_and_only_to_an_idle_worker(
    make_project, project, developer
):
    hunts.start_hunt(developer, project.id)
    other = make_project({"index.html": b""}, "web")
    queue_verification(other, other.head)
    assert queue.claim_next(Queue.VERIFY, "one").job.name == "verify_revision"
    assert queue.claim_next(Queue.VERIFY, "one") is None
    assert queue.claim_next(Queue.VERIFY, "two").job.name == "hunt_bugs"


@pytest.mark.parametrize("capacity", [1, 2])
def test_a_hunt_makes_way_for_a_verdict(project, maintainer, worker, capacity):
    worker.capacity = {Queue.VERIFY: capacity}
    change_policy(maintainer, project.id, most_jobs=1)
    hunts.start_hunt(maintainer, project.id)
    claims = [queue.claim_next(Queue.VERIFY, worker.name)]
    worker._make_way(Queue.VERIFY, claims)
    assert not claims[0].cancellation.requested
    queue_verification(project, project.head)
    if capacity > 1:
        claims.append(queue.claim_next(Queue.VERIFY, worker.name))
    worker._make_way(Queue.VERIFY, claims)
    assert [claim.cancellation.requested for claim in claims] == [True, False][:capacity]


def test_a_nightly_hunt_starts_once_when_its_hour_has_come(project, maintainer):
    due = hunts.set_schedule(maintainer, project.id, 3, 300).next_at
    assert due.hour == 3 and timedelta() < due - timezone.now() <= timedelta(days=1)
    hunts.queue_due_work()
    assert not project.hunts.exists()
    Schedule.objects.update(next_at=due - timedelta(days=3))
    hunts.queue_due_work()
    hunts.stop_hunt(maintainer, project.hunts.get(author=None, seconds=300).id)
    hunts.queue_due_work()
    assert (project.hunts.get().status, Schedule.objects.get().next_at) == ("stopped", due)
