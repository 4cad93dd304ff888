"""The two servers: how each is started, given a task, and checked."""

import io
import os
import socket
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.games import SMALL_GAME
from benchmarks.measuring import processor_seconds
from benchmarks.overhead.instant_model import InstantModel, Job

FILE = "var counter = 0;\n" + "".join(f"var value_{n} = {n}  # unchanging\n" for n in range(39))
PATIENCE = 600
AT_ONCE = 20


def edits(steps: int) -> Iterator[tuple[str, str]]:
    return ((f"counter = {n};", f"counter = {n + 1};") for n in range(steps // 2))


class Agent:
    name: str
    health: str

    def __init__(self, python: str, home: Path, model: InstantModel) -> None:
        self.python, self.home, self.model = python, home, model
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)

    def command(self) -> tuple[list[str], dict[str, str]]:
        raise NotImplementedError

    def set_up(self) -> None:
        """Whatever has to exist before the first task."""

    def script(self, job: Job) -> None:
        raise NotImplementedError

    def submit(self, job: Job) -> str:
        raise NotImplementedError

    def outcome(self, job: Job, key: str) -> str | None:
        """Text that shows the file's first line, once the agent has come to rest."""
        raise NotImplementedError

    @contextmanager
    def running(self) -> Iterator[float]:
        """Gives the seconds from launch to a healthy answer."""
        argv, settings = self.command()
        private = {"PATH": os.environ["PATH"], "HOME": str(self.home), "TMPDIR": str(self.home)}
        self.environment = private | {"LANG": "C.UTF-8"} | settings
        with (self.home / "log").open("wb") as log:
            launched = time.perf_counter()
            self.process = subprocess.Popen(
                [self.python, *argv], env=self.environment, cwd=self.home, stdout=log, stderr=log
            )
        try:
            wait_for(self._is_healthy)
            yield time.perf_counter() - launched
        except Exception:
            print((self.home / "log").read_text()[-3000:], file=sys.stderr)
            raise
        finally:
            self.process.kill()
            self.process.wait()

    def run(self, steps: int, count: int = 1) -> tuple[list[Job], float, float]:
        """The jobs, and the wall and processor seconds until their last steps were done."""
        jobs = [self.model.new_job(steps, self.script) for _ in range(count)]
        started, used = time.perf_counter(), self.processor_seconds()
        with ThreadPoolExecutor(count) as pool:
            keys = list(pool.map(self.submit, jobs))
        if not all(job.done.wait(PATIENCE) for job in jobs):
            raise RuntimeError(f"{self.name} did not finish.")
        took = time.perf_counter() - started, self.processor_seconds() - used
        for job, key in zip(jobs, keys, strict=True):
            if f"counter = {steps // 2};" not in wait_for(self.outcome, job, key):
                raise RuntimeError(f"{self.name} lost an edit.")
        return jobs, *took

    def processor_seconds(self) -> float:
        return processor_seconds(self.process.pid)

    def _is_healthy(self) -> str | None:
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.name} did not start.")
        with suppress(httpx.TransportError):
            return "yes" if self.http.get(self.health).is_success else None
        return None


