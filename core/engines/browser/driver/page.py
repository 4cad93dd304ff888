"""One run of the game, in a browser context of its own."""

import base64
import json
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .coverage import Coverage
from .devtools import PATIENCE, BrowserFailed, DevTools, Message, Refused
from .faults import PROBE, Faults, stack_in
from .site import Site
from .watchdog import Watchdog

# Processor time, so that a busy machine does not look like a hung game.
HANG_SECONDS = 4
MAX_RELOADS = 20
SCRIPT = Path(__file__).parent.with_name("probe.js")
# All that Chromium paints of a page that nobody sees. The page cannot tell.
ONE_PIXEL = {"x": 0, "y": 0, "width": 1, "height": 1, "scale": 1}
PROBE_SETTINGS = ("seed", "fps", "drawing", "watch", "always")


class Stopped(Exception):
    """The game hung or crashed, and a fault says so."""


class ReadsPicture(Exception):
    """The game or a playtest looked at pixels that were left undrawn."""


class Page:
    def __init__(self, browser: DevTools, site: Site, settings: Message) -> None:
        self._browser, self._settings, self.site = browser, settings, site
        self.faults = Faults(site)
        self.frames = 0
        self.loaded: set[str] = set()
        self.remembered: dict[str, Any] = {}
        self.has_news = False
        """It was given an input, and has not yet been asked what came of that."""
        self._spun = 0.0
        self._key = secrets.token_hex(8)
        self._page_frames = self._documents = 0
        self._scripts: dict[str, Message] = {}
        self._coverage = Coverage(site, self._scripts)
        self._crashed = False
        self._probe = self._world = ""
        self._context = browser.call("Target.createBrowserContext")["browserContextId"]
        self._target = browser.call(
            "Target.createTarget", url="about:blank", browserContextId=self._context
        )["targetId"]
        attached = browser.call("Target.attachToTarget", flatten=True, targetId=self._target)
        self._session = browser.session = attached["sessionId"]
        self.watchdog = Watchdog(browser, self._session, self._scripts)
        self.watchdog.find_processes()

    def load(self) -> None:
        browser, (width, height) = self._browser, self._settings["window"]
        browser.handlers = {
            "Fetch.requestPaused": self._serve,
            "Runtime.exceptionThrown": self.faults.thrown,
            "Runtime.consoleAPICalled": self.faults.logged,
            "Runtime.executionContextCreated": self._document_began,
            "Page.javascriptDialogOpening": lambda _: self.tell(
                "Page.handleJavaScriptDialog", accept=True
            ),
            "Debugger.scriptParsed": lambda script: self._scripts.update(
                {script["scriptId"]: script}
            ),
            "Debugger.paused": self.watchdog.on_pause,
            "Inspector.targetCrashed": lambda _: setattr(self, "_crashed", True),
        }
        browser.tell("Fetch.enable")
        # With the overlay on, a pointer's move does not wait for the next real frame.
        for domain in ("Inspector", "Page", "Runtime", "Debugger", "Profiler", "DOM", "Overlay"):
            self.tell(f"{domain}.enable")
        self.tell(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
            **({"viewport": ONE_PIXEL} if self._settings["drawing"] == "none" else {}),
        )
        self.tell("Emulation.setFocusEmulationEnabled", enabled=True)
        # Some games know only the systems that most players have.
        agent = browser.version["userAgent"].replace("Headless", "")
        agent = re.sub(r"\(.*?\)", "(Windows NT 10.0; Win64; x64)", agent, count=1)
        player = {"userAgent": agent, "platform": "Win32"}
        if locale := self._settings["locale"]:
            player["acceptLanguage"] = locale
            self.tell("Emulation.setLocaleOverride", locale=locale)
        self.tell("Emulation.setUserAgentOverride", **player)
        self.tell("Animation.setPlaybackRate", playbackRate=0)
        self.tell("Profiler.startPreciseCoverage", callCount=True, detailed=True)
        self._install_probe(self._settings["storage"])
        documents = self._documents
        self.call("Page.navigate", url=self.site.address(self._settings["page"]))
        self._await_document(documents, PATIENCE)
        self.advance(0)
        self._install_probe({})
        self.watchdog.find_processes()

    def close(self) -> None:
        self._browser.call("Target.disposeBrowserContext", browserContextId=self._context)

    def tell(self, method: str, **params: Any) -> None:
        self._browser.tell(method, self._session, **params)

    def call(self, method: str, **params: Any) -> Message:
        """Anything that makes the page's code run may never come back."""
        number = self._browser.send(method, self._session, **params)
        limit, spent = 1 if self._settings["impatient"] else HANG_SECONDS, []

        def hangs(seconds: float) -> bool:
            self.tell("Runtime.callFunctionOn", **self._invocation("waited", [seconds * 1000]))
            spent.append(self.watchdog.script_seconds())
            return spent[-1] - spent[0] > limit

        if not self.watchdog.wait(
            lambda: self._browser.is_answered(number) or self._crashed, hangs
        ):
            self.faults.add("hang", "", self.watchdog.stack())
            raise Stopped
        if self._crashed:
            self.faults.add("crash", "")
            raise Stopped
        return self._browser.answer(number)

    def command(self, name: str, *args: Any) -> Any:
        for _ in range(MAX_RELOADS):
            documents = self._documents
            try:
                answer = self.call("Runtime.callFunctionOn", **self._invocation(name, args))
            except Refused:
                # The game went to another page meanwhile.
                if not self._await_document(documents, 10):
                    raise
                continue
            if failure := answer.get("exceptionDetails"):
                cause = failure.get("exception", {}).get("description", failure["text"])
                raise BrowserFailed(f"The page could not be examined: {cause[:300]}")
            return json.loads(answer["result"].get("value", "null"))
        self.faults.add("reloads", "")
        raise Stopped

    def advance(self, frames: int, expression: str = "", stop_when: bool = True) -> bool:
        """Plays the game's own frames. True if the expression stopped it."""
        end, self.has_news = self.frames + frames, False
        for _ in range(frames + MAX_RELOADS):
            documents = self._documents
            news = self.command("advance", end - self.frames, expression, stop_when)
            if news["readsPicture"]:
                raise ReadsPicture
            self.frames += news["frames"] - self._page_frames
            self._page_frames = news["frames"]
            self._spun += news["spun"] / 1000
            for report in news["reports"]:
                self._take(**report)
            if news["leaving"]:
                self._await_document(documents, 5)
            elif news.get("stopped") or self.frames >= end:
                return bool(news.get("stopped"))
        self.faults.add("reloads", "")
        raise Stopped

    def seconds(self) -> float:
        """What it has cost so far. Spinning until the clock moves is quick only on our clock."""
        return self.watchdog.processor_seconds() + self._spun

    def remember(self, name: str, value: object) -> None:
        """The page has it already; the next page that the game opens is to have it too."""
        self.remembered[name] = value
        self._install_probe({})

    def screenshot(self, scale: float = 1) -> str:
        """A PNG, in base 64."""
        view = self.call("Page.getLayoutMetrics")["cssVisualViewport"]
        width, height = self._settings["window"]
        clip = {
            "x": view["pageX"],
            "y": view["pageY"],
            "width": width,
            "height": height,
            "scale": scale,
        }
        return self.call("Page.captureScreenshot", clip=clip, optimizeForSpeed=True)["data"]

    def take_coverage(self) -> Message:
        return self._coverage.add(self.call("Profiler.takePreciseCoverage"))

    def drop_coverage(self) -> None:
        self.call("Profiler.takePreciseCoverage")

    def _invocation(self, name: str, args: Iterable[Any]) -> Message:
        # Always the same source. V8 keeps each that it is sent, and goes through all for coverage.
        return {
            "functionDeclaration": "(call) => __playproof.command(call)",
            # One, since V8 compiles each argument as a script.
            "arguments": [{"value": [self._key, name, *args]}],
            "uniqueContextId": self._world,
            "awaitPromise": True,
            "returnByValue": True,
        }

    def _install_probe(self, storage: dict[str, str]) -> None:
        if self._probe:
            self.tell("Page.removeScriptToEvaluateOnNewDocument", identifier=self._probe)
        settings = {name: self._settings[name] for name in PROBE_SETTINGS} | self.site.names
        settings |= {
            "key": self._key,
            "storage": storage,
            "elapsed": self.frames * 1000 / self._settings["fps"],
            "remembered": self.remembered,
        }
        body = f"{SCRIPT.read_text()}\ninstallProbe({json.dumps(settings)});"
        source = f"if (window === top) (() => {{\n{body}\n}})();\n//# sourceURL={PROBE}"
        self._probe = self.call("Page.addScriptToEvaluateOnNewDocument", source=source)[
            "identifier"
        ]

    def _document_began(self, event: Message) -> None:
        world = event["context"]
        if world["auxData"].get("isDefault") and world["auxData"]["frameId"] == self._target:
            self._documents += 1
            self._page_frames, self._world = 0, world["uniqueId"]

    def _await_document(self, after: int, seconds: float) -> bool:
        return self.watchdog.wait_at_most(lambda: self._documents > after, seconds)

    def _take(self, kind: str, message: str, stack: str | None = None, **more: str) -> None:
        if kind != "broken":
            self.faults.add(kind, message, stack_in(stack or ""), **more)
        elif (
            (file := self.site.file(message))
            and file.is_file()
            and not self.site.is_waived(message)
        ):
            self.faults.add(kind, self.site.name(file))

    def _serve(self, event: Message) -> None:
        request, kind = event["request"], event["resourceType"]
        address, answer = request["url"], {"requestId": event["requestId"]}
        file = self.site.file(address)
        if file is None:
            self.faults.add("blocked", address, resource=kind)
            self._browser.tell("Fetch.failRequest", errorReason="InternetDisconnected", **answer)
            return
        if source := self.site.left_out(file):
            file = source
            self.faults.add("unbuilt", self.site.name(file))
        if self.site.is_waived(address):
            self.faults.add("waived", address, resource=kind, copy=self.site.name(file))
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
