from pathlib import Path
from typing import Annotated

import typer

from workspace.errors import BadInput


def mcp(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="The game, or a folder above it.")
    ] = Path(),
) -> None:
    """Serve a folder to another agent, as an MCP server on standard input and output."""
    if not directory.is_dir():
        raise BadInput(f"{directory} is not a folder.")

    from playproof.client.mcp_tools import serve

    serve(directory.resolve())
