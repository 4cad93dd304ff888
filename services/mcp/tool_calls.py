"""Playtests and look-ups that other agents ask for. A verify worker answers them."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from services.accounts.models import User
from services.jobs.models import Queue
from services.jobs.queue import enqueue, withdraw
from services.mcp.models import ToolCall
from services.projects.access import project_for
from services.projects.models import Role
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree


def head_with(user: User, project_id: int, files: Mapping[str, str | None]) -> Tree:
    """The project as it would be with these files. Nothing is committed."""
    project = project_for(user, project_id, Role.DEVELOPER)
    head, changes = project.tree_at(project.head), {}
    for name, text in files.items():
        if paths.is_protected(head, path := paths.clean_path(name)):
            raise BadInput(f"{path} is protected, and cannot be replaced.")
        changes[path] = None if text is None else text.encode(errors="replace")
    return head.with_files(changes)


@transaction.atomic
def submit(user: User, project_id: int, kind: str, tree: Tree, question: str) -> int:
    project = project_for(user, project_id, Role.DEVELOPER)
    number = ToolCall.objects.create(project=project, kind=kind, tree=tree.id, question=question).id
    arguments = {"id": number}
    enqueue("run_tool_call", Queue.VERIFY, f"tool-call:{number}", arguments, project_id=project.id)
    return number


def answer_to(number: int) -> dict[str, Any] | None:
    return ToolCall.objects.filter(id=number).values_list("answer", flat=True).first()


@transaction.atomic
def forget(number: int) -> None:
    withdraw(f"tool-call:{number}")
    ToolCall.objects.filter(id=number).delete()
