"""What a task has to achieve, and how far each part of that has been shown."""

from typing import NamedTuple

from core.judge.comparison import Comparison
from core.judge.standings import STANDINGS, Standing, best_of
from services.tasks.models import Plan, Task


class Requirement(NamedTuple):
    number: int
    text: str
    status: Standing
    playtests: list[str]
    doubts: list[str]
    """Why it is less than proven, though a test turned green or an error was mended."""


def requirements_of(task: Task) -> list[str]:
    """Those of the brief, else the goals, else the request as a whole."""
    brief = task.brief
    return (brief.requirements if brief else task.goals) or [task.request]


def standings(task: Task) -> list[Requirement]:
    plan, candidate = task.approved_plan, task.candidate
    if plan is None:
        return []
    comparison = candidate.comparison if candidate and candidate.tree == task.tree else None
    texts = requirements_of(task)
    return [
        _requirement(number, text, plan, comparison, only_one=len(texts) == 1)
        for number, text in enumerate(texts, 1)
    ]


def least_standing(task: Task, comparison: Comparison) -> Standing:
    """Of its weakest requirement, or of the whole change if the plan tied no playtest to any."""
    plan = task.approved_plan
    if plan and (plan.proves or len(requirements_of(task)) == 1):
        return min((one.status for one in standings(task)), key=STANDINGS.index)
    return comparison.standing


def _requirement(
    number: int, text: str, plan: Plan, comparison: Comparison | None, *, only_one: bool
) -> Requirement:
    playtests = [path for path, numbers in plan.proves.items() if number in numbers]
    if comparison is None or comparison.status != "passed":
        return Requirement(number, text, "unproven", playtests, [])
    # A mended error speaks for the request as a whole, not for one of its parts.
    proofs = [proof for proof in comparison.proofs if only_one or proof.file in playtests]
    status = best_of(proofs)
    if status == "checked" and plan.unproven:
        status = "unproven"
    doubts = [] if status == "proven" else list(dict.fromkeys(proof.doubt for proof in proofs))
    return Requirement(number, text, status, playtests, doubts)
