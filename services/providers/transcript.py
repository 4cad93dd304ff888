"""A conversation with a model, in the form it is stored, whichever provider takes part."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter


class Record(BaseModel):
    # Frozen, because an entry's wire form is worked out once and then reused.
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")


class Image(Record):
    media_type: str
    data: bytes = Field(repr=False)


class Said(Record):
    """What a person or the host tells the model."""

    kind: Literal["said"] = "said"
    text: str
    images: list[Image] = []


class Call(Record):
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, so it may be malformed."""


class Usage(Record):
    input: int = 0
    """Includes `cached`."""
    output: int = 0
    cached: int = 0
    cost: Decimal | None = None
    """In US dollars. None means unknown, which is not zero."""


class Reply(Record):
    kind: Literal["reply"] = "reply"
    text: str = ""
    reasoning: str = ""
    calls: list[Call] = []
    usage: Usage = Usage()
    model: str = ""
    cut_short: bool = False
    """The model reached its output limit, so the last call may be incomplete."""
    native: dict[str, Any] | None = Field(default=None, repr=False)
    """What only the same model can read back, such as signed or encrypted reasoning."""


class ToolResult(Record):
    kind: Literal["result"] = "result"
    call_id: str
    name: str
    text: str
    images: list[Image] = []
    failed: bool = False


class ToolSpec(Record):
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema."""


Entry = Annotated[Said | Reply | ToolResult, Field(discriminator="kind")]
ENTRY: TypeAdapter[Entry] = TypeAdapter(Entry)
