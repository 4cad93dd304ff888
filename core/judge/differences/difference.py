"""One thing that a change does to the game."""

from typing import Literal

from core.play.playtest import Playtest
from core.play.steps import Expect
from workspace.messages import Text, Worded, code_of

Kind = Literal["behaviour", "picture", "cost"]


class Difference(Worded, frozen=True):
    """It is shown, and fails nothing by itself."""

    kind: Kind
    code: str
    text: Text
    regression: bool = False
    """Something seems lost that no playtest asked to lose. No task lands unread with one."""
    file: str | None = None
    line: int | None = None
    """In the candidate."""
    replay: str = ""
    """A playtest that leads to it, as YAML."""
    pictures: dict[str, str] = {}
    """`before`, `after` and `difference`, each the name of one of the judgement's pictures."""


def replay_text(route: Playtest) -> str:
    """A playtest needs an expectation. With this one, only an error turns it red."""
    return route.with_steps([*route.steps, Expect(expect="true")]).as_yaml()


def difference(
    kind: Kind, text: str, *, replay: Playtest | str = "", **fields: object
) -> Difference:
    replay = replay_text(replay) if isinstance(replay, Playtest) else replay
    known = {"kind": kind, "code": code_of(text), "text": text, "replay": replay}
    return Difference.model_validate(known | fields)
