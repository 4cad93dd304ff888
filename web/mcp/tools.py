"""The tools of /mcp. They call the same services as the API, as the token's owner."""

import base64
from collections.abc import Callable
from contextvars import ContextVar
from typing import Annotated, Any, cast

import anyio
from channels.db import database_sync_to_async
from django.http import HttpRequest
from pydantic import Field

from core.tools import Answer, GameTool
from services.accounts.models import User
from services.mcp import tool_calls
from services.projects.access import project_for, under_todays_rules, visible_projects
from services.tasks import requests
from services.tasks.access import task_for, visible_tasks
from web.api.rates import count_request
from web.api.task_shapes import TaskSerializer
from web.mcp import common
from web.mcp.common import Kind, Number, T, Wait, as_json, polled
from workspace import paths
from workspace.errors import BadInput
from workspace.git import diff

Files = Annotated[
    dict[str, str | None],
    Field(
        max_length=1000,
        description="Whole texts by path (null deletes), laid over the project for this call only.",
    ),
]
PATIENCE_SECONDS = 600
BUSY = "No worker finished it in ten minutes. Try again later."
REQUEST: ContextVar[HttpRequest] = ContextVar("request")


def _user() -> User:
    return cast(User, REQUEST.get().user)


async def _read(work: Callable[[], T]) -> T:
    return await database_sync_to_async(work, thread_sensitive=False)()


async def _write(work: Callable[[], T]) -> T:
    count_request(_user(), reads=False)
    return await _read(work)


async def list_projects() -> str:
    """The projects that you can see, newest first."""
    projects = visible_projects(_user()).order_by("-id").values("id", "name", "engine")
    return as_json(await _read(lambda: list(projects[:200])))


async def guide(project: Number) -> str:
    """The engine's rules for writing files, and the format of a playtest."""
    engine = await _read(lambda: project_for(_user(), project).game_engine)
    return f"{engine.guide.project}\n{engine.guide.playtests}"


async def _on_a_worker(tool: GameTool, *, project: Number, files: Files = {}) -> Answer:  # noqa: B006
    number = await _write(lambda: tool_calls.submit(_user(), project, tool, files))
    try:
        look = lambda: _read(lambda: tool_calls.answer_to(number))  # noqa: E731
        answer = await polled(look, bool, PATIENCE_SECONDS) or {"error": BUSY}
    finally:
        with anyio.CancelScope(shield=True):
            await _read(lambda: tool_calls.forget(number))
    if "error" in answer:
        raise BadInput(answer["error"])
    return Answer(answer["text"], [base64.b64decode(png) for png in answer["screenshots"]])


async def queue_task(project: Number, request: str, kind: Kind = "fix") -> str:
    """Asks Playproof's agent for a change or an answer. A person approves its plan and change."""
    task = await _write(lambda: requests.create_task(_user(), project, kind, request))
    return await get_task(task.id)


async def get_task(task: Number, wait: Wait = 0, patch: bool = False) -> str:
    """A task's state, answer, plan and verdict; with `patch`, its edits too."""
    look = lambda: _read(lambda: task_for(_user(), task))  # noqa: E731
    found = await polled(look, lambda found: found.state not in common.WORKING, wait)

    def report() -> str:
        sides = found.base_tree, found.working_tree
        trees = [paths.visible(under_todays_rules(found.project, side)) for side in sides]
        shown = TaskSerializer(found, context={"request": REQUEST.get()}).data
        return common.task_report(shown, diff.patch(*trees) if patch else "")

    return await _read(report)


async def list_tasks(project: Number) -> str:
    """The project's newest tasks."""

    def newest() -> list[Any]:
        tasks = visible_tasks(_user()).filter(project=project_for(_user(), project))
        return list(tasks.order_by("-id").values("id", "kind", "title", "state")[:50])

    return as_json(await _read(newest))


async def stop_task(task: Number) -> str:
    """Stops a task. It keeps its work, and a person can continue it."""
    await _write(lambda: requests.stop(_user(), task))
    return await get_task(task)


SERVER = common.new_server(
    reading=[list_projects, guide, *common.game_tools(_on_a_worker), get_task, list_tasks],
    acting=[queue_task, stop_task],
)
