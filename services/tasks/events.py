"""A task's append-only log. Every live view is a replay of it."""

from typing import Any, Literal

from services.tasks.models import Event, Task
from workspace.messages import wording_of

EventKind = Literal[
    "request",  # author, text, pictures (their ids)
    "state",  # state, reason
    "message",  # author, text, pictures: what a person added
    "delta",  # role, part ("text" or "reasoning"), text: the next `reply` holds all of it
    "reply",  # role, text, reasoning, calls [{id, name, arguments}], usage
    "tool_result",  # role, call_id, name, text, failed, pictures
    "brief",  # number, text, requirements
    "plan",  # number, summary, files, playtests
    "action",  # number, tool, summary
    "context",  # role, text: what the host put before a role unasked
    "candidate",  # number, summary
    "verdict",  # number, status, proven, verification, base_status
    "review",  # number, approve, findings
    "approval",  # subject, number, approved, by (None: the policy), comment
    "notice",  # text: progress, retries; it voids the deltas since the last `reply`
]
PAGE = 500


def record(task: Task, kind: EventKind, /, **data: Any) -> None:
    """The caller holds the task's lock, which keeps the numbers gapless and in order."""
    task.last_event += 1
    if wording := wording_of(data):
        data["wording"] = wording
    Event.objects.create(task=task, number=task.last_event, kind=kind, data=data)


def events_after(task_id: int, number: int, limit: int = PAGE) -> list[dict[str, Any]]:
    events = Event.objects.filter(task_id=task_id, number__gt=number)
    rows = events.values_list("number", "kind", "data", "created_at")[:limit]
    return [
        {"number": number, "kind": kind, "data": data, "time": time.isoformat()}
        for number, kind, data, time in rows
    ]


def group_of(task_id: int) -> str:
    return f"task.{task_id}"
