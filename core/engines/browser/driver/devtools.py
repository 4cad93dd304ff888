"""The DevTools protocol, over two named pipes to a Chromium that outlives the driver."""

import json
import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

Message = dict[str, Any]

FOLDER = Path("/tmp/playproof-browser")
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
    "--mute-audio",
    "--hide-scrollbars",
    f"--user-data-dir={FOLDER}/profile",
)
PATIENCE = 120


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
        self._connect()

    def send(self, method: str, session: str = "", **params: Any) -> int:
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": params}
        data = memoryview(
            json.dumps(message | ({"sessionId": session} if session else {})).encode() + b"\0"
        )
        while data:
            if not select.select([], [self._to], [], PATIENCE)[1]:
                raise BrowserFailed("Chromium stopped reading its commands.")
            with suppress(BlockingIOError):
                data = data[os.write(self._to, data) :]
        return self._last_id

    def tell(self, method: str, session: str = "", **params: Any) -> None:
        self._unwanted.add(self.send(method, session, **params))

    def call(self, method: str, session: str = "", **params: Any) -> Message:
        answer = self.answer(self.send(method, session, **params), PATIENCE)
        if answer is None:
            raise BrowserFailed(f"Chromium did not answer {method}.")
        return answer

    def answer(self, number: int, seconds: float) -> Message | None:
        if not self.wait(lambda: number in self._answers, seconds):
            return None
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
            if select.select([self._from], [], [], min(left, 1))[0]:
                self._receive()
            elif not _is_running(self._pid):
                log = (FOLDER / "log").read_text(errors="replace")
                raise BrowserFailed(f"Chromium stopped: {log[-500:]}")
        return True

    def release(self) -> None:
        """Leaves the browser to the next run. One that was not released is started anew."""
        self.handlers.clear()
        self.call("Fetch.disable")
        if self.wait(lambda: not self._unread, 5):
            (FOLDER / "idle").write_text(str(self._last_id))

    def _receive(self) -> None:
        data = os.read(self._from, 1 << 20)
        self._unread += data
        if b"\0" not in data:
            return
        *whole, self._unread = self._unread.split(b"\0")
        for message in map(json.loads, whole):
            if "method" in message:
                if handler := self.handlers.get(message["method"]):
                    handler(message["params"])
            elif message["id"] not in self._unwanted:
                self._answers[message["id"]] = message

    def _connect(self) -> None:
        FOLDER.mkdir(exist_ok=True)
        pid, idle, pipes = FOLDER / "pid", FOLDER / "idle", (FOLDER / "to", FOLDER / "from")
        self._pid = int(pid.read_text()) if pid.exists() else 0
        if warm := idle.exists() and _is_running(self._pid):
            self._last_id = int(idle.read_text())
        else:
            if _is_running(self._pid):
                os.killpg(self._pid, signal.SIGKILL)
            for pipe in pipes:
                pipe.unlink(missing_ok=True)
                os.mkfifo(pipe)
        idle.unlink(missing_ok=True)
        self._to, self._from = (os.open(pipe, os.O_RDWR | os.O_NONBLOCK) for pipe in pipes)
        if not warm:
            # Opened for reading and writing, a pipe never ends, so Chromium waits for the next run.
            script = (
                f'exec chromium-headless-shell "$@" 3<>{pipes[0]} 4<>{pipes[1]} >{FOLDER}/log 2>&1'
            )
            self._pid = os.posix_spawn(
                "/bin/sh", ["sh", "-c", script, "sh", *FLAGS], os.environ, setpgroup=0
            )
            pid.write_text(str(self._pid))


def _is_running(pid: int) -> bool:
    with suppress(OSError):
        return b"chromium" in Path(f"/proc/{pid}/cmdline").read_bytes()
    return False
