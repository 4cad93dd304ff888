"""Answers a playtest or a look-up that a client of /mcp waits for."""

import base64

from core.judge.tryout import Seen, playtest_from, tried
from services.jobs.queue import Claim
from services.mcp.models import Inquiry
from workers.sandboxes import WarmSandboxes


def answer(claim: Claim, sandboxes: WarmSandboxes) -> None:
    inquiry = claim.row_of(Inquiry)
    tree, question = inquiry.project.repository.tree(inquiry.tree), inquiry.question
    with sandboxes.single_use(claim, inquiry.project) as verifier:
        if inquiry.kind == Inquiry.Kind.PLAYTEST:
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
    Inquiry.objects.filter(id=claim.job.arguments["id"]).update(answer=answer)
