"""What went wrong in the page, each cause once, with its place in the project's sources."""

import re
from collections.abc import Iterable

from .devtools import Message
from .site import ORIGIN, Place, Site

MAX_FAULTS = 50
"""Of each kind."""
MAX_PRINTED = 200
PROBE = "playproof:probe"
STACK_LINE = re.compile(rf"(?m)^\s+at (?:.*?\()?(https?://\S+?|{PROBE}):(\d+):(\d+)\)?")

Frame = tuple[str, int, int]


class Faults:
    """The host's `faults.py` knows each kind."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.steps_begun = 0
        self._known: dict[object, Message] = {}
        self._met: dict[object, Message] = {}
        self._printed: list[str] = []

    def add(self, kind: str, message: str, stack: Iterable[Frame] = (), **more: str) -> None:
        place = self._blame(stack)
        # A line that fails in every frame may say something else each time.
        cause = kind, re.sub(r"\d+", "", message) if place else message, place
        if cause not in self._known:
            if sum(other["kind"] == kind for other in self._known.values()) >= MAX_FAULTS:
                return
            file, line = place or (None, None)
            message = message.replace(f"{ORIGIN}/", "")[:400]
            fault = {"kind": kind, "message": message, "file": file, "line": line, **more}
            self._known[cause] = fault | {"number": len(self._known)}
        first = self._known[cause] | {"steps": self.steps_begun, "count": 0}
        self._met.setdefault(cause, first)["count"] += 1

    def take(self) -> Message:
        """What was met and printed since the last call."""
        printed, more = self._printed[:MAX_PRINTED], self._printed[MAX_PRINTED:]
        printed += [f"({len(more)} more lines)"] * bool(more)
        news = {"faults": list(self._met.values()), "printed": printed}
        self._met, self._printed = {}, []
        return news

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
        stack = stack_in(described)
        kind = "probe" if {address for address, _, _ in stack} == {PROBE} else "error"
        self.add(kind, message, [*stack, *frames_of(details), top])

    def logged(self, event: Message) -> None:
        words = [str(arg.get("value", arg.get("description", ""))) for arg in event["args"]]

        def filled(found: re.Match[str]) -> str:
            word = words.pop(1) if words[1:] else ""
            return "" if found[0] == "%c" else word

        text = " ".join([re.sub(r"%[sdifoOc]", filled, "".join(words[:1])), *words[1:]])
        self._printed.append(text[:1000])
        if event["type"] not in ("error", "warning", "assert"):
            return
        if crash := event["type"] == "error" and self._caught(event):
            self.add("error", re.split(r"\n\s+at ", crash)[0], stack_in(crash))
        else:
            self.add("console", text.split("\n")[0], frames_of(event))

    def _caught(self, event: Message) -> str:
        """Some libraries catch what ends the game, and only log it. Returns that error, if so."""
        errors = [arg["description"] for arg in event["args"] if arg.get("subtype") == "error"]
        if not errors or self._is_own(frames_of(event)[:1]):
            return ""
        heading = str(event["args"][0].get("value", "fatal"))
        return errors[0] if "fatal" in heading.lower() or self._is_own(stack_in(errors[0])) else ""

    def _is_own(self, stack: list[Frame]) -> bool:
        place = self._blame(stack)
        return bool(place and self._site.is_own(place.file))

    def _blame(self, stack: Iterable[Frame]) -> Place | None:
        """The innermost call in the project's own code: a library is seldom the one at fault."""
        places = [place for frame in stack if (place := self._site.place(*frame))]
        own = [place for place in places if self._site.is_own(place.file)]
        return next(iter(own or places), None)


def stack_in(text: str) -> list[Frame]:
    return [(url, int(line) - 1, int(column) - 1) for url, line, column in STACK_LINE.findall(text)]


def frames_of(event: Message) -> list[Frame]:
    frames = event.get("stackTrace", {}).get("callFrames", [])
    return [(frame["url"], frame["lineNumber"], frame["columnNumber"]) for frame in frames]
