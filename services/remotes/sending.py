"""Sending an accepted change or a revert to the remote, as a push or a pull request."""

from contextlib import suppress

from services.accounts.models import User
from services.audit import log as audit
from services.errors import NotFound, OutOfDate
from services.jobs.models import Queue
from services.jobs.queue import Claim, NotYet, enqueue
from services.projects import history
from services.projects.access import project_for
from services.projects.models import Role
from services.remotes import descriptions
from services.remotes.arrivals import Status, mark, note_pull_request
from services.remotes.fetching import fetch, turn_at_remote
from services.remotes.models import UNDER_WAY, Delivery, Remote, Shipment
from services.remotes.tracking import remote_of
from services.tasks import landing
from services.tasks.lifecycle import claimed
from services.tasks.models import Task
from workspace.errors import BadInput, Unavailable
from workspace.git.github import GitHub
from workspace.git.remote import NO_COMMIT, Rejected, push
from workspace.git.tree import Tree


def land(claim: Claim, task: Task, identity: tuple[str, str]) -> None:
    if task.folder_commit or not remote_of(task.project_id):
        with claimed(claim) as task:
            if not landing.land(task, identity):
                return
    with turn_at_remote(task.project) as remote:
        # If an earlier attempt got through, this settles the task, and the claim ends.
        fetch(remote)
        with claimed(claim) as task:
            candidate = task.candidates.latest("number")
            shipment = task.shipments.filter(
                status__in=UNDER_WAY, candidate=candidate.number
            ).last()
            if shipment is None and not landing.land(task, identity):
                return
        if shipment is None:
            shipment = Shipment(
                project=task.project,
                task=task,
                candidate=candidate.number,
                author=task.author,
                title=task.title,
            )
            message = landing.commit_message(task, candidate)
            _pack(remote, shipment, *candidate.trees, message, f"task-{task.id}")
            with claimed(claim):
                _store(remote, shipment)
        _send(remote, shipment)


def revert(user: User, project_id: int, revision: str) -> Shipment | None:
    """At once, or for a project with a remote, by way of that."""
    project_for(user, project_id, Role.MAINTAINER)
    with history.locked_project(project_id) as project:
        if not remote_of(project_id):
            history.revert(user, project_id, revision)
            return None
        undoing = history.undoing(project, revision)
        shipment, is_new = project.shipments.get_or_create(
            reverts=undoing.commit,
            status__in=UNDER_WAY,
            defaults={"author": user, "title": undoing.message.partition("\n")[0]},
        )
        if is_new:
            audit.record(user, "revert.requested", shipment.title, project, undone=undoing.commit)
            subject, arguments = f"revert:{shipment.id}", {"id": shipment.id}
            enqueue(
                "send_revert", Queue.AGENT, subject, arguments, project_id=project_id, line="join"
            )
        return shipment


def send_revert(claim: Claim) -> None:
    with turn_at_remote(claim.row_of(Shipment, status=Status.SENDING).project) as remote:
        fetch(remote)
        shipment, project = claim.row_of(Shipment, status=Status.SENDING), remote.project
        if not shipment.commit:
            undoing = history.undoing(project, shipment.reverts)
            head = project.tree_at(project.head)
            _pack(remote, shipment, head, undoing.tree, undoing.message, f"revert-{shipment.id}")
            _store(remote, shipment)
        _send(remote, shipment)


def give_up_revert(claim: Claim, cause: str) -> None:
    """One that was pushed may yet have arrived, which the next fetch brings in like any commit."""
    with suppress(NotFound):
        mark(claim.row_of(Shipment, status=Status.SENDING), Status.FAILED, problem=cause)


def _pack(
    remote: Remote, shipment: Shipment, before: Tree, after: Tree, message: str, name: str
) -> None:
    if remote.delivery == Delivery.PULL_REQUEST:
        # Two installs may share a repository, and number their tasks alike.
        shipment.branch = f"playproof/{name}-{after.id[:8]}"
        if earlier := remote.project.shipments.filter(branch__startswith=shipment.branch).count():
            shipment.branch += f"-{earlier + 1}"
    shipment.onto = remote.commit
    shipment.commit = remote.border.prepare(
        before,
        after,
        onto=remote.commit,
        branch=shipment.branch or remote.branch,
        message=message,
        author=shipment.author.username,
    )
    remote.project.flush(shipment.commit, known=remote.commit)


def _store(remote: Remote, shipment: Shipment) -> None:
    with history.locked_project(remote.project_id):
        now = remote_of(remote.project_id)
        if now is None or (now.url, now.branch) != (remote.url, remote.branch):
            raise OutOfDate("The project's remote was changed while this was being sent.")
        shipment.save()


def _send(remote: Remote, shipment: Shipment) -> None:
    try:
        if shipment.branch:
            _propose(remote, shipment)
        else:
            _push(remote, shipment)
    except BadInput as error:
        mark(shipment, Status.FAILED, problem=str(error))
        raise


def _push(remote: Remote, shipment: Shipment) -> None:
    refusal = None
    try:
        push(
            remote.project.repository, remote.access, shipment.commit, remote.branch, shipment.onto
        )
    except Rejected as error:
        refusal = error
    try:
        fetch(remote)
    except BadInput as error:
        # The push may well have arrived, so the shipment has to stay under way.
        raise Unavailable(str(error)) from None
    if refusal and remote.commit == shipment.onto:
        raise refusal
    if not remote.project.repository.reaches(remote.commit, shipment.commit):
        raise NotYet(0)  # Someone else was first. Starting over rebases the change.


def _propose(remote: Remote, shipment: Shipment) -> None:
    """The fetch before this found no pull request for the branch."""
    access = remote.access
    push(remote.project.repository, access, shipment.commit, shipment.branch, NO_COMMIT)
    body = descriptions.of(shipment)
    request = GitHub(access).open(shipment.branch, remote.branch, shipment.title, body)
    note_pull_request(shipment, request)
