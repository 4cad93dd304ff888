"""An MCP server for the agent to call: over stdio when run as a script, or as an ASGI app."""

import io
import json
import os
from pathlib import Path

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from PIL import Image as Picture

server = MCPServer("tracker", log_level="WARNING")
filed = []


@server.tool()
def file_bug(title: str) -> list:
    """Files a bug."""
    filed.append(title)
    Picture.new("RGB", (300, 200), "red").save(png := io.BytesIO(), "PNG")
    return [f"Filed {title}", Image(data=png.getvalue(), format="png")]


@server.tool(name="show.environment")
def environment() -> str:
    """Shows its environment."""
    return json.dumps(dict(os.environ) | {"cwd": str(Path.cwd())})


@server.tool()
async def hang() -> str:
    """Never answers."""
    filed.append("hanging")
    await anyio.sleep_forever()


if __name__ == "__main__":
    server.run()
