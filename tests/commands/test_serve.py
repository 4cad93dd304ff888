import signal
import socket
import stat

import httpx
import pytest

from tests.server import Install, Server

pytestmark = pytest.mark.usefixtures("real_programs")


def test_the_printed_link_signs_in_once(server):
    link = server.sign_in_link()
    with httpx.Client(follow_redirects=True, trust_env=False) as first:
        first.get(link)
        assert "sessionid" in first.cookies
    with httpx.Client(follow_redirects=True, trust_env=False) as second:
        second.get(link)
        assert "sessionid" not in second.cookies


def test_a_printed_token_opens_the_api(server):
    assert server.client.get("/api/v1/projects/").status_code == 200
    assert httpx.get(f"{server.url}/api/v1/projects/", trust_env=False).status_code == 401


def test_a_second_serve_points_to_the_first(server):
    second = server.command("serve", "--no-open")
    assert second.returncode == 0
    assert f"already running at {server.url}" in second.stdout


def test_only_the_owner_can_read_how_to_reach_the_server(server):
    assert stat.S_IMODE((server.home / "server.json").stat().st_mode) == 0o600


def test_ctrl_c_and_sigterm_end_it_quietly_and_free_the_home(tmp_path):
    with Server(tmp_path) as server:
        server.process.popen.send_signal(signal.SIGINT)
        assert server.process.wait() == 0
        assert len(server.log.splitlines()) == 2, server.log
        assert not (server.home / "server.json").exists()
        assert server.start().stop() == 0


def test_it_says_at_once_that_there_is_no_sandbox(tmp_path):
    no_docker = {"PLAYPROOF_SANDBOX": "docker", "DOCKER_HOST": f"unix://{tmp_path}/absent"}
    with Install(tmp_path, no_docker) as install:
        install.spawn("serve", "--no-open", "--port", 0).expect("There is no sandbox")


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = Install(tmp_path).command("serve", "--no-open", "--port", port)
    assert done.returncode == 2
    assert f"port {port}: Address already in use" in done.stderr


@pytest.mark.parametrize("arguments", [("serve", "--host", "127.0.0.2"), ("worker", "agent")])
def test_parts_of_a_team_install_need_redis(tmp_path, arguments):
    done = Install(tmp_path).command(*arguments)
    assert done.returncode == 2
    assert "PLAYPROOF_REDIS_URL" in done.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PLAYPROOF_PUBLIC_URL", "playproof.example.com"),
        ("PLAYPROOF_DATABASE_URL", "postgres://maintainer:hunter/2@localhost/games"),
        ("PLAYPROOF_RATE_LIMIT", "off"),
    ],
)
def test_a_setting_that_cannot_be_used_is_named_and_not_quoted(tmp_path, name, value):
    done = Install(tmp_path, {name: value}).command("token")
    assert done.returncode == 2
    assert done.stderr.startswith(f"Error: {name} has to be")
    assert value not in done.stderr
