"""Answers a call that a client of /mcp waits for."""

import base64

from django.db import transaction

from core.tools import TOOLS, Context
from services.jobs.queue import Claim
from services.mcp.models import ToolCall
from workers.sandboxes import WarmSandboxes


def answer(claim: Claim, sandboxes: WarmSandboxes) -> None:
    call = claim.row_of(ToolCall)
    tool, memory = TOOLS[call.tool].model_validate(call.arguments), call.memory
    with sandboxes.for_caller(claim, memory.project, f"caller {memory.pk}") as verifier:
        tree = memory.project.repository.tree(call.tree)
        head = memory.project.tree_at(memory.project.head)
        context = Context(verifier, tree, memory.data, base=head)
        text, screenshots = tool.answer(context)
    with transaction.atomic():
        _store(
            claim, text=text, screenshots=[base64.b64encode(png).decode() for png in screenshots]
        )
        memory.save(update_fields=["data"])


def give_up(claim: Claim, cause: str) -> None:
    _store(claim, error=cause)


def _store(claim: Claim, **answer: object) -> None:
    claim.check()
    ToolCall.objects.filter(id=claim.job.arguments["id"]).update(answer=answer)
