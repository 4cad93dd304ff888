"""Learns of open pull requests from GitHub, and gives each its commit status and its comment."""

from dataclasses import replace

from django.conf import settings

from core.judge.report.markdown import as_code, as_markdown
from services.remotes.models import Judging, PullCheck, Remote
from services.remotes.pull_checks import follow
from services.secrets import digest
from workspace.errors import BadInput
from workspace.git.github import GitHub, State

Status = PullCheck.Status
STATES: dict[str, tuple[State, str]] = {
    Status.HELD: ("pending", "It is from a fork, and waits for a developer's click in Playproof"),
    Status.QUEUED: ("pending", "The game is being played"),
    Status.PASSED: ("success", "Passed"),
    Status.FAILED: ("failure", "Failed"),
    Status.UNVERIFIED: ("error", "Unverified"),
}


def keep_up(remote: Remote) -> None:
    """Safe to cut off anywhere and run again."""
    if remote.judging == Judging.NONE:
        return
    github, refusals = GitHub(remote.access), []
    follow(remote, github.open_against(remote.branch))
    for check in remote.pull_checks.filter(closed_at=None):
        try:
            _post(github, check)
        except BadInput as error:  # One locked conversation must not hold up the others.
            refusals.append(f"#{check.number}: {error}")
    if refusals:
        raise BadInput(refusals[0])


def _post(github: GitHub, check: PullCheck) -> None:
    row, report = PullCheck.objects.filter(id=check.id), check.report
    link = settings.PUBLIC_URL and f"{settings.PUBLIC_URL}/pull-checks/{check.id}/"
    state, description = STATES[check.status]
    status = (
        check.commit,
        state,
        f"{description}: {report.summary}" if report else description,
        link,
    )
    if (posted := digest(repr(status))) != check.posted_status:
        github.set_status(*status)
        row.update(posted_status=posted)
    if state == "pending" and not check.posted_comment:
        return
    if report:
        # A fork's game could quote a private submodule or package to whoever opened the request.
        text = as_markdown(replace(report, sections=[]) if check.is_fork else report)
    else:
        text = f"## Playproof\n\n{description}.\n"
    notes = [
        check.problem and as_code(check.problem),
        f"For {check.commit}, merged into its base.",
        check.waived_by and f"{as_code(check.waived_by)} waived its changes to tests and settings.",
        link and f"[Review it in Playproof]({link})",
    ]
    text += "\n" + " ".join(filter(None, notes))
    if (posted := digest(text)) != check.posted_comment:
        github.set_comment(check.number, _marker(check), text)
        row.update(posted_comment=posted)


def _marker(check: PullCheck) -> str:
    """Nobody can know it before the first comment, and each game of a repository has its own."""
    secret = f"{check.remote.project.storage} {check.number}"
    return f"<!-- playproof {digest(secret)[:16]} -->"
