"""The routes that `reach` has found, in a folder of the project's repository.

One is only a guess at the way, and counts once it has been played. So any tree may leave one, and
the folder may be deleted at any time.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from core.play.live import LiveGame
from core.play.steps import AnyStep, Screenshot
from workspace.cache import prune

MAX_ROUTES = 3
"""For one goal. A base and its candidates may each need their own."""
UNUSED_DAYS = 60


class Route(BaseModel, frozen=True):
    steps: tuple[AnyStep, ...]
    player: str = ""
    stands: bool = False
    """The player ended on the ground."""


_ROUTES = TypeAdapter(list[Route])


class KeptRoutes:
    """Those to one goal, from where the game is."""

    def __init__(self, live: LiveGame, goal: str) -> None:
        played = (step for step in live.steps if not isinstance(step, Screenshot))
        start = live.start.with_steps(played).model_dump_json(exclude={"name", "always"})
        name = hashlib.sha256(f"{start} {live.options.fps} {goal}".encode()).hexdigest()[:32]
        self.file = Path(live.tree.git.path, "reach", name)

    def read(self) -> list[Route]:
        """The latest to have worked comes first."""
        try:
            return _ROUTES.validate_json(self.file.read_bytes())
        except (OSError, ValueError):
            return []

    def add(self, route: Route) -> None:
        routes = [route, *(other for other in self.read() if other != route)][:MAX_ROUTES]
        with suppress(OSError):
            self.file.parent.mkdir(exist_ok=True)
            self.file.write_bytes(_ROUTES.dump_json(routes, exclude_defaults=True))
            prune(self.file.parent, UNUSED_DAYS)
