"""A small game for each engine, with one wrong line."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from core.engines.starters import starter_files

GAME = Path(__file__).parent / "coin_dash"


@dataclass(frozen=True)
class Sample:
    name: str
    sound_files: Callable[[], dict[str, bytes]]
    request: str
    file: str
    right: str
    wrong: str
    cause: str
    summary: str
    playtests: dict[str, str]
    ending: str
    warning: str = ""

    def files(self) -> dict[str, bytes]:
        files = self.sound_files()
        faulty = files[self.file].replace(self.right.encode(), self.wrong.encode())
        return files | {self.file: faulty}

    def archive(self) -> bytes:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as zipped:
            for path, content in self.files().items():
                zipped.writestr(path, content)
        return archive.getvalue()


def _coin_dash() -> dict[str, bytes]:
    paths = sorted(path for path in GAME.rglob("*") if path.is_file())
    return {path.relative_to(GAME).as_posix(): path.read_bytes() for path in paths}


COIN_PLAYTEST = """\
name: A coin adds to the score
steps:
  - click: Start
  - hold: move_right
  - expect: 'shows("Score: 1")'
    within: 120
"""
UP_PLAYTEST = """\
name: The up arrow reaches a gem from below
steps:
  - press: Space
  - {hold: ArrowDown, frames: 30}
  - {hold: ArrowRight, frames: 30}
  - {hold: ArrowUp, frames: 30}
  - expect: 'shows("Gems: 1 / 5")'
"""
SAMPLES = {
    "godot": Sample(
        name="Coin Dash",
        sound_files=_coin_dash,
        request="Coins can no longer be picked up",
        file="coin.gd",
        right="Score.add(value)",
        wrong="Score.add(worth)",
        cause="`coin.gd` still passes `worth` to the score, but that variable is now called "
        "`value`. The script does not parse, so no coin reacts to the player. Use the new name.",
        summary="Coins add their `value` to the score again.",
        playtests={"playtests/coin.yaml": COIN_PLAYTEST},
        ending="The engine refused the game before, and loads it now.",
    ),
    "web": Sample(
        name="Gem Run",
        sound_files=partial(starter_files, "web", "Gem Run", "canvas"),
        request="The up arrow does nothing, though W works",
        file="src/input.js",
        right='"ArrowUp"',
        wrong='"UpArrow"',
        cause="`src/input.js` listens for `UpArrow`, but a browser calls that key `ArrowUp`. "
        "Nothing throws, so only play shows it. Use the browser's name.",
        summary="The up arrow moves the player up again.",
        playtests={"playtests/up-arrow.yaml": UP_PLAYTEST},
        ending="Nothing ever threw an error: the same key presses failed before, and work now.",
    ),
    "neoforge": Sample(
        name="Gems",
        sound_files=partial(starter_files, "neoforge", "Gems"),
        request="Since the port, an emerald and a redstone no longer craft a ruby",
        file="src/main/resources/data/gems/recipe/ruby.json",
        right='"id": "gems:ruby"',
        wrong='"item": "gems:ruby"',
        cause="The recipe names its result under `item`, as Minecraft did before 1.20.5. This "
        "version reads `id`, and drops the recipe. Use the new key.",
        summary="The ruby's recipe is in this version's format.",
        playtests={},
        ending="The recipe was another version's before, and the server loads it now.",
        warning="A mod's first build downloads NeoForge and Minecraft, which takes minutes. "
        "Without the network only lint runs, and the change is left to you as unverified.",
    ),
}
