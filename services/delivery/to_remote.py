"""Sending an accepted change or a revert to the remote, as a push or a pull request."""

from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet

from services.accounts.models import User
from services.audit import log as audit
from services.delivery import pull_request_text
from services.delivery.remote_fetch import fetch, turn_at_remote
from services.delivery.remote_outcomes import Status, mark, note_pull_request
from services.errors import NotFound, OutOfDate
from services.jobs.models import Queue
from services.jobs.queue import Claim, NotYet, enqueue, withdraw
from services.projects import history
from services.projects.access import project_for
from services.projects.models import Role
from services.remotes.models import UNDER_WAY, Delivery, OutgoingChange, Remote
from services.remotes.tracked_branch import fetch_subject, remote_for, remote_of
from services.tasks.lifecycle import block, claimed, claimed_with_project, locked
from services.tasks.models import Task
from services.tasks.rebase import is_deliverable
from services.tasks.states import State
from workspace.errors import BadInput, Unavailable
from workspace.git.github import GitHub
from workspace.git.remote import NO_COMMIT, Rejected, push
from workspace.git.tree import Tree
from workspace.messages import say


def deliver(claim: Claim, task: Task, identity: tuple[str, str]) -> None:
    with turn_at_remote(task.project) as remote:
        # If an earlier attempt got through, this settles the task, and the claim ends.
        fetch(remote)
        with claimed_with_project(claim) as task:
            candidate = task.candidates.latest("number")
            change = task.outgoing_changes.filter(
                status__in=UNDER_WAY, candidate=candidate.number
            ).last()
            if change is None and not is_deliverable(task, identity):
                return
        if change is None:
            change = OutgoingChange(
                project=task.project,
                task=task,
                candidate=candidate.number,
                author=task.author,
                title=task.title,
            )
            _pack(remote, change, *candidate.trees, candidate.commit_message, f"task-{task.id}")
            with claimed(claim):
                _store(remote, change)
        _send(remote, change)


def revert(user: User, project_id: int, revision: str) -> OutgoingChange | None:
    """At once, or for a project with a remote, by way of that."""
    project_for(user, project_id, Role.MAINTAINER)
    with history.locked_project(project_id) as project:
        if not remote_of(project_id):
            history.revert(user, project_id, revision)
            return None
        undoing = history.undoing(project, revision)
        change, is_new = project.outgoing_changes.get_or_create(
            reverts=undoing.commit,
            status__in=UNDER_WAY,
            defaults={"author": user, "title": undoing.message.partition("\n")[0]},
        )
        if is_new:
            audit.record(user, "revert.requested", change.title, project, undone=undoing.commit)
            subject, arguments = f"revert:{change.id}", {"id": change.id}
            enqueue(
                "send_revert", Queue.AGENT, subject, arguments, project_id=project_id, line="join"
            )
        return change


def send_revert(claim: Claim) -> None:
    with turn_at_remote(claim.row_of(OutgoingChange, status=Status.SENDING).project) as remote:
        fetch(remote)
        change, project = claim.row_of(OutgoingChange, status=Status.SENDING), remote.project
        if not change.commit:
            undoing = history.undoing(project, change.reverts)
            head = project.tree_at(project.head)
            _pack(remote, change, head, undoing.tree, undoing.message, f"revert-{change.id}")
            _store(remote, change)
        _send(remote, change)


def give_up_revert(claim: Claim, cause: str) -> None:
    """One that was pushed may yet have arrived, which the next fetch brings in like any commit."""
    with suppress(NotFound):
        mark(claim.row_of(OutgoingChange, status=Status.SENDING), Status.FAILED, problem=cause)


def stop_tracking(user: User, project_id: int) -> None:
    """Forgets the token too. The project keeps its revisions, and GitHub its open requests."""
    remote = remote_for(user, project_id, Role.MAINTAINER)
    with history.locked_project(project_id) as project:
        _abandon(project.outgoing_changes.filter(status__in=UNDER_WAY))
        audit.record(user, "remote.removed", remote.url, project)
        Remote.objects.filter(project=project).delete()
        withdraw(fetch_subject(project_id))


def _abandon(changes: QuerySet[OutgoingChange]) -> None:
    def block_tasks() -> None:
        for task_id in task_ids:
            with locked(task_id) as task:
                if task.state == State.AWAITING_MERGE:
                    block(task, reason, resume_at=State.LANDING)

    reason = say("branch-untracked", "The branch that it was sent to is no longer tracked.")
    task_ids = list(changes.exclude(task=None).values_list("task", flat=True))
    changes.update(status=OutgoingChange.Status.FAILED, problem=reason)
    transaction.on_commit(block_tasks)  # A task's lock is never taken after its project's.


def _pack(
    remote: Remote, change: OutgoingChange, before: Tree, after: Tree, message: str, name: str
) -> None:
    if remote.delivery == Delivery.PULL_REQUEST:
        # Two installs may share a repository, and number their tasks alike.
        change.branch = f"playproof/{name}-{after.id[:8]}"
        if earlier := remote.project.outgoing_changes.filter(
            branch__startswith=change.branch
        ).count():
            change.branch += f"-{earlier + 1}"
    change.onto = remote.commit
    change.commit = remote.border.prepare(
        before,
        after,
        onto=remote.commit,
        branch=change.branch or remote.branch,
        message=message,
        author=change.author.username,
    )
    remote.project.flush(change.commit, known=remote.commit)


def _store(remote: Remote, change: OutgoingChange) -> None:
    with history.locked_project(remote.project_id):
        now = remote_of(remote.project_id)
        if now is None or (now.url, now.branch) != (remote.url, remote.branch):
            raise OutOfDate(
                say("remote-changed", "The project's remote was changed while this was being sent.")
            )
        change.save()


def _send(remote: Remote, change: OutgoingChange) -> None:
    try:
        if change.branch:
            _propose(remote, change)
        else:
            _push(remote, change)
    except BadInput as error:
        mark(change, Status.FAILED, problem=str(error))
        raise


def _push(remote: Remote, change: OutgoingChange) -> None:
    refusal = None
    try:
        push(remote.project.repository, remote.access, change.commit, remote.branch, change.onto)
    except Rejected as error:
        refusal = error
    try:
        fetch(remote)
    except BadInput as error:
        # The push may well have arrived, so the change has to stay under way.
        raise Unavailable(str(error)) from None
    if refusal and remote.commit == change.onto:
        raise refusal
    if not remote.project.repository.reaches(remote.commit, change.commit):
        raise NotYet(0)  # Someone else was first. Starting over rebases the change.


def _propose(remote: Remote, change: OutgoingChange) -> None:
    """The fetch before this found no pull request for the branch."""
    access = remote.access
    push(remote.project.repository, access, change.commit, change.branch, NO_COMMIT)
    body = pull_request_text.of(change)
    request = GitHub(access).open(change.branch, remote.branch, change.title, body)
    note_pull_request(change, request)
