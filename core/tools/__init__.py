"""What a model can do with a game, be it Playproof's own agent or a client of either MCP server.

A tool is a pydantic model of its arguments, and the model is shown its docstring and fields. One
that is listed in `TOOLS` is offered by both servers.
"""

from core.tools.base import Answer, Context, GameTool
from core.tools.checks import LookUp, TryPlaytest, Verify
from core.tools.editing import EditScene
from core.tools.game import Game

__all__ = ["TOOLS", "Answer", "Context", "Game", "GameTool", "LookUp", "TryPlaytest", "Verify"]

TOOLS: dict[str, type[GameTool]] = {
    tool.name: tool for tool in (Verify, Game, TryPlaytest, LookUp, EditScene)
}
