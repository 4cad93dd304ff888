"""Plays a playtest, and keeps a picture and the game's values after its steps."""

import io
from typing import Any, NamedTuple

from core.play.game import CannotPlay, Options
from core.play.live import LiveGame
from core.play.observation import Observation
from core.play.pictures import clip_interval
from core.play.playtest import Playtest
from core.play.results import Played
from core.play.runner import play_on, unplayed
from core.play.session import PlaySession
from core.play.steps import Expect, Screenshot
from workspace.errors import BadInput
from workspace.git.tree import Tree

MAX_STILLS = 30
"""A longer playtest has its steps sampled evenly. The last, and one that fails, are always kept."""
MAX_VALUES = 8
LONGEST_SIDE = 640


class Shot(NamedTuple):
    number: int
    picture: bytes
    """A WebP."""
    values: dict[str, Any]
    problem: str


class Filmed(NamedTuple):
    played: Played
    shots: list[Shot]


def play_and_shoot(session: PlaySession, tree: Tree, playtest: Playtest) -> Filmed:
    shots: list[Shot] = []
    last, every = len(playtest.steps), -(-len(playtest.steps) // MAX_STILLS)
    known: set[object] = set()

    def shoot(number: int, played: Played) -> None:
        raised = [one for one in live.here.findings if one.severity == "error"]
        problem = played.failure or next(
            (one.message for one in raised if one.cause not in known), ""
        )
        known.update(one.cause for one in raised)
        if live.here.ended or played.unverified:
            shots.extend(shot._replace(number=number, problem=problem) for shot in shots[-1:])
        elif problem or number in (0, last) or (number % every == 0 and _acts(playtest, number)):
            shots.append(Shot(number, _small(live.picture()), values_in(live.observe()), problem))

    options = Options(draws=True, clip_interval=clip_interval(playtest.longest))
    try:
        with LiveGame(session, tree, playtest, options) as live:
            shoot(0, Played(failure=live.opening.failure, unverified=live.opening.unverified))
            return Filmed(play_on(live, playtest.steps, shoot), shots)
    except CannotPlay as refusal:
        return Filmed(unplayed(refusal), [])
    except BadInput as error:
        return Filmed(Played(failure=str(error)), [])


def values_in(seen: Observation) -> dict[str, Any]:
    texts = {f"“{text.name}”": text.text for text in seen.texts if text.name}
    places = {f"{one.name} (x, y)": list(one.position) for one in seen.things if one.kind == "body"}
    return dict(seen.values) | texts | places


def telling_values(playtest: Playtest, sides: list[Filmed]) -> list[str]:
    """The names worth a row: first what the playtest asks about, then what the change altered."""
    written, runs = playtest.as_yaml(), [side.shots for side in sides]
    shots = [shot for run in runs for shot in run]

    def differs(name: str, among: Any) -> bool:
        return len({repr(shot.values[name]) for shot in among if name in shot.values}) > 1

    def rank(name: str) -> tuple[bool, bool, int]:
        altered = any(differs(name, pair) for pair in zip(*runs, strict=False))
        return name not in written, not altered, -sum(name in shot.values for shot in shots)

    names = dict.fromkeys(name for shot in shots for name in shot.values)
    worth = [name for name in names if differs(name, shots) or (len(name) > 2 and name in written)]
    return sorted(worth, key=rank)[:MAX_VALUES]


def _acts(playtest: Playtest, number: int) -> bool:
    step = playtest.steps[number - 1]
    return not (isinstance(step, Screenshot) or step == Expect(expect="true"))


def _small(png: bytes) -> bytes:
    from PIL import Image

    picture, file = Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB"), io.BytesIO()
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    picture.save(file, "WEBP", method=2)
    return file.getvalue()
