"""Moving a task. A task that is working always has exactly one job; any other has none."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, Literal

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from services import live
from services.accounts.models import User
from services.audit import log as audit
from services.errors import NotFound
from services.jobs.models import Queue
from services.jobs.queue import Claim, enqueue, withdraw
from services.projects.history import locked_project
from services.remotes.tracked_branch import take_back
from services.tasks.access import task_for
from services.tasks.events import group_of, record
from services.tasks.models import Kind, Note, Task
from services.tasks.states import AT_REST, PAUSED, ROLE_IN, WORKING, State
from services.webhooks.hooks import publish
from services.webhooks.models import Topic
from workspace.messages import wording_of


@contextmanager
def locked(task_id: int) -> Iterator[Task]:
    """The only way to change a task: it is saved, and its watchers woken, when the block ends."""
    with transaction.atomic():
        tasks = Task.objects.select_for_update(of=["self"], no_key=True).select_related("project")
        try:
            task = tasks.get(id=task_id)
        except Task.DoesNotExist:
            raise NotFound(_("There is no such task.")) from None
        before = _columns(task)
        yield task
        # The agent does this twice a step, and the request alone may be 50,000 characters.
        changed = [name for name, value in _columns(task).items() if value != before[name]]
        task.save(update_fields=[*changed, "updated_at"])
        if "last_event" in changed:
            live.announce(group_of(task.id))


def _columns(task: Task) -> dict[str, object]:
    return {field.name: copy(getattr(task, field.attname)) for field in Task._meta.concrete_fields}


@contextmanager
def locked_for(user: User, task_id: int, require: Callable[[User, Task], None]) -> Iterator[Task]:
    """`locked`, for a person whom `require` admits."""
    with locked(task_for(user, task_id).id) as task:
        require(user, task)
        yield task


@contextmanager
def claimed(claim: Claim) -> Iterator[Task]:
    """`locked`, for a worker: raises Cancelled unless the job is still its own."""
    with locked(claim.job.arguments["task"]) as task:
        claim.check()
        yield task


@contextmanager
def claimed_with_project(claim: Claim) -> Iterator[Task]:
    """`claimed`, with the project's head held still too."""
    with claimed(claim) as task, locked_project(task.project_id) as task.project:
        yield task


def move(task: Task, state: str, reason: str = "") -> None:
    if state == State.EDITING and task.kind == Kind.CHANGE and task.approved_plan is None:
        state = State.AWAITING_PLAN  # Its author may not approve what the agent is to work under.
    if state in PAUSED and task.state not in PAUSED:
        task.resume_state = task.state
    previous, task.state, task.reason = task.state, state, reason
    task.wording = wording_of({"reason": reason})
    record(task, "state", state=state, reason=reason)
    live.announce(f"project.{task.project_id}")
    schedule(task)
    _tell_webhooks(task, is_new=not previous)
    if state == State.APPLIED:
        applied = {
            "requester": task.author.username,
            "tree": task.tree,
            "commit": task.applied_commit,
        }
        log(None, "task.applied", task, **applied)
    elif state in AT_REST - {State.ANSWERED}:
        take_back(task.project_id, task.id)


def log(user: User | None, action: str, task: Task, /, **details: Any) -> None:
    """Writes to the audit log."""
    audit.record(user, action, task.title, task.project, task_id=task.id, **details)


def _tell_webhooks(task: Task, *, is_new: bool) -> None:
    topics = [Topic.TASK_CREATED] if is_new else []
    if task.state == State.APPLIED:
        topics.append(Topic.TASK_APPLIED)
    elif task.state in AT_REST - {State.BLOCKED}:
        topics.append(Topic.TASK_ENDED)
    elif task.state not in WORKING:
        topics.append(Topic.TASK_WAITING)
    for topic in topics:
        data = {
            "task": task.id,
            "project": task.project_id,
            "kind": task.kind,
            "title": task.title,
            "state": task.state,
            "reason": task.reason,
            "commit": task.applied_commit,
            "last_event": task.last_event,
            "url": f"{settings.OWN_URL}/tasks/{task.id}/",
        }
        publish(task.project_id, topic, data)


def block(task: Task, reason: str, resume_at: str | None = None) -> None:
    move(task, State.BLOCKED, reason)
    task.resume_state = resume_at or task.resume_state


def give_answer(task: Task, text: str) -> None:
    task.answer, task.tree = text, task.base_tree.id
    move(task, State.ANSWERED)


def schedule(task: Task, *, in_sandbox: bool = False) -> None:
    """`in_sandbox` hands a role's turn to the verify queue, for a tool that runs the game."""
    subject = f"task:{task.id}"
    if task.state not in WORKING:
        withdraw(subject)
        return
    for_agent = task.state in ROLE_IN and not in_sandbox
    enqueue(
        "advance_task",
        Queue.AGENT if for_agent else Queue.VERIFY,
        subject,
        {"task": task.id},
        project_id=task.project_id,
        priority=task.priority,
        position=task.position,
        reserved_for="" if for_agent else task.sandbox_holder,
        line=_place_in_line(task),
    )


def _place_in_line(task: Task) -> Literal["join", "stay", "leave"]:
    """Nothing lands while a rebased change is checked, or each would be checked over and over."""
    if task.state == State.LANDING and not task.folder_commit:
        return "join"
    return "stay" if task.state in (State.VERIFYING, State.REVIEWING) else "leave"


def tell(task: Task, state: str, text: str) -> None:
    """Leaves a note for the role that works in `state`."""
    Note.objects.create(task=task, role=ROLE_IN[state], text=text)
