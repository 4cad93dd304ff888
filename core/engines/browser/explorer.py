"""Autoplay. It chooses ordinary playtest steps, and prefers those that made new code run."""

import random
import re
from collections import Counter
from typing import Any

from pydantic import TypeAdapter

from core.engines.browser import ENGINE
from core.play.game import CannotPlay
from core.play.live import LiveGame, Opener
from core.play.playtest import Playtest
from core.play.results import Explored
from core.play.steps import AnyStep
from workspace.errors import BadInput
from workspace.git.tree import Tree

Message = dict[str, Any]
STEP: TypeAdapter[Any] = TypeAdapter(AnyStep)
ARROWS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown")
MOVEMENT = (*ARROWS, "Space", "KeyA", "KeyD", "KeyW", "KeyS")
LEFT, RIGHT = ("ArrowLeft", "KeyA"), ("ArrowRight", "KeyD")
# These mostly stop the game or throw its progress away, so each is soon undone or seldom done.
PAUSES = ("Escape", "KeyP")
SETBACKS = re.compile(r"(?i)quit|exit|reset|restart|delete|clear|pause|menu|back|new game|^KeyR$")
BEGINNINGS = re.compile(r"(?i)start|play|begin|continue|resume|again|retry|next|^(ok|go|yes)$|开始")
SURVEY_FRAMES = 45
# A menu has a few screens. A game that is played with buttons keeps saying something new.
MAX_MENU_TEXTS = 10


def explore(session: Opener, tree: Tree, start: Playtest, seconds: int) -> Explored:
    try:
        live = LiveGame(session, tree, start)
    except CannotPlay as cause:
        return Explored(inputs=start, unverified=str(cause).partition(". ")[0] + ".")
    with live:
        progress = live.perform(start.steps)
        if progress.failure:
            raise BadInput(f"Step {progress.done + 1} of {start.name} failed: {progress.failure}")
        explorer = Explorer(live)
        explorer.unverified = progress.unverified
        explorer.run(seconds * 60)
        here = live.here
        raised: dict[object, Any] = {}
        for finding, at in here.findings.items():
            raised.setdefault((finding.place, finding.fault), (finding, at))
        used = {file for file, _ in here.lines | here.functions}
        in_use = sum(one.file in used for one in ENGINE.reader.functions(tree))
        return Explored(
            inputs=live.route,
            findings=[finding for finding, _ in raised.values()],
            raised_at=dict(raised.values()),
            reached=set(here.functions),
            lines=set(here.lines),
            frames=round(here.frames),
            hung=here.ended == "hung",
            unverified=explorer.unverified,
            left_menu=not (explorer.always_menu and 2 * len(here.functions) < in_use),
        )


