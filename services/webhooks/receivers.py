"""What webhooks are told, and when."""

from django.conf import settings
from django.db.models.signals import post_save
from django.dispatch import receiver

from services.projects.models import Verification
from services.tasks.models import Task
from services.tasks.signals import moved
from services.tasks.states import AT_REST, WORKING, State
from services.webhooks.hooks import publish
from services.webhooks.models import Topic


@receiver(moved)
def tell_of_task(task: Task, previous: str, **_: object) -> None:
    topics = [] if previous else [Topic.TASK_CREATED]
    if task.state == State.APPLIED:
        topics.append(Topic.TASK_APPLIED)
    elif task.state in AT_REST - {State.BLOCKED}:
        topics.append(Topic.TASK_ENDED)
    elif task.state not in WORKING:
        topics.append(Topic.TASK_WAITING)
    for topic in topics:
        data = {
            "task": task.id,
            "project": task.project_id,
            "kind": task.kind,
            "title": task.title,
            "state": task.state,
            "reason": task.reason,
            "commit": task.applied_commit,
            "last_event": task.last_event,
            "url": f"{settings.PUBLIC_URL}/tasks/{task.id}/",
        }
        publish(task.project_id, topic, data)


@receiver(post_save, sender=Verification)
def tell_of_verdict(instance: Verification, created: bool, raw: bool, **_: object) -> None:
    # One that is born with its verdict is a step of a task, which nobody asked for.
    if not (created or raw) and instance.status != Verification.Status.QUEUED:
        data = {
            "verification": instance.id,
            "project": instance.project_id,
            "tree": instance.tree,
            "status": instance.status,
        }
        publish(instance.project_id, Topic.VERIFIED, data)
