import time

from sandbox.isolation import Recipe

PLAIN = Recipe("plain", ("apt",), setup="echo made >/etc/setup-ran")
OWNER = "isolation-tests"


def shell(sandbox, script, timeout=60, **options):
    return sandbox.run(["sh", "-c", script], timeout=timeout, **options)


def python(sandbox, script, timeout=60, **options):
    return sandbox.run(["python3", "-c", script], timeout=timeout, **options)


def programs(sandbox):
    return shell(sandbox, "cat /proc/[0-9]*/comm").stdout.split()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
