from functools import cached_property

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.config import ProjectConfig
from core.verdict import Finding
from services.accounts.models import User
from services.fields import JSONField, TextField
from services.projects.models import Project
from services.tasks.models import Task
from workspace.errors import BadInput
from workspace.messages import restored, wording_of

DEFAULT_SECONDS = 1800


class Routes(models.Model):
    """The project's corpus. Each slice of a hunt starts from it, and leaves a better one."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    corpus = TextField(blank=True)
    slices = models.PositiveIntegerField(default=0)
    """Of all hunts so far, so that no two make the same choices."""


class Schedule(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    next_at = models.DateTimeField()
    """Always at the same hour."""
    seconds = models.PositiveIntegerField(default=DEFAULT_SECONDS)

    @property
    def hour(self) -> int:
        return self.next_at.hour


class Hunt(models.Model):
    class Status(models.TextChoices):
        ACTIVE = "active", _("Hunting")
        DONE = "done", _("Finished")
        STOPPED = "stopped", _("Stopped")
        FAILED = "failed", _("Failed")

    project = models.ForeignKey(Project, models.CASCADE, related_name="hunts")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    """None for a nightly one."""
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    seconds = models.PositiveIntegerField()
    """Of the game's own time, like the next two."""
    kept = models.PositiveIntegerField(default=0)
    """Played in slices that ended. After an interruption it goes on from here."""
    played = models.PositiveIntegerField(default=0)
    coverage = JSONField(default=dict)
    """A `services.bugs.coverage.Coverage`. Only a project's latest is kept."""
    note_data = JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    @property
    def note(self) -> str:
        """Why it failed, or what held it back."""
        return _note_of(self.note_data)


class Bug(models.Model):
    """One cause, however often and on however many revisions play has met it."""

    class Status(models.TextChoices):
        OPEN = "open", _("Open")
        DISMISSED = "dismissed", _("Dismissed")
        CLOSED = "closed", _("Closed")

    project = models.ForeignKey(Project, models.CASCADE, related_name="bugs")
    cause = models.CharField(max_length=64)
    severity = models.CharField(max_length=10)
    data = JSONField()
    """The finding, as it was last seen."""
    first_commit = models.CharField(max_length=40)
    first_seen_at = models.DateTimeField()
    last_commit = models.CharField(max_length=40)
    last_seen_at = models.DateTimeField()
    checked_commit = models.CharField(max_length=40)
    """The last on which it was looked for."""
    closed_at = models.DateTimeField(null=True)
    wants_footage = models.BooleanField(default=False)
    picture = models.CharField(max_length=40, blank=True)
    clip = models.CharField(max_length=40, blank=True)
    wants_origin = models.BooleanField(default=False)
    origin_commit = models.CharField(max_length=40, blank=True)
    """The first revision on which its replay shows it."""
    origin_note_data = JSONField(default=dict)
    task = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="+")
    """The latest that was opened to fix or dismiss it."""
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "cause"], name="one_bug_a_cause")]

    @cached_property
    def finding(self) -> Finding:
        return Finding.model_validate(self.data)

    @property
    def status(self) -> Status:
        """Only playproof.yaml says what is dismissed, so that the command line agrees."""
        if self.closed_at:
            return self.Status.CLOSED
        dismissed = settings_of(self.project).dismisses(self.finding)
        return self.Status.DISMISSED if dismissed else self.Status.OPEN

    @property
    def origin_note(self) -> str:
        return _note_of(self.origin_note_data)


def settings_of(project: Project) -> ProjectConfig:
    """Settings that cannot be read dismiss nothing. The project's verdict says what is wrong."""
    try:
        return ProjectConfig.of(project.tree_at(project.head))
    except BadInput:
        return ProjectConfig()


def note_data(note: str) -> dict[str, object]:
    """With its wording, so that each reader gets their own language."""
    return {"note": note, "wording": wording_of({"note": note})}


def _note_of(data: dict[str, object]) -> str:
    note: str = restored(data).get("note", "")
    return note
