"""A tool is written once, and remembers from call to call wherever it is used."""

import anyio
import pytest
from mcp import Client

from core.tools import TOOLS, Answer, GameTool
from services.mcp import tool_calls
from services.tasks.requests import create_task
from tests.safeguards.conftest import engine, game  # noqa: F401
from tests.scripted_model import call, say
from web.mcp import common
from workers.agent import roles
from workers.agent.tools.shared import SharedTool


class Tally(GameTool):
    """Adds up."""

    name = "tally"

    add: int = 1
    """How much."""

    def answer(self, context):
        context.memory["sum"] = context.memory.get("sum", 0) + self.add
        return Answer(f"{context.memory['sum']} in all")


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setitem(TOOLS, Tally.name, Tally)


def test_a_server_describes_it_with_its_own_arguments_added():
    async def answer(tool, *, project: common.Number):
        return Answer(f"{tool.add} for {project}")

    async def use():
        async with Client(common.new_server(common.game_tools(answer), [])) as client:
            listed = {tool.name: tool for tool in (await client.list_tools()).tools}
            return listed["tally"], await client.call_tool("tally", {"project": 7})

    tool, result = anyio.run(use)
    assert (tool.description, tool.input_schema["required"]) == ("Adds up.", ["project"])
    assert tool.input_schema["properties"]["add"]["description"] == "How much."
    assert result.content[0].text == "1 for 7"


def test_each_caller_of_the_server_has_a_memory(game, developer, maintainer, work):  # noqa: F811
    def said(user, add):
        number = tool_calls.submit(user, game.id, Tally(add=add), {})
        work()
        return tool_calls.answer_to(number)["text"]

    calls = [(developer, 2), (maintainer, 10), (developer, 3)]
    assert [said(*one) for one in calls] == ["2 in all", "10 in all", "5 in all"]


def test_the_agent_has_a_memory(game, developer, model, work, monkeypatch):  # noqa: F811
    offered = type("Tally", (Tally, SharedTool), {"__module__": __name__})
    monkeypatch.setitem(vars(roles.ROLES["answerer"]), "tools", (offered,))
    model.script(call("tally", add=2), call("tally", add=3), say("Done."))
    work(create_task(developer, game.id, "ask", "How many?"))
    assert model.requests[-1]["messages"][-1]["content"] == "5 in all"
