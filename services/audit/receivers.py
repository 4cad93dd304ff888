"""Every decision and every applied change, whichever way it came about."""

from django.db.models.signals import post_save
from django.dispatch import receiver

from services.audit.log import record
from services.tasks.models import Approval, Task
from services.tasks.signals import moved
from services.tasks.states import State


@receiver(post_save, sender=Approval)
def note_decision(instance: Approval, created: bool, raw: bool, **_: object) -> None:
    if created and not raw:
        task, verb = instance.task, "approved" if instance.approved else "refused"
        record(
            instance.user,
            f"{instance.subject}.{verb}",
            task.title,
            task.project,
            task_id=task.id,
            number=instance.number,
            comment=instance.comment,
        )


@receiver(moved)
def note_apply(task: Task, **_: object) -> None:
    if task.state == State.APPLIED:
        record(
            None,
            "task.applied",
            task.title,
            task.project,
            task_id=task.id,
            requester=task.author.username,
            tree=task.tree,
            commit=task.applied_commit,
        )
