import socket

import pytest

from sandbox.isolation import Limits, open_sandbox
from tests.isolation.support import OWNER, PLAIN, programs, python, shell

pytestmark = pytest.mark.usefixtures("real_programs")

MIB = 1 << 20


def test_project_code_has_no_privilege_and_nothing_of_the_host(start, monkeypatch, tmp_path):
    monkeypatch.setenv("HOST_SECRET", "kept-outside")
    sandbox = start()
    status = shell(sandbox, "cat /proc/self/status").stdout
    assert "Uid:\t61234\t" in status
    assert "CapEff:\t0000000000000000" in status
    assert "NoNewPrivs:\t1" in status
    assert "kept-outside" not in shell(sandbox, "env; cat /proc/*/environ").stdout
    assert shell(sandbox, f"test -e {tmp_path}").exit_code == 1
    for folder in ("/", "/usr/bin", "/etc", "/var/tmp", "/dev"):
        assert shell(sandbox, f"touch {folder}/new").exit_code == 1
    assert shell(sandbox, "touch new /tmp/new ~/new /dev/shm/new").exit_code == 0


def test_the_only_network_is_the_sandboxs_own_loopback(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"socket.create_connection({listener.getsockname()})"
        assert "ConnectionRefusedError" in python(sandbox, f"import socket; {connect}").stderr
        own = f"import socket; s = socket.create_server({listener.getsockname()}); {connect}"
        assert python(sandbox, own).exit_code == 0
    assert shell(sandbox, "tail -n +2 /proc/net/route").stdout == ""
    assert shell(sandbox, "getent hosts localhost && getent hosts $(uname -n)").exit_code == 0


def test_bubblewrap_filters_system_calls(monkeypatch):
    monkeypatch.setenv("PLAYPROOF_SANDBOX", "bubblewrap")
    script = """import ctypes, os, socket
libc = ctypes.CDLL(None, use_errno=True)
print(libc.syscall(425, 0, 0), os.strerror(ctypes.get_errno()))  # io_uring_setup
socket.socket(socket.AF_APPLETALK, socket.SOCK_DGRAM)"""
    with open_sandbox(PLAIN, owner=OWNER) as sandbox:
        result = python(sandbox, script)
    assert result.stdout == "-1 Operation not permitted\n"
    assert "Operation not permitted" in result.stderr


def test_the_supervisor_cannot_be_signalled_read_or_spoken_for(sandbox):
    shell(sandbox, "for signal in INT TERM STOP KILL; do kill -$signal 1; done")
    for attempt in ("echo forged >/proc/1/fd/1", "cat /proc/1/fd/0", "cat /proc/1/mem"):
        assert "Permission denied" in shell(sandbox, attempt).stderr
    assert shell(sandbox, "ls /proc/$$/fd").stdout.split() == ["0", "1", "2"]


def test_memory_in_use_is_limited_and_reserved_address_space_is_not(start):
    sandbox = start(limits=Limits(memory=128 * MIB))
    reserve = "import mmap, time; m = mmap.mmap(-1, 1 << 40, mmap.MAP_PRIVATE, 0); time.sleep(.2)"
    assert python(sandbox, reserve).exit_code == 0
    hog = "python3 -c 'import time; x = b\"x\" * (50 << 20); time.sleep(50)'"
    assert shell(sandbox, f"for n in 1 2 3; do {hog} & done; wait").out_of_memory
    assert python(sandbox, "import time; x = b'x' * (400 << 20); time.sleep(50)").out_of_memory
    assert "No space left" in shell(sandbox, "head -c 200M /dev/zero >/tmp/big").stderr
    assert shell(sandbox, "echo fine").stdout == "fine\n"


def test_shared_memory_that_no_process_has_counts_too(monkeypatch):
    monkeypatch.setenv("PLAYPROOF_SANDBOX", "bubblewrap")
    script = """import ctypes, time
libc, size = ctypes.CDLL(None), 20 << 20
libc.shmat.restype = ctypes.c_void_p
for _ in range(10):
    address = ctypes.c_void_p(libc.shmat(libc.shmget(0, size, 0o600), None, 0))
    ctypes.memset(address, 1, size)
    libc.shmdt(address)
time.sleep(50)"""
    with open_sandbox(PLAIN, owner=OWNER, limits=Limits(memory=128 * MIB)) as sandbox:
        assert python(sandbox, script).out_of_memory


def test_processes_are_limited(start):
    sandbox = start(limits=Limits(processes=40))
    result = shell(sandbox, "for n in $(seq 200); do sleep 60 & echo $n; done")
    assert 20 < len(result.stdout.split()) < 40
    assert "sleep" not in programs(sandbox)


def test_disk_is_limited_across_files(start):
    sandbox = start(limits=Limits(disk=20 * MIB))
    assert not shell(sandbox, "head -c 5M /dev/zero >small").out_of_disk
    result = shell(sandbox, "for n in $(seq 10); do head -c 5M /dev/zero >/work/$n; done; sleep 50")
    assert result.out_of_disk
    assert not sandbox.alive
    assert sandbox.get(["/work/*"]) == {}


def test_deleted_files_that_are_still_open_count_as_disk(start):
    script = """import tempfile, time
files = [tempfile.TemporaryFile(dir="/work") for _ in range(10)]
for file in files: file.write(bytes(5 << 20))
time.sleep(50)"""
    assert python(start(limits=Limits(disk=20 * MIB)), script).out_of_disk


def test_long_output_keeps_its_start_and_its_end(start):
    result = shell(start(limits=Limits(output=1000)), "echo first; seq 500000; echo last")
    assert result.truncated
    assert len(result.stdout) == 1000
    assert result.stdout.startswith("first\n")
    assert result.stdout.endswith("500000\nlast\n")


def test_a_timeout_kills_all_that_the_command_started(sandbox):
    result = shell(sandbox, "trap '' TERM; setsid sleep 60 & (setsid sleep 60 &); yes", timeout=0.3)
    assert (result.timed_out, result.exit_code) == (True, 137)
    assert not {"sleep", "yes"} & set(programs(sandbox))
