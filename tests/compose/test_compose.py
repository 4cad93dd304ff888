"""The real docker-compose.yml, on images built here. The tests share one install, in this order."""

import re
from random import Random

import pytest

from benchmarks.faults.trial import on_disk, small_disk, trial
from tests.compose.images import CHECKOUT
from tests.compose.installs import Compose, Embedded, client_for, head_of, import_game, start_task
from tests.compose.model import MENDED
from tests.conftest import free_port
from tests.previews.player import played_by_socket
from tests.server import wait_for

pytestmark = pytest.mark.usefixtures("real_programs")

SERVICES = ("web", "agent", "verify", "postgres", "redis")
NETWORK_OF_A_SANDBOX = """
from core.engines import ENGINES
from workspace.git.repository import Repository
from workspace.git.tree import Tree
from sandbox.isolation import open_sandbox

recipe = ENGINES["godot"].recipe(Tree.empty(Repository.open("/tmp/empty").git))
with open_sandbox(recipe, owner="tests") as sandbox:
    print(sandbox.run(["cat", "/proc/net/dev"], timeout=60).stdout)
    print(sandbox.run(["ls", "/data", "/passwords", "/var/run/docker.sock"], timeout=60).stderr)
"""


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    with small_disk(tmp_path_factory.mktemp("compose") / "disk") as disk:
        yield disk


@pytest.fixture(scope="module")
def team(disk):
    # The model is not set here: it comes with a backup, and so does its encrypted key.
    settings = on_disk(disk) | {"PLAYPROOF_MODEL": "", "PLAYPROOF_MODEL_KEY": ""}
    settings |= {"PLAYPROOF_MODEL_URL": "", "PLAYPROOF_KEYS_VOLUME": disk / "keys"}
    settings |= {"PLAYPROOF_POSTGRES_PORT": free_port(), "PLAYPROOF_REDIS_PORT": free_port()}
    with Compose(disk.parent, settings | {"PLAYPROOF_STORAGE_BIND": "127.0.0.1"}) as team:
        yield team


def inspected(team, service):
    return [team.api.inspect_container(one) for one in team.containers(service)]


def test_up_prints_a_link_that_signs_the_administrator_in(team):
    (link,) = re.findall(r"Sign in .*: http://localhost:\d+(\S+)", team.log)
    with client_for(team.url) as browser:
        page = browser.get(link, follow_redirects=True).raise_for_status()
        assert browser.get("/api/v1/me/").json()["username"] == "admin"
        assets = re.findall(r'"(/static/[^"]+)"', page.text)
        assert {browser.get(asset).status_code for asset in assets} == {200}


def test_every_service_is_healthy_and_restarts_by_itself(team):
    found = {service: inspected(team, service) for service in SERVICES}
    assert [len(containers) for containers in found.values()] == [1, 2, 2, 1, 1]
    for container in (one for containers in found.values() for one in containers):
        assert container["State"]["Health"]["Status"] == "healthy"
        assert container["HostConfig"]["RestartPolicy"]["Name"] == "unless-stopped"


def test_only_verify_workers_have_docker_and_only_the_portal_a_port(team):
    for service in SERVICES:
        container = inspected(team, service)[0]
        mounts = [mount["Destination"] for mount in container["Mounts"]]
        assert ("/var/run/docker.sock" in mounts) == (service == "verify")
        ports = (container["HostConfig"]["PortBindings"] or {}).values()
        addresses = [binding["HostIp"] for bindings in ports for binding in bindings]
        assert addresses == ["127.0.0.1"] * (service == "web")
    for service in ("web", "agent", "verify"):
        processes = team.api.top(team.containers(service)[0], "-o pid,uid,args")["Processes"]
        assert {uid for _, uid, command in processes if "/opt/playproof" in command} == {"10001"}


def test_the_passwords_are_generated_and_in_no_setting_or_log(team):
    passwords = {team.inside("web", "cat", f"/passwords/{name}").decode() for name in SERVICES[3:]}
    assert [len(password) for password in passwords] == [64, 64]
    shown = team.log + str([inspected(team, service) for service in SERVICES])
    assert not [password for password in passwords if password in shown]
    assert b"NOAUTH" in team.inside("redis", "redis-cli", "ping")


def test_a_sandbox_has_no_network_and_none_of_the_workers_files(team):
    said = team.inside("verify", "/opt/playproof/bin/python", "-c", NETWORK_OF_A_SANDBOX).decode()
    assert re.findall(r"(?m)^\s*(\w+):\s+\d+ ", said) == ["lo"]
    assert said.count("No such file") == 3


