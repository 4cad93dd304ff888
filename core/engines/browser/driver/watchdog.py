"""Looks at a page that does not answer: how hard it is working, and where."""

from contextlib import suppress
from pathlib import Path

from .devtools import DevTools, Message
from .faults import Frame


class Watchdog:
    def __init__(self, browser: DevTools, session: str, scripts: dict[str, Message]) -> None:
        self._browser, self._session, self._scripts = browser, session, scripts
        self._paused: list[Message] = []

    def processor_time(self) -> float:
        processes = self._browser.call("SystemInfo.getProcessInfo")["processInfo"]
        pids = [process["id"] for process in processes if process["type"] == "renderer"]
        total = 0
        for pid in pids:
            with suppress(OSError):
                # The main thread alone: workers and rasterizing keep no frame from ending.
                fields = Path(f"/proc/{pid}/task/{pid}/stat").read_text().rpartition(")")[2].split()
                total += int(fields[11]) + int(fields[12])
        return total / 100

    def on_pause(self, event: Message) -> None:
        """Also reached by a `debugger` statement in the game."""
        self._paused = event["callFrames"]
        self._browser.tell("Debugger.resume", self._session)

    def stack(self) -> list[Frame]:
        """The calls that every sample shares: the innermost of them holds the loop."""
        samples = []
        for _ in range(5):
            self._paused = []
            self._browser.tell("Debugger.pause", self._session)
            if self._browser.wait(lambda: self._paused, 2):
                samples.append(self._paused[::-1])
            self._browser.wait(lambda: False, 0.02)
        shared: list[Frame] = []
        for calls in zip(*samples, strict=False):
            if any(
                call.get("functionLocation") != calls[0].get("functionLocation") for call in calls
            ):
                break
            at = min((call["location"] for call in calls), key=lambda place: place["lineNumber"])
            shared.append(
                (self._scripts[at["scriptId"]]["url"], at["lineNumber"], at["columnNumber"])
            )
        return shared[::-1]
