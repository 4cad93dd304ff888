"""A role's system prompt and tools on one task.

Both are worked out once, when a conversation opens, and stored with it. A call is taken only for a
tool that was offered then.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from sandbox.errors import BadInput
from services.providers.transcript import Call, ToolSpec
from services.tasks.models import Task
from workers.agent import creating, guidance
from workers.agent.roles import Role
from workers.agent.tools import assets, remote
from workers.agent.tools.base import AnyTool, spec_of
from workers.agent.tools.commands import Run
from workers.agent.tools.editing import Edit
from workers.agent.tools.planning import ProposePlan
from workers.agent.tools.playing import Play
from workers.agent.tools.structure import StructuralEdit

M = TypeVar("M", bound=BaseModel)


class Source:
    """Something that adds instructions or tools."""

    def instructions(self, role: Role, task: Task) -> str:
        return ""

    def notices(self, role: Role, task: Task) -> list[str]:
        """What the timeline should say when the conversation opens."""
        return []

    def specs(self, role: Role, task: Task) -> list[ToolSpec]:
        return []

    def parse(self, role: Role, task: Task, call: Call) -> AnyTool | None:
        """None for a tool that is not its own. It may be asked twice, and must not act."""
        return None


class BuiltIn(Source):
    def instructions(self, role: Role, task: Task) -> str:
        engine = task.project.game_engine
        guide = engine.guide.project if role.authors else f"This is a {engine.title} project."
        playing = engine.guide.playtests if Play in role.tools else ""
        return f"{_prompt(role.name)}\n{_prompt('all')}\n{guide}\n{playing}"

    def specs(self, role: Role, task: Task) -> list[ToolSpec]:
        return [spec_of(tool) for tool in role.tools if tool.is_offered(task)]

    def parse(self, role: Role, task: Task, call: Call) -> AnyTool | None:
        tool = next((tool for tool in role.tools if spec_of(tool).name == call.name), None)
        return arguments_of(tool, call) if tool else None


class Editors(Source):
    """The engine's own editing tools, for the role that writes."""

    def specs(self, role: Role, task: Task) -> list[ToolSpec]:
        editors = task.project.game_engine.guide.editors() if Edit in role.tools else []
        return [spec_of(editor, editor.name) for editor in editors]

    def parse(self, role: Role, task: Task, call: Call) -> AnyTool | None:
        editors = task.project.game_engine.guide.editors() if Edit in role.tools else []
        editor = next((editor for editor in editors if editor.name == call.name), None)
        return StructuralEdit(editor=arguments_of(editor, call)) if editor else None


class Studio(Source):
    def instructions(self, role: Role, task: Task) -> str:
        return assets.for_planner(task) if role.name == "planner" else ""


class Gate(Source):
    """A created game's `propose_plan` takes the place of the usual one."""

    def instructions(self, role: Role, task: Task) -> str:
        return creating.instructions(role.name, task)

    def specs(self, role: Role, task: Task) -> list[ToolSpec]:
        tool = creating.planning_tool(task) if ProposePlan in role.tools else None
        return [spec_of(tool, spec_of(ProposePlan).name)] if tool else []

    def parse(self, role: Role, task: Task, call: Call) -> AnyTool | None:
        tool = creating.planning_tool(task) if call.name == spec_of(ProposePlan).name else None
        return arguments_of(tool, call) if tool else None


class Guidance(Source):
    def instructions(self, role: Role, task: Task) -> str:
        return "\n\n".join(text for _, text in guidance.sections(role.name, task))

    def notices(self, role: Role, task: Task) -> list[str]:
        given = ", ".join(name for name, _ in guidance.sections(role.name, task) if name)
        return [f"The {role.name} was given {given}."] if given else []


class McpServers(Source):
    """For the roles that may ask for a command. The reviewer only reads."""

    def specs(self, role: Role, task: Task) -> list[ToolSpec]:
        return [spec for spec, _, _ in remote.offered(task)] if Run in role.tools else []

    def parse(self, role: Role, task: Task, call: Call) -> AnyTool | None:
        for spec, server, tool in remote.offered(task):
            if spec.name == call.name:
                arguments = arguments_of(remote.AnyArguments, call).root
                return remote.RemoteCall(server=server, tool=tool, arguments=arguments)
        return None


SOURCES: list[Source] = [Gate(), BuiltIn(), Studio(), Editors(), Guidance(), McpServers()]
"""In order of precedence: of two tools with one name, the earlier source's is offered."""


def system_prompt(role: Role, task: Task) -> str:
    # The role's own prompt comes first, whichever source's tools do.
    sources = sorted(SOURCES, key=lambda source: not isinstance(source, BuiltIn))
    parts = (source.instructions(role, task).strip() for source in sources)
    return "\n\n".join(filter(None, parts))


def notices_for(role: Role, task: Task) -> list[str]:
    return [notice for source in SOURCES for notice in source.notices(role, task)]


def specs_for(role: Role, task: Task) -> list[ToolSpec]:
    specs: dict[str, ToolSpec] = {}
    for source in SOURCES:
        for spec in source.specs(role, task):
            specs.setdefault(spec.name, spec)
    return list(specs.values())


def parse(role: Role, task: Task, offered: Sequence[ToolSpec], call: Call) -> AnyTool:
    names = [spec.name for spec in offered]
    if call.name not in names:
        raise BadInput(f"You have no tool {call.name}. Yours are: {', '.join(names)}.")
    for source in SOURCES:
        if (tool := source.parse(role, task, call)) is not None:
            return tool
    raise BadInput(f"The tool {call.name} has been withdrawn. Go on without it.")


def arguments_of(shape: type[M], call: Call) -> M:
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
