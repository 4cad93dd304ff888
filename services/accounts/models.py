from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from services.fields import TextField


class User(AbstractUser):
    """`is_superuser` marks an administrator, who maintains every project."""

    token: "ApiToken | None" = None
    """The token that this request came with. `services.projects.access` holds the user to it."""


class Scope(models.TextChoices):
    """The most that a token may do. It never does more than its owner could."""

    METRICS = "metrics", _("Metrics: read /metrics and nothing else")
    READ = "read", _("Read: what a viewer may do")
    WRITE = "write", _("Write: what a developer may do")
    MAINTAIN = "maintain", _("Maintain: what a maintainer may do")
    FULL = "full", _("Full: all that you may do, tokens included")


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.FULL)
    project = models.ForeignKey("projects.Project", models.CASCADE, null=True, related_name="+")
    """If set, no other project exists for this token."""
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class SignInLink(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Invitation(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    email = models.EmailField()
    administrator = models.BooleanField(default=False)
    project = models.ForeignKey("projects.Project", models.SET_NULL, null=True, related_name="+")
    role = models.IntegerField()
    """In `project`."""
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="invitations")
    expires_at = models.DateTimeField()


class Attempts(models.Model):
    """Passwords tried lately for one name, from one address, or both."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.IntegerField(default=0)
    expires_at = models.DateTimeField(db_index=True)


class KeyedRequest(models.Model):
    """A request that came with an idempotency key, and its answer once there is one."""

    key = models.CharField(max_length=64, primary_key=True)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(null=True)
    encrypted_answer = TextField(blank=True)
    """An answer may hold a new token, which is otherwise stored only as a hash."""
    expires_at = models.DateTimeField(db_index=True)