class Explorer:
    def __init__(self, live: LiveGame) -> None:
        self._live = live
        self._random = random.Random(live.start.seed)
        self._keys = list(dict.fromkeys(["Enter", "Space", *live.observe().inputs, *ARROWS]))
        self._moves = [key for key in MOVEMENT if key in self._keys]
        self._tries: Counter[str] = Counter()
        self._gains: Counter[str] = Counter()
        self._surveyed = -1e9
        self._texts: set[str] = set()
        self._always_controls = True
        self.unverified = ""

    @property
    def always_menu(self) -> bool:
        return self._always_controls and len(self._texts) <= MAX_MENU_TEXTS

    def run(self, frames: int) -> None:
        live = self._live
        end = live.here.frames + frames
        self._do("wait", 10)
        while live.here.frames < end and not live.here.ended:
            before = len(live.here.functions)
            choice = self._act()
            self._tries[choice] += 1
            if len(live.here.functions) > before:
                self._gains[choice] += 1
                self._surveyed = -1e9

    def _act(self) -> str:
        if self._live.here.frames - self._surveyed >= SURVEY_FRAMES:
            self._seen, self._surveyed = self._live.observe(), self._live.here.frames
            self._always_controls &= bool(self._seen.widgets)
            self._texts.add(" ".join(one.text for one in self._seen.texts))
        usable = (one for one in self._seen.widgets if not one.obstacle)
        controls = {f"control {one.name}": one.model_dump() for one in usable}
        keys, gestures = self._seen.inputs, self._seen.gestures
        weights = {"wait": 1.0}
        for name, control in controls.items():
            weights[name] = self._appeal(name, control) / max(1, len(controls) / 8)
        if keys:
            weights["run"] = 8
            for key in self._keys:
                weights[key] = self._freshness(key) * (0.2 if SETBACKS.search(key) else 1)
            weights["travel"] = min(3, self._freshness("travel", floor=0.7))
        if "click" in gestures:
            weights["point"] = 3 * self._freshness("point", floor=0.5 if keys else 2)
        for gesture in ("drag", "swipe"):
            if gesture in gestures:
                weights[gesture] = self._freshness(gesture, floor=0.1 if keys else 0.4)
        if not self._tries:
            weights["wait"] = 0.001
        [choice] = self._random.choices(list(weights), list(weights.values()))
        if choice in controls:
            self._use(controls[choice])
        else:
            self._gesture(choice)
        return choice

    def _freshness(self, choice: str, floor: float = 0.15) -> float:
        tries = self._tries[choice]
        return 10 if not tries else floor + 3 * self._gains[choice] / tries**1.5

    def _appeal(self, name: str, control: Message) -> float:
        untried = not self._tries[name]
        if control["kind"] == "field":
            return 100_000 if untried else 0.05
        if SETBACKS.search(control["label"]):
            return 0.5 if untried else 0.1
        if BEGINNINGS.search(control["label"]):
            return 3000 if untried else 20 / self._tries[name]
        return 2 * self._freshness(name)

    def _use(self, control: Message) -> None:
        self._surveyed = -1e9
        self._do("click", control["target"], within=0)
        if control["kind"] == "field":
            return self._do("type", "Player")
        return self._do("wait", 10)

    def _gesture(self, choice: str) -> None:
        pick = self._random
        if choice == "wait":
            self._do("wait", pick.choice((20, 60, 120)))
        elif choice == "run":
            keys = pick.sample(self._moves, pick.choice((1, 1, 2)))
            self._do("hold", keys, frames=pick.choice((4, 12, 25, 50)))
        elif choice == "travel":
            self._travel()
        elif choice == "point":
            self._do("click", self._point())
            self._do("wait", pick.choice((10, 30)))
        elif choice in ("drag", "swipe"):
            self._do("drag", [self._point(), self._point()], frames=2, touch=choice == "swipe")
            self._do("wait", 20)
        else:
            self._do("hold", [choice], frames=12)
            if choice in PAUSES and self._tries[choice] % 3 != 2:
                self._do("wait", 10)
                self._do("press", [choice])

    def _travel(self) -> None:
        """Short runs cancel each other out. Levels mostly go on to the right, over obstacles."""
        ahead = [key for key in RIGHT if key in self._keys]
        others = [key for key in self._keys if key not in LEFT + RIGHT and not SETBACKS.search(key)]
        self._do("hold", ahead)
        for key in self._random.choices(others, [0.05 + self._gains[key] for key in others], k=2):
            # Twice, so that a key that pauses is undone.
            for _ in range(2):
                self._do("hold", [key], frames=20)
                self._do("wait", 15)
        self._do("release", ahead)

    def _point(self) -> list[int]:
        left, top, width, height = map(int, self._seen.stage or (0, 0, *self._seen.window))
        right, bottom = left + width, top + height
        if not self._tries["point"]:
            return [(left + right) // 2, (top + bottom) // 2]
        return [self._random.randint(left, right), self._random.randint(top, bottom)]

    def _do(self, verb: str, value: object, **options: object) -> None:
        step = STEP.validate_python({verb: value, **options})
        self.unverified = self._live.perform([step]).unverified or self.unverified
