"""What the gate says of one tree."""

from typing import Literal

from pydantic import BaseModel, computed_field

from sandbox.verdict import Status


class Item(BaseModel):
    key: str
    """A behaviour, `art`, `music`, `asset:NAME`, `record`, `animation`, `speed` or `durations`."""
    demand: str
    status: Literal["passed", "failed", "unverified"]
    detail: str = ""
    """What was seen, or what is missing."""


class Report(BaseModel):
    tree: str
    items: list[Item]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        statuses = {item.status for item in self.items}
        if "failed" in statuses:
            return "failed"
        return "unverified" if "unverified" in statuses else "passed"

    @property
    def missing(self) -> list[Item]:
        return [item for item in self.items if item.status == "failed"]

    def lines(self) -> list[str]:
        listed = (f"- {item.demand}: {item.status}. {item.detail}".strip() for item in self.items)
        return [f"Gate: {self.status}", *listed]
