"""Talking to an MCP server. Each use is a connection of its own, so nothing outlives a call."""

import json
import os
import re
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent import futures
from contextlib import asynccontextmanager
from typing import IO, Any, TypeVar

import anyio.from_thread
import httpx2
import mcp
from django.utils.translation import gettext as _
from mcp.client.stdio import DEFAULT_INHERITED_ENV_VARS, stdio_client
from mcp.client.streamable_http import streamable_http_client

from services.mcp import commands
from services.mcp.models import Server
from services.providers.addresses import may_use_proxy
from services.secrets import decrypt
from workspace.errors import BadInput, Cancelled

T = TypeVar("T")
PATIENCE_SECONDS = 120
MAX_TOOLS = 100
LARGEST_EVENT = 32 * 2**20
SHORTEST_SECRET = 8


def list_tools(server: Server) -> list[dict[str, Any]]:
    async def ask(client: mcp.Client) -> list[mcp.Tool]:
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor and len(tools) <= MAX_TOOLS:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        return tools

    if len(tools := _use(server, ask)) > MAX_TOOLS:
        raise BadInput(_("It has more than %d tools, too many to offer a model.") % MAX_TOOLS)
    return [
        {
            "name": tool.name,
            "description": redacted(server, tool.description or ""),
            "parameters": tool.input_schema,
        }
        for tool in tools
    ]


def call_tool(
    server: Server, name: str, arguments: dict[str, Any], wanted: Callable[[], bool]
) -> mcp.types.CallToolResult:
    """`wanted` is asked, in this thread, while the call is under way."""
    return _use(server, lambda client: client.call_tool(name, arguments), wanted)


def redacted(server: Server, text: str) -> str:
    for value in _secrets(server).values():
        # Of "Bearer KEY", a server quotes the key alone.
        for secret in (value, value.rpartition(" ")[2]):
            if len(secret) >= SHORTEST_SECRET:
                text = text.replace(secret, "[secret]")
    return text


def _secrets(server: Server) -> dict[str, str]:
    return json.loads(decrypt(server.encrypted_secrets) or "{}")


def _use(
    server: Server,
    ask: Callable[[mcp.Client], Awaitable[T]],
    wanted: Callable[[], bool] = lambda: True,
) -> T:
    secrets, deadline = _secrets(server), time.monotonic() + PATIENCE_SECONDS

    async def talk() -> T:
        async with _connected(server, secrets, log) as client:
            return await ask(client)

    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with anyio.from_thread.start_blocking_portal() as portal:
            future = portal.start_task_soon(talk)
            try:
                while not futures.wait([future], 0.25).done and time.monotonic() < deadline:
                    if not wanted():
                        raise Cancelled
            finally:
                future.cancel()
        if future.cancelled():
            cause = _("It did not answer in %d seconds.") % PATIENCE_SECONDS
        elif error := future.exception():
            while isinstance(error, BaseExceptionGroup):
                error = error.exceptions[0]
            cause = _in_plain_words(error)
        else:
            return future.result()
        log.seek(max(log.seek(0, os.SEEK_END) - 20_000, 0))
        details = f"{redacted(server, cause)[:500]}\n{redacted(server, log.read())[-1000:]}".strip()
    raise BadInput(
        _("The MCP server %(name)s failed: %(cause)s") % {"name": server.name, "cause": details}
    )


def _in_plain_words(error: BaseException) -> str:
    if isinstance(error, httpx2.ConnectError):
        return _("Nothing answers at that address.") + f" ({error})"
    # The library passes on what pydantic says of an answer, as an exception or inside its own.
    if re.search(r"validation errors? for|Unexpected content type|Not Found", str(error)):
        return _("It does not answer as an MCP server does. Check the address: most end in /mcp.")
    return str(error) or type(error).__name__


@asynccontextmanager
async def _connected(
    server: Server, secrets: dict[str, str], log: IO[str]
) -> AsyncIterator[mcp.Client]:
    if server.command:
        async with mcp.Client(stdio_client(_process(server, secrets), log)) as client:  # type: ignore[arg-type]
            yield client
        return

    async def note_refusal(response: httpx2.Response) -> None:
        if response.status_code >= 300:
            print(f"HTTP {response.status_code} {response.reason_phrase}", file=log)

    async with httpx2.AsyncClient(
        headers=secrets,
        timeout=httpx2.Timeout(PATIENCE_SECONDS, connect=15),
        trust_env=may_use_proxy(server.url),
        event_hooks={"response": [note_refusal]},
    ) as http:
        transport = streamable_http_client(
            server.url, http_client=http, max_sse_event_size=LARGEST_EVENT
        )
        async with mcp.Client(transport) as client:
            yield client


def _process(server: Server, secrets: dict[str, str]) -> mcp.StdioServerParameters:
    home = commands.home_of(server.name)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The library passes these on unless they are given. Programs need the rest in order to start.
    blanked = set(DEFAULT_INHERITED_ENV_VARS) - {"PATH", "PATHEXT", "SYSTEMROOT"}
    folders = blanked & {"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP"} | {"TMPDIR"}
    env = dict.fromkeys(blanked, "") | dict.fromkeys(folders, str(home)) | secrets
    program, *arguments = commands.confined(server.command, home)
    return mcp.StdioServerParameters(command=program, args=arguments, env=env, cwd=home)
