import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docker
import pytest

from sandbox.isolation import channel, open_sandbox, sweep
from tests.isolation.support import PLAIN, eventually, programs, shell
from workspace.errors import Cancelled, Unavailable


def test_a_command_gets_its_input_and_gives_its_result(sandbox):
    script = 'cat; echo "$WORD" $PWD; printf "\\377" >&2; exit 3'
    result = shell(sandbox, script, stdin="größe ", env={"WORD": "$(x) 游戏"}, cwd="/tmp")
    assert (result.stdout, result.stderr) == ("größe $(x) 游戏 /tmp\n", "\ufffd")
    assert result.exit_code == 3
    assert sandbox.run(["missing-program"], timeout=60).exit_code == 127


def test_runs_overlap_and_one_ending_leaves_the_other_alone(sandbox):
    with ThreadPoolExecutor() as pool:
        waiting = "(setsid sleep 60 &); touch begun; until [ -e go ]; do sleep .02; done"
        first = pool.submit(shell, sandbox, f"{waiting}; cat /proc/[0-9]*/comm")
        eventually(lambda: sandbox.get(["begun"]))
        shell(sandbox, "tail -f /dev/null & true")
        shell(sandbox, "touch go")
        seen = first.result().stdout.split()
    assert "sleep" in seen
    assert "tail" not in seen
    assert "sleep" not in programs(sandbox)


def test_a_daemon_stays_only_when_asked_for(sandbox):
    chatty = "while echo tick; do touch beat; sleep .02; done"
    shell(sandbox, f"setsid sh -c '{chatty}' & until [ -e beat ]; do :; done", daemons=True)
    shell(sandbox, "setsid tail -f /dev/null & true")
    assert shell(sandbox, "rm beat; until [ -e beat ]; do sleep .02; done").exit_code == 0
    assert "tail" not in programs(sandbox)


def is_running_on_host(marker):
    def command_line(file):
        try:
            return file.read_bytes()
        except OSError:
            return b""

    wanted = f"sh\0-c\0touch begun; sleep 600; : {marker}\0".encode()
    return wanted in map(command_line, Path("/proc").glob("[0-9]*/cmdline"))


def test_closing_cancels_a_run_and_kills_it(sandbox):
    marker = uuid.uuid4().hex
    with ThreadPoolExecutor() as pool:
        run = pool.submit(shell, sandbox, f"touch begun; sleep 600; : {marker}")
        eventually(lambda: is_running_on_host(marker))
        sandbox.close()
        with pytest.raises(Cancelled):
            run.result()
    eventually(lambda: not is_running_on_host(marker))
    with pytest.raises(Cancelled):
        shell(sandbox, "true")


def test_a_sandbox_dies_with_its_host(backend):
    marker = uuid.uuid4().hex
    script = f"""
from sandbox.isolation import open_sandbox
from tests.isolation.support import PLAIN, shell
sandbox = open_sandbox(PLAIN, owner="{marker}")
sandbox.spawn(["sh", "-c", "touch begun; sleep 600; : {marker}-spawned"])
shell(sandbox, "touch begun; sleep 600; : {marker}", 600)"""
    with subprocess.Popen([sys.executable, "-c", script]) as host:
        try:
            eventually(lambda: is_running_on_host(marker))
            sweep(marker)
            assert is_running_on_host(marker)
            eventually(lambda: is_running_on_host(f"{marker}-spawned"))
        finally:
            host.kill()
    eventually(lambda: not is_running_on_host(marker))
    eventually(lambda: not is_running_on_host(f"{marker}-spawned"))
    eventually(lambda: not containers(marker))


def containers(owner):
    return docker.from_env().api.containers(all=True, filters={"label": f"playproof.owner={owner}"})


@pytest.mark.usefixtures("real_programs")
def test_a_frozen_sandbox_is_given_up_and_swept(monkeypatch):
    monkeypatch.setenv("PLAYPROOF_SANDBOX", "docker")
    monkeypatch.setattr("sandbox.isolation.sandbox.PATIENCE", channel.PATIENCE / 1000)
    ours, theirs = uuid.uuid4().hex, uuid.uuid4().hex
    with open_sandbox(PLAIN, owner=ours), open_sandbox(PLAIN, owner=theirs) as other:
        for container in containers(ours) + containers(theirs):
            docker.from_env().api.pause(container)
        sweep(ours)
        eventually(lambda: not containers(ours))
        assert containers(theirs)
        with pytest.raises(Unavailable, match="stopped answering"):
            shell(other, "true", timeout=0.1)
        assert not other.alive


def test_a_closed_container_leaves_no_response_to_the_collector(real_programs, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_SANDBOX", "docker")
    attached, attach = [], docker.APIClient.attach_socket

    def noting(*arguments):
        attached.append(attach(*arguments))
        return attached[-1]

    monkeypatch.setattr(docker.APIClient, "attach_socket", noting)
    with open_sandbox(PLAIN, owner="closing") as sandbox:
        assert shell(sandbox, "echo hi").stdout == "hi\n"
    assert attached[0]._response.raw._fp.fp is None
