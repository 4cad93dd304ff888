"""The people, projects, model and worker that tests of services, pages and the API share."""

import uuid
from pathlib import Path

import pytest

from services.accounts.models import User
from services.jobs.models import Job, Queue
from services.projects.models import Membership, Project, Role
from tests.scripted_model import ScriptedModel, call
from tests.trees import read_folder
from workers import runner
from workspace.git.tree import Tree

GAME = Path(__file__).parent / "games" / "coin_dash"
SOUND_LINE, BROKEN_LINE = "\tmove_and_slide()", "\tmove_and_slide(SPEDE)"

PLAN = call("propose_plan", summary="Drop the stray argument.", files=["player.gd"])
MEND = call("edit", path="player.gd", old=BROKEN_LINE, new=SOUND_LINE)
FINISH = call("finish", summary="Dropped the stray argument.")
APPROVE = call("submit_review", approve=True, findings=[])
WHOLE_FIX = (PLAN, MEND + FINISH, APPROVE)
"""What a model says to mend `broken_project`."""

JUMP, CRASHING_JUMP = "velocity.y = JUMP_VELOCITY", "$Body.velocity.y = JUMP_VELOCITY"

# One folder for each test process, so that the engine's import is paid for once.
SHARED_STORAGE = uuid.uuid4()


def broken_game():
    files = read_folder(GAME)
    files["player.gd"] = files["player.gd"].replace(SOUND_LINE.encode(), BROKEN_LINE.encode())
    return files


def crashing_game():
    """It loads, and crashes only once somebody starts it and jumps."""
    files = read_folder(GAME)
    files["player.gd"] = files["player.gd"].replace(JUMP.encode(), CRASHING_JUMP.encode())
    return files


def commit(project, files):
    """Someone else changes the project."""
    project.refresh_from_db()
    changes = {
        path: data.encode() if isinstance(data, str) else data for path, data in files.items()
    }
    tree = project.tree_at(project.head).with_files(changes)
    project.head = project.repository.commit(
        tree, parent=project.head, root=project.root, message="Change", author="developer"
    )
    project.save()


@pytest.fixture
def maintainer(db):
    return User.objects.create_user("maintainer")


@pytest.fixture
def developer(db):
    return User.objects.create_user("developer")


@pytest.fixture
def viewer(db):
    return User.objects.create_user("viewer")


@pytest.fixture
def outsider(db):
    return User.objects.create_user("outsider")


@pytest.fixture
def make_project(maintainer, developer, viewer):
    def make(files, engine="godot"):
        taken = Project.objects.filter(storage=SHARED_STORAGE).exists()
        storage = uuid.uuid4() if taken else SHARED_STORAGE
        project = Project(name="Coin Dash", engine=engine, storage=storage)
        tree = Tree.empty(project.repository.git).with_files(files)
        project.head = project.repository.commit(
            tree, parent=None, message="Import", author="maintainer"
        )
        project.save()
        for user, role in zip([viewer, developer, maintainer], Role, strict=True):
            Membership.objects.create(project=project, user=user, role=role)
        return project

    return make


@pytest.fixture
def project(make_project):
    return make_project(read_folder(GAME))


@pytest.fixture
def broken_project(make_project):
    return make_project(broken_game())


@pytest.fixture
def model(monkeypatch):
    with ScriptedModel() as scripted:
        for name, value in scripted.environment.items():
            monkeypatch.setenv(name, value)
        yield scripted


@pytest.fixture
def worker(transactional_db, monkeypatch):
    monkeypatch.setattr(runner, "RETRY_SECONDS", (0,) * len(runner.RETRY_SECONDS))
    worker = runner.Worker(dict.fromkeys(Queue, 1))
    yield worker
    worker.stop()


@pytest.fixture
def work(worker):
    """Runs every job on this thread until none is due, and returns the task as it then is."""

    def work(task=None):
        for _ in range(200):
            if not Job.objects.exists():
                break
            for queue in Queue:
                worker.work(queue)
        if task:
            task.refresh_from_db()
            task.project.refresh_from_db()
        return task

    return work
