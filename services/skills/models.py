from django.db import models

from services.accounts.models import User
from services.fields import JSONField, TextField
from services.projects.models import Project


class Placed(models.Model):
    """Belongs to one person, or to one project."""

    owner = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=64)

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["owner", "name"], name="one_%(class)s_of_a_person"),
            models.UniqueConstraint(fields=["project", "name"], name="one_%(class)s_of_a_project"),
        ]


class StoredSkill(Placed):
    text = TextField()
    """The whole SKILL.md."""
    files = JSONField(default=dict)


class SwitchedOff(Placed):
    """Kept by name, because built-in skills and those among a game's files have no row."""


class Instructions(models.Model):
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.CharField(max_length=20)
    text = TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "role"], name="one_for_a_role")]
