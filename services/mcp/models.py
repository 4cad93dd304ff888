from typing import Any

from django.db import models

from services.accounts.models import User
from services.fields import JSONField, TextField
from services.projects.models import Project


class Server(models.Model):
    """An MCP server whose tools the agent may ask to call. It has a `command` or a `url`."""

    name = models.CharField(max_length=20, unique=True)
    command = JSONField(default=list)
    url = TextField(blank=True)
    encrypted_secrets = TextField(blank=True)
    """A command's environment variables, or an address's headers."""
    secret_names = JSONField(default=list)
    tools = JSONField(default=list)
    """As an administrator last saw them, so a server cannot slip new words into a prompt."""
    shared = models.BooleanField(default=False)
    """Whether maintainers may switch it on. Anyone who imports a game maintains a project."""
    projects: "models.ManyToManyField[Project, Any]" = models.ManyToManyField(
        Project, related_name="mcp_servers"
    )


class ToolMemory(models.Model):
    """The `memory` of a `core.tools.Context`, between one person's calls of /mcp."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    data = JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="one_tool_memory")]


class ToolCall(models.Model):
    """A call that a client of /mcp waits for. It is deleted once answered."""

    memory = models.ForeignKey(ToolMemory, models.CASCADE, related_name="+")
    tool = models.CharField(max_length=40)
    arguments = JSONField()
    tree = models.CharField(max_length=40)
    answer = JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
