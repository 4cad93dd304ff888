"""Shortening a conversation that has grown too long, without asking a model."""

import json
from collections.abc import Iterator, Sequence

from services.providers.transcript import Entry, Reply, Said, ToolResult
from services.tasks.chat.conversations import IMAGES, REMARK

ROOM = 320_000
"""Characters: about 90,000 tokens of code. A model with less says so, and is then held to it."""
IMAGE_SIZE = 5000
MAX_IMAGES = 20
DIGEST = "[Earlier steps, shortened to make room. Your edits stand; read again what you need.]"
SHORTENED = "\n[cut to make room]"


def size_of(entries: Sequence[Entry]) -> int:
    return sum(map(_size, entries))


def is_crowded(entries: Sequence[Entry], room: int) -> bool:
    images = sum(len(entry.images) for entry in entries if entry.kind != "reply")
    return size_of(entries) > room or images > MAX_IMAGES


def compacted(entries: Sequence[Entry], room: int) -> list[Entry]:
    """The opening, what was said to the model, a line for each old call, and the newest steps.

    It aims at half the room, so that the provider's cache is lost seldom. A reply and its results
    stay or go together.
    """
    opening, *rest = entries
    starts = [at for at, entry in enumerate(rest) if entry.kind == "reply"]
    if not starts:
        return list(entries)
    share = max(room // 2 - _size(opening), room // 8) // 3
    cut = starts.pop()
    while starts and not is_crowded(rest[starts[-1] :], share):
        cut = starts.pop()
    old, recent = rest[:cut], rest[cut:]
    said = [entry for entry in old if entry.kind == "said" and not entry.text.startswith(DIGEST)]
    kept: list[Entry] = [opening, *_essential(said, share)]
    if lines := _newest(list(_digest(old)), share):
        kept.append(Said(text="\n".join([DIGEST, *lines])))
    results = sum(entry.kind == "result" for entry in recent)
    longest = 2 * share // results if size_of(recent) > 2 * share and results else None
    return kept + [portable(entry, longest) for entry in recent]


def _size(entry: Entry) -> int:
    if entry.kind == "reply":
        calls = sum(len(call.arguments) + 50 for call in entry.calls)
        return len(entry.text) + len(entry.reasoning) + calls
    return len(entry.text) + IMAGE_SIZE * len(entry.images)


def _essential(said: list[Said], share: int) -> list[Said]:
    """A person's words always stay. Images and the host's notes stay while there is room."""
    kept: list[Said] = []
    for entry in reversed(said):
        if not kept or not is_crowded([entry, *kept], share):
            kept.append(entry)
        elif entry.text.startswith((REMARK, IMAGES)):
            kept.append(Said(text=entry.text))
    return kept[::-1]


def _digest(entries: Sequence[Entry]) -> Iterator[str]:
    calls: dict[str, str] = {}
    for entry in entries:
        if isinstance(entry, Reply):
            calls = {call.id: call.arguments for call in entry.calls}
            if entry.text.strip():
                yield f"You said: {_gist(entry.text, 600)}"
        elif isinstance(entry, ToolResult):
            outcome = "failed: " * entry.failed + _gist(entry.text, 100)
            yield f"{entry.name}({_main_argument(calls.get(entry.call_id, ''))}) -> {outcome}"
        elif entry.text.startswith(DIGEST):
            yield from entry.text.split("\n")[1:]


def _main_argument(arguments: str) -> str:
    try:
        return _gist(str(json.loads(arguments)["path"]), 200)
    except (ValueError, TypeError, KeyError, RecursionError):
        return _gist(arguments, 120)


def _gist(text: str, length: int) -> str:
    return " ".join(text[:length].split()) + "…" * (len(text) > length)


def _newest(lines: list[str], room: int) -> list[str]:
    for kept, line in enumerate(reversed(lines)):
        if (room := room - len(line)) < 0:
            return lines[len(lines) - kept :]
    return lines


def portable(entry: Entry, longest: int | None = None) -> Entry:
    # Signed reasoning is bound to what came before it. Plain reasoning stays: DeepSeek needs it.
    if isinstance(entry, Reply) and _is_signed(entry):
        return entry.model_copy(update={"native": None, "reasoning": ""})
    if isinstance(entry, ToolResult) and longest is not None and len(entry.text) > longest:
        return entry.model_copy(update={"text": entry.text[:longest] + SHORTENED})
    return entry


def _is_signed(reply: Reply) -> bool:
    messages = reply.native["messages"] if reply.native else []
    return any(part.get("signature") for message in messages for part in message["parts"])
