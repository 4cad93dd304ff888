"""What went wrong in the page, each thing once, with its place in the project's sources."""

import re
from collections.abc import Iterable
from typing import Any

from .devtools import Message
from .site import LIBRARY, ORIGIN, Place, Site

MAX_FAULTS = 50
STACK_LINE = re.compile(r"(?m)^\s+at (?:.*?\()?(https?://\S+?):(\d+):(\d+)\)?")

Frame = tuple[str, int, int]


class Faults:
    """Kinds: error, hang, missing, broken, blocked, console."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.all: list[dict[str, Any]] = []
        self.steps_begun = 0
        self._seen: set[object] = set()

    def add(self, kind: str, message: str, stack: Iterable[Frame] = (), **more: str) -> None:
        stack = tuple(stack)
        # A line that fails in every frame may say something else each time.
        if (
            identity := (kind, re.sub(r"\d+", "", message) if stack else message, stack)
        ) in self._seen:
            return
        self._seen.add(identity)
        file, line = self._blame(stack) or (None, None)
        message = message.replace(f"{ORIGIN}/", "")[:400]
        fault = {"kind": kind, "message": message, "file": file, "line": line, **more}
        if sum(other["kind"] == kind for other in self.all) < MAX_FAULTS:
            self.all.append(fault | {"steps": self.steps_begun})

    def thrown(self, event: Message) -> None:
        details = event["exceptionDetails"]
        thrown = details.get("exception", {})
        described = thrown.get("description") or str(thrown.get("value", details["text"]))
        message = re.split(r"\n\s+at ", described)[0]
        if thrown.get("type") == "object" and thrown.get("subtype") != "error":
            fields = thrown.get("preview", {}).get("properties", [])[:5]
            message += " " + ", ".join(f"{field['name']}: {field.get('value')}" for field in fields)
        if "in promise" in details["text"]:
            message = f"Unhandled rejection: {message}"
        top = (details.get("url", ""), details["lineNumber"], details["columnNumber"])
        self.add("error", message, [*stack_in(described), *frames_of(details), top])

    def logged(self, event: Message) -> None:
        if event["type"] in ("error", "warning", "assert") and len(self.all) < MAX_FAULTS:
            words = [str(arg.get("value", arg.get("description", ""))) for arg in event["args"]]
            text = re.sub(
                r"%[sdo]", lambda _: words.pop(1) if words[1:] else "", "".join(words[:1])
            )
            self.add("console", " ".join([text, *words[1:]]).split("\n")[0], frames_of(event))

    def _blame(self, stack: Iterable[Frame]) -> Place | None:
        """The innermost call in the project's own code: a library is seldom the one at fault."""
        places = [place for frame in stack if (place := self._site.place(*frame))]
        own = [place for place in places if not LIBRARY.search(place.file)]
        return next(iter(own or places), None)


def stack_in(text: str) -> list[Frame]:
    return [(url, int(line) - 1, int(column) - 1) for url, line, column in STACK_LINE.findall(text)]


def frames_of(event: Message) -> list[Frame]:
    frames = event.get("stackTrace", {}).get("callFrames", [])
    return [(frame["url"], frame["lineNumber"], frame["columnNumber"]) for frame in frames]
