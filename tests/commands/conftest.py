import shutil

import pytest

from playproof.demo.sample import GAME
from tests.commands.steps import FAULTY_FILE, RIGHT, SAMPLE, WRONG
from tests.scripted_model import ScriptedModel
from tests.server import Server


@pytest.fixture(scope="package")
def shared_model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def model(shared_model):
    yield shared_model
    unused, failures = shared_model.unused, list(shared_model.failures)
    shared_model._queue.clear()
    shared_model.failures.clear()
    shared_model.requests.clear()
    assert not failures, failures[0]
    assert not unused


@pytest.fixture(scope="package")
def server(real_programs, shared_model, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), shared_model.environment) as server:
        # Folders that share a project share its verdicts, which saves most of the engine's runs.
        files = {"archive": ("game.zip", SAMPLE.archive())}
        project = server.client.post("/api/v1/projects/", data={"name": "Ours"}, files=files)
        server.environment["PLAYPROOF_PROJECT"] = str(project.raise_for_status().json()["id"])
        yield server


@pytest.fixture
def game(tmp_path):
    """A folder whose coin script does not parse."""
    folder = shutil.copytree(GAME, tmp_path / "Coin Dash 游戏")
    script = folder / FAULTY_FILE
    script.write_bytes(script.read_bytes().replace(RIGHT.encode(), WRONG.encode()))
    return folder
