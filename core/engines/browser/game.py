"""A browser game that is stopped between frames.

The page only saves replaying the steps so far. It is played anew, unseen by the caller, when it was
closed as idle, when pixels are read that were left undrawn, and when a look may have changed it.
"""

import base64
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from core.config import ProjectConfig
from core.engines.browser import syntax
from core.engines.browser.drivers import Driver, DriverLost, Drivers
from core.engines.browser.faults import Faults
from core.engines.browser.site import Site
from core.play.game import CannotPlay, Ending, Frame, Game, Options, Progress, Recording, Value
from core.play.observation import Observation
from core.play.playtest import Playtest
from core.play.shown import Shown
from core.play.steps import Do, Expect, Remember, Step
from core.play.tracing import Tracing
from workspace.errors import BadInput, Cancelled, Unavailable
from workspace.messages import say

Message = dict[str, Any]


class BrowserGame(Game):
    def __init__(
        self,
        drivers: Drivers,
        site: Site,
        hold: Callable[[], object],
        start: Playtest,
        options: Options,
        storage: Mapping[str, bytes],
    ) -> None:
        """`hold` puts this site's files in the sandbox again, if others have been there since."""
        self._drivers, self._site, self._hold = drivers, site, hold
        page = start.start or site.built.page
        if ".." in page or "://" in page:
            raise BadInput(f"page: {page} is not a page of the game.")
        self.settings: Message = {
            "page": page,
            "window": site.settings.window,
            "seed": start.seed,
            "locale": (start.locale or "").replace("_", "-"),
            "storage": {
                key: value.decode("utf-8-sig", errors="replace").rstrip("\r\n")
                for key, value in storage.items()
            },
            "fps": options.fps or ProjectConfig.of(site.tree).fps,
            "draws": options.draws,
            "drawing": "all" if options.draws else "none",
            "clip_interval": options.clip_interval * options.draws,
            "watch": options.watch,
            "impatient": options.impatient,
            "always": options.always,
        }
        """For the driver. They may be changed until the first call."""
        self.faults = Faults(site)
        self._history: list[list[Message]] = []
        """The steps so far, in batches that end where one failed."""
        self._driver: Driver | None = None
        self._busy = threading.Lock()
        self._closed = False
        self._ended: Ending = ""
        self._frames = 0.0

    def perform(self, steps: Sequence[Step]) -> Progress:
        if self._ended:
            return Progress(ended=self._ended, frames=self._frames)
        plain = [_plain(step) for step in steps]
        try:
            seen = self._ask("perform", steps=plain)
        except CannotPlay as cause:
            self._ended = "crashed"
            return Progress(ended=self._ended, frames=self._frames, unverified=str(cause))
        failure = seen.get("failure", "")
        begun, is_first = steps[: seen["done"] + bool(failure)], not self._history
        self._history = self._history or [[]]
        self._history[-1] += plain[: len(begun)]
        self._history += [[]] if failure else []
        self._frames = seen["frames"]
        findings = self.faults.add(seen["faults"], seen["loaded"])
        if seen.get("stopped"):
            self._ended = "crashed" if self.faults.has("crash") else "hung"
            self._release()
        return Progress(
            done=seen["done"],
            failure=failure,
            findings=findings,
            reached={(file, line) for file, line in seen["reached"]},
            functions=self._site.functions_at(seen["functions"]),
            staged=self._staged(begun, is_first),
            printed=seen["printed"],
            values=seen["values"],
            screenshots={name: base64.b64decode(png) for name, png in seen["screenshots"].items()},
            frames=self._frames,
            processor_seconds=seen["seconds"],
            ended=self._ended,
            unverified=self.faults.unverified,
        )

    def evaluate(self, expressions: Sequence[str]) -> list[Value]:
        try:
            seen = self._ask("evaluate", expressions=list(expressions))
        except CannotPlay as cause:
            return [Value(error=str(cause))] * len(expressions)
        if any(map(self._site.may_write, expressions)):
            self._release()
        return [
            Value(error=one["error"]) if "error" in one else Value(one["value"], one["text"])
            for one in seen
        ]

    def observe(self) -> Observation:
        if self._ended:
            return Observation()
        seen = self._ask("observe")
        return Observation(inputs=self._site.keys if seen.pop("hearsKeys") else (), **seen)

    def trace(self, steps: Sequence[Step], expressions: Sequence[str]) -> Tracing:
        plain = [_plain(step) for step in steps]
        return Tracing.model_validate(
            self._ask("trace", steps=plain, expressions=list(expressions))
        )

    def inspect(self, names: Sequence[str]) -> Message:
        """What the load check wants to know of the page, such as which of these names it lacks."""
        return dict(self._ask("inspect", names=list(names)))

    def picture(self) -> bytes:
        return base64.b64decode(self._ask("picture"))

    def frame(self, longest_side: int, plain: bool) -> Frame:
        window = self.settings["window"]
        image = self._ask("frame", scale=min(1, longest_side / max(window)))
        return Frame(base64.b64decode(image), window)

    def storage(self) -> dict[str, bytes]:
        saved = [] if self._ended else self._ask("storage")
        return {key: text.encode(errors="replace") for key, text in saved}

    def recording(self) -> Recording:
        seen = self._ask("recording")
        recording = Recording(clip=list(map(base64.b64decode, seen["clip"])), motion=seen["motion"])
        for shown in seen["shown"]:
            recording.shown.add(Shown.model_validate(shown))
        return recording

    def close(self) -> None:
        self._closed = True
        if self._busy.acquire(blocking=False):
            with suppress(Cancelled, Unavailable):
                self._release()
            self._busy.release()
        elif driver := self._driver:
            driver.kill()

    def _staged(self, steps: Sequence[Step], is_first: bool) -> list[str]:
        staged = [one for one in self.settings["always"] if is_first and self._site.may_write(one)]
        for step in steps:
            if isinstance(step, Do):
                staged.append(step.do)
            elif isinstance(step, Expect | Remember):
                read = [step.expect] if isinstance(step, Expect) else step.remember.values()
                staged += filter(self._site.may_write, read)
        return staged

    def _ask(self, call: str, **arguments: object) -> Any:
        if self._ended or self._closed:
            raise CannotPlay(say("game-ended", "The game has ended."))
        with self._busy:
            self._hold()
            try:
                answer = self._answer(call, arguments)
            except DriverLost as loss:
                self._driver = None
                raise CannotPlay(str(loss)) from loss
            if "result" not in answer:
                self._release()
                raise CannotPlay(say("look-never-ends", "The page stopped answering."))
            return answer["result"]

    def _answer(self, call: str, arguments: Message) -> Message:
        while True:
            try:
                answer = (self._driver or self._replay()).ask(call, **arguments)
            except DriverLost as loss:
                if not loss.was_idle:
                    raise
                self._driver = None
                continue
            if not answer.get("reads_picture"):
                return answer
            self.settings["drawing"] = "all"
            self._release()

    def _replay(self) -> Driver:
        driver = self._driver = self._drivers.take(self._site.for_driver, self.settings)
        for steps in self._history:
            replayed = driver.ask("perform", steps=steps).get("result")
        if self._history and (not replayed or replayed["frames"] != self._frames):
            driver.kill()
            raise DriverLost(
                say("not-repeatable", "The same steps went differently the second time.")
            )
        return driver

    def _release(self) -> None:
        driver, self._driver = self._driver, None
        if driver:
            self._drivers.give_back(driver)


def _plain(step: Step) -> Message:
    plain = step.plain()
    if isinstance(step, Expect):
        plain["parts"] = syntax.operands(step.expect)
    return plain