def test_an_embedded_install_moves_in_and_its_unfinished_task_goes_on(team, tmp_path):
    with Embedded(tmp_path, {}) as solo:
        model = {"provider": "openai-compatible", "model": "mender", "key": "stored-key"}
        solo.client.put("/api/v1/models/default/", json=model | {"url": solo.model_url})
        project = import_game(solo.client, ["part_1.gd"])
        solo.model.post("/hold")
        task = start_task(solo.client, project, "part_1.gd")
        wait_for(lambda: any(entry["held"] for entry in solo.model.get("/ledger").json()))
        assert solo.command("backup", "solo.zip").returncode == 0
        token, key = solo.token, (solo.home / "keys" / "encryption").read_text()
    backup = (tmp_path / "solo.zip").read_bytes()
    restore = ("run", "--rm", "--no-deps", "-T", "-e", f"PLAYPROOF_BACKUP_KEY={key}", "web")
    restore += ("restore", "-")

    refused = team.compose(*restore, stdin=backup, check=False)
    assert b"Stop the server and every worker" in refused.stderr
    team.compose("stop", "web", "agent", "verify")
    assert b"cannot be read" not in team.compose(*restore, stdin=backup).stderr
    team.compose("up", "--wait", "--no-deps", "web")
    team.client = client_for(team.url, token)
    # The model has moved too. Its key is dropped with its address, so that is changed underneath.
    moved = "UPDATE providers_modelchoice SET url = 'http://model:8000/v1'"
    team.inside("postgres", "psql", "-U", "playproof", "-c", moved)
    team.up()

    team.task_in(task, "applied")
    assert head_of(team.client, project)["part_1.gd"] == MENDED
    asked = team.model.get("/ledger").json()
    assert [entry["key"] for entry in asked] == ["Bearer stored-key"] * 4  # The plan was kept.
    assert "Traceback" not in team.log


def test_a_verify_worker_streams_a_game_through_the_web_service(team):
    project = import_game(team.client, [])
    preview = team.client.post(f"/api/v1/projects/{project}/preview/").json()["id"]
    assert played_by_socket(team.client, preview).startswith(b"\xff\xd8")


def test_jobs_go_on_while_redis_is_down(team):
    with team.killed("redis", Random(0)):
        project = import_game(team.client, ["part_2.gd"])
        team.task_in(start_task(team.client, project, "part_2.gd"), "applied")


def test_tasks_survive_faults(team, disk):
    kinds = ("sandbox", "postgres", "agent", "verify", "web")
    workload, faults = trial(team, disk, kinds, Random(1), at_once=2)
    assert not workload.problems
    assert len(faults) == len(kinds)


def test_a_backup_of_compose_restores_into_the_embedded_default(team, tmp_path):
    (tmp_path / "team.zip").write_bytes(team.inside("web", "playproof", "backup", "-"))
    solo = Embedded(tmp_path)
    assert solo.command("restore", "team.zip").returncode == 0
    with solo:
        for path in ("tasks/1/events/", "projects/1/history/"):
            ours, theirs = (one.client.get(f"/api/v1/{path}").json() for one in (solo, team))
            assert ours["results"] == theirs["results"] != []


def test_down_and_up_keep_the_data_and_the_caches(team):
    team.inside("verify", "touch", "/cache/kept")
    team.compose("down", "--timeout", "5")
    team.files.append(CHECKOUT / "deploy" / "shared-storage.yml")  # For the next test.
    team.up("web")
    assert head_of(team.client, 1)["part_1.gd"] == MENDED
    assert b"kept" in team.inside("web", "ls", "/cache")
    link = team.inside("web", "playproof", "link").decode().strip()
    with client_for(team.url) as browser:
        browser.get(re.sub(r"http://localhost:\d+", "", link))
        assert browser.get("/api/v1/me/").status_code == 200


def test_a_worker_of_another_host_joins_through_the_published_storage(team, tmp_path):
    ports = team.settings["PLAYPROOF_POSTGRES_PORT"], team.settings["PLAYPROOF_REDIS_PORT"]
    postgres, redis = (team.inside("web", "cat", f"/passwords/{name}") for name in SERVICES[3:])
    settings = {name: place for name, place in team.settings.items() if name.endswith("_VOLUME")}
    settings |= {
        "PLAYPROOF_DATABASE_URL": f"postgres://playproof:{postgres.decode()}@127.0.0.1:{ports[0]}/playproof",
        "PLAYPROOF_REDIS_URL": f"redis://:{redis.decode()}@127.0.0.1:{ports[1]}",
        "PLAYPROOF_VERIFY_WORKERS": 1,
    }
    other = Compose(tmp_path, settings)
    # The first host's private address is loopback here.
    (tmp_path / "near.yml").write_text(
        "services: {verify: {network_mode: host, networks: !reset []}}"
    )
    other.files.append(tmp_path / "near.yml")
    try:
        other.up("--no-deps", "verify")
        asked = team.client.post("/api/v1/projects/1/verifications/", json={"only": ["build"]})
        path = f"/api/v1/verifications/{asked.raise_for_status().json()['id']}/"
        wait_for(lambda: team.client.get(path).json()["status"] != "queued")
        assert team.client.get(path).json()["status"] == "passed"
        wait_for(lambda: "verify_revision" in other.log)
    finally:
        other.__exit__()
