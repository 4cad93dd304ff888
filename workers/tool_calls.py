"""Answers a playtest or a look-up that a client of /mcp waits for."""

import base64

from core.judge.tryout import Seen, playtest_from, tried
from services.jobs.queue import Claim
from services.mcp.models import ToolCall
from workers.sandboxes import WarmSandboxes


def answer(claim: Claim, sandboxes: WarmSandboxes) -> None:
    call = claim.row_of(ToolCall)
    tree, question = call.project.repository.tree(call.tree), call.question
    with sandboxes.single_use(claim, call.project) as verifier:
        if call.kind == ToolCall.Kind.PLAYTEST:
            seen = tried(verifier, tree, playtest_from(question, tree))
        else:
            text = verifier.use(tree, lambda session, shown: session.look_up(shown, question))
            seen = Seen(text, [])
    screenshots = [base64.b64encode(png).decode() for png in seen.screenshots]
    _store(claim, text=seen.text, screenshots=screenshots)


def give_up(claim: Claim, cause: str) -> None:
    _store(claim, error=cause)


def _store(claim: Claim, **answer: object) -> None:
    claim.check()
    ToolCall.objects.filter(id=claim.job.arguments["id"]).update(answer=answer)
