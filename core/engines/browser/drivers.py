"""The driver processes of a sandbox. Each has a Chromium, and plays one game at a time."""

import json
import threading
from functools import cache
from pathlib import Path
from typing import Any

from core.engines.browser import probes
from core.engines.browser.builds import TOOLS
from sandbox.isolation import Sandbox
from workspace.messages import say

PATIENCE = 1800
"""Seconds on the clock for one call. Play that they cut short is unverified."""
MAX_SPARE = 2


class DriverLost(Exception):
    """No fault of the game's."""

    def __init__(self, reason: str, *, was_idle: bool = False) -> None:
        super().__init__(reason)
        self.was_idle = was_idle


@cache
def tools() -> dict[str, bytes]:
    driver = Path(__file__).with_name("driver")
    return {
        **{f"{TOOLS}/driver/{path.name}": path.read_bytes() for path in driver.glob("*.py")},
        f"{TOOLS}/probe.js": probes.probe().encode(),
        **{f"{TOOLS}/{path.name}": path.read_bytes() for path in probes.FOLDER.glob("*.mjs")},
    }


class Driver:
    def __init__(self, sandbox: Sandbox) -> None:
        self._process = sandbox.spawn(["python3", "-S", "-m", "driver"], cwd=TOOLS)
        self.site: object = None
        """What it was last told to serve."""

    def ask(self, call: str, **arguments: object) -> dict[str, Any]:
        self._process.send(json.dumps({"call": call, **arguments}).encode() + b"\n")
        try:
            return dict(json.loads(self._process.readline(PATIENCE)))
        except TimeoutError as error:
            self.kill()
            late = say(
                "browser-late", "The game did not end in {seconds} seconds.", seconds=PATIENCE
            )
            raise DriverLost(late) from error
        except (ValueError, TypeError) as error:
            result = self._process.close()
            if lack := result.ran_out_of:
                reason = say("browser-lacks", "The game ran out of {what}.", what=lack)
            else:
                words = result.stderr.strip().rpartition("\n")[2][-600:]
                reason = say("browser-failed", "The browser failed: {words}", words=words)
            raise DriverLost(reason, was_idle=result.timed_out) from error

    def kill(self) -> None:
        self._process.close()


class Drivers:
    """Keeps a few warm, since Chromium takes far longer to start than a page does."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._spare: list[Driver] = []
        self._lock = threading.Lock()
        self.runtime = ""

    def take(self, site: dict[str, Any], settings: dict[str, Any]) -> Driver:
        """With a new page, which its first `perform` loads."""
        while True:
            with self._lock:
                warm = self._spare.pop() if self._spare else None
            driver = warm or Driver(self._sandbox)
            try:
                if driver.site is not site:
                    self.runtime = f"Chromium {driver.ask('serve', **site)['result']:.20}"
                    driver.site = site
                driver.ask("open", settings=settings)
                return driver
            except DriverLost:
                if not warm:
                    raise

    def give_back(self, driver: Driver) -> None:
        try:
            driver.ask("close")
        except DriverLost:
            return
        with self._lock:
            self._spare.append(driver)
            surplus = self._spare.pop(0) if len(self._spare) > MAX_SPARE else None
        if surplus:
            surplus.kill()
