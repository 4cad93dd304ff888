"""What /mcp and `playproof mcp` share. It needs no Django."""

import inspect
import json
import time
from collections.abc import Awaitable, Callable, Iterable
from functools import wraps
from importlib.metadata import version
from typing import Annotated, Any, Literal, TypeVar

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from core.judge.comparison import Comparison
from core.judge.reports import as_text
from core.tools import TOOLS, Answer, GameTool
from core.verdict import Verdict
from workspace.errors import PlayproofError

T = TypeVar("T")
Json = dict[str, Any]
AsyncTool = Callable[..., Awaitable[Any]]

Kind = Annotated[
    Literal["fix", "edit", "feature", "ask"],
    Field(description="`edit` is a small change with no plan. `ask` changes nothing."),
]
Number = Annotated[int, Field(ge=1, lt=2**31)]
Wait = Annotated[
    int, Field(ge=0, le=600, description="Seconds to wait for it to end or to need a person.")
]

INSTRUCTIONS = (
    "Playproof runs a game in a sandbox. Call verify after changing it, and playtest to see it "
    "being played; guide gives its format. A queued task waits for a person at each decision: "
    "nothing here can approve."
)
WORKING = ("answering", "briefing", "planning", "editing", "verifying", "reviewing", "landing")
POLL_SECONDS = 0.2
LONGEST_PATCH = 30_000


def new_server(reading: Iterable[AsyncTool], acting: Iterable[AsyncTool]) -> MCPServer:
    server = MCPServer(
        "playproof", version=version("playproof"), instructions=INSTRUCTIONS, log_level="WARNING"
    )
    for tools, reads in ((reading, True), (acting, False)):
        for tool in tools:
            server.add_tool(
                _explaining(tool),
                description=" ".join((inspect.getdoc(tool) or "").split()),
                annotations=ToolAnnotations(read_only_hint=reads, destructive_hint=False),
                structured_output=False,
            )
    return server


def game_tools(answer: Callable[..., Awaitable[Answer]]) -> list[AsyncTool]:
    """All of `core.tools`. `answer` is given the tool, and each gains its keyword parameters."""
    _tool, *added = inspect.signature(answer).parameters.values()

    def as_function(tool: type[GameTool]) -> AsyncTool:
        async def function(**arguments: Any) -> Any:
            where = {one.name: arguments.pop(one.name) for one in added}
            text, screenshots = await answer(tool(**arguments), **where)
            return [text, *(Image(data=png, format="png") for png in screenshots)]

        own = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[field.annotation, field]
            )
            for name, field in tool.model_fields.items()
        ]
        function.__name__, function.__doc__ = tool.name, tool.__doc__
        function.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        return function

    return [as_function(tool) for tool in TOOLS.values()]


def _explaining(tool: AsyncTool) -> AsyncTool:
    @wraps(tool)
    async def explaining(**arguments: Any) -> Any:
        try:
            return await tool(**arguments)
        except PlayproofError as error:
            raise ToolError(str(error)) from None

    return explaining


async def polled(look: Callable[[], Awaitable[T]], done: Callable[[T], object], wait: float) -> T:
    """The last that was seen, done or not."""
    deadline = time.monotonic() + wait
    while not done(seen := await look()) and time.monotonic() < deadline:
        await anyio.sleep(POLL_SECONDS)
    return seen


def task_report(task: Json, patch: str = "", hint: str = "") -> str:
    """`task` is in the REST API's form."""
    plan, candidate = task["plan"] or {}, task["candidate"] or {}
    report = {name: task[name] for name in ("id", "title", "state", "reason", "answer", "url")}
    if task["state"].startswith(("awaiting_", "accepted")):
        report["next"] = hint or "A person has to decide. Give them the url."
    report["brief"] = task["brief"] and task["brief"]["text"]
    report["plan"] = {name: plan[name] for name in plan.keys() & {"summary", "files"}}
    report["change"], report["review"] = candidate.get("summary"), candidate.get("review")
    if candidate.get("verdict") and candidate["comparison"]:
        comparison = Comparison.model_validate(candidate["comparison"])
        report["verdict"] = as_text(Verdict.model_validate(candidate["verdict"]), comparison)
    report["patch"] = patch[:LONGEST_PATCH] + "\n[cut]" * (len(patch) > LONGEST_PATCH)
    return as_json({name: value for name, value in report.items() if value})


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1)
