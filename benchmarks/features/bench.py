"""A server, the games and rows that features are tried on, and the stopwatch."""

import json
import re
import resource
import shutil
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import httpx

from benchmarks.games import write_browser_game, write_godot_game
from benchmarks.measuring import forget_peak, own_seconds, peak_megabytes
from tests.server import PATIENCE_SECONDS, Server
from workers.llm.replay import Answer
from workspace.git.folder import folder_cache

FILES, MEGABYTES = 500, 20
POLL_SECONDS = 0.01
# Imports and changes are verified in the background, which the engines' own benchmarks time.
ONLY_BROWSER_GAMES_ARE_VERIFIED = """
    CREATE TRIGGER IF NOT EXISTS postpone AFTER INSERT ON jobs_job
    WHEN NEW.queue = 'verify'
        AND (SELECT engine FROM projects_project WHERE id = NEW.project_id) <> 'web'
    BEGIN UPDATE jobs_job SET run_after = datetime('now', '+1 day') WHERE id = NEW.id; END
"""


class Cost(NamedTuple):
    feature: str
    size: str
    clock: float
    processor: float
    memory: str


class Bench(ExitStack):
    """`script` holds the model's next answers. `real` takes the place of the Godot game."""

    def __init__(
        self, server: Server, script: deque[Answer], scale: float, real: Path | None = None
    ) -> None:
        from django.db import connection

        from services.team.credentials import issue_sign_in_code, local_administrator

        super().__init__()
        self.server, self.script, self.scale, self.real = server, script, scale, real
        self.user = local_administrator()
        self.costs: list[Cost] = []
        self.folder = Path(tempfile.mkdtemp(dir=server.folder))
        self._portal = self.enter_context(httpx.Client(base_url=server.url, trust_env=False))
        self._portal.get(f"/sign-in/{issue_sign_in_code(self.user)}/")
        connection.cursor().execute(ONLY_BROWSER_GAMES_ARE_VERIFIED)

    def times(self, usual: int) -> int:
        return max(1, round(usual * self.scale))

    def get(self, path: str, /, **query: Any) -> httpx.Response:
        client = self.server.client if path.startswith("/api/") else self._portal
        return _sound(client.get(path, params=query or None, timeout=600))

    def post(self, path: str, **options: Any) -> Any:
        return _sound(self.server.client.post(path, timeout=600, **options)).json()

    def tool(self, name: str, **arguments: object) -> None:
        """An MCP call on the browser game."""
        asked = {"name": name, "arguments": {"project": self.browser_project, **arguments}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked}
        accept = {"Accept": "application/json, text/event-stream"}
        answer = self.server.client.post("/mcp", json=message, headers=accept).text
        if json.loads(re.findall(r"(?m)^data: (.*)", answer)[-1])["result"].get("isError"):
            raise RuntimeError(answer)

    def until(self, path: str, field: str, wanted: str) -> None:
        """Waits for the jobs, which costs the server nothing, and then checks what they did."""
        self.settle()
        if (found := self.get(path).json())[field] != wanted:
            raise RuntimeError(found)

    def settle(self) -> None:
        from django.utils import timezone

        from services.jobs.models import Job

        deadline = time.monotonic() + PATIENCE_SECONDS
        while Job.objects.filter(run_after__lte=timezone.now()).exists():
            if time.monotonic() > deadline:
                raise TimeoutError(self.server.log)
            time.sleep(POLL_SECONDS)

    @contextmanager
    def timed(self, feature: str, size: str) -> Iterator[None]:
        self.settle()
        server = self.server.process.popen.pid
        forget_peak(server)
        held, used, started = peak_megabytes(server), own_seconds(server), time.monotonic()
        yield
        took = time.monotonic() - started, own_seconds(server) - used
        risen = max(0, peak_megabytes(server) - held)
        self.costs.append(Cost(feature, size, *took, f"+{risen:.0f} MB"))

    def command(
        self, feature: str, size: str, *arguments: object, status: int = 0, **settings: str
    ) -> None:
        """Its memory is the command's own peak."""
        self.settle()
        used, started, peak = self._used(), time.monotonic(), 0.0
        process = self.server.spawn(*arguments, environment=settings)
        while process.popen.poll() is None:
            peak = max(peak, peak_megabytes(process.popen.pid))
            time.sleep(POLL_SECONDS)
        took = time.monotonic() - started, self._used() - used
        if process.popen.returncode != status:
            raise RuntimeError(process.log)
        self.costs.append(Cost(feature, size, *took, f"{peak:.0f} MB"))

    def _used(self) -> float:
        """Processor time of the server and of ended commands, without their sandboxes."""
        commands = resource.getrusage(resource.RUSAGE_CHILDREN)
        return own_seconds(self.server.process.popen.pid) + commands.ru_utime + commands.ru_stime

    def new_folder(self, name: str) -> Path:
        """One whose traces in the user's cache are removed afterwards."""
        self.callback(shutil.rmtree, folder_cache(self.folder / name), ignore_errors=True)
        return self.folder / name

    def new_browser_game(self, name: str) -> Path:
        write_browser_game(folder := self.new_folder(name), self.times(FILES))
        return folder

    @cached_property
    def game(self) -> Path:
        folder = self.new_folder("game")
        if self.real:
            shutil.copytree(self.real, folder, ignore=shutil.ignore_patterns(".git"))
        else:
            write_godot_game(folder, self.times(FILES), self.times(MEGABYTES))
        return folder

    @cached_property
    def game_size(self) -> str:
        sizes = [path.stat().st_size for path in self.game.rglob("*") if path.is_file()]
        return f"{len(sizes):,} files, {sum(sizes) >> 20} MB"

    def zipped(self, folder: Path) -> Path:
        with ZipFile(archive := folder.with_suffix(".zip"), "w", ZIP_DEFLATED) as zipped:
            for path in folder.rglob("*"):
                # The sounds are noise, which any level would only store, but slowly.
                level = 0 if path.suffix == ".wav" else 1
                zipped.write(path, path.relative_to(folder), compresslevel=level)
        return archive

    def imported(self, archive: Path) -> int:
        with archive.open("rb") as file:
            form = {"data": {"name": "Game"}, "files": {"archive": file}}
            return self.post("/api/v1/projects/", **form)["id"]

    @cached_property
    def project(self) -> int:
        return self.imported(self.zipped(self.game))

    @cached_property
    def browser_project(self) -> int:
        return self.imported(self.zipped(self.new_browser_game("page")))

    def commit(self, *changes: dict[str, bytes]) -> list[str]:
        """Adds a revision to the project for each change."""
        from services.projects.history import advance_head, locked_project

        with locked_project(self.project) as project:
            tree = project.tree_at(project.head)
            return [
                advance_head(project, tree := tree.with_files(files), "Change", self.user)
                for files in changes
            ]

    @cached_property
    def crowd(self) -> int:
        """Fills the install with other projects and their tasks, and gives the number of tasks."""
        from tests.team import crowd

        crowd.fill(self.user, self.times(5), 100, 30)
        return self.times(5) * 100


def _sound(response: httpx.Response) -> httpx.Response:
    if not response.is_success:
        raise RuntimeError(f"{response.url}: {response.status_code} {response.text[:1000]}")
    return response
