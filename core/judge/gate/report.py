"""What the gate says of one tree."""

from pydantic import BaseModel, computed_field

from core.verdict import Status, worst
from workspace.messages import Text, Worded


class Item(Worded):
    key: str
    """A behaviour, `art`, `music`, `asset:NAME`, `record`, `animation`, `speed` or `durations`."""
    demand: Text
    status: Status
    detail: Text = ""
    """What was seen, or what is missing."""


class Report(BaseModel):
    tree: str
    items: list[Item]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        return worst(*(item.status for item in self.items))

    @property
    def missing(self) -> list[Item]:
        return [item for item in self.items if item.status == "failed"]

    def lines(self) -> list[str]:
        listed = (f"- {item.demand}: {item.status}. {item.detail}".strip() for item in self.items)
        return [f"Gate: {self.status}", *listed]
