"""Playproof on a Windows Python, under Wine. docs/contributing/windows.md has the set-up."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from playproof.demo.sample import GAME, SAMPLES
from tests.commands.steps import APPROVE, EDIT, FIX, MENDED, PLAN, REQUEST
from tests.scripted_model import ScriptedModel, held, say
from tests.server import PATIENCE_SECONDS, Install, Server
from tests.trees import read_folder

pytestmark = [pytest.mark.real_windows, pytest.mark.usefixtures("real_programs")]

CHECKOUT = Path(__file__).parents[2]
SAMPLE = SAMPLES["godot"]


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def with_crlf(files):
    return {
        path: content.replace(b"\n", b"\r\n") if path.endswith(".gd") else content
        for path, content in files.items()
    }


@pytest.fixture
def python():
    return "wine", os.environ["PLAYPROOF_TEST_WINDOWS_PYTHON"]


@pytest.fixture
def windows(python, tmp_path):
    """Makes an `Install` or a `Server` whose commands run on Windows."""

    def windows(kind, environment):
        folder = tmp_path / "Zoë's PC"
        paths = {"PYTHONPATH": CHECKOUT, "PLAYPROOF_HOME": folder / "home"}
        own = {name: on_windows(path) for name, path in paths.items()} | {"WINEDEBUG": "-all"}
        return kind(folder, own | environment, program=(*python, "-m", "playproof"))

    return windows


@pytest.fixture
def docker():
    return {"DOCKER_HOST": os.environ["PLAYPROOF_TEST_DOCKER_HOST"], "PLAYPROOF_SANDBOX": "docker"}


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model
    assert not model.failures and not model.unused


@pytest.fixture
def game(tmp_path):
    """As Git for Windows checks it out, with a coin script that does not parse."""
    folder = shutil.copytree(GAME, tmp_path / "Coin Dash 游戏")
    for path, content in with_crlf(MENDED).items():
        faulty = content.replace(SAMPLE.right.encode(), SAMPLE.wrong.encode())
        (folder / path).write_bytes(faulty if path == SAMPLE.file else content)
    return folder


def test_the_code_that_writes_into_folders(python, tmp_path):
    tests = [f"tests/git/test_{name}.py" for name in ("apply", "archive", "folder", "paths")]
    options = ["-q", "-p", "no:cacheprovider", f"--basetemp={on_windows(tmp_path / 'temp')}"]
    # Windows has no such permissions, Wine makes no links, and there is no git program to compare.
    chosen = "not (permissions or link or checkout or git_would or with_git or unless_tracked)"
    done = subprocess.run(
        [*python, "-m", "pytest", *options, "-m", "", "-k", chosen, *tests],
        cwd=CHECKOUT,
        input="",
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=PATIENCE_SECONDS,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_server_on_linux_mends_a_folder_on_windows(windows, model, game, tmp_path):
    (log := tmp_path / "godot.log").write_text("ERROR: pas de pièce", "utf-16")
    model.script(*FIX)
    with Server(tmp_path / "linux", model.environment) as server:
        client = windows(Install, {"PLAYPROOF_URL": server.url, "PLAYPROOF_TOKEN": server.token})
        failed = client.command("verify", on_windows(game))
        assert failed.returncode == 1 and SAMPLE.file in failed.stdout, failed.stderr
        done = client.command(
            "run", on_windows(game), REQUEST, "--auto", "--attach", on_windows(log)
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ERROR: pas de pièce" in str(model.requests[0])
    assert read_folder(game) == with_crlf(MENDED)


def test_verify_and_run_with_nothing_but_docker(windows, docker, model, game):
    install = windows(Install, docker | model.environment)
    assert "ok       Sandbox" in install.command("doctor").stdout
    failed = install.command("verify", on_windows(game))
    assert failed.returncode == 1 and SAMPLE.file in failed.stdout, failed.stderr
    model.script(*FIX)
    done = install.command("run", on_windows(game), REQUEST, "--auto")
    assert done.returncode == 0, done.stdout + done.stderr
    assert read_folder(game) == with_crlf(MENDED)


def test_the_embedded_server_outlives_a_kill_and_is_backed_up(windows, docker, model, game):
    model.script(PLAN, EDIT, review := held(say("Never heard.")), APPROVE)
    with windows(Server, docker | model.environment) as server:
        run = server.spawn("run", on_windows(game), REQUEST, "--auto")
        review.wait_until_asked()
        task = run.expect(r"Task (\d+)")[1]
        run.kill()
        server.kill()
        review.release()
        server.start()
        server.task_in(task, "accepted")
        page = server.client.get(server.sign_in_link(), follow_redirects=True)
        assert "Coin Dash" in page.text
        assert server.client.get(f"/tasks/{task}/", follow_redirects=True).status_code == 200
        collected = server.command("run", on_windows(game), "--task", task)
        assert collected.returncode == 0, collected.stdout + collected.stderr
        backup = server.command("backup", on_windows(server.folder / "backup.tar"))
        assert backup.returncode == 0, backup.stderr
    assert read_folder(game) == with_crlf(MENDED)
    elsewhere = {"PLAYPROOF_HOME": on_windows(server.folder / "restored")}
    restored = server.command("restore", "backup.tar", environment=elsewhere)
    assert restored.returncode == 0, restored.stderr
