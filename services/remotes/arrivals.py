"""What became of each change that was sent: the remote is asked, and the task follows."""

from django.db import transaction

from services import live
from services.audit import log as audit
from services.remotes.models import UNDER_WAY, Remote, Shipment
from services.remotes.tracking import queue_fetch
from services.tasks.events import record
from services.tasks.lifecycle import locked, move
from services.tasks.states import PAUSED, State
from workspace.git.github import GitHub, PullRequest

Status = Shipment.Status


def settle(remote: Remote) -> None:
    """The project has just been fetched."""
    sent = remote.project.shipments.filter(status__in=UNDER_WAY).exclude(commit="")
    for shipment in sent.select_related("task", "author").order_by("id"):
        if remote.project.repository.reaches(remote.commit, shipment.commit):
            _arrive(remote, shipment, shipment.commit)
        elif shipment.branch:
            _follow_pull_request(remote, shipment)
        elif shipment.onto != remote.commit and shipment.reverts:
            mark(shipment, Status.SENDING, commit="")  # Its job makes it again, on the new tip.
        elif shipment.onto != remote.commit:
            shipment.delete()  # It can no longer arrive, and its task is rebased.
        elif not is_wanted(shipment):
            mark(shipment, Status.CLOSED)


def is_wanted(shipment: Shipment) -> bool:
    if shipment.reverts:
        return True
    task = shipment.task
    if task is None or (latest := task.candidate) is None or latest.number != shipment.candidate:
        return False
    state = task.resume_state if task.state in PAUSED else task.state
    return state in (State.LANDING, State.AWAITING_MERGE)


def mark(shipment: Shipment, status: str, **fields: object) -> None:
    vars(shipment).update(fields, status=status)
    shipment.save(update_fields=["status", *fields])
    live.announce(f"project.{shipment.project_id}")


def _follow_pull_request(remote: Remote, shipment: Shipment) -> None:
    github = GitHub(remote.access)
    request = github.get(shipment.number) if shipment.number else github.find(shipment.branch)
    if request and request.state == "open" and not is_wanted(shipment):
        request = github.close(request.number)
    if request is None:
        if not is_wanted(shipment):
            mark(shipment, Status.CLOSED)
    elif not request.merged_at:
        note_pull_request(shipment, request)
    # One that was merged after our fetch is found by the next.
    elif remote.project.repository.reaches(remote.commit, request.merge_commit_sha or ""):
        mark(shipment, shipment.status, number=request.number, url=request.html_url)
        _arrive(remote, shipment, str(request.merge_commit_sha))
    elif not is_wanted(shipment):
        mark(shipment, Status.CLOSED)  # It was merged into some other branch.


@transaction.atomic
def note_pull_request(shipment: Shipment, request: PullRequest) -> None:
    """Of one that is open, or was closed without being merged."""
    status = Status.OPEN if request.state == "open" else Status.CLOSED
    if status == shipment.status:
        return
    if shipment.task_id:
        with locked(shipment.task_id) as task:
            shipment.task = task
            if status == Status.OPEN and is_wanted(shipment):
                record(task, "notice", text=f"Opened pull request #{request.number}.")
                move(task, State.AWAITING_MERGE)
            elif is_wanted(shipment):
                reason = f"Pull request #{request.number} was closed without being merged."
                move(task, State.DISCARDED, reason)
    mark(shipment, status, number=request.number, url=request.html_url)
    if status == Status.OPEN:
        queue_fetch(shipment.project_id)


@transaction.atomic
def _arrive(remote: Remote, shipment: Shipment, commit: str) -> None:
    """The branch is the truth, so a task that was stopped too late is applied all the same."""
    project = remote.project
    revision = remote.border.revision_of(commit, project.head)
    if shipment.task_id:
        with locked(shipment.task_id) as task:
            if task.state != State.APPLIED:
                task.applied_commit = revision
                record(task, "notice", text=f"It is commit {commit[:8]} of {remote.branch}.")
                move(task, State.APPLIED)
    elif shipment.reverts:
        details: dict = {"undone": shipment.reverts, "commit": revision}
        audit.record(shipment.author, "project.reverted", shipment.title, project, **details)
    mark(shipment, Status.ARRIVED, commit=commit)
