import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from services.fields import JSONField, TextField
from services.projects.models import Project


class Topic(models.TextChoices):
    TASK_CREATED = "task.created", _("A task is created")
    TASK_WAITING = "task.waiting", _("A task needs a person")
    TASK_APPLIED = "task.applied", _("A change is applied")
    TASK_ENDED = "task.ended", _("A task is answered, stopped, discarded or rejected")
    VERIFIED = "verification.finished", _("A revision or a folder has its verdict")
    BUG_FOUND = "bug.found", _("A hunt finds a new bug, or one that had been closed")
    BUG_CLOSED = "bug.closed", _("A bug is gone")


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    host = TextField()
    """All of the URL that is shown again: chat services put a key in the rest."""
    encrypted_url = TextField()
    encrypted_secret = TextField()
    topics = JSONField()
    allow_local = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)


class Delivery(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", _("Pending")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Failed")

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    message_id = models.UUIDField(default=uuid.uuid4)
    topic = models.CharField(max_length=40)
    payload = JSONField()
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    attempts = models.PositiveIntegerField(default=0)
    result = TextField(blank=True)
    """What came of the last attempt."""
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
