import time

from django.db import models
from django.utils import timezone

from services.fields import JSONField


class Queue(models.TextChoices):
    AGENT = "agent"
    VERIFY = "verify"
    PLAY = "play"


def last_position() -> int:
    return time.time_ns() // 1000


class Job(models.Model):
    """Work that is owed. The row is deleted when it is done, or no longer wanted."""

    name = models.CharField(max_length=40)
    queue = models.CharField(max_length=10, choices=Queue)
    subject = models.CharField(max_length=80, unique=True)
    """What it works on, such as `task:7`. A subject has one job at a time."""
    arguments = JSONField(default=dict)
    project = models.ForeignKey("projects.Project", models.CASCADE, null=True, related_name="jobs")
    priority = models.IntegerField(default=0)
    position = models.BigIntegerField(default=last_position)
    """A project's jobs run by falling priority, then by rising position."""
    in_line = models.BooleanField(default=False)
    """It moves the project's head, which one subject at a time may set out to do."""
    heads_line = models.BooleanField(default=False)
    reserved_for = models.CharField(max_length=200, blank=True)
    """The worker that holds a warm sandbox for it. Others take it only if that one is gone."""
    run_after = models.DateTimeField(default=timezone.now)

    worker = models.CharField(max_length=200, blank=True)
    """Empty while the job waits."""
    attempt = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    """Attempts that have failed or died since the job last made progress."""
    heartbeat_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["worker", "queue", "project", "-priority", "position"]),
            models.Index(fields=["project"], condition=models.Q(heads_line=True), name="line_head"),
        ]


class Quota(models.Model):
    """A project's share of the workers. Its row is locked while one of its jobs is claimed."""

    project = models.OneToOneField("projects.Project", models.CASCADE, primary_key=True)
    most_jobs = models.PositiveIntegerField(null=True)
    served = JSONField(default=dict)
    """For each queue, when it last started one of the project's jobs."""


class Worker(models.Model):
    name = models.CharField(max_length=200, primary_key=True)
    seen_at = models.DateTimeField()
