import secrets

from django.db import models
from django.utils.translation import gettext_lazy as _

from services.accounts.models import User
from services.fields import JSONField, TextField
from services.projects.models import Project
from services.tasks.models import Kind, Task
from workspace.git.tree import Tree


def new_label() -> str:
    return secrets.token_hex(16)


class Build(models.Model):
    """The built game of one tree, or the promise of it. Its files are an artifact."""

    ARTIFACT = "bundle"

    class Status(models.TextChoices):
        BUILDING = "building", _("Building")
        READY = "ready", _("Ready")
        FAILED = "failed", _("Not built")

    project = models.ForeignKey(Project, models.CASCADE, related_name="builds")
    tree = models.CharField(max_length=40)
    target = models.CharField(max_length=20, blank=True)
    """One of the engine's `targets`, if it has several."""
    status = models.CharField(max_length=10, choices=Status, default=Status.BUILDING)
    error = TextField(blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "tree", "target"], name="one_build")
        ]

    @property
    def artifact(self) -> str:
        return f"{self.ARTIFACT} {self.target}".strip()


class Preview(models.Model):
    """An origin at which a game is played. It follows the head, or a task, unless it is pinned."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="previews")
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="previews")
    pin = models.CharField(max_length=40, blank=True)
    """A commit or, with a task, a candidate's number."""
    target = models.CharField(max_length=20, blank=True)
    """The build that it shows. With none, an engine that streams its games needs no build."""
    recording = models.BooleanField(default=False)
    """Recording clears the game's storage, so it has an origin of its own."""
    label = models.CharField(max_length=32, unique=True, default=new_label)
    files = models.CharField(max_length=40, blank=True)
    """The last build that was ready, which is served while the next is made."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "pin", "target"], name="one_task_preview"),
            models.UniqueConstraint(
                fields=["project", "pin", "recording", "target"],
                condition=models.Q(task=None),
                name="one_revision_preview",
            ),
        ]

    @property
    def is_streamed(self) -> bool:
        return self.project.game_engine.streams and not self.target

    @property
    def is_site(self) -> bool:
        engine = self.project.game_engine
        return engine.targets[self.target].is_site if self.target else engine.previewable

    @property
    def target_title(self) -> str:
        return self.project.game_engine.targets[self.target].title

    @property
    def is_playable(self) -> bool:
        return self.is_streamed or self.is_site

    @property
    def commit(self) -> str:
        return self.pin or self.project.head

    @property
    def source(self) -> Tree | None:
        """None for a task that has no candidate."""
        if not self.task:
            return self.project.tree_at(self.commit)
        if self.task.kind == Kind.CREATE and not self.pin:
            # A game in the making is shown as it last stood at the gate, or else as its starter.
            report = self.task.gate if self.task.tree != self.task.base_tree.id else None
            return self.project.repository.tree(report["tree"]) if report else self.task.base_tree
        candidates = self.task.candidates
        candidate = (candidates.filter(number=self.pin) if self.pin else candidates).last()
        return self.project.repository.tree(candidate.tree) if candidate else None


class Share(models.Model):
    """A link that opens one preview for anybody. Only its hash is stored."""

    preview = models.ForeignKey(Preview, models.CASCADE, related_name="shares")
    creator = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100, blank=True)
    """Who or what it is for."""
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()


class Report(models.Model):
    """What a player saw go wrong. It waits for a developer until it has a task."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    """None for a guest."""
    share = models.ForeignKey(Share, models.SET_NULL, null=True, related_name="+")
    link_name = models.CharField(max_length=100, blank=True)
    about = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="+")
    """The task whose candidate was played."""
    tree = models.CharField(max_length=40)
    text = TextField()
    picture = models.CharField(max_length=40, blank=True)
    marks = JSONField(default=list)
    route = JSONField(null=True)
    """A `reports.Route`. None if the play could not be recorded."""
    replayed = JSONField(null=True)
    """A `reports.Replayed`, once a worker has played the route."""
    task = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
