import uuid
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.engines import ENGINES, Engine
from core.verdict import Verdict
from services.accounts.models import User
from services.fields import JSONField, TextField
from workspace.git import durability
from workspace.git.repository import Repository
from workspace.git.tree import Tree

IN_USE = "in-use"
"""A file in the folder of a project that exists. Housekeeping removes other folders."""


class Role(models.IntegerChoices):
    VIEWER = 1, _("Viewer")
    DEVELOPER = 2, _("Developer")
    MAINTAINER = 3, _("Maintainer")


class Project(models.Model):
    name = models.CharField(max_length=100)
    engine = models.CharField(max_length=20)
    root = TextField(blank=True)
    """The game's folder in the repository. Tasks see this folder and nothing else."""
    head = models.CharField(max_length=40)
    """Kept here, not in a git ref, so that it moves in one transaction with the task."""
    storage = models.UUIDField(default=uuid.uuid4, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    approver_role = models.IntegerField(choices=Role.choices[1:], default=Role.DEVELOPER)
    allow_self_approval = models.BooleanField(default=True)
    allow_auto_approval = models.BooleanField(default=True)
    allow_auto_commands = models.BooleanField(default=False)
    """Whether a task with auto approval may run commands in its sandbox without asking."""

    @property
    def folder(self) -> Path:
        return settings.HOME / "projects" / self.storage.hex

    @cached_property
    def repository(self) -> Repository:
        return Repository.open(self.folder / "repository")

    @property
    def game_engine(self) -> Engine:
        return ENGINES[self.engine]

    def tree_at(self, commit: str) -> Tree:
        return self.repository.tree_at(commit, self.root)

    def flush(self, object_id: str, known: str | None = None) -> None:
        """Call it before a row names the object, or a power cut could leave the row without it."""
        durability.flush(self.repository.git, object_id, known)

    def store(self, content: bytes) -> str:
        """The id of a blob that a row may name."""
        self.flush(blob := str(self.repository.git.create_blob(content)))
        return blob


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.IntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="one_role_each")]


class FollowedFolder(models.Model):
    """The person's folder that a project came from, and whose snapshots move its head."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="followed_folder")
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    key = models.CharField(max_length=64)
    """The SHA-256 of its path, which tells it from the owner's other copies of the game."""
    tree = models.CharField(max_length=40)
    """What it last sent."""
    head = models.CharField(max_length=40)
    """The project's head just after that."""
    carried = JSONField(default=list)
    """The earlier revisions that `head` holds and the folder lacks, oldest first."""


class Verification(models.Model):
    """The verdict on one tree, or the promise of one."""

    class Status(models.TextChoices):
        QUEUED = "queued", _("Checking")
        PASSED = "passed", _("Passed")
        FAILED = "failed", _("Failed")
        UNVERIFIED = "unverified", _("Unverified")

    project = models.ForeignKey(Project, models.CASCADE, related_name="verifications")
    tree = models.CharField(max_length=40)
    only = models.CharField(max_length=100, blank=True)
    """The checks asked for, with spaces between, if not all. Such a verdict stands for no other."""
    frame_rates = models.BooleanField(default=False)
    """Whether the game is also compared at 30, 60 and 120 FPS."""
    verifier = models.CharField(max_length=200, blank=True)
    toolchain = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    data = JSONField(null=True)
    error = TextField(blank=True)
    """Why there is no verdict at all."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project", "tree"])]

    @property
    def verdict(self) -> Verdict:
        return Verdict.model_validate(self.data)


class Artifact(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="artifacts")
    tree = models.CharField(max_length=40)
    """What it was made from."""
    kind = models.CharField(max_length=40)
    files = models.CharField(max_length=40)
    """The git tree that holds it."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "tree", "kind"], name="one_artifact")
        ]
