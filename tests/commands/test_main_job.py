"""A request becomes a verified change in a folder, in each way that Playproof can be run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cast import CRASHING_JUMP, GAME, JUMP, crashing_game
from tests.commands.steps import APPROVE, EDIT, FIX, MENDED, PLAN, REQUEST, assert_applied
from tests.scripted_model import call, held
from tests.server import Install, Server
from tests.trees import read_folder, write_folder

pytestmark = pytest.mark.usefixtures("real_programs")

CHECKOUT = Path(__file__).parents[2]


def test_a_crash_is_mended_with_no_server_running(model, tmp_path):
    game = write_folder(tmp_path / "game", crashing_game())
    mend = call("edit", path="player.gd", old=CRASHING_JUMP, new=JUMP)
    plan = call("propose_plan", summary="The player has no Body.", files=["player.gd"])
    model.script(plan, mend + call("finish", summary="It jumps by itself."), APPROVE)
    install = Install(tmp_path, model.environment)
    done = install.command("run", game, "It crashes when I jump", "--auto")
    assert done.returncode == 0, done.stdout + done.stderr
    assert read_folder(game) == read_folder(GAME)
    assert "Mended: player.gd:12" in done.stdout
    assert done.stderr == ""
    assert not (install.home / "server.json").exists()


@pytest.mark.slow
def test_on_celery_with_redis_and_postgresql(model, game, tmp_path, redis_url, postgres_url):
    team = {"PLAYPROOF_REDIS_URL": redis_url, "PLAYPROOF_DATABASE_URL": postgres_url}
    model.script(PLAN, interrupted := held(EDIT), call("verify"), EDIT, APPROVE)
    with Server(tmp_path / "team", team | model.environment) as server:
        agent = server.spawn("worker", "agent", "--concurrency", 2)
        verify = server.spawn("worker", "verify", "--concurrency", 1)
        remote = {"PLAYPROOF_URL": server.url, "PLAYPROOF_TOKEN": server.token}
        with Install(tmp_path / "laptop", remote) as laptop:
            run = laptop.spawn("run", game, REQUEST, "--auto")
            interrupted.wait_until_asked()
            assert agent.stop() == 0, agent.log
            server.spawn("worker", "agent")
            assert run.wait() == 0, run.log
        assert verify.stop() == 0, verify.log
    assert read_folder(game) == MENDED
    assert "Traceback" not in server.log + agent.log + verify.log
    assert not (server.home / "playproof.sqlite3").exists()


@pytest.mark.slow
def test_a_killed_server_finishes_the_task_after_a_restart(model, game, tmp_path):
    model.script(PLAN, call("verify"), editing := held(EDIT), EDIT, APPROVE)
    with Server(tmp_path, model.environment) as server:
        run = server.spawn("run", game, REQUEST, "--auto")
        editing.wait_until_asked()
        server.kill()
        run.expect("Waiting for it to come back")
        server.start()
        assert run.wait() == 0, run.log
    assert read_folder(game) == MENDED
    assert run.log.count("Plan 1") == 1


def test_installed_from_a_git_url(model, game, tmp_path):
    """That goes by way of a wheel."""
    # A repository of the files as they are now, so that uncommitted work is tested too.
    git = ("git", "--git-dir", tmp_path / "playproof.git", "--work-tree", CHECKOUT)
    _run("git", "init", "--quiet", "--bare", tmp_path / "playproof.git")
    _run(*git, "add", "--all")
    _run(*git, "-c", "user.name=maintainer", "-c", "user.email=", "commit", "-qm", "Snapshot")
    source, venv = f"git+{(tmp_path / 'playproof.git').as_uri()}", tmp_path / "venv"
    _run("uv", "venv", "--quiet", "--python", sys.executable, venv)
    pinned = ("--constraint", CHECKOUT / "requirements.lock")
    _run("uv", "pip", "install", "--quiet", "--python", venv, *pinned, source)
    model.script(*FIX)
    program = [venv / "bin" / "playproof"]
    with Server(tmp_path / "user", model.environment | {"PYTHONPATH": ""}, program) as server:
        assert_applied(server.command("run", game, REQUEST, "--auto"), game)
        page = server.client.get(server.sign_in_link(), follow_redirects=True).raise_for_status()
        assets = re.findall(r'"(/static/[^"]+)"', page.text)
        assert assets
        assert {server.client.get(asset).status_code for asset in assets} == {200}
    (sample,) = venv.glob("lib/*/site-packages/playproof/demo/coin_dash")
    assert read_folder(sample) == MENDED


def _run(*arguments):
    subprocess.run([*map(str, arguments)], check=True, cwd=CHECKOUT)
