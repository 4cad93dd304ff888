import io
import os
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import docker
import pytest

from sandbox.isolation import Recipe, open_sandbox, toolchain_id
from sandbox.isolation.guest import wire
from tests.isolation.support import OWNER, PLAIN, shell
from tests.server import wait_for
from workspace.errors import Unavailable


def test_a_toolchain_is_built_once_from_its_recipe(start):
    identity, messages = toolchain_id(PLAIN), []
    sandbox = start(progress=messages.append)
    assert (sandbox.toolchain, messages) == (identity, [])
    assert shell(sandbox, "cat /etc/setup-ran").stdout == "made\n"
    versions = shell(sandbox, "dpkg-query --show | sha256sum").stdout[:12]
    assert identity == f"plain-{PLAIN.digest}-{versions}"


@pytest.fixture
def on_base_image(monkeypatch):
    """Names recipes that Docker builds on a local stand-in for Debian's image."""
    monkeypatch.setenv("PLAYPROOF_SANDBOX", "docker")
    monkeypatch.setattr("sandbox.isolation.docker.Docker.prune", lambda self, kept: None)
    toolchain_id(PLAIN)
    client, name = docker.from_env(), f"test{uuid.uuid4().hex}"
    image = f"playproof-toolchain:{PLAIN.label}"
    container = client.containers.run(image, ["rmdir", "/work"], detach=True, network_mode="none")
    container.wait()
    container.commit(name, "base")
    container.remove()
    monkeypatch.setenv("PLAYPROOF_TOOLCHAIN_BASE", f"{name}:base")
    yield name
    # A closed sandbox ends by itself a moment later, and holds its image until then.
    in_use = {"ancestor": f"{name}:base"}
    wait_for(lambda: not client.api.containers(all=True, filters=in_use))
    for image in client.images.list(filters={"reference": f"playproof-toolchain:{name}-*"}):
        image.remove(force=True)
    client.images.remove(f"{name}:base", force=True)


@pytest.mark.usefixtures("real_programs")
def test_docker_builds_on_a_base_image_once_and_keeps_no_proxy_setting(on_base_image, monkeypatch):
    monkeypatch.setenv("no_proxy", "private.invalid")
    recipe, messages = Recipe(on_base_image, ("hello",), setup='test -n "$no_proxy"'), []
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(lambda _: toolchain_id(recipe, messages.append), range(2)))) == 1
    assert sum("toolchain. This happens once" in message for message in messages) == 1
    assert any("setting up packages" in message for message in messages)
    with open_sandbox(recipe, owner=OWNER) as sandbox:
        assert shell(sandbox, "hello; ls /playproof-build").stdout == "Hello, world!\n"
    image = docker.from_env().images.get(f"playproof-toolchain:{recipe.label}")
    assert "private.invalid" not in str(image.attrs)


@pytest.mark.usefixtures("real_programs")
def test_a_failed_build_says_why(on_base_image):
    with pytest.raises(Unavailable, match="the setup broke"):
        toolchain_id(Recipe(on_base_image, (), setup="echo the setup broke; false; true"))


@pytest.mark.parametrize(
    "data", [b"\xff" * 8, wire.pack({}, b"body")[:-1], wire.pack([]), b"\0\0\0\1\0\0\0\0{"]
)
def test_a_broken_frame_is_refused(data):
    with pytest.raises(ValueError):
        list(wire.frames(io.BytesIO(data).read))


def doctor(**environment):
    command = [sys.executable, "-m", "playproof", "doctor"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_doctor_names_the_sandbox_and_what_to_do_about_a_model(backend):
    result = doctor()
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"ok       Sandbox: {backend}" in result.stdout
    assert "PLAYPROOF_MODEL" in result.stdout


@pytest.mark.usefixtures("real_programs")
def test_doctor_says_how_to_get_a_sandbox(tmp_path):
    result = doctor(DOCKER_HOST=f"unix://{tmp_path}/none", PATH=str(tmp_path), PLAYPROOF_SANDBOX="")
    assert result.returncode == 1
    assert "Docker Desktop" in result.stdout
    assert "apt install bubblewrap" in result.stdout


@pytest.mark.usefixtures("real_programs")
def test_doctor_gives_the_remedy_for_ubuntus_apparmor(tmp_path):
    refusal = "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1"
    for name in ("bwrap", "setpriv"):
        (tmp_path / name).write_text(f"#!/bin/sh\n{refusal}\n")
        (tmp_path / name).chmod(0o755)
    result = doctor(PATH=str(tmp_path), PLAYPROOF_SANDBOX="bubblewrap")
    assert "sudo apparmor_parser -r /etc/apparmor.d/bwrap" in result.stdout
