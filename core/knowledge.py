"""Short notes that come up by themselves when an error matches one."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

MAX_SHOWN = 5
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    match: Annotated[
        tuple[Phrase, ...],
        BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
        Field(min_length=1),
    ]
    """Any of these, as whole words."""
    note: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
    """What is shown with the error."""

    def matches(self, text: str) -> bool:
        present = (phrase for phrase in self.match if phrase in text)
        return any(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text) for phrase in present)


def notes_for(records: Iterable[Record], texts: Iterable[str]) -> list[str]:
    text = "\n".join(texts)
    return [record.note for record in records if record.matches(text)][:MAX_SHOWN]
