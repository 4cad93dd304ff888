"""The tools of MCP servers. They act outside the sandbox, so a person approves every call."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import RootModel

from services.mcp.models import Server
from services.providers.transcript import Image, ToolSpec
from services.tasks.chat import images
from services.tasks.models import Task
from workers.agent.tools.base import Outcome, Permission, Tool
from workspace.errors import BadInput

PREFIX = "mcp_"
"""Codex keeps names that start with `mcp__` for itself."""
LONGEST_NAME, LONGEST_DESCRIPTION, LONGEST_ARGUMENTS = 64, 2000, 20_000
MAX_IMAGES = 4
AnyArguments = RootModel[dict[str, Any]]


def offered(task: Task) -> Iterator[tuple[ToolSpec, Server, str]]:
    """Each with its server, and the name that it has there."""
    for server in task.project.mcp_servers.order_by("name"):
        for tool in server.tools:
            spec = ToolSpec(
                name=_name(server, tool["name"]),
                description=tool["description"][:LONGEST_DESCRIPTION] or tool["name"],
                parameters={"type": "object", "properties": {}} | tool["parameters"],
            )
            yield spec, server, tool["name"]


def _name(server: Server, tool: str) -> str:
    """Providers take fewer names than MCP does."""
    name = f"{PREFIX}{server.name}__{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:LONGEST_NAME]
    digest = hashlib.sha256(name.encode()).hexdigest()[:6]
    return name if plain == name else f"{plain[: LONGEST_NAME - 7]}_{digest}"


class RemoteCall(Tool, arbitrary_types_allowed=True):
    server: Server
    tool: str
    arguments: dict[str, Any]

    def permission(self, task: Task) -> Permission:
        shown = json.dumps(self.arguments, ensure_ascii=False, indent=2)
        if len(shown) > LONGEST_ARGUMENTS:
            raise BadInput("The arguments are too long for a person to approve.")
        return Permission(f"{self.tool}, on the MCP server {self.server.name}\n{shown}")

    def run(self, task: Task) -> Outcome:
        from services.mcp import client  # The protocol's library takes a second to load.

        still_there = Task.objects.filter(id=task.id, state=task.state).exists
        result = client.call_tool(self.server, self.tool, self.arguments, still_there)
        lines: list[str] = []
        pictures: list[Image] = []
        for part in result.content:
            if part.type == "text":
                lines.append(part.text)
            elif part.type == "resource" and hasattr(part.resource, "text"):
                lines.append(part.resource.text)
            elif part.type == "resource_link":
                lines.append(f"{part.name}: {part.uri}")
            elif part.type == "image" and len(pictures) < MAX_IMAGES:
                try:
                    pictures.append(images.shown("image", base64.b64decode(part.data)).image)
                except (BadInput, ValueError):
                    lines.append("[An image that cannot be read is left out.]")
            else:
                lines.append(f"[A part of the type {part.type} is left out.]")
        if not lines and result.structured_content is not None:
            lines.append(json.dumps(result.structured_content, ensure_ascii=False))
        text = client.redacted(self.server, "\n".join(lines)) or "Done."
        return Outcome(text, images=pictures, failed=result.is_error)
