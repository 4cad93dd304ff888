"""What each role and its model said to each other, stored step by step."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from services.providers.transcript import (
    ENTRY,
    Call,
    Entry,
    Reply,
    Said,
    ToolResult,
    ToolSpec,
)
from services.tasks.budgets import record_spend
from services.tasks.chat.pictures import as_shown
from services.tasks.events import record
from services.tasks.models import Message, Remark, Task, Thread

SHOWN_RESULT = 4000
SPECS = TypeAdapter(list[ToolSpec])
REMARK = "The person who asked adds this, which outranks what they said before:"
IMAGES = "The person who asked attached:"


class Conversation:
    """Each method that writes needs the task's lock."""

    thread: Thread
    tools: list[ToolSpec]

    def __init__(self, task: Task, role: str, key: str) -> None:
        self.role, self.key = role, key
        self.entries: list[Entry] = []
        if thread := task.threads.filter(conversation=key).first():
            self.thread, self.tools = thread, SPECS.validate_json(thread.tools)
            stored = task.messages.filter(conversation=key).order_by("id")
            self.entries += map(ENTRY.validate_json, stored.values_list("data", flat=True))

    def open(self, task: Task, system: str, tools: list[ToolSpec], opening: Said) -> None:
        specs = SPECS.dump_json(tools).decode()
        self.thread = task.threads.create(conversation=self.key, system=system, tools=specs)
        self.tools = tools
        self.rewrite(task, [opening])

    def add_tools(self, tools: list[ToolSpec]) -> None:
        self.tools = [*self.tools, *tools]
        self.thread.tools = SPECS.dump_json(self.tools).decode()
        self.thread.save(update_fields=["tools"])

    @property
    def unanswered_calls(self) -> Sequence[Call]:
        """Calls are answered in order, so a turn that died goes on with the first of these."""
        for answered, entry in enumerate(reversed(self.entries)):
            if not isinstance(entry, ToolResult):
                return entry.calls[answered:] if isinstance(entry, Reply) else []
        return []

    def say(self, task: Task, text: str) -> None:
        self._append(task, Said(text=text))

    def unheard(self, task: Task) -> list[Remark]:
        return list(task.remarks.filter(id__gt=self.thread.last_remark).order_by("id"))

    def deliver_notes(self, task: Task) -> None:
        for note in task.notes.filter(role=self.role).order_by("id"):
            self.say(task, note.text)
            note.delete()
        for remark in self.unheard(task):
            self._append(task, _as_said(remark))
            self.thread.last_remark = remark.id
            self.thread.save(update_fields=["last_remark"])

    def add_reply(self, task: Task, reply: Reply) -> None:
        self._append(task, reply)
        task.steps += 1
        record_spend(task.project_id, task.id, reply.model, reply.usage)
        shown = reply.model_dump(mode="json", include={"text", "reasoning", "calls", "usage"})
        record(task, "reply", role=self.role, **shown)

    def add_result(self, task: Task, result: ToolResult) -> None:
        self._append(task, result)
        pictures = [
            task.pictures.create(caption=result.name, media_type=image.media_type, data=image.data)
            for image in result.images
        ]
        record(
            task,
            "tool_result",
            role=self.role,
            call_id=result.call_id,
            name=result.name,
            text=result.text[:SHOWN_RESULT],
            failed=result.failed,
            pictures=[picture.id for picture in pictures],
        )

    def rewrite(self, task: Task, entries: Sequence[Entry]) -> None:
        """Changes only what the model is sent. The task's events keep all that happened."""
        task.messages.filter(conversation=self.key).delete()
        self.entries = list(entries)
        Message.objects.bulk_create(self._row(task, entry) for entry in entries)

    def _append(self, task: Task, entry: Entry) -> None:
        self._row(task, entry).save()
        self.entries.append(entry)

    def _row(self, task: Task, entry: Entry) -> Message:
        return Message(task=task, conversation=self.key, data=ENTRY.dump_json(entry).decode())


def _as_said(remark: Remark) -> Said:
    pictures = list(map(as_shown, remark.pictures.all()))
    lines = [REMARK, remark.text] if remark.text else [IMAGES]
    lines += [f"Image {number}: {one.caption}" for number, one in enumerate(pictures, 1)]
    return Said(text="\n".join(lines), images=[one.image for one in pictures])
