"""What a task has to achieve, and how far each part of that has been shown."""

from typing import Literal, NamedTuple

from core.judge.comparison import Comparison
from services.tasks.models import Plan, Task


class Standing(NamedTuple):
    number: int
    text: str
    status: Literal["proven", "checked", "unproven"]
    """Proven: its playtests were red, then green. Checked: the change adds no error."""
    playtests: list[str]


def requirements_of(task: Task) -> list[str]:
    """Those of the brief, else the goals, else the request as a whole."""
    brief = task.brief
    return (brief.requirements if brief else task.goals) or [task.title]


def standings(task: Task) -> list[Standing]:
    plan, candidate = task.approved_plan, task.candidate
    if plan is None:
        return []
    comparison = candidate.comparison if candidate and candidate.tree == task.tree else None
    requirements = requirements_of(task)
    return [
        _standing(number, text, plan, comparison, only_one=len(requirements) == 1)
        for number, text in enumerate(requirements, 1)
    ]


def _standing(
    number: int, text: str, plan: Plan, comparison: Comparison | None, *, only_one: bool
) -> Standing:
    playtests = [path for path, numbers in plan.proves.items() if number in numbers]
    if comparison is None or comparison.status != "passed":
        return Standing(number, text, "unproven", playtests)
    turned_green = {case.file for case in comparison.turned_green}
    # A mended error speaks for the request as a whole, not for one of its parts.
    if turned_green.issuperset(playtests) if playtests else only_one and comparison.proven:
        return Standing(number, text, "proven", playtests)
    return Standing(number, text, "unproven" if plan.unproven else "checked", playtests)
