"""The tools of `playproof mcp`. Only those for tasks need a server."""

import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import anyio.to_thread

from core.judge.verifier import Verifier
from core.tools import Answer, Context, GameTool
from playproof.client import task_driver
from playproof.client.api import Api, Json
from playproof.client.folder import Folder
from playproof.client.servers import connected
from playproof.client.sync import Sync
from web.mcp import common
from web.mcp.common import Kind, Number, T, Wait
from workspace.git.tree import Tree


def serve(directory: Path) -> None:
    with ExitStack() as stack:
        tools = FolderTools(directory, stack)
        common.new_server(
            reading=[tools.guide, *common.game_tools(tools.answer), tools.get_task],
            acting=[tools.queue_task, tools.stop_task],
        ).run()


def _say(message: str) -> None:
    print(message, file=sys.stderr)


class FolderTools:
    """Everything is opened on first use, so a fault is a tool's answer and not a dead server."""

    def __init__(self, directory: Path, stack: ExitStack) -> None:
        self._directory, self._stack = directory, stack
        self._playing, self._calling = threading.Lock(), threading.Lock()
        self._memory: Json = {}
        self._first: Tree | None = None

    async def guide(self) -> str:
        """The engine's rules for writing files, and the format of a playtest."""
        engine = await self._on_game(lambda tree: self._folder.engine)
        return f"{engine.guide.project}\n{engine.guide.playtests}"

    async def answer(self, tool: GameTool) -> Answer:
        text, screenshots = await self._on_game(
            lambda tree: tool.answer(Context(self._verifier, tree, self._memory, base=self._first))
        )
        where = f"\nPaths are relative to {self._folder.root}/." * bool(self._folder.root)
        return Answer(text + where, screenshots)

    async def queue_task(self, request: str, kind: Kind = "fix") -> str:
        """Asks Playproof's agent for a change or an answer. A person approves and collects it."""
        wanted = {"kind": kind, "request": request, "approval": "manual"}
        task = await self._on_server(
            lambda api: task_driver.start(api, Sync(api, self._folder, _say), wanted)
        )
        return self._report(task)

    async def get_task(self, task: Number, wait: Wait = 0, patch: bool = False) -> str:
        """A task's state, answer, plan and verdict; with `patch`, its edits too."""
        found = await common.polled(
            lambda: self._on_server(lambda api: api.get(f"tasks/{task}/")),
            lambda found: found["state"] not in common.WORKING,
            wait,
        )
        edits = await self._on_server(lambda api: api.get(f"tasks/{task}/diff/")) if patch else {}
        return self._report(found, edits.get("patch", ""))

    async def stop_task(self, task: Number) -> str:
        """Stops a task. It keeps its work, and a person can continue it."""
        return self._report(await self._on_server(lambda api: api.post(f"tasks/{task}/stop/")))

    def _report(self, task: Json, patch: str = "") -> str:
        command = task_driver.command_for(self._directory, task["id"])
        hint = f"A person decides, and collects the change, with: {command}"
        return common.task_report(task, patch, hint if task["for_folder"] else "")

    async def _on_game(self, work: Callable[[Tree], T]) -> T:
        return await _in_thread(self._playing, lambda: work(self._snapshot()))

    def _snapshot(self) -> Tree:
        tree = self._folder.snapshot()
        self._first = self._first or tree
        return tree

    async def _on_server(self, work: Callable[[Api], T]) -> T:
        return await _in_thread(self._calling, lambda: work(self._api))

    @cached_property
    def _folder(self) -> Folder:
        return Folder(self._directory, _say)

    @cached_property
    def _verifier(self) -> Verifier:
        # Kept under a name of its own, so that `playproof verify` can run on the folder meanwhile.
        keep = f"mcp {self._folder.path}"
        verifier = Verifier(
            self._folder.engine, owner="verify", cache=None, keep=keep, progress=_say
        )
        return self._stack.enter_context(verifier)

    @cached_property
    def _api(self) -> Api:
        return self._stack.enter_context(connected(_say))


async def _in_thread(lock: threading.Lock, work: Callable[[], T]) -> T:
    def in_turn() -> T:
        with lock:
            return work()

    return await anyio.to_thread.run_sync(in_turn, abandon_on_cancel=True)
