"""Stored entries as pydantic-ai's messages."""

from collections.abc import Sequence

from pydantic_ai import messages as ai

from services.providers.transcript import Entry, Reply, Said


def messages(history: Sequence[Entry]) -> list[ai.ModelMessage]:
    return [_message(entry) for entry in history]


def _message(entry: Entry) -> ai.ModelMessage:
    if isinstance(entry, Reply):
        text = [ai.TextPart(entry.text)] if entry.text else []
        return ai.ModelResponse(
            [*text, *(ai.ToolCallPart(c.name, c.arguments, c.id) for c in entry.calls)]
        )
    images = [ai.BinaryContent(i.data, media_type=i.media_type) for i in entry.images]
    content = [entry.text, *images] if images else entry.text
    if isinstance(entry, Said):
        return ai.ModelRequest([ai.UserPromptPart(content)])
    return ai.ModelRequest([ai.ToolReturnPart(entry.name, content, entry.call_id)])
