from datetime import timedelta

import pytest
from django.utils import timezone

from core.judge.comparison import Comparison
from core.verdict import Check, Verdict
from services.jobs.models import Job
from services.jobs.queue import claim_next
from services.projects.models import Verification
from services.projects.verifications import store_verdict
from services.remotes import tracked_branch
from services.tasks.changes import propose_change
from services.tasks.lifecycle import locked
from services.tasks.review import candidates
from tests.api.conftest import administrator, api, bearer  # noqa: F401
from tests.git_host import TOKEN, GitHost
from workers.sandboxes import new_verifier

GAME = {"project.godot": "config_version=5\n", "player.gd": "extends Node\n", "notes.txt": "one\n"}


@pytest.fixture
def host(tmp_path, monkeypatch, transactional_db):
    monkeypatch.setenv("no_proxy", "*")
    with GitHost(tmp_path) as host:
        yield host


@pytest.fixture
def tracked(host, administrator):  # noqa: F811
    def track(delivery="push", files=GAME):
        url = host.create(files) if files else host.address()
        return tracked_branch.import_git(administrator, "Game", url, token=TOKEN, delivery=delivery)

    return track


@pytest.fixture
def step(worker):
    """Runs each job that there is once, now. Verdicts are left out: they take the engine."""

    def step(*subjects):
        Job.objects.filter(name="verify_revision").delete()
        for name, queue in list(Job.objects.order_by("id").values_list("subject", "queue")):
            Job.objects.update(run_after=timezone.now() + timedelta(days=1))
            Job.objects.filter(subject=name).update(run_after=timezone.now())
            if claim := claim_next(queue, worker.name):
                worker._attempt(claim)
        for subject in subjects:
            subject.refresh_from_db()

    return step


def pass_verdict(task):
    """Gives the waiting candidate a stored verdict, as if its tree had been verified before."""
    with locked(task.id) as task:
        verifier, toolchain = new_verifier(task.project).identity(task.working_tree)
        verdict = Verdict(
            tree=task.tree,
            engine="godot",
            verifier=verifier,
            toolchain=toolchain,
            checks=[Check(name="lint", status="passed", seconds=0)],
        )
        sides = [
            store_verdict(Verification(project=task.project, tree=tree.id), verdict)
            for tree in (task.base_tree, task.working_tree)
        ]
        candidates.record_verdict(task, *sides, Comparison(status="passed"))
        candidates.move_past_verdict(task)


@pytest.fixture
def accepted(administrator):  # noqa: F811
    def accept(project, files, title="Mend the player"):
        task = propose_change(administrator, project.id, title, files)
        pass_verdict(task)
        return candidates.accept(administrator, task.id, 1)

    return accept
