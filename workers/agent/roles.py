"""The five roles: what each is told, which tools it has, and how its turn ends."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

from pydantic import ValidationError

from sandbox.errors import BadInput
from services.providers.transcript import Call, ToolSpec
from services.tasks import briefs
from services.tasks.lifecycle import move
from services.tasks.models import Task
from services.tasks.states import State
from workers.agent import openings
from workers.agent.tools.base import AnyTool, SandboxTool, spec_of
from workers.agent.tools.checking import Verify
from workers.agent.tools.editing import Delete, Edit, Write
from workers.agent.tools.handing_over import AmendPlan, Finish, ProposePlan, SubmitReview
from workers.agent.tools.reading import Read, Search

READ_ONLY = (Read, Search, Verify)


@dataclass(frozen=True)
class Role:
    name: str
    tools: tuple[type[AnyTool], ...]
    opening: Callable[[Task], str]
    reminder: str
    """Sent when the model replies without a tool call, and `conclude` does not take the reply."""
    conclude: Callable[[Task, str], bool] = lambda task, text: False
    fresh_for_each_candidate: bool = False

    def conversation(self, task: Task) -> str:
        if self.fresh_for_each_candidate:
            return f"{self.name}-{task.candidates.count()}"
        return self.name

    def system_prompt(self, task: Task) -> str:
        return f"{self._instructions}\n{task.project.game_engine.guide}"

    @cached_property
    def tool_specs(self) -> list[ToolSpec]:
        return [spec_of(tool) for tool in self.tools]

    def runs_in_sandbox(self, call: Call) -> bool:
        return call.name in self._by_name and issubclass(self._by_name[call.name], SandboxTool)

    def parse(self, call: Call) -> AnyTool:
        if call.name not in self._by_name:
            raise BadInput(f"You have no tool {call.name}. Yours are: {', '.join(self._by_name)}.")
        try:
            return self._by_name[call.name].model_validate_json(call.arguments or "{}")
        except ValidationError as error:
            problems = (
                f"{'.'.join(map(str, problem['loc'])) or 'arguments'}: {problem['msg']}"
                for problem in error.errors()
            )
            raise BadInput("; ".join(problems)) from None

    @cached_property
    def _by_name(self) -> dict[str, type[AnyTool]]:
        return {spec_of(tool).name: tool for tool in self.tools}

    @cached_property
    def _instructions(self) -> str:
        prompts = files("workers.agent") / "prompts"
        return "\n".join((prompts / f"{name}.md").read_text("utf-8") for name in (self.name, "all"))


def _answer(task: Task, text: str) -> bool:
    if text:
        task.answer = text
        move(task, State.ANSWERED)
    return bool(text)


def _brief(task: Task, text: str) -> bool:
    numbered = bool(briefs.requirements_in(text))
    if numbered:
        briefs.propose(task, text)
    return numbered


ROLES = {
    role.name: role
    for role in [
        Role(
            "answerer",
            READ_ONLY,
            openings.for_exploring,
            "Give your answer as plain text.",
            conclude=_answer,
        ),
        Role(
            "briefer",
            READ_ONLY,
            openings.for_exploring,
            "Reply with the brief, its requirements in a numbered list.",
            conclude=_brief,
        ),
        Role(
            "planner",
            (*READ_ONLY, ProposePlan),
            openings.for_exploring,
            "Call propose_plan to submit your plan. If no change is needed or possible, say why.",
        ),
        Role(
            "implementer",
            (*READ_ONLY, Edit, Write, Delete, AmendPlan, Finish),
            openings.for_implementer,
            "Go on with your tools, and call finish when the change is done.",
        ),
        Role(
            "reviewer",
            (*READ_ONLY, SubmitReview),
            openings.for_reviewer,
            "Call submit_review to give your review.",
            fresh_for_each_candidate=True,
        ),
    ]
}
