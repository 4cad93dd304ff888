"""The five roles: what each is told, which tools it has, and how its turn ends."""

from collections.abc import Callable
from dataclasses import dataclass

from services.providers.transcript import Image
from services.tasks.lifecycle import give_answer
from services.tasks.models import Kind, Task
from services.tasks.review import briefs
from services.tasks.states import ROLE_IN
from workers.agent import openings
from workers.agent.tools.assets import MakeAsset
from workers.agent.tools.base import AnyTool
from workers.agent.tools.checks import Verify, VerifyAndFinish
from workers.agent.tools.code_search import Search
from workers.agent.tools.commands import Run
from workers.agent.tools.file_edits import Delete, Edit, Write
from workers.agent.tools.file_reads import Read
from workers.agent.tools.handover import Finish, SubmitReview
from workers.agent.tools.plan_proposal import AmendPlan, ChangeNothing, ProposePlan
from workers.agent.tools.shared import Game, Lookup
from workspace.messages import term

READING = (Read, Search, Lookup)
READ_ONLY = (*READING, Verify)
WRITING = (Edit, Write, Delete)
TITLES: dict[str, str] = {
    title: title
    for title in (
        term("answerer"),
        term("briefer"),
        term("planner"),
        term("implementer"),
        term("reviewer"),
    )
}


@dataclass(frozen=True)
class AgentRole:
    name: str
    tools: tuple[type[AnyTool], ...]
    opening: Callable[[Task], str]
    reminder: str
    """Sent when the model replies without a tool call, and `conclude` does not take the reply."""
    conclude: Callable[[Task, str], bool] = lambda task, text: False
    pictures: Callable[[Task], list[tuple[str, Image]]] = lambda task: []
    """Shown after the opening's text, which ends with their captions."""
    context: Callable[[Task], str] = openings.context
    """Follows the opening, and is shown in the timeline."""
    fresh_for_each_candidate: bool = False
    authors: bool = False
    """Whether it needs the engine's rules for writing files."""
    prompt: str = ""
    """Its file in prompts/, if not the one of its name."""

    @property
    def title(self) -> str:
        """Its name, as it is translated within a sentence."""
        return TITLES[self.name]

    def conversation(self, task: Task) -> str:
        if self.fresh_for_each_candidate:
            return f"{self.name}-{task.candidates.count()}"
        return self.name


def _answer(task: Task, text: str) -> bool:
    if text:
        give_answer(task, text)
    return bool(text)


def _brief(task: Task, text: str) -> bool:
    numbered = bool(briefs.requirements_in(text))
    if numbered:
        briefs.propose(task, text)
    return numbered


ROLES = {
    role.name: role
    for role in [
        AgentRole(
            "answerer",
            (*READ_ONLY, Game, Run),
            openings.for_exploring,
            "Give your answer as plain text.",
            conclude=_answer,
        ),
        AgentRole(
            "briefer",
            READ_ONLY,
            openings.for_exploring,
            "Reply with the brief, its requirements in a numbered list.",
            conclude=_brief,
        ),
        AgentRole(
            "planner",
            (*READ_ONLY, Game, Run, ChangeNothing, ProposePlan),
            openings.for_exploring,
            "Call propose_plan to submit your plan, or change_nothing to say why there is none.",
            authors=True,
        ),
        AgentRole(
            "implementer",
            (*READING, VerifyAndFinish, Game, Run, *WRITING, MakeAsset, AmendPlan, Finish),
            openings.for_implementer,
            "Go on with your tools, and call finish when the change is done.",
            authors=True,
        ),
        AgentRole(
            "reviewer",
            (*READ_ONLY, Game, SubmitReview),
            openings.for_reviewer,
            "Call submit_review to give your review.",
            pictures=openings.pictures_for_reviewer,
            context=lambda task: "",
            fresh_for_each_candidate=True,
        ),
    ]
}
EDITOR = AgentRole(
    "implementer",
    (*READING, *WRITING, ChangeNothing, Finish),
    openings.for_exploring,
    "Make the change and call finish, or call change_nothing to say why you cannot.",
    authors=True,
    prompt="editor",
)
"""The implementer of an `edit`, which has no plan."""


def role_of(task: Task) -> AgentRole:
    return EDITOR if task.kind == Kind.EDIT else ROLES[ROLE_IN[task.state]]
