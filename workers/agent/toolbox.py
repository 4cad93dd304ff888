"""A role's system prompt and tools on one task.

Both are worked out when a conversation opens, and stored with it. A call is taken only for a tool
that has been offered.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from services.providers.transcript import Call, ToolSpec
from services.tasks.models import Task
from workers.agent import game_creation
from workers.agent.roles import EDITOR, AgentRole
from workers.agent.tools import remote
from workers.agent.tools.assets import MakeAsset, how_to_get_assets
from workers.agent.tools.base import AnyTool, spec_of
from workers.agent.tools.commands import Run
from workers.agent.tools.file_edits import Edit
from workers.agent.tools.plan_proposal import ProposePlan
from workers.agent.tools.shared import Game
from workers.agent.tools.structure import StructuralEdit
from workspace.errors import BadInput

M = TypeVar("M", bound=BaseModel)


def system_prompt(role: AgentRole, task: Task, guidance: Sequence[str]) -> str:
    engine = task.project.game_engine
    parts = [
        f"{_prompt(role.prompt or role.name)}\n{_prompt('all')}",
        engine.guide.project if role.authors else f"This is a {engine.title} project.",
        engine.guide.playtests if Game in role.tools else "",
        game_creation.instructions(role.name, task) if role is not EDITOR else "",
    ]
    if ProposePlan in role.tools:
        parts.append(how_to_get_assets(task, "the plan's files"))
    elif MakeAsset in role.tools and not MakeAsset.is_offered(task):
        parts.append(how_to_get_assets(task, "amend_plan"))
    return "\n\n".join(filter(None, map(str.strip, [*parts, *guidance])))


def specs_for(role: AgentRole, task: Task) -> list[ToolSpec]:
    specs = missing_specs(role, task, [])
    if Edit in role.tools:
        specs += [
            spec_of(editor, editor.name) for editor in task.project.game_engine.guide.editors()
        ]
    if Run in role.tools:  # Only a role that may ask for a command gets an MCP server's tools.
        specs += [spec for spec, _, _ in remote.offered(task)]
    return specs


def missing_specs(role: AgentRole, task: Task, offered: Sequence[ToolSpec]) -> list[ToolSpec]:
    """The role's own tools that it is due and lacks. An amended plan can make one due."""
    names = {spec.name for spec in offered}
    return [
        tool.fitted(spec_of(_shape(tool, task), name), task)
        for name, tool in _named(role)
        if name not in names and tool.is_offered(task)
    ]


def parse(role: AgentRole, task: Task, offered: Sequence[ToolSpec], call: Call) -> AnyTool:
    """It may be asked twice for one call, and does not act."""
    names = [spec.name for spec in offered]
    if call.name not in names:
        raise BadInput(f"You have no tool {call.name}. Yours are: {', '.join(names)}.")
    for name, tool in _named(role):
        if name == call.name:
            return _arguments(_shape(tool, task), call)
    for editor in task.project.game_engine.guide.editors():
        if editor.name == call.name:
            return StructuralEdit(editor=_arguments(editor, call))
    for spec, server, name in remote.offered(task):
        if spec.name == call.name:
            arguments = _arguments(remote.AnyArguments, call).root
            return remote.RemoteCall(server=server, tool=name, arguments=arguments)
    raise BadInput(f"The tool {call.name} has been withdrawn. Go on without it.")


def _named(role: AgentRole) -> Iterator[tuple[str, type[AnyTool]]]:
    return ((spec_of(tool).name, tool) for tool in role.tools)


def _shape(tool: type[AnyTool], task: Task) -> type[AnyTool]:
    """A created game's `propose_plan` has more arguments than the usual one."""
    return game_creation.planning_tool(task) if tool is ProposePlan else tool


def _arguments(shape: type[M], call: Call) -> M:
    try:
        return shape.model_validate_json(call.arguments or "{}")
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc'])) or 'arguments'}: {problem['msg']}"
            for problem in error.errors()
        )
        raise BadInput("; ".join(problems)) from None


@cache
def _prompt(name: str) -> str:
    return (files("workers.agent") / "prompts" / f"{name}.md").read_text("utf-8").strip()
