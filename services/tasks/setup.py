"""What a task that creates a game, or changes its frame rate, was set to do."""

from typing import Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel

from core.engines import Engine
from core.gate_terms import ARTS, Art
from core.play.frame_rates import RATES
from services.tasks.models import Kind, Task
from workspace.errors import BadInput
from workspace.messages import Text, Worded


class Line(Worded):
    """One thing that preflight looked at. `missing` keeps the task from starting."""

    key: str
    """`model`, `sandbox`, `art`, or such as `image route`."""
    topic: str
    status: Literal["ok", "absent", "missing"]
    text: Text


class Setup(BaseModel):
    art: Art | None = None
    music: bool = False
    """Whether a music route was set at preflight."""
    fps: int | None = None
    preflight: list[Line] = []

    @classmethod
    def of(cls, task: Task) -> "Setup":
        return cls.model_validate(task.setup)

    @property
    def cleared(self) -> bool:
        return bool(self.preflight) and all(line.status != "missing" for line in self.preflight)


def is_played(engine: Engine) -> bool:
    """Whether the host can play its games, and so hold them to the gate."""
    return bool(engine.guide.playtests)


def checked_setup(engine: Engine, kind: str, art: str, fps: int | None) -> dict[str, object]:
    if art and (kind != Kind.CREATE or art not in ARTS):
        raise BadInput(_("Art is chosen for a create task, from: %s.") % ", ".join(ARTS))
    if fps is not None and (fps not in RATES or kind in (Kind.ASK, Kind.EDIT)):
        raise BadInput(_("A task that changes the game can set its frame rate to 30, 60 or 120."))
    if (art or fps) and not is_played(engine):
        raise BadInput(_("A %s project has no choice of art or frame rate.") % engine.title)
    return {name: value for name, value in {"art": art, "fps": fps}.items() if value}
