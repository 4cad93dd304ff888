"""One run of the game, in a browser context of its own."""

import base64
import json
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from .devtools import PATIENCE, BrowserFailed, DevTools, Message, Refused
from .faults import Faults, stack_in
from .site import LIBRARY, ORIGIN, Place, Site
from .watchdog import Watchdog

# Processor time, so that a busy machine does not look like a hung game.
HANG_SECONDS = 4
SCRIPT = Path(__file__).parent.with_name("probe.js")


class Stopped(Exception):
    """The game hung or crashed, and a fault says so."""


class ReadsPicture(Exception):
    """The game or a playtest looked at pixels that were left undrawn."""


class Page:
    def __init__(self, browser: DevTools, request: Message) -> None:
        self._browser, self._request = browser, request
        self.site = Site(**request["site"])
        self.faults = Faults(self.site)
        self.frames = self.reloads = 0
        self.reached: set[tuple[str, int, str]] = set()
        self.loaded: set[str] = set()
        self.remembered: dict[str, Any] = {}
        self._key = secrets.token_hex(8)
        self._page_frames = self._documents = 0
        self._scripts: dict[str, Message] = {}
        self._visited: set[str] = set()
        self._crashed = False
        self._context = self._session = self._probe = ""

    def open(self, page: str) -> None:
        browser, (width, height) = self._browser, self._request["window"]
        self._context = browser.call("Target.createBrowserContext")["browserContextId"]
        target = browser.call(
            "Target.createTarget", url="about:blank", browserContextId=self._context
        )
        self._session = browser.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        self._watchdog = Watchdog(browser, self._session, self._scripts)
        browser.handlers |= {
            "Fetch.requestPaused": self._serve,
            "Runtime.exceptionThrown": self.faults.thrown,
            "Runtime.consoleAPICalled": self.faults.logged,
            "Page.frameNavigated": self._navigated,
            "Page.javascriptDialogOpening": lambda _: self.tell(
                "Page.handleJavaScriptDialog", accept=True
            ),
            "Debugger.scriptParsed": lambda script: self._scripts.update(
                {script["scriptId"]: script}
            ),
            "Debugger.paused": self._watchdog.on_pause,
            "Inspector.targetCrashed": lambda _: setattr(self, "_crashed", True),
        }
        browser.tell("Fetch.enable")
        for domain in ("Inspector", "Page", "Runtime", "Debugger", "Profiler"):
            self.tell(f"{domain}.enable")
        self.tell(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.tell("Emulation.setFocusEmulationEnabled", enabled=True)
        # Some games know only the systems that most players have.
        agent = browser.call("Browser.getVersion")["userAgent"].replace("Headless", "")
        agent = re.sub(r"\(.*?\)", "(Windows NT 10.0; Win64; x64)", agent, count=1)
        self.tell("Emulation.setUserAgentOverride", userAgent=agent, platform="Win32")
        self.tell("Animation.setPlaybackRate", playbackRate=0)
        self.tell("Profiler.startPreciseCoverage", callCount=False, detailed=False)
        self._install_probe(self._request["storage"])
        self.call("Page.navigate", url=self.site.address(page))
        browser.wait(lambda: self._documents, PATIENCE)
        self.advance(0)
        self._install_probe({})

    def close(self) -> None:
        if self._context:
            self._browser.call("Target.disposeBrowserContext", browserContextId=self._context)

    def tell(self, method: str, **params: Any) -> None:
        self._browser.tell(method, self._session, **params)

    def call(self, method: str, **params: Any) -> Message:
        """Anything that makes the page's code run may never come back."""
        number = self._browser.send(method, self._session, **params)
        deadline, spent = time.monotonic() + PATIENCE, None
        while (answer := self._browser.answer(number, 0.5)) is None:
            if self._crashed:
                self.faults.add("hang", "The page crashed, most likely by running out of memory.")
                raise Stopped
            spent = self._watchdog.processor_time() if spent is None else spent
            if self._watchdog.processor_time() - spent > (
                1 if self._request["impatient"] else HANG_SECONDS
            ):
                self.faults.add(
                    "hang", "The game hangs: a frame never ends.", self._watchdog.stack()
                )
                raise Stopped
            if time.monotonic() > deadline:
                raise BrowserFailed(f"The page did not answer in {PATIENCE} seconds.")
        return answer

    def command(self, name: str, *args: Any) -> Any:
        expression = f"__playproof.command(...{json.dumps([self._key, name, args])})"
        for _ in range(20):
            documents = self._documents
            try:
                answer = self.call(
                    "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
                )
            except Refused:
                # The game went to another page meanwhile.
                if not self._browser.wait(lambda: self._documents > documents, 10):  # noqa: B023
                    raise
                continue
            if failure := answer.get("exceptionDetails"):
                cause = failure.get("exception", {}).get("description", failure["text"])
                raise BrowserFailed(f"The page could not be examined: {cause[:300]}")
            return answer["result"].get("value")
        self.faults.add("hang", "The page reloads itself without end.")
        raise Stopped

    def advance(self, frames: int, expression: str = "", stop_when: bool = True) -> bool:
        """Plays the game's own frames. True if the expression stopped it."""
        end = self.frames + frames
        for _ in range(frames + 20):
            documents = self._documents
            news = self.command("advance", end - self.frames, expression, stop_when)
            if news["readsPicture"]:
                raise ReadsPicture
            self.frames += news["frames"] - self._page_frames
            self._page_frames = news["frames"]
            self._take(news["reports"])
            if news["leaving"]:
                self._browser.wait(lambda: self._documents > documents, 5)  # noqa: B023
            elif news.get("stopped") or self.frames >= end:
                return bool(news.get("stopped"))
        self.faults.add("hang", "The page reloads itself without end.")
        raise Stopped

    def remember(self, name: str, value: object) -> None:
        """The page has it already; the next page that the game opens is to have it too."""
        self.remembered[name] = value
        self._install_probe({})

    def screenshot(self, scale: float = 1) -> str:
        """A PNG, in base 64."""
        view = self.call("Page.getLayoutMetrics")["cssVisualViewport"]
        width, height = self._request["window"]
        clip = {
            "x": view["pageX"],
            "y": view["pageY"],
            "width": width,
            "height": height,
            "scale": scale,
        }
        return self.call("Page.captureScreenshot", clip=clip, optimizeForSpeed=True)["data"]

    def take_coverage(self) -> int:
        """How many of the project's functions ran for the first time since the last call."""
        before = len(self.reached)
        self._cover(self.call("Profiler.takePreciseCoverage"))
        return len(self.reached) - before

    def _cover(self, coverage: Message) -> None:
        for script in coverage["result"]:
            address = script["url"]
            if not address.startswith(ORIGIN) or LIBRARY.search(address):
                continue
            for function in script["functions"]:
                span = function["ranges"][0]
                is_script = not span["startOffset"] and not function["functionName"]
                if (
                    span["count"]
                    and not is_script
                    and (place := self._start_of(script, span["startOffset"]))
                ):
                    self.reached.add((*place, function["functionName"]))

    def _start_of(self, script: Message, offset: int) -> Place | None:
        # A script inside a page counts its offsets from its own start.
        parsed = self._scripts.get(script["scriptId"], {})
        start = parsed.get("startLine", 0), parsed.get("startColumn", 0)
        place = self.site.place(script["url"], *self.site.position(script["url"], start, offset))
        return None if not place or LIBRARY.search(place.file) else place

    def _install_probe(self, storage: dict[str, str]) -> None:
        if self._probe:
            self.tell("Page.removeScriptToEvaluateOnNewDocument", identifier=self._probe)
        settings = {
            name: self._request[name] for name in ("seed", "fps", "drawing", "look", "watch")
        }
        settings |= {
            "key": self._key,
            "storage": storage,
            "elapsed": self.frames * 1000 / settings["fps"],
        }
        settings["remembered"] = self.remembered
        body = f"{SCRIPT.read_text()}\ninstallProbe({json.dumps(settings)});"
        source = f"if (window === top) (() => {{\n{body}\n}})();"
        self._probe = self.call("Page.addScriptToEvaluateOnNewDocument", source=source)[
            "identifier"
        ]

    def _navigated(self, event: Message) -> None:
        if "parentId" not in event["frame"]:
            self._documents += 1
            self._page_frames = 0
            path = event["frame"]["url"].partition("?")[0]
            self.reloads += path in self._visited
            self._visited.add(path)

    def _take(self, reports: list[Message]) -> None:
        for report in reports:
            if address := report.get("blocked"):
                self.faults.add("blocked", address, resource="WebSocket")
            elif "broken" not in report:
                self.faults.add("error", report["message"], stack_in(report.get("stack") or ""))
            elif (file := self.site.file(report["broken"])) and file.is_file():
                self.faults.add("broken", self.site.name(file))

    def _serve(self, event: Message) -> None:
        request, kind = event["request"], event["resourceType"]
        address, answer = request["url"], {"requestId": event["requestId"]}
        file = self.site.file(address)
        if file is None:
            self.faults.add("blocked", address, resource=kind)
            self._browser.tell("Fetch.failRequest", errorReason="InternetDisconnected", **answer)
            return
        status, body, media_type = 404, b"", "text/plain"
        with suppress(OSError, ValueError):
            # Modules, unlike classic scripts, are always fetched with an Origin header.
            body, media_type = self.site.content(
                address, file, kind, "Origin" in request["headers"]
            )
            status = 200
            self.loaded.add(self.site.name(file))
        if status == 404:
            resource = kind if request["method"] == "GET" else "Other"
            self.faults.add("missing", self.site.name(file), resource=resource)
        headers = {
            "Content-Type": media_type,
            "Content-Length": str(len(body)),
            "Access-Control-Allow-Origin": "*",
        }
        self._browser.tell(
            "Fetch.fulfillRequest",
            responseCode=status,
            responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
            body=base64.b64encode(body).decode(),
            **answer,
        )
