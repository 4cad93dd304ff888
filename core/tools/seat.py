"""A model's place in a game, kept from call to call.

The truth is the JSON in the caller's memory: a start, the steps as they were written, and marks.
The running game only saves playing them again, so a killed worker loses nothing.
"""

from typing import Any

from core.play.live import LiveGame, Steps
from core.play.playtest import Playtest, described
from core.play.results import Played
from core.play.runner import play_on
from core.play.session import Kept, PlaySession
from core.play.steps import HOST_STEPS
from workspace.errors import BadInput
from workspace.git.tree import Tree

MAX_MARKS = 50


class Seat:
    def __init__(self, session: PlaySession, tree: Tree, memory: dict[str, Any]) -> None:
        self._session, self._tree, self._memory = session, tree, memory
        self.written = _playtest(memory.get("playtest")) or Playtest(name="Live play", steps=())
        self.notes: list[str] = []

    @property
    def marks(self) -> list[str]:
        return list(self._memory.get("marks", {}))

    def take(self, place: Playtest) -> None:
        """Brings the game to the end of these steps, or as far as they still go."""
        start, kept = place.with_steps(()), self._session.kept
        if kept and not (kept.live.tree.id == self._tree.id and kept.serves(start)):
            kept.live.close()
            kept = self._session.kept = None
        kept = self._session.kept = kept or Kept(LiveGame(self._session, self._tree, start), {})
        self.live, self._routes = kept
        if self._memory.get("tree", self._tree.id) != self._tree.id and place.steps:
            self.notes.append("The files have changed, so your steps were played again on them.")
        self._memory["tree"] = self._tree.id
        if (route := self._routes.get(repr(place.steps))) is not None:
            self.live.go_to(route)
            self._keep(place)
            return
        self.live.go_to(())
        self.live.mark()
        self.written = start
        if (played := self.play(place.steps)).step is not None:
            self.notes.append(
                f"Step {played.step + 1} of {len(place.steps)} "
                f"({described(place.steps[played.step])}) failed: {played.failure} "
                "The steps from there on were dropped."
            )

    def play(self, steps: Steps) -> Played:
        """A step that fails is not kept, but the game shows its end until the next call."""
        played = play_on(self.live, steps)
        if played.unverified:
            self.live.close()
            self._session.kept = None
            raise BadInput(f"The game could not go on. {played.unverified}")
        done = len(steps) if played.step is None else played.step + bool(self.live.here.ended)
        self._keep(self.written.with_steps([*self.written.steps, *steps[:done]]))
        if played.step is None:
            self.live.mark()
        # A loop that failed has left its rounds in the route.
        if played.step is None or not isinstance(steps[played.step], HOST_STEPS):
            self._routes[repr(self.written.steps)] = self.live.steps
        return played

    def mark(self, name: str) -> None:
        marks = self._memory.setdefault("marks", {})
        if len(marks) >= MAX_MARKS and name not in marks:
            raise BadInput(f"There are {MAX_MARKS} marks already. Use one of their names again.")
        marks[name] = self._memory["playtest"]

    def marked(self, name: str) -> Playtest:
        if place := _playtest(self._memory.get("marks", {}).get(name)):
            return place
        if name == "start":
            return self.written.with_steps(())
        raise BadInput(
            f'There is no mark "{name}". There are: {", ".join(["start", *self.marks])}.'
        )

    def _keep(self, written: Playtest) -> None:
        self.written = written
        self._memory["playtest"] = written.model_dump(mode="json", exclude_defaults=True)


def _playtest(stored: dict[str, Any] | None) -> Playtest | None:
    return Playtest.model_validate(stored) if stored else None
