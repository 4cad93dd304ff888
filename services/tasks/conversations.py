"""What each role and its model said to each other, stored step by step."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, Sum

from services.providers.transcript import ENTRY, Call, Entry, Reply, Said, ToolResult
from services.tasks.events import record
from services.tasks.models import Message, Spend, Task

SHOWN_RESULT = 4000


class Conversation:
    """Each method that writes needs the task's lock."""

    def __init__(self, task: Task, role: str, key: str) -> None:
        self.role, self.key = role, key
        stored = task.messages.filter(conversation=key).order_by("id")
        self.entries: list[Entry] = [
            ENTRY.validate_json(data) for data in stored.values_list("data", flat=True)
        ]

    @property
    def unanswered_calls(self) -> Sequence[Call]:
        """Calls are answered in order, so a turn that died goes on with the first of these."""
        for answered, entry in enumerate(reversed(self.entries)):
            if not isinstance(entry, ToolResult):
                return entry.calls[answered:] if isinstance(entry, Reply) else []
        return []

    def say(self, task: Task, text: str) -> None:
        self._append(task, Said(text=text))

    def deliver_notes(self, task: Task) -> None:
        for note in task.notes.filter(role=self.role).order_by("id"):
            self.say(task, note.text)
            note.delete()

    def add_reply(self, task: Task, reply: Reply) -> None:
        self._append(task, reply)
        task.steps += 1
        Spend.objects.create(
            task=task,
            project_id=task.project_id,
            model=reply.model[:200],
            input_tokens=reply.usage.input,
            output_tokens=reply.usage.output,
            cached_tokens=reply.usage.cached,
            cost=reply.usage.cost,
        )
        shown = reply.model_dump(mode="json", include={"text", "reasoning", "calls", "usage"})
        record(task, "reply", role=self.role, **shown)

    def add_result(self, task: Task, result: ToolResult) -> None:
        self._append(task, result)
        record(
            task,
            "tool_result",
            role=self.role,
            call_id=result.call_id,
            name=result.name,
            text=result.text[:SHOWN_RESULT],
            failed=result.failed,
        )

    def _append(self, task: Task, entry: Entry) -> None:
        data = ENTRY.dump_json(entry).decode()
        Message.objects.create(task=task, conversation=self.key, data=data)
        self.entries.append(entry)


class Totals(NamedTuple):
    input_tokens: int
    output_tokens: int
    cost: Decimal | None
    """None when the price of any request is unknown."""


def totals(task: Task) -> Totals:
    sums = task.spends.aggregate(
        input=Sum("input_tokens", default=0),
        output=Sum("output_tokens", default=0),
        known_cost=Sum("cost", default=Decimal(0)),
        unpriced=Count("id") - Count("cost"),
    )
    return Totals(sums["input"], sums["output"], None if sums["unpriced"] else sums["known_cost"])
