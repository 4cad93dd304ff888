"""A tool is a pydantic model of its arguments. The model is shown its docstring and fields."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, NamedTuple

from pydantic import BaseModel
from pydantic.alias_generators import to_snake
from pydantic.json_schema import GenerateJsonSchema

from core.judge.verifier import Verifier
from services.providers.transcript import Call, Image, ToolResult, ToolSpec
from services.tasks.models import Task

LONGEST_RESULT = 40_000


@dataclass(frozen=True)
class Outcome:
    text: str
    images: list[Image] = field(default_factory=list)
    failed: bool = False
    effect: Callable[[Task], None] | None = None
    """The only way a tool changes anything. It is committed together with the result."""
    ends_turn: bool = False

    def as_result(self, call: Call) -> ToolResult:
        text = self.text[:LONGEST_RESULT] + ("\n[cut]" if len(self.text) > LONGEST_RESULT else "")
        return ToolResult(
            call_id=call.id, name=call.name, text=text, images=self.images, failed=self.failed
        )


def both_ends(text: str, length: int, gap: str = "") -> str:
    if (left_out := len(text) - 2 * length) <= 0:
        return text
    gap = gap or f"[{left_out:,} characters left out]"
    return f"{text[:length]}\n{gap}\n{text[-length:]}"


class Permission(NamedTuple):
    """What a call has to be approved with."""

    summary: str
    """All that the call will do, for the person who decides."""
    policy_allows: bool = False
    """Whether a task with auto approval may go ahead unasked."""
    repeatable: bool = False
    """Whether it may run again after a crash, when nobody knows how far it got."""


class Arguments(BaseModel, use_attribute_docstrings=True):
    @classmethod
    def is_offered(cls, task: Task) -> bool:
        return True

    @classmethod
    def fitted(cls, spec: ToolSpec, task: Task) -> ToolSpec:
        """How it is described on this task."""
        return spec

    def permission(self, task: Task) -> Permission | None:
        """None for a call that needs no approval. May raise BadInput, so that nobody is asked."""
        return None


class Tool(Arguments):
    def run(self, task: Task) -> Outcome:
        """Raises BadInput with what the model should hear."""
        raise NotImplementedError


class SandboxTool(Arguments):
    """A tool that runs the game. The verify queue answers it, in the task's warm sandbox."""

    own_sandbox: ClassVar[bool] = False
    """It gets a sandbox that is thrown away afterwards, so it cannot sway a later verdict."""

    def runs_game(self, task: Task) -> bool:
        """False for a call that will leave the verifier alone, and so need not queue for it."""
        return True

    def run(self, task: Task, verifier: Verifier) -> Outcome:
        raise NotImplementedError


AnyTool = Tool | SandboxTool


class _Terse(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> Any:
        """Leaving an argument out says the same in fewer tokens."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> Any:
        described = super().default_schema(schema)
        if not described.get("default"):
            described.pop("default", None)
        return described

    def model_schema(self, schema: Any) -> Any:
        described = super().model_schema(schema)
        described.pop("title", None)
        return described


@cache
def spec_of(tool: type[BaseModel], name: str = "") -> ToolSpec:
    schema = tool.model_json_schema(schema_generator=_Terse)
    parameters = {key: schema[key] for key in schema if key not in ("title", "description")}
    description = " ".join((inspect.getdoc(tool) or "").split())
    name = name or getattr(tool, "known_as", to_snake(tool.__name__))
    return ToolSpec(name=name, description=description, parameters=parameters)
