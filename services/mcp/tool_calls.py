"""Calls of `core.tools` that other agents make at /mcp. A verify worker answers them."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from core.tools import GameTool
from services.accounts.models import User
from services.jobs.models import Queue
from services.jobs.queue import enqueue, withdraw
from services.mcp.models import ToolCall, ToolMemory
from services.projects.access import project_for
from services.projects.models import Role
from workspace import paths
from workspace.errors import BadInput


def submit(user: User, project_id: int, tool: GameTool, files: Mapping[str, str | None]) -> int:
    """The call is on the project's head with `files` laid over it. Nothing is committed."""
    project = project_for(user, project_id, Role.DEVELOPER)
    head, changes = project.tree_at(project.head), {}
    for name, text in files.items():
        if paths.is_protected(head, path := paths.clean_path(name)):
            raise BadInput(f"{path} is protected, and cannot be replaced.")
        changes[path] = None if text is None else text.encode(errors="replace")
    tree, arguments = head.with_files(changes), tool.model_dump(mode="json")
    with transaction.atomic():
        memory, _new = ToolMemory.objects.get_or_create(user=user, project=project)
        call = ToolCall.objects.create(
            memory=memory, tool=tool.name, arguments=arguments, tree=tree.id
        )
        subject = f"tool-call:{call.id}"
        enqueue("run_tool_call", Queue.VERIFY, subject, {"id": call.id}, project_id=project.id)
    return call.id


def answer_to(number: int) -> dict[str, Any] | None:
    return ToolCall.objects.filter(id=number).values_list("answer", flat=True).first()


@transaction.atomic
def forget(number: int) -> None:
    withdraw(f"tool-call:{number}")
    ToolCall.objects.filter(id=number).delete()
