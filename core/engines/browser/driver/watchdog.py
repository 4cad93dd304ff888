"""Looks at a page that does not answer: how hard it is working, and where.

Every limit is in processor time or idle time, so that a busy machine changes no result.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .devtools import PATIENCE, BrowserFailed, DevTools, Message
from .faults import Frame

INTERVAL = 0.25


class Watchdog:
    def __init__(self, browser: DevTools, session: str, scripts: dict[str, Message]) -> None:
        self._browser, self._session, self._scripts = browser, session, scripts
        self._paused: list[Message] = []
        self._kinds: dict[int, str] = {}
        self._spent: dict[int, float] = {}

    def find_processes(self) -> None:
        processes = self._browser.call("SystemInfo.getProcessInfo")["processInfo"]
        self._kinds = {process["id"]: process["type"] for process in processes}

    def processor_seconds(self) -> float:
        """Of all of Chromium."""
        for pid in self._kinds:
            with suppress(OSError):
                # What clock_getcpuclockid gives. It counts nanoseconds, and /proc only hundredths.
                self._spent[pid] = time.clock_gettime(~pid << 3 | 2)
        return sum(self._spent.values())

    def script_seconds(self) -> float:
        """Of the main thread alone: workers and rasterizing keep no frame from ending."""
        threads = (f"{pid}/task/{pid}" for pid, kind in self._kinds.items() if kind == "renderer")
        return (
            sum(int(ticks) for one in threads for ticks in _status(Path("/proc", one))[11:13]) / 100
        )

    def wait(self, until: Callable[[], object], meanwhile: Callable[[float], bool]) -> bool:
        """Now and then tells `meanwhile` how many seconds have passed, and stops if it says so."""
        deadline, spent = time.monotonic() + PATIENCE, self.processor_seconds()
        while not self._browser.wait(until, INTERVAL):
            if time.monotonic() > deadline:
                raise BrowserFailed(f"The page did not answer in {PATIENCE} seconds.")
            threads = (one for pid in self._kinds for one in Path(f"/proc/{pid}").glob("task/*"))
            is_idle = not any(_status(thread)[:1] in (["R"], ["D"]) for thread in threads)
            self.find_processes()
            before, spent = spent, self.processor_seconds()
            if meanwhile(INTERVAL if is_idle else min(INTERVAL, spent - before)):
                return False
        return True

    def wait_at_most(self, until: Callable[[], object], seconds: float) -> bool:
        passed: list[float] = []

        def is_over(more: float) -> bool:
            passed.append(more)
            return sum(passed) >= seconds

        return self.wait(until, is_over)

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


def _status(thread: Path) -> list[str]:
    """The fields of its `stat` from the state on. None once it has ended."""
    with suppress(OSError):
        return (thread / "stat").read_text().rpartition(")")[2].split()
    return []
