"""A real `playproof serve` process with a home of its own.

with Server(tmp_path, model.environment) as server:
    server.client.get("/api/v1/projects/")       # as the local administrator
    page.goto(server.sign_in_link())
    server.kill(); server.start()                 # same home, same port
    server.command("run", folder, "Fix it")       # any command, on the same home
"""

import os
import re
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import httpx

PLAYPROOF = (sys.executable, "-m", "playproof")
PATIENCE_SECONDS = 300


def wait_for(probe, what="it", seconds=PATIENCE_SECONDS):
    """Returns the first true result of `probe()`."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.05)
    return result


class Process:
    """A command in the background, with everything it prints in `log`."""

    def __init__(self, arguments, environment, log_file):
        self._log_file = log_file
        with log_file.open("wb") as log:
            self.popen = subprocess.Popen(
                [*map(str, arguments)],
                env=environment,
                cwd=log_file.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    @property
    def log(self):
        return self._log_file.read_text(errors="replace")

    def expect(self, pattern):
        def match():
            ended = self.popen.poll() is not None
            found = re.search(pattern, self.log)
            assert found or not ended, f"It ended without printing {pattern!r}:\n{self.log}"
            return found

        return wait_for(match, pattern)

    def wait(self):
        return self.popen.wait(PATIENCE_SECONDS)

    def stop(self):
        self.popen.terminate()
        try:
            return self.popen.wait(60)
        finally:
            self.kill()

    def kill(self):
        self.popen.kill()
        self.popen.wait()


class Install:
    """A home and an environment to run commands in. Leaving the block stops what it spawned."""

    def __init__(self, folder, environment=None, program=PLAYPROOF):
        self.folder, self.program = Path(folder), program
        self.folder.mkdir(parents=True, exist_ok=True)
        self.home = self.folder / "home"
        inherited = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
        self.environment = inherited | {"PLAYPROOF_HOME": str(self.home)} | dict(environment or {})
        self._spawned = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self._spawned):
            process.stop()

    def command(self, *arguments, environment=None):
        return subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment | (environment or {}),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE_SECONDS,
        )

    def spawn(self, *arguments, environment=None):
        log_file = self.folder / f"{arguments[0]}-{len(self._spawned)}.log"
        environment = self.environment | (environment or {})
        self._spawned.append(Process([*self.program, *arguments], environment, log_file))
        return self._spawned[-1]


class Server(Install):
    port = 0

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        if client := self.__dict__.get("client"):
            client.close()
        super().__exit__()

    def start(self):
        self.process = self.spawn("serve", "--no-open", "--port", self.port)
        started = self.process.expect(r"(?s)running at (http://[\d.]+:(\d+)).*Sign in .*: (\S+)\n")
        self.url, self.port, self._unused_link = started[1], int(started[2]), started[3]
        return self

    def stop(self):
        return self.process.stop()

    def kill(self):
        self.process.kill()

    @property
    def log(self):
        return self.process.log

    @cached_property
    def token(self):
        done = self.command("token")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    @cached_property
    def client(self):
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)

    def sign_in_link(self):
        """A link that nobody has used yet."""
        link, self._unused_link = self._unused_link, None
        return link or self.command("serve", "--no-open").stdout.split()[-1]

    def task_in(self, task_id, *states):
        """Waits until the task is in one of these states, and returns it."""

        def arrived():
            task = self.client.get(f"/api/v1/tasks/{task_id}/").raise_for_status().json()
            if task["state"] in states:
                return task
            at_rest = ("applied", "answered", "blocked", "rejected", "discarded", "cancelled")
            assert task["state"] not in at_rest, f"{task['state']}: {task['reason']}\n{self.log}"
            return None

        return wait_for(arrived, " or ".join(states))
