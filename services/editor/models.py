from django.db import models

from services.accounts.models import Scope, User
from services.projects.models import Project


class Pairing(models.Model):
    """An editor's request for a token. It is confirmed once it has a `user`."""

    code = models.CharField(max_length=8, unique=True)
    """What the person carries from the editor to the portal."""
    digest = models.CharField(max_length=64, unique=True)
    """Of the secret that only the editor has, and collects the token with."""
    name = models.CharField(max_length=100)
    address = models.CharField(max_length=64)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.WRITE)
    expires_at = models.DateTimeField(db_index=True)

    @property
    def shown_code(self) -> str:
        return f"{self.code[:4]}-{self.code[4:]}"
