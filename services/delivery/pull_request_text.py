"""The text of a pull request: what was asked, what changed, and the proof."""

from collections.abc import Iterable

from django.conf import settings

from core.judge.report.markdown import as_code, fence_for
from core.verdict import Finding
from services.remotes.models import OutgoingChange
from services.tasks.models import Candidate
from services.tasks.review.requirements import standings

MAX_ITEMS = 20
LONGEST_QUOTE = 5000


def of(change: OutgoingChange) -> str:
    task = change.task
    if task is None or change.candidate is None:
        return f"Reverts {as_code(change.reverts)}. A revert is not verified before it is merged."
    candidate = task.candidates.get(number=change.candidate)
    requirements = (f"**{one.status}**: {as_code(one.text)}" for one in standings(task))
    parts = [
        _block(candidate.summary),
        *_proof(candidate),
        _list("Requirements", requirements),
        _acceptance(candidate),
    ]
    if settings.PUBLIC_URL:
        parts.append(f"[The task, with its pictures]({settings.PUBLIC_URL}/tasks/{task.id}/)")
    return "\n\n".join(filter(None, parts))


def _proof(candidate: Candidate) -> list[str]:
    comparison, before, after = (
        candidate.comparison,
        candidate.base_verification,
        candidate.verification,
    )
    if not (comparison and before and after):
        return []
    was = {check.name: check.status for check in before.verdict.checks}
    rows = (f"| {c.name} | {was.get(c.name, '')} | {c.status} |" for c in after.verdict.checks)
    turned = (
        f"{as_code(case.name)} in {as_code(case.file or '')}" for case in comparison.turned_green
    )
    return [
        f"## Verdict: {comparison.status}, {'proven' if comparison.proven else 'not proven'}",
        "\n".join(["| Check | Before | After |", "|---|---|---|", *rows]),
        _list("Red before, green after", turned),
        _list("Errors mended", map(_finding, comparison.mended)),
        _list("New findings", map(_finding, comparison.added)),
        _list("Seems lost", (as_code(found.text) for found in comparison.regressions)),
        _list("Existing tests that it changes", map(as_code, comparison.changed_tests)),
        "The verdict is on this branch's commit, not on its merge with anything later.",
    ]


def _acceptance(candidate: Candidate) -> str:
    approval = candidate.approval
    if approval is None or approval.user is None:
        return "Accepted by the project's policy."
    reason = f" Reason: {as_code(approval.comment)}" if approval.comment else ""
    return f"Accepted by {as_code(approval.user.username)}.{reason}"


def _finding(finding: Finding) -> str:
    return as_code(f"{finding.place}: {finding.message}")


def _list(heading: str, items: Iterable[str]) -> str:
    lines = [f"- {item}" for item in items]
    more = [f"- and {len(lines) - MAX_ITEMS} more"] if len(lines) > MAX_ITEMS else []
    return "\n".join([f"### {heading}", *lines[:MAX_ITEMS], *more]) if lines else ""


def _block(text: str) -> str:
    text = text[:LONGEST_QUOTE]
    return f"{fence_for(text, 3)}text\n{text}\n{fence_for(text, 3)}"
