"""Does a playtest's steps. Their frames are sixtieths of a second, at any frame rate."""

import json
import math
from difflib import get_close_matches
from typing import Any

from .costs import SAMPLE_MICROSECONDS, costs_in
from .devices import Devices, Failed
from .devtools import Message
from .page import Page, Stopped

PRESS_FRAMES = 2
SAMPLE_FRAMES = 6
CLIP_WIDTH = 480

Target = str | list[float]


class Player:
    """Its public methods are the host's calls."""

    def __init__(self, page: Page, settings: Message) -> None:
        self.page, self._settings = page, settings
        self._devices = Devices(page)
        self._rate = settings["fps"] / 60
        self.time = 0.0
        self._is_loaded = self._was_read = False
        self._screenshots: dict[str, str] = {}
        self._clip: list[str] = []
        self._motion: list[Message] = []
        self._shown: list[Message] = []

    def perform(self, steps: list[Message]) -> Message:
        page = self.page
        result: Message = {"done": 0, "reached": [], "functions": []}
        spent, page.faults.steps_begun = page.seconds(), 0
        self._screenshots = {}
        try:
            if not self._is_loaded:
                self._is_loaded = True
                page.load()
            if self._was_read:
                self._was_read = False
                page.drop_coverage()
            try:
                for step in steps:
                    page.faults.steps_begun += 1
                    self._step(**step)
                    result["done"] += 1
            except Failed as failure:
                result["failure"] = str(failure)
                page.advance(0)
            result["seconds"] = page.seconds() - spent
            result |= page.take_coverage()
        except Stopped:
            result |= {"stopped": True, "seconds": page.seconds() - spent}
        return result | {
            **page.faults.take(),
            "frames": self.time,
            "loaded": sorted(page.loaded),
            "values": page.remembered,
            "screenshots": self._screenshots,
        }

    def evaluate(self, expressions: list[str]) -> list[Message]:
        self._was_read = True
        values = self.page.command("look", expressions)
        self.page.advance(0)
        return [one | {"text": _shown(one, None)} for one in values]

    def observe(self) -> Message:
        return self.page.command("observe")

    def trace(self, steps: list[Message], expressions: list[str]) -> Message:
        page = self.page
        page.command("listen", expressions)
        page.call("Profiler.setSamplingInterval", interval=SAMPLE_MICROSECONDS)
        page.call("Profiler.start")
        # The profiler cannot name a loop that was optimised before it began. This deoptimises all.
        page.call("Profiler.startPreciseCoverage", callCount=True, detailed=True)
        if self.perform(steps).get("stopped"):
            raise Stopped
        costs = costs_in(page.call("Profiler.stop")["profile"], page.site)
        return {"costs": costs, "signals": page.command("signals")}

    def inspect(self, names: list[str]) -> Message:
        return self.page.command("inspect", names)

    def picture(self) -> str:
        return self.page.screenshot()

    def frame(self, scale: float) -> str:
        return self.page.screenshot(scale)

    def storage(self) -> list[list[str]]:
        return self.page.command("storage")

    def recording(self) -> Message:
        return {"clip": self._clip, "motion": self._motion, "shown": self._shown}

    def _step(self, verb: str, **options: Any) -> None:
        getattr(self, f"_{verb}")(options.pop(verb), **options)
        # What its last input set off belongs to this step, whichever call the next one is in.
        if self.page.has_news:
            self.page.advance(0)

    def _wait(self, frames: float, expression: str = "", stop_when: bool = True) -> bool:
        """True if it ended early, because the expression came to be `stop_when`."""
        end, interval = self.time + frames, self._settings["clip_interval"]
        while self.time < end:
            stops = [end]
            if interval:
                if self.time >= len(self._clip) * interval:
                    self._clip.append(
                        self.page.screenshot(CLIP_WIDTH / self._settings["window"][0])
                    )
                stops.append(len(self._clip) * interval)
            if self._settings["watch"]:
                if self.time >= len(self._motion) * SAMPLE_FRAMES:
                    self._motion.append(self.page.command("motion"))
                    self._shown.append(self.page.command("shown"))
                stops.append(len(self._motion) * SAMPLE_FRAMES)
            self.time = min(stops)
            due = math.ceil(self.time * self._rate) - self.page.frames
            if due > 0 and self.page.advance(due, expression, stop_when):
                self.time = self.page.frames / self._rate
                return True
        return False

    def _locate(self, target: Target, within: int) -> tuple[float, float]:
        if not isinstance(target, str):
            return target[0], target[1]
        deadline = self.time + within
        while "x" not in (found := self.page.command("locate", target)):
            if self.time < deadline:
                self._wait(1)
            elif found["problem"]:
                raise Failed(f'"{target}" {found["problem"]}.')
            else:
                labels = [one["label"] for one in self.observe()["widgets"] if one["label"]]
                labels = get_close_matches(target, labels, n=1) or labels[:8]
                there = f" There is: {', '.join(map(json.dumps, labels))}." if labels else ""
                raise Failed(f'Nothing matches "{target}".{there}')
        return found["x"], found["y"]

    def _move(self, target: Target, within: int = 60) -> None:
        self._devices.move(*self._locate(target, within))

    def _click(self, target: Target, button: str = "left", within: int = 60) -> None:
        self._move(target, within)
        self._press([f"mouse:{button}"])

    def _tap(self, target: Target, within: int = 60) -> None:
        self._devices.touch("Start", *self._locate(target, within))
        self._wait(PRESS_FRAMES)
        self._devices.touch("End")
        self._wait(PRESS_FRAMES)

    def _fingers(self, points: list[list[float] | None]) -> None:
        self._devices.place_fingers({finger: at for finger, at in enumerate(points) if at})

    def _look(self, by: list[float], frames: int = 1) -> None:
        for _ in range(frames):
            self._devices.move(self._devices.x + by[0] / frames, self._devices.y + by[1] / frames)
            self._wait(1)

    def _drag(
        self, ends: list[Target], frames: int = 10, touch: bool = False, within: int = 60
    ) -> None:
        (x0, y0), (x1, y1) = (self._locate(end, within) for end in ends)
        if touch:
            self._devices.touch("Start", x0, y0)
        else:
            self._devices.move(x0, y0)
            self._hold(["mouse:left"])
        self._wait(1)
        for done in range(1, frames + 1):
            point = x0 + (x1 - x0) * done / frames, y0 + (y1 - y0) * done / frames
            if touch:
                self._devices.touch("Move", *point)
            else:
                self._devices.move(*point)
            self._wait(1)
        if touch:
            self._devices.touch("End")
        else:
            self._release(["mouse:left"])
        self._wait(PRESS_FRAMES)

    def _press(self, inputs: list[str]) -> None:
        self._hold(inputs, PRESS_FRAMES)
        self._wait(PRESS_FRAMES)

    def _hold(self, inputs: list[str], frames: int | None = None) -> None:
        for name in inputs:
            self._devices.set(name, True)
        if frames:
            self._wait(frames)
            self._release(inputs)

    def _release(self, inputs: list[str]) -> None:
        for name in reversed(inputs):
            self._devices.set(name, False)

    def _axis(self, values: dict[str, float], frames: int | None = None) -> None:
        for name, value in values.items():
            self._devices.tilt(name, value)
        if frames:
            self._wait(frames)
            self._axis(dict.fromkeys(values, 0))

    def _type(self, text: str) -> None:
        for letter in text:
            for down in (True, False):
                self._devices.type(letter, down)
                self._wait(1)

    def _do(self, statement: str) -> None:
        self.page.has_news = True
        if error := self.page.command("execute", statement):
            raise Failed(f"It could not be done: {error}.")

    def _remember(self, expressions: dict[str, str]) -> None:
        self.page.has_news = True
        for name, expression in expressions.items():
            result = self.page.command("evaluate", expression, name)
            if "error" in result or result["missing"]:
                raise Failed(f"{expression} gave {_shown(result)}.")
            self.page.remember(name, result["value"])

    def _expect(self, expression: str, within: int, during: int, parts: list[str]) -> None:
        self.page.has_news = True
        now = self.page.command("evaluate", expression)
        if not now["holds"] and not self._wait(within, expression, True):
            raise self._disappointed(
                f"It was not true{f' within {within} frames' * bool(within)}", expression, parts
            )
        began = self.time
        if self._wait(during, expression, False):
            raise self._disappointed(
                f"It was no longer true after {self.time - began:.0f} frames", expression, parts
            )

    def _disappointed(self, what: str, expression: str, parts: list[str]) -> Failed:
        whole, *values = self.page.command("look", [expression, *parts])
        if "error" in whole:
            return Failed(f"It could not be evaluated: {whole['error']}.")
        seen = [f"{part} is {_shown(value)}" for part, value in zip(parts, values, strict=True)]
        return Failed(f"{what}: {', '.join(seen)}." if seen else f"{what}.")

    def _screenshot(self, name: str) -> None:
        if self._settings["draws"]:
            self._screenshots[name] = self.page.screenshot()


def _shown(result: Message, longest: int | None = 200) -> str:
    if "error" in result:
        return result["error"]
    return (
        "undefined"
        if result["missing"]
        else json.dumps(result["value"], ensure_ascii=False)[:longest]
    )
