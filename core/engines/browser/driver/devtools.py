"""The DevTools protocol, over two pipes to a Chromium that ends with the driver."""

import json
import os
import select
import time
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]

PROGRAM = "chromium-headless-shell"
FLAGS = (
    # The sandbox around it allows no namespaces, which Chromium's own would need.
    "--no-sandbox",
    "--remote-debugging-pipe",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-accelerated-2d-canvas",
    "--disable-gpu-watchdog",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-smooth-scrolling",
    # The last of these would hold the game still after each input, until a real frame is painted.
    "--disable-features=BackForwardCache,Vulkan,DeferRendererTasksAfterInput",
    "--autoplay-policy=no-user-gesture-required",
    # A link that opens a tab would leave it running there, on the real clock.
    "--block-new-web-contents",
    "--mute-audio",
    "--hide-scrollbars",
)
PATIENCE = 300


class BrowserFailed(Exception):
    """No fault of the game's."""


class Refused(BrowserFailed):
    """The browser answered a command with an error."""


class DevTools:
    def __init__(self) -> None:
        self.handlers: dict[str, Callable[[Message], object]] = {}
        self._answers: dict[int, Message] = {}
        self._unwanted: set[int] = set()
        self._unread = bytearray()
        self._last_id = 0
        self.session = ""
        """Events of any other page are dropped."""
        self._to, self._from = _start_chromium()
        self.version = self.call("Browser.getVersion")

    def send(self, method: str, session: str = "", **params: Any) -> int:
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": params}
        data = memoryview(
            json.dumps(message | ({"sessionId": session} if session else {})).encode() + b"\0"
        )
        try:
            while data:
                data = data[os.write(self._to, data) :]
        except BrokenPipeError as error:
            raise BrowserFailed("Chromium stopped.") from error
        return self._last_id

    def tell(self, method: str, session: str = "", **params: Any) -> None:
        self._unwanted.add(self.send(method, session, **params))

    def call(self, method: str, session: str = "", **params: Any) -> Message:
        number = self.send(method, session, **params)
        if not self.wait(lambda: self.is_answered(number), PATIENCE):
            raise BrowserFailed(f"Chromium did not answer {method}.")
        return self.answer(number)

    def is_answered(self, number: int) -> bool:
        return number in self._answers

    def answer(self, number: int) -> Message:
        message = self._answers.pop(number)
        if "error" in message:
            raise Refused(message["error"]["message"])
        return message["result"]

    def wait(self, until: Callable[[], object], seconds: float) -> bool:
        """Handles events meanwhile."""
        deadline = time.monotonic() + seconds
        while not until():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            if select.select([self._from], [], [], left)[0]:
                self._receive()
        return True

    def _receive(self) -> None:
        if not (data := os.read(self._from, 1 << 20)):
            raise BrowserFailed("Chromium stopped.")
        self._unread += data
        if b"\0" not in data:
            return
        *whole, self._unread = self._unread.split(b"\0")
        for message in map(json.loads, whole):
            if "method" in message:
                handler = self.handlers.get(message["method"])
                if handler and message.get("sessionId", self.session) == self.session:
                    handler(message["params"])
            elif message["id"] in self._unwanted:
                self._unwanted.remove(message["id"])
            else:
                self._answers[message["id"]] = message


def _start_chromium() -> tuple[int, int]:
    """It reads commands from descriptor 3 and writes to 4. Returns the other ends of those."""
    (commands, to_browser), (from_browser, answers) = os.pipe(), os.pipe()
    actions = [
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_DUP2, 2, 1),
        (os.POSIX_SPAWN_DUP2, commands, 3),
        (os.POSIX_SPAWN_DUP2, answers, 4),
    ]
    os.posix_spawnp(PROGRAM, [PROGRAM, *FLAGS], os.environ, file_actions=actions)
    os.close(commands)
    os.close(answers)
    return to_browser, from_browser
