from django.db import models

from services.fields import JSONField, TextField


class Entry(models.Model):
    """It holds names and plain numbers, not references, so that it outlives what it tells of."""

    action = models.CharField(max_length=40)
    actor = TextField(blank=True)
    """Empty when the project's policy or Playproof itself acted."""
    token = TextField(blank=True)
    project_id = models.BigIntegerField(null=True)
    project_name = TextField(blank=True)
    task_id = models.BigIntegerField(null=True)
    target = TextField()
    details = JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project_id", "-id"])]
