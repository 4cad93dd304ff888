"""A task that is given up on takes its pull request along."""

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from services.remotes.models import UNDER_WAY
from services.remotes.tracked_branch import queue_fetch
from services.tasks.models import Task
from services.tasks.signals import moved
from services.tasks.states import AT_REST, State


@receiver(moved)
def look_after_move(task: Task, **_: object) -> None:
    if task.state in AT_REST - {State.APPLIED, State.ANSWERED}:
        _look_at_remote(task)


@receiver(pre_delete, sender=Task)
def look_after_deletion(instance: Task, origin: object, **_: object) -> None:
    if origin is instance:  # Not when its whole project goes.
        _look_at_remote(instance)


def _look_at_remote(task: Task) -> None:
    if task.outgoing_changes.filter(status__in=UNDER_WAY).exists():
        queue_fetch(task.project_id)
