"""The numbered requirements of a feature. Only a person ever confirms them."""

import re

from django.utils.translation import gettext as _

from services.accounts.models import User
from services.tasks.access import require_steering
from services.tasks.events import record
from services.tasks.lifecycle import locked_for, move, tell
from services.tasks.models import Brief, Task
from services.tasks.review.approvals import awaited, clean_text, decide
from services.tasks.states import State

NUMBERED_LINE = re.compile(r"^ ?(?:\*\*)?R?\d+[.):、](?:\*\*)?[ \t]*(\S.*)", re.MULTILINE)


def requirements_in(text: str) -> list[str]:
    return [line.strip() for line in NUMBERED_LINE.findall(text)]


def propose(task: Task, text: str) -> None:
    _add(task, text)
    move(task, State.AWAITING_BRIEF)


def confirm(user: User, task_id: int, number: int) -> Task:
    with locked_for(user, task_id, require_steering) as task:
        _confirm(task, awaited(task, State.AWAITING_BRIEF, task.brief, number), user)
    return task


def revise(user: User, task_id: int, number: int, feedback: str) -> Task:
    feedback = clean_text(feedback, _("Feedback"))
    with locked_for(user, task_id, require_steering) as task:
        brief = awaited(task, State.AWAITING_BRIEF, task.brief, number)
        decide(task, brief, user, approved=False, comment=feedback)
        tell(task, State.BRIEFING, f"Write the whole brief again with this feedback:\n{feedback}")
        move(task, State.BRIEFING)
    return task


def adopt(task: Task, brief: Brief, user: User) -> None:
    _confirm(task, _add(task, brief.text), user)


def _add(task: Task, text: str) -> Brief:
    number, requirements = task.briefs.count() + 1, requirements_in(text)
    record(task, "brief", number=number, text=text, requirements=requirements)
    return task.briefs.create(number=number, text=text, requirements=requirements)


def _confirm(task: Task, brief: Brief, user: User) -> None:
    decide(task, brief, user, approved=True)
    move(task, State.PLANNING)
