"""Autoplay. It chooses ordinary playtest steps, and prefers those that made new code run."""

import random
import re
import time
from collections import Counter

from .devtools import Message
from .player import Player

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


class Explorer:
    def __init__(self, player: Player, request: Message) -> None:
        self._player, self._page = player, player.page
        self._random = random.Random(request["explore"]["seed"])
        named = request["explore"]["keys"]
        self._keys = list(dict.fromkeys(["Enter", "Space", *named, *ARROWS]))
        self._moves = [key for key in MOVEMENT if key in self._keys]
        self._tries: Counter[str] = Counter()
        self._gains: Counter[str] = Counter()
        self._survey: Message = {}
        self._surveyed = -1e9
        self._restarts: Counter[str] = Counter()
        self._texts: set[str] = set()
        self._always_controls = True
        self.steps: list[Message] = []
        self.too_slow = False

    @property
    def always_menu(self) -> bool:
        return self._always_controls and len(self._texts) <= MAX_MENU_TEXTS

    def run(self, frames: int, seconds: float) -> None:
        end, deadline = self._player.time + frames, time.monotonic() + seconds
        self._do("wait", 10)
        self._page.take_coverage()
        while self._player.time < end:
            if time.monotonic() > deadline:
                self.too_slow = True
                return
            choice = self._act()
            self._tries[choice] += 1
            gained = self._page.take_coverage()
            self._gains[choice] += bool(gained)
            if gained:
                self._surveyed = -1e9

    def _act(self) -> str:
        if self._player.time - self._surveyed >= SURVEY_FRAMES:
            self._survey, self._surveyed = self._page.command("survey"), self._player.time
            self._always_controls &= bool(self._survey["controls"])
            self._texts.add(self._survey["text"])
        controls = {_identity(control): control for control in self._survey["controls"]}
        heard = " ".join(self._survey["heard"])
        weights = {"wait": 1.0}
        for name, control in controls.items():
            weights[name] = self._appeal(name, control) / max(1, len(controls) / 8)
        if "key" in heard:
            weights["run"] = 8
            for key in self._keys:
                weights[key] = self._freshness(key) * (0.2 if SETBACKS.search(key) else 1)
        if "keyup" in heard:  # Or else the game cannot tell that a key is held.
            weights["travel"] = min(3, self._freshness("travel", floor=0.7))
        if re.search("click|down|up|start", heard.replace("keydown", "").replace("keyup", "")):
            weights["point"] = 3 * self._freshness("point", floor=0.5 if "key" in heard else 2)
        for gesture, events in (("drag", "mousemove|pointermove"), ("swipe", "touchmove|touchend")):
            if re.search(events, heard):
                weights[gesture] = self._freshness(gesture, floor=0.1 if "key" in heard else 0.4)
        if not self._tries:
            weights["wait"] = 0.001
        [choice] = self._random.choices(list(weights), list(weights.values()))
        if choice in controls:
            reloads = self._page.reloads
            self._use(controls[choice])
            self._restarts[controls[choice]["group"]] += self._page.reloads > reloads
        else:
            self._gesture(choice)
        return choice

    def _freshness(self, choice: str, floor: float = 0.15) -> float:
        tries = self._tries[choice]
        return 10 if not tries else floor + 3 * self._gains[choice] / tries**1.5

    def _appeal(self, name: str, control: Message) -> float:
        untried = not self._tries[name]
        if control.get("field"):
            return 100_000 if untried else 0.05
        # Loading a page again is slow and loses progress. In a list of languages, every entry does.
        doubt = 20 ** self._restarts[control["group"]]
        if SETBACKS.search(control["label"]):
            return (0.5 if untried else 0.1) / doubt
        if BEGINNINGS.search(control["label"]):
            return 3000 if untried else 20 / self._tries[name]
        return 2 * self._freshness(name) / doubt

    def _use(self, control: Message) -> None:
        self._surveyed = -1e9
        target = control["target"]
        if isinstance(target, str):
            place = self._page.command("locate", target)
            if "x" not in place:
                return self._do("wait", 1)
            # A replay reads better with the button's words than with its selector.
            if control["label"] and self._page.command("locate", control["label"]) == place:
                target = control["label"]
        self._do("click", target)
        if control.get("field"):
            return self._do("type", "7" if control["number"] else "Player")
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
        left, top, right, bottom = self._survey["stage"]
        if not self._tries["point"]:
            return [(left + right) // 2, (top + bottom) // 2]
        return [self._random.randint(left, right), self._random.randint(top, bottom)]

    def _do(self, verb: str, value: object, **options: object) -> None:
        self.steps.append({verb: value, **options})
        self._player.do({"verb": verb, **self.steps[-1]})


def _identity(control: Message) -> str:
    """What is drawn on a canvas may move, but keeps its words."""
    label = control.get("drawn") and control["label"]
    return f"control {label or control['target']}"
