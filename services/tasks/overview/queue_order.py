"""The order of one project's tasks. Projects themselves take turns, whatever is set here."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from services import live
from services.accounts.models import User
from services.jobs.models import Job
from services.jobs.queue import BOARD_GROUP
from services.tasks.access import require_steering, task_for
from services.tasks.lifecycle import locked
from services.tasks.models import Task
from services.tasks.review.approvals import require_state
from services.tasks.states import ENDED, State
from workspace.errors import BadInput


class Priority(models.IntegerChoices):
    HIGH = 1, _("High")
    NORMAL = 0, _("Normal")
    LOW = -1, _("Low")


def set_priority(user: User, task_id: int, priority: Priority) -> Task:
    task = _movable(user, task_id)
    return _place(task.id, priority, task.position)


def move_before(user: User, task_id: int, before: int) -> Task:
    """Puts a task just ahead of another, whose priority it takes."""
    task = _movable(user, task_id)
    other = task_for(user, before)
    if other.project_id != task.project_id or other == task:
        raise BadInput(str(_("A task can only go ahead of another task of its own project.")))
    rest = task.project.tasks.exclude(state__in=ENDED).exclude(id=task.id)
    position = other.position - 1
    # Whatever has that position already, and so on forwards, has to make room.
    crowd: list[Task] = []
    while ahead := rest.filter(position=position - len(crowd)).first():
        crowd.append(ahead)
    for ahead in reversed(crowd):
        _place(ahead.id, ahead.priority, ahead.position - 1)
    return _place(task.id, other.priority, position)


def _movable(user: User, task_id: int) -> Task:
    task = task_for(user, task_id)
    require_steering(user, task)
    require_state(task, *set(State) - ENDED)
    return task


def _place(task_id: int, priority: int, position: int) -> Task:
    with locked(task_id) as task:
        task.priority, task.position = priority, position
        Job.objects.filter(subject=f"task:{task_id}").update(priority=priority, position=position)
        live.announce(BOARD_GROUP)
    return task
