"""What became of each change that was sent: the remote is asked, and the task follows."""

from django.db import transaction

from services import live
from services.audit import log as audit
from services.remotes.models import UNDER_WAY, OutgoingChange, Remote
from services.remotes.tracked_branch import queue_fetch
from services.tasks.events import record
from services.tasks.lifecycle import locked, move
from services.tasks.states import PAUSED, State
from workspace.git.github import GitHub, PullRequest
from workspace.messages import say

Status = OutgoingChange.Status


def settle(remote: Remote) -> None:
    """The project has just been fetched."""
    sent = remote.project.outgoing_changes.filter(status__in=UNDER_WAY).exclude(commit="")
    for change in sent.select_related("task", "author").order_by("id"):
        if remote.project.repository.reaches(remote.commit, change.commit):
            _arrive(remote, change, change.commit)
        elif change.branch:
            _follow_pull_request(remote, change)
        elif change.onto != remote.commit and change.reverts:
            mark(change, Status.SENDING, commit="")  # Its job makes it again, on the new tip.
        elif change.onto != remote.commit:
            change.delete()  # It can no longer arrive, and its task is rebased.
        elif not is_wanted(change):
            mark(change, Status.CLOSED)


def is_wanted(change: OutgoingChange) -> bool:
    if change.reverts:
        return True
    task = change.task
    if task is None or (latest := task.candidate) is None or latest.number != change.candidate:
        return False
    state = task.resume_state if task.state in PAUSED else task.state
    return state in (State.LANDING, State.AWAITING_MERGE)


def mark(change: OutgoingChange, status: str, **fields: object) -> None:
    vars(change).update(fields, status=status)
    change.save(update_fields=["status", *fields])
    live.announce(f"project.{change.project_id}")


def _follow_pull_request(remote: Remote, change: OutgoingChange) -> None:
    github = GitHub(remote.access)
    request = github.get(change.number) if change.number else github.find(change.branch)
    if request and request.state == "open" and not is_wanted(change):
        request = github.close(request.number)
    if request is None:
        if not is_wanted(change):
            mark(change, Status.CLOSED)
    elif not request.merged_at:
        note_pull_request(change, request)
    # One that was merged after our fetch is found by the next.
    elif remote.project.repository.reaches(remote.commit, request.merge_commit_sha or ""):
        mark(change, change.status, number=request.number, url=request.html_url)
        _arrive(remote, change, str(request.merge_commit_sha))
    elif not is_wanted(change):
        mark(change, Status.CLOSED)  # It was merged into some other branch.


@transaction.atomic
def note_pull_request(change: OutgoingChange, request: PullRequest) -> None:
    """Of one that is open, or was closed without being merged."""
    status = Status.OPEN if request.state == "open" else Status.CLOSED
    if status == change.status:
        return
    if change.task_id:
        with locked(change.task_id) as task:
            change.task = task
            if status == Status.OPEN and is_wanted(change):
                text = say(
                    "pull-request-opened", "Opened pull request #{number}.", number=request.number
                )
                record(task, "notice", text=text)
                move(task, State.AWAITING_MERGE)
            elif is_wanted(change):
                reason = say(
                    "pull-request-closed",
                    "Pull request #{number} was closed without being merged.",
                    number=request.number,
                )
                move(task, State.DISCARDED, reason)
    mark(change, status, number=request.number, url=request.html_url)
    if status == Status.OPEN:
        queue_fetch(change.project_id)


@transaction.atomic
def _arrive(remote: Remote, change: OutgoingChange, commit: str) -> None:
    """The branch is the truth, so a task that was stopped too late is applied all the same."""
    project = remote.project
    revision = remote.border.revision_of(commit, project.head)
    if change.task_id:
        with locked(change.task_id) as task:
            if task.state != State.APPLIED:
                task.applied_commit = revision
                text = say(
                    "committed",
                    "It is commit {commit} of {branch}.",
                    commit=commit[:8],
                    branch=remote.branch,
                )
                record(task, "notice", text=text)
                move(task, State.APPLIED)
    elif change.reverts:
        details: dict = {"undone": change.reverts, "commit": revision}
        audit.record(change.author, "project.reverted", change.title, project, **details)
    mark(change, Status.ARRIVED, commit=commit)