class Playproof(Agent):
    name, health = "Playproof", "/healthz"

    def command(self) -> tuple[list[str], dict[str, str]]:
        return ["-m", "playproof", "serve", "--no-open", "--port", str(self.port)], {
            "HOME": str(Path.home()),  # Where toolchains are kept.
            "PLAYPROOF_SANDBOX": os.environ.get("PLAYPROOF_SANDBOX", ""),
            "PLAYPROOF_HOME": str(self.home / "data"),
            "PLAYPROOF_MODEL": "openai-compatible:instant",
            "PLAYPROOF_MODEL_URL": self.model.url,
        }

    def set_up(self) -> None:
        command = [self.python, "-m", "playproof", "token"]
        token = subprocess.check_output(command, env=self.environment, text=True).strip()
        self.http.headers["Authorization"] = f"Bearer {token}"
        with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
            archive.writestr("counter.gd", FILE)
            for path in SMALL_GAME.rglob("*"):
                archive.write(path, path.relative_to(SMALL_GAME))
        files = {"archive": ("game.zip", zipped.getvalue())}
        created = self.http.post("/api/v1/projects/", data={"name": "Counter"}, files=files)
        self.project = created.raise_for_status().json()["id"]
        # An import is verified in the background, which is not the agent's overhead.
        wait_for(self._import_status)

    def _import_status(self) -> str | None:
        status = self.http.get(f"/api/v1/projects/{self.project}/").json()["verification"]["status"]
        return None if status == "queued" else status

    def script(self, job: Job) -> None:
        """It never calls finish, which would run the engine. Plain replies bring it to rest."""
        plan = {"summary": "Count up.", "files": ["counter.gd"], "unproven": "Nothing to play."}
        job.calls, job.untimed = [("propose_plan", plan)], 1
        for old, new in edits(job.steps):
            file = {"path": "counter.gd"}
            job.calls += [("read", file), ("edit", file | {"old": old, "new": new})]

    def submit(self, job: Job) -> str:
        wanted = {"kind": "fix", "request": f"Count up ({job.name})", "approval": "auto"}
        created = self.http.post("/api/v1/tasks/", json=wanted | {"project": self.project})
        return f"/api/v1/tasks/{created.raise_for_status().json()['id']}/"

    def outcome(self, job: Job, key: str) -> str | None:
        at_rest = self.http.get(key).json()["state"] == "blocked"
        return self.http.get(f"{key}diff/").text if at_rest else None


class OpenHands(Agent):
    """With its file editor alone, and all that it would fetch or preload switched off."""

    name, health = "OpenHands", "/health"

    def command(self) -> tuple[list[str], dict[str, str]]:
        off = ("OH_ENABLE_VSCODE", "OH_ENABLE_BROWSER", "OH_PRELOAD_TOOLS", "ANONYMIZED_TELEMETRY")
        on = ("DO_NOT_TRACK", "HF_HUB_OFFLINE", "OTEL_SDK_DISABLED", "AWS_EC2_METADATA_DISABLED")
        local = ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS")
        settings = dict.fromkeys(off, "false") | dict.fromkeys((*on, *local), "true")
        # Version 1.58.2 fails on many other keys.
        settings |= {"OH_MAX_CONCURRENT_RUNS": str(2 * AT_ONCE), "OH_SECRET_KEY": "benchmark-6"}
        address = ["--host", "127.0.0.1", "--port", str(self.port)]
        return ["-m", "openhands.agent_server", *address], settings

    def script(self, job: Job) -> None:
        path = self._file(job)
        path.parent.mkdir()
        path.write_text(FILE)
        for old, new in edits(job.steps):
            change = {"command": "str_replace", "old_str": old, "new_str": new}
            for arguments in ({"command": "view"}, change):
                job.calls.append(("file_editor", arguments | {"path": str(path)}))
        job.calls.append(("finish", {"message": "Done."}))

    def submit(self, job: Job) -> str:
        llm = {"model": "openai/gpt-4o", "base_url": self.model.url, "api_key": "none"}
        wanted = {
            "agent": {"kind": "Agent", "llm": llm, "tools": [{"name": "file_editor"}]},
            "workspace": {"working_dir": str(self._file(job).parent)},
            "initial_message": {"content": [{"type": "text", "text": f"Count up ({job.name})"}]},
            "autotitle": False,
        }
        created = self.http.post("/api/conversations", json=wanted)
        return f"/api/conversations/{created.raise_for_status().json()['id']}"

    def outcome(self, job: Job, key: str) -> str | None:
        at_rest = self.http.get(key).json()["execution_status"] == "finished"
        return self._file(job).read_text() if at_rest else None

    def _file(self, job: Job) -> Path:
        return self.home / job.name / "counter.gd"


def wait_for(probe: Callable[..., str | None], *arguments: object) -> str:
    deadline = time.monotonic() + PATIENCE
    while not (result := probe(*arguments)):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)
    return result
